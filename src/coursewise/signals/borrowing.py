"""A course that nobody has taken borrows the collaborative weights of the courses that it resembles."""

import numpy as np

from coursewise.data.arrays import Bools, owners_of
from coursewise.data.links import Links
from coursewise.data.strongest import strongest, summed
from coursewise.signals.content import best_of

_LENDERS = 20
_BORROWED = 100


def lenders_of(resembles: Links, taken: Bools) -> Links:
    """For each course, the taken ones that it resembles most, with shares that sum to nearly 1 if they are close."""
    nearest = strongest(resembles.keep(taken[resembles.targets]), _LENDERS)
    owners, weights = owners_of(nearest.starts), nearest.weights**3
    totals = np.bincount(owners, weights, len(nearest)) + 0.02
    return Links(nearest.starts, nearest.targets, (weights / totals[owners]).astype(np.float32))


def borrow(links: Links, resembles: Links, taken: Bools) -> Links:
    """`links`, with links to and from every course that is not `taken`."""
    if taken.all():
        return links
    count, lenders = len(links), lenders_of(resembles, taken)
    shares = lenders.keep(~taken[owners_of(lenders.starts)]).to_scipy(count)
    outgoing, incoming = (
        strongest(Links.from_scipy(shares @ weights), _BORROWED)
        for weights in (links.to_scipy(count), links.to_scipy(count).T)
    )
    return summed(links, outgoing, incoming.reversed())


def borrow_for(row: int, links: Links, resembles: Links) -> Links:
    """`links`, with those to and from one course borrowed anew."""
    count = len(links)
    own = Links(np.array([0, len(resembles.row(row)[0])]), *resembles.row(row))
    shares = np.zeros(count, np.float32)
    lenders, weights = lenders_of(own, np.diff(links.starts) > 0).row(0)
    shares[lenders] = weights
    matrix = links.to_scipy(count)
    outgoing, incoming = shares @ matrix, matrix @ shares
    outgoing[row] = incoming[row] = 0
    return links.with_row(row, *best_of(outgoing, _BORROWED)).with_column(row, *best_of(incoming, _BORROWED))
