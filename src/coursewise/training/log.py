"""A log of enrolments as training sees it: sums over all of it, and a bounded sample of its learners."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from coursewise.data.arrays import Offsets, hash_texts
from coursewise.data.dataset import ENROLMENT_ORDER, ENROLMENT_SCHEMA, Dataset
from coursewise.data.histories import Histories, index_enrolments
from coursewise.data.states import MEANINGS, STATE_TYPE, State
from coursewise.signals.sums import LogSums, sum_log
from coursewise.training.folds import Fold

MOST_SAMPLED = 120_000  # learners


@dataclass(frozen=True)
class Log:
    ids: pl.Series  # of the learners in `sample`
    sample: Histories
    sums: Callable[[Fold], LogSums]  # of a fold's visible past

    def split(self, fold: Fold) -> tuple[Histories, Histories]:
        return fold.split(self.ids, self.sample)


def index_log(data: Dataset, liked_from: float) -> tuple[pl.Series, Histories]:
    """The sorted ids of the learners and staff, and their histories."""
    return index_enrolments(_with_staff(data), data.courses["course_id"], liked_from)


def sum_fold(ids: pl.Series, histories: Histories, fold: Fold, course_count: int) -> LogSums:
    """The work of one shard."""
    return sum_log(fold.visible(fold.split(ids, histories)[0]), course_count, fold.now)


def sampled_rows(learner_ids: pl.Series) -> Offsets:
    """The learners whose ids hash lowest, so that the sample of all shards is among the shards' own samples."""
    return np.sort(np.argsort(hash_texts(learner_ids.to_list()), kind="stable")[:MOST_SAMPLED])


def local_log(ids: pl.Series, histories: Histories, course_count: int) -> Log:
    sums = partial(sum_fold, ids, histories, course_count=course_count)
    if len(histories) <= MOST_SAMPLED:
        return Log(ids, histories, sums)
    rows = sampled_rows(ids)
    return Log(ids.gather(rows), histories.select(rows), sums)


def _with_staff(data: Dataset) -> pl.DataFrame:
    """The enrolments, with a row for each course that someone teaches, so that it is never offered to them."""
    if data.staff.is_empty():
        return data.enrolments
    pair = ["learner_id", "course_id"]
    teaching = data.staff.join(data.enrolments, on=pair, how="anti").with_columns(
        state=pl.lit(State.TEACHING, STATE_TYPE)
    )
    # A teacher who once took the course keeps any credit for it.
    also_enrolled = pl.struct(pair).is_in(data.staff.to_struct().implode())
    open_again = pl.col("state").is_in([state for state, meaning in MEANINGS.items() if not meaning.closes])
    state = pl.when(also_enrolled & open_again).then(pl.lit(State.TEACHING, STATE_TYPE)).otherwise("state")
    rows = pl.concat([data.enrolments.with_columns(state=state), teaching], how="diagonal")
    return rows.select(ENROLMENT_SCHEMA.names()).sort(ENROLMENT_ORDER)
