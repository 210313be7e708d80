"""A log of enrolments as training sees it: sums over all of it, and a bounded sample of its learners."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from coursewise.data.arrays import Offsets
from coursewise.data.histories import Histories
from coursewise.signals.sums import LogSums, sum_log
from coursewise.training.folds import Fold

MOST_SAMPLED = 120_000  # learners


@dataclass(frozen=True)
class Log:
    sample: Histories
    sums: Callable[[Fold], LogSums]  # of a fold's visible past


def sum_fold(histories: Histories, fold: Fold, course_count: int) -> LogSums:
    """The work of one shard."""
    return sum_log(fold.visible(fold.split(histories)[0]), course_count, fold.now)


def sampled_rows(learner_ids: pl.Series) -> Offsets:
    """The learners whose ids hash lowest, so that the sample of all shards is among the shards' own samples."""
    return np.sort(np.argsort(learner_ids.hash().to_numpy())[:MOST_SAMPLED])


def local_log(learner_ids: pl.Series, histories: Histories, course_count: int) -> Log:
    sample = histories.select(sampled_rows(learner_ids)) if len(histories) > MOST_SAMPLED else histories
    return Log(sample, lambda fold: sum_fold(histories, fold, course_count))
