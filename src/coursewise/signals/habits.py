"""What a log's learners do that an adviser would not suggest. On a MOOC platform these habits are common."""

from dataclasses import dataclass

import numpy as np

from coursewise.curriculum.outline import Outline
from coursewise.data.arrays import Bools, Floats, Ints, pair_keys
from coursewise.data.histories import FEWEST_LEARNERS, Histories

_GOING_BACK = 0.1  # of the learners who take two parts of a series one after the other
_REPEATING = 0.02  # of the learners who take a course that has other versions
_STEPPING_DOWN = 0.5  # of as many as step up a level within a subject


@dataclass(frozen=True)
class Habits:
    goes_back: bool  # to an earlier part of a series
    takes_versions: bool  # of a course that they had
    ignores_levels: bool  # steps down within a subject, not much less often than up


def find_habits(taken: Histories, outline: Outline) -> Habits:
    in_series = (np.bincount(outline.series)[outline.series] > 1) & ~outline.placeholders
    learners, by = _moves(taken, in_series, outline.series, outline.parts)
    back, on = _distinct(learners[by < 0]), _distinct(learners[by != 0])

    has_versions = (np.bincount(outline.titles)[outline.titles] > 1) & ~outline.placeholders
    repeating = _distinct(_moves(taken, has_versions, outline.titles, outline.parts)[0])
    could_repeat = _distinct(taken.owners[has_versions[taken.courses]])

    learners, by = _moves(taken, ~np.isnan(outline.levels), outline.subjects, outline.levels)
    down, up = _distinct(learners[by <= -1]), _distinct(learners[by >= 1])
    shown = (back, _GOING_BACK * on), (repeating, _REPEATING * could_repeat), (down, _STEPPING_DOWN * up)
    return Habits(*(count >= max(FEWEST_LEARNERS, bar) for count, bar in shown))


def _moves(taken: Histories, courses: Bools, groups: Ints, values: Ints | Floats) -> tuple[Ints, Floats]:
    """The learner of each move from one of these `courses` to their next of the same group, and its change in value.

    The courses of one term count by their mean.
    """
    entries = np.flatnonzero(courses[taken.courses])
    keys = pair_keys(taken.owners[entries], groups[taken.courses[entries]])
    order = np.argsort(keys, kind="stable")
    entries, stays = entries[order], np.diff(keys[order]) == 0
    terms = np.cumsum(np.append(False, ~stays | (np.diff(taken.steps[entries]) != 0)))[: len(entries)]
    means = (np.bincount(terms, values[taken.courses[entries]]) / np.bincount(terms)).astype(np.float32)
    return taken.owners[entries[1:][stays]], np.diff(means[terms])[stays]


def _distinct(learners: Ints) -> int:
    """`learners` are in order."""
    return int(np.count_nonzero(np.diff(learners, prepend=-1)))
