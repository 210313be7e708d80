"""A log of enrolments as training sees it: sums over all of it, and a bounded sample of its learners."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from coursewise.data.arrays import Offsets, hash_texts
from coursewise.data.histories import Histories
from coursewise.signals.sums import CourseSums, LogSums, sum_courses, sum_log
from coursewise.training.folds import Fold

T = TypeVar("T")
AddUp = Callable[[Histories, int, float], T]

MOST_SAMPLED = 120_000  # learners


@dataclass(frozen=True)
class Log:
    ids: pl.Series  # of the learners in `sample`
    sample: Histories
    sums: Callable[[Fold], LogSums]  # of a fold's visible past
    course_sums: Callable[[Fold], CourseSums]  # the same without the pairs, which are most of the work

    def split(self, fold: Fold) -> tuple[Histories, Histories]:
        return fold.split(self.ids, self.sample)


def sum_fold(add_up: AddUp[T], ids: pl.Series, histories: Histories, fold: Fold, course_count: int) -> T:
    """Apply one of the functions of `signals.sums` to a fold's visible past, in the whole log or in a shard."""
    return add_up(fold.visible(fold.split(ids, histories)[0]), course_count, fold.now)


def sampled_rows(learner_ids: pl.Series) -> Offsets:
    """The learners whose ids hash lowest, so that the sample of all shards is among the shards' own samples."""
    return np.sort(np.argsort(hash_texts(learner_ids.to_list()), kind="stable")[:MOST_SAMPLED])


def local_log(ids: pl.Series, histories: Histories, course_count: int) -> Log:
    sums = partial(sum_fold, sum_log, ids, histories, course_count=course_count)
    course_sums = partial(sum_fold, sum_courses, ids, histories, course_count=course_count)
    if len(histories) <= MOST_SAMPLED:
        return Log(ids, histories, sums, course_sums)
    rows = sampled_rows(ids)
    return Log(ids.gather(rows), histories.select(rows), sums, course_sums)
