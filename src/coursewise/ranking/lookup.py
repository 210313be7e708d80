"""Lists that start from a course or a text instead of a learner: similar courses, and search."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.outline import Outline
from coursewise.data.arrays import Bools, Floats, Ints, owners_of
from coursewise.data.links import Links
from coursewise.kernels import map_slices
from coursewise.ranking.shortlist import NO_DENSE, Eligibility, Lists, Prior, chained, shortlist
from coursewise.signals.recent import RecentHistories
from coursewise.text.index import TextIndex

CO_ENROLMENT_WEIGHT = 0.5
_SHRINKAGE = 20  # learners: a pair that few took says little
_LIKE_LEVEL = 2.0  # years apart, where another subject counts as one; each as many again halve a similarity
_RELATED = 0.03  # two texts come this close by a chance likeness of words
_MANY_LINKS = 25  # a course with fewer has a link to all that share a word with it
_NO_LINKS = Links.empty(0)


class Among(NamedTuple):
    """The courses that a list is drawn from."""

    order: Prior  # breaks ties
    allowed: Bools
    groups: Ints  # a list shows one course of each value


def similarity_links(by_text: Links, co_enrolments: Links, takers: Ints) -> Links:
    """Two rows a course: its neighbours by text, and after all of those, its neighbours by who takes what."""
    sizes = np.sqrt(takers, dtype=np.float32)
    cosines = co_enrolments.weights / (
        sizes[owners_of(co_enrolments.starts)] * sizes[co_enrolments.targets] + _SHRINKAGE
    )
    return Links.stacked([by_text, Links(co_enrolments.starts, co_enrolments.targets, CO_ENROLMENT_WEIGHT * cosines)])


def of_like_level(links: Links, outline: Outline) -> Links:
    """A graduate course may share every word with an introduction, and still be no alternative to it."""
    owners = owners_of(links.starts)
    gaps = np.abs(outline.levels[owners] - outline.levels[links.targets])
    gaps += outline.subjects[owners] != outline.subjects[links.targets]
    return replace(links, weights=links.weights * np.exp2(-np.fmax(gaps / _LIKE_LEVEL - 1, 0)))


def most_similar(links: Links, text: TextIndex, rows: Ints, curriculum: Curriculum, among: Among, k: int) -> Lists:
    """For each of `rows`, the nearest by `similarity_links`, other than itself and its equivalents.

    Only the nearest few have links, so a list that a filter leaves short goes on by comparing every course's text.
    """
    count = len(among.allowed)

    def search(start: int, stop: int) -> Lists:
        own = rows[start:stop]
        sources = (own[:, None] + np.array([0, count], np.int32)).ravel()
        selves = curriculum.members.select(curriculum.groups[own])
        lists = _positive(links, NO_DENSE, sources, selves, np.empty((len(own), 0), np.int32), among, k)
        has_more = links.starts[own + 1] - links.starts[own] >= _MANY_LINKS
        for line in np.flatnonzero((lists.courses[:, -1] < 0) & has_more):
            one = slice(line, line + 1)
            scores = text.similarities(own[line])
            related = among._replace(allowed=among.allowed & (scores >= _RELATED))
            further = _positive(
                _NO_LINKS, scores[None], own[:0], selves.select(np.array([line])), lists.courses[one], related, k
            )
            lists.courses[one], lists.scores[one] = chained([Lists(lists.courses[one], lists.scores[one]), further], k)
        return lists

    return Lists(*map(np.concatenate, zip(*map_slices(search, len(rows), 4096), strict=True)))


def best_matches(scores: Floats, order: Prior, allowed: Bools, groups: Ints, k: int) -> Lists:
    listed, among = np.empty((1, 0), np.int32), Among(order, allowed & (scores > 0), groups)
    return _positive(_NO_LINKS, scores[None], listed[0], Links.empty(1), listed, among, k)


def _positive(links: Links, dense: Floats, sources: Ints, closed: Links, listed: Ints, among: Among, k: int) -> Lists:
    """Each list has an equal share of `sources`. A course that nothing links to is no result."""
    count, ones = len(listed), np.ones(len(sources), np.float32)
    starts = np.arange(count + 1) * (len(sources) // max(count, 1))
    recent = RecentHistories(starts, sources, ones, np.zeros_like(sources), ones, np.full(len(sources), np.nan))
    nobody = Links.empty(count).rows
    eligible = Eligibility(among.allowed, np.zeros_like(among.allowed), among.groups, nobody, closed.rows, nobody)
    order = among.order._replace(scores=np.zeros_like(among.order.scores))
    lists = shortlist(links.rows, dense, order, recent, eligible, listed, k)
    lists.courses[lists.scores <= 0] = -1
    return lists
