"""What a log's learners do that an adviser would not suggest. On a MOOC platform both habits are common."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from coursewise.curriculum.outline import Outline
from coursewise.data.histories import Histories
from coursewise.signals.co_enrolments import FEWEST_LEARNERS

_GOING_BACK = 0.1  # of the learners who take two parts of a series one after the other
_REPEATING = 0.02  # of the learners who take a course that has other versions


@dataclass(frozen=True)
class Habits:
    goes_back: bool  # to an earlier part of a series
    takes_versions: bool  # of a course that they had


def find_habits(taken: Histories, outline: Outline) -> Habits:
    named = ~outline.placeholders
    taken = taken.keep(((np.bincount(outline.series)[outline.series] > 1) & named)[taken.courses])
    entries = pl.DataFrame(
        {"learner": taken.owners, "step": taken.steps, "series": outline.series[taken.courses]}
    ).with_columns(part=outline.parts[taken.courses], title=outline.titles[taken.courses])
    entries = entries.sort("learner", "series", "step", "part")
    follows = pl.all_horizontal(pl.col(name).diff() == 0 for name in ("learner", "series"))
    moved = pl.col("part").diff() * (pl.col("step").diff() > 0)
    has_versions = pl.lit(np.bincount(outline.titles)[outline.titles[taken.courses]] > 1)
    kinds = follows & (moved < 0), follows & (moved != 0), follows & (pl.col("title").diff() == 0), has_versions
    back, on, repeated, could = (entries.filter(kind)["learner"].n_unique() for kind in kinds)
    return Habits(back >= max(FEWEST_LEARNERS, _GOING_BACK * on), repeated >= max(FEWEST_LEARNERS, _REPEATING * could))
