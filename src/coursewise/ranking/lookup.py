"""Lists that start from a course or a text instead of a learner: similar courses, and search."""

import numpy as np

from coursewise.data.arrays import Bools, Floats, Ints, owners_of
from coursewise.data.links import Links
from coursewise.kernels import map_slices
from coursewise.ranking.shortlist import NO_DENSE, Eligibility, Lists, Prior, shortlist
from coursewise.signals.recent import RecentHistories

CO_ENROLMENT_WEIGHT = 0.5
_SHRINKAGE = 20  # learners: a pair that few took says little


def similarity_links(by_text: Links, co_enrolments: Links, takers: Ints) -> Links:
    """Two rows a course: its neighbours by text, and after all of those, its neighbours by who takes what."""
    sizes = np.sqrt(takers, dtype=np.float32)
    cosines = co_enrolments.weights / (
        sizes[owners_of(co_enrolments.starts)] * sizes[co_enrolments.targets] + _SHRINKAGE
    )
    return Links.stacked([by_text, Links(co_enrolments.starts, co_enrolments.targets, CO_ENROLMENT_WEIGHT * cosines)])


def most_similar(links: Links, rows: Ints, order: Prior, allowed: Bools, groups: Ints, k: int) -> Lists:
    """For each of `rows`, the nearest by `similarity_links`, other than itself and its equivalents."""

    def search(start: int, stop: int) -> Lists:
        own = rows[start:stop, None]
        sources = (own + np.array([0, len(allowed)], np.int32)).ravel()
        return _positive(links, NO_DENSE, _as_histories(sources, len(own)), own, order, allowed, groups, k)

    return Lists(*map(np.concatenate, zip(*map_slices(search, len(rows), 4096), strict=True)))


def best_matches(scores: Floats, order: Prior, allowed: Bools, groups: Ints, k: int) -> Lists:
    recent, listed = _as_histories(np.empty(0, np.int32), 1), np.empty((1, 0), np.int32)
    return _positive(Links.empty(0), scores[None], recent, listed, order, allowed & (scores > 0), groups, k)


def _as_histories(sources: Ints, count: int) -> RecentHistories:
    ones = np.ones(len(sources), np.float32)
    starts = np.arange(count + 1) * (len(sources) // max(count, 1))
    return RecentHistories(starts, sources, ones, np.zeros_like(sources), ones, np.full(len(sources), np.nan))


def _positive(
    links: Links,
    dense: Floats,
    recent: RecentHistories,
    listed: Ints,
    order: Prior,
    allowed: Bools,
    groups: Ints,
    k: int,
) -> Lists:
    """The order of the prior breaks ties, but a course that nothing links to is no result."""
    nobody = Links.empty(len(listed)).rows
    eligible = Eligibility(allowed, np.zeros_like(allowed), groups, nobody, nobody, nobody)
    lists = shortlist(
        links.rows, dense, order._replace(scores=np.zeros_like(order.scores)), recent, eligible, listed, k
    )
    lists.courses[lists.scores <= 0] = -1
    return lists
