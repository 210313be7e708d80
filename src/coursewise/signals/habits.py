"""What a log's learners do that an adviser would not suggest. On a MOOC platform these habits are common."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from coursewise.curriculum.outline import Outline
from coursewise.data.arrays import Bools, Floats, Ints
from coursewise.data.histories import Histories
from coursewise.signals.co_enrolments import FEWEST_LEARNERS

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
    parts = _moves(taken, in_series, outline.series, outline.parts)
    back, on = _learners(parts, pl.col("by") < 0), _learners(parts, pl.col("by") != 0)

    has_versions = (np.bincount(outline.titles)[outline.titles] > 1) & ~outline.placeholders
    repeating = _learners(_moves(taken, has_versions, outline.titles, outline.parts), pl.lit(True))
    could_repeat = len(np.unique(taken.owners[has_versions[taken.courses]]))

    placed = ~np.isnan(outline.levels)
    levels = _moves(taken, placed, outline.subjects, outline.levels)
    down, up = _learners(levels, pl.col("by") <= -1), _learners(levels, pl.col("by") >= 1)
    shown = (back, _GOING_BACK * on), (repeating, _REPEATING * could_repeat), (down, _STEPPING_DOWN * up)
    return Habits(*(count >= max(FEWEST_LEARNERS, bar) for count, bar in shown))


def _moves(taken: Histories, courses: Bools, groups: Ints, values: Ints | Floats) -> pl.DataFrame:
    """learner, by: how the value changes from one of these `courses` to the learner's next of the same group.

    The courses of one term count by their mean.
    """
    taken = taken.keep(courses[taken.courses])
    taken = taken.keep((taken.lengths > 1)[taken.owners])
    entries = {"learner": taken.owners, "group": groups[taken.courses], "step": taken.steps}
    table = pl.DataFrame(entries).with_columns(value=values[taken.courses]).sort(pl.all())
    moves = table.with_columns(by=pl.col("value").mean().over("learner", "group", "step").diff())
    return moves.filter(pl.col("learner").diff() == 0, pl.col("group").diff() == 0)


def _learners(moves: pl.DataFrame, which: pl.Expr) -> int:
    return moves.filter(which)["learner"].n_unique()
