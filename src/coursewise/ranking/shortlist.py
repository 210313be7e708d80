"""The first stage: each learner's best eligible courses, at a cost that follows the history and not the catalogue."""

from typing import NamedTuple

import numpy as np

from coursewise.data.arrays import Bools, Floats, FloatTable, Ints, IntTable, Offsets
from coursewise.data.links import Rows
from coursewise.kernels import kernel
from coursewise.ranking.suitability import UNGUIDED, Guide, Records, suitability, weighed
from coursewise.signals.recent import RecentHistories

NO_DENSE = np.empty((0, 0), np.float32)


class Prior(NamedTuple):
    """The score that a course has before any history counts."""

    scores: Floats
    order: Ints  # best first; it also breaks every tie
    places: Ints  # of each course in `order`


class Eligibility(NamedTuple):
    """A course may be shown if it is allowed, is not closed to the learner, and is not gated unless they opened it."""

    allowed: Bools
    gated: Bools
    groups: Ints  # equivalent courses share a value, and a list shows one of them
    opened: Rows  # one row a learner, as are the next two
    closed: Rows  # by their own history
    implied: Rows  # closed as equivalents, or as prerequisites that they are past


class Lists(NamedTuple):
    """One row a learner, best first, with -1 in empty places."""

    courses: IntTable
    scores: FloatTable


def empty_lists(shape: tuple[int, int]) -> Lists:
    return Lists(np.full(shape, -1, np.int32), np.full(shape, -np.inf, np.float32))


def chained(parts: list[Lists], k: int) -> Lists:
    """The first `k` of each learner's parts, one after the other, with scores that never rise."""
    courses, scores = map(np.hstack, zip(*parts, strict=True))
    filled = np.argsort(courses < 0, axis=1, kind="stable")[:, :k]
    courses, scores = (np.take_along_axis(table, filled, axis=1) for table in (courses, scores))
    return Lists(courses, np.minimum.accumulate(scores, axis=1))


def shortlist(
    links: Rows,
    dense: Floats,
    prior: Prior,
    recent: RecentHistories,
    eligible: Eligibility,
    listed: Ints,
    width: int | Offsets,
    guided: tuple[Guide, Records] = UNGUIDED,
) -> Lists:
    """The `width` best courses that are not yet in a learner's row of `listed`. Each may have their own width.

    A course scores its prior, plus its links from the history, plus its entry in `dense`, which has a row for each
    learner, one row for all of them, or none. That is then weighed by how well it suits the learner.
    """
    widths = np.full(len(recent.starts) - 1, width)
    shape = (len(widths), width if isinstance(width, int) else int(width.max(initial=1)))
    lists = empty_lists(shape)
    totals, marks = np.zeros(len(prior.scores), np.float32), np.zeros((5, len(prior.scores) + 1), np.int32)
    _fill(links, dense, prior, recent, eligible, listed, *guided, widths, totals, marks, lists)
    return lists


@kernel
def _fill(
    links: Rows,
    dense: FloatTable,
    prior: Prior,
    recent: RecentHistories,
    eligible: Eligibility,
    listed: IntTable,
    guide: Guide,
    records: Records,
    widths: Offsets,
    totals: Floats,
    marks: IntTable,
    lists: Lists,
) -> None:
    count = len(prior.scores)
    allowed, gated, groups, opened, closed, implied = eligible
    # Marks hold the learner's number plus one, so nothing is cleared between learners.
    opened_by, closed_by, listed_by, seen_by, reached = marks[0], marks[1], marks[2], marks[3], marks[4]
    for learner in range(len(lists.courses)):
        mark, width = learner + 1, widths[learner]
        for course in opened.targets[opened.starts[learner] : opened.starts[mark]]:
            opened_by[course] = mark
        for rows in (closed, implied):
            for course in rows.targets[rows.starts[learner] : rows.starts[mark]]:
                closed_by[course] = mark
        for course in listed[learner]:
            if course >= 0:
                closed_by[course] = mark
                listed_by[groups[course]] = -mark

        size = 0
        for entry in range(recent.starts[mark] - 1, recent.starts[learner] - 1, -1):
            weight, source = recent.weights[entry], recent.courses[entry]
            if weight == 0:
                break
            for link in range(np.uint64(links.starts[source]), np.uint64(links.starts[source + 1])):
                course = np.uint32(links.targets[link])
                totals[course] += weight * links.weights[link]
                reached[np.uint32(size)] = course
                size += seen_by[course] != mark
                seen_by[course] = mark

        # The courses that links reached come first. The rest follow in prior order, until none can get in.
        courses, scores = lists.courses[learner], lists.scores[learner]
        filled, bar = 0, -np.inf
        for index in range(size + count):
            course = reached[index] if index < size else prior.order[index - size]
            score = totals[course] + prior.scores[course]
            totals[course] = 0
            if len(dense):
                score += dense[min(learner, len(dense) - 1), course]
            if score < bar or (score == bar and prior.places[course] > prior.places[courses[width - 1]]):
                if index >= size and not len(dense):
                    break
                continue
            if (index >= size and seen_by[course] == mark) or not allowed[course] or closed_by[course] == mark:
                continue
            if (gated[course] and opened_by[course] != mark) or listed_by[groups[course]] == -mark:
                continue
            if len(guide.judged) and guide.judged[course]:
                factor = suitability(guide, records, learner, course)
                if factor == 0:
                    continue
                score = weighed(score, factor)

            place = min(filled, width - 1)
            if listed_by[groups[course]] == mark:
                for rival in range(filled):
                    if groups[courses[rival]] == groups[course]:
                        place = rival
            order = prior.places[course]
            if place < filled and (
                score < scores[place] or (score == scores[place] and order > prior.places[courses[place]])
            ):
                continue
            filled += place == filled
            while place and (
                score > scores[place - 1] or (score == scores[place - 1] and order < prior.places[courses[place - 1]])
            ):
                courses[place], scores[place] = courses[place - 1], scores[place - 1]
                place -= 1
            courses[place], scores[place] = course, score
            listed_by[groups[course]] = mark
            bar = scores[width - 1]
