"""Express a course as a mix of the taken courses that it resembles, so that a new one can borrow what is known of them.

The mix is a kernel ridge regression over the course's nearest neighbours. It never includes the course itself, so
every course with enrolments shows the ranker how a new one would fare.
"""

from typing import Any

import numpy as np

from coursewise.data.arrays import Bools, Doubles, Floats, Ints, Offsets, owners_of
from coursewise.data.links import Links, Rows
from coursewise.data.strongest import strongest, summed
from coursewise.kernels import kernel, map_slices
from coursewise.signals.content import Content, best_of
from coursewise.signals.ridge import conjugate_gradient

_NEIGHBOURS = 48
_BORROWED = 100  # links to a new course, and as many from it
_RIDGE = 1.0
_ATTRIBUTE_WEIGHT = 0.25  # in the kernel, against the text's 1
_PLACE_WEIGHT = 0.2


def cold_start_neighbours(content: Content, taken: Bools) -> Links:
    return _mixes(content, content.resembles.keep(taken[content.resembles.targets]), first_row=0)


def with_neighbours_of(row: int, cold_start: Links, content: Content, taken: Bools) -> Links:
    neighbours, weights = content.resembles.row(row)
    own = Links(np.array([0, len(neighbours)]), neighbours, weights).keep(taken[neighbours])
    return cold_start.with_row(row, *_mixes(content, own, first_row=row).row(0))


def borrow(links: Links, cold_start: Links, taken: Bools) -> Links:
    """`links`, with links to and from every course that is not `taken`."""
    if taken.all():
        return links
    count = len(links)
    shares, weights = cold_start.keep(~taken[owners_of(cold_start.starts)]).to_scipy(count), links.to_scipy(count)
    outgoing, incoming = (_borrowed(shares, side) for side in (weights, weights.T.tocsr()))
    return summed(links, outgoing, incoming.reversed())


def borrow_for(row: int, links: Links, cold_start: Links, own: Doubles | Offsets) -> Links:
    """`links`, with those to and from one course borrowed anew and added to its `own`, which run both ways."""
    shares, weights = np.zeros(len(links), np.float32), links.to_scipy(len(links))
    shares[cold_start.row(row)[0]] = cold_start.row(row)[1]
    outgoing, incoming = (own.astype(np.float32) + side for side in (shares @ weights, weights @ shares))
    outgoing[row] = incoming[row] = 0
    return links.with_row(row, *best_of(outgoing, _BORROWED)).with_column(row, *best_of(incoming, _BORROWED))


def _borrowed(shares: Any, weights: Any) -> Links:
    def block(start: int, stop: int) -> Links:
        links = Links.from_scipy(shares[start:stop] @ weights)
        return strongest(links.keep(links.weights > 0), _BORROWED)

    return Links.stacked(map_slices(block, shares.shape[0], 2048))


def _mixes(content: Content, neighbours: Links, first_row: int) -> Links:
    weights = np.empty_like(neighbours.weights)
    # The ratio of two of these falls off exponentially with the distance between two places.
    eras = np.exp(6 * content.places / len(content.places))
    described = (content.text.vectors, content.attributes.held.rows, len(content.attributes.kinds), eras)
    map_slices(
        lambda start, stop: _regress(*described, neighbours.rows, weights, first_row, start, stop), len(neighbours), 128
    )
    return strongest(Links(neighbours.starts, neighbours.targets, weights), _NEIGHBOURS)


@kernel
def _regress(
    vectors: Floats,
    held: Rows,
    value_count: int,
    eras: Floats,
    neighbours: Rows,
    weights: Floats,
    first_row: int,
    start: int,
    stop: int,
) -> None:
    latest = np.full(value_count, -1, np.int32)
    for line in range(start, stop):
        first, size = neighbours.starts[line], neighbours.starts[line + 1] - neighbours.starts[line]
        courses = np.empty(size + 1, np.int32)
        for slot in range(size):
            courses[slot] = neighbours.targets[first + slot]
        courses[size] = first_row + line
        overlaps = _attribute_overlaps(held, courses, latest)
        gram, wanted = np.empty((size, size), np.float32), np.empty(size, np.float32)
        for a in range(size + 1):
            for b in range(min(a + 1, size)):
                cosine = np.float32(0)
                for axis in range(vectors.shape[1]):
                    cosine += vectors[courses[a], axis] * vectors[courses[b], axis]
                ratio = min(eras[courses[a]], eras[courses[b]]) / max(eras[courses[a]], eras[courses[b]])
                value = cosine**4 + _ATTRIBUTE_WEIGHT * overlaps[a, b] + _PLACE_WEIGHT * ratio
                if a == size:
                    wanted[b] = value
                else:
                    gram[a, b] = gram[b, a] = value
        solution = conjugate_gradient(gram, wanted, np.float32(_RIDGE), np.float32(0))
        for slot in range(size):
            weights[first + slot] = solution[slot]


@kernel
def _attribute_overlaps(held: Rows, courses: Ints, latest: Ints) -> Floats:
    """The lower triangle of the products of the courses' attribute weights. `latest` is scratch space, all -1."""
    total = 0
    for course in courses:
        total += held.starts[course + 1] - held.starts[course]
    # Each value's holders so far form a chain, from `latest` back through `earlier`.
    earlier, holders, weights = np.empty(total, np.int32), np.empty(total, np.int32), np.empty(total, np.float32)
    overlaps, node = np.zeros((len(courses), len(courses)), np.float32), 0
    for slot in range(len(courses)):
        for link in range(held.starts[courses[slot]], held.starts[courses[slot] + 1]):
            earlier[node], holders[node], weights[node] = latest[held.targets[link]], slot, held.weights[link]
            latest[held.targets[link]] = other = node
            while other >= 0:
                overlaps[slot, holders[other]] += weights[node] * weights[other]
                other = earlier[other]
            node += 1
    for course in courses:
        for link in range(held.starts[course], held.starts[course + 1]):
            latest[held.targets[link]] = -1
    return overlaps
