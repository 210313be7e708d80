"""Folds hide part of the log from the signals. The hidden enrolments are the answers that the ranker learns from."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from coursewise import splits
from coursewise.data.arrays import Bools, Ints, pair_keys, scramble
from coursewise.data.histories import Histories

LATEST_SHARE = 0.1  # of the log, in each window of time
WINDOWS = 4
RANDOM_SHARE = 0.2  # of each history, where there is no order
NEW_COURSE_SHARE = 0.05


@dataclass(frozen=True)
class Fold:
    """A rule that looks at one learner at a time, so it splits a shard exactly as it splits the whole log."""

    now: float  # the day on which the past ends; NaN without times
    window_end: float | None = None  # hold out the days from `now` up to this,
    depth: int = 0  # or the step this far from each learner's end,
    seed: int | None = None  # or some of each history at random; with none of these, nothing
    learners: pl.Series | None = None  # the ids of the only learners to hold anything out of; by default all
    new: Bools | None = None  # courses to treat as if nobody had taken them yet

    @property
    def holds_out(self) -> bool:
        return self.window_end is not None or self.depth > 0 or self.seed is not None

    @property
    def today(self) -> float | None:
        """The day that the answers come after, unless they are each learner's last steps or the log has no times."""
        return None if np.isnan(self.now) or (self.holds_out and self.window_end is None) else self.now

    def split(self, ids: pl.Series, histories: Histories) -> tuple[Histories, Histories]:
        """The past, and what came next."""
        if self.window_end is not None:
            histories = histories.keep(~(histories.days > self.window_end))
            held = histories.days > self.now
        elif self.depth:
            for _ in range(self.depth - 1):
                histories = histories.keep(~splits.last_steps(histories))
            held = splits.last_steps(histories)
        elif self.seed is not None:
            held = splits.at_random(histories, RANDOM_SHARE, self.seed, ids)
        else:
            return histories, histories.select(np.full(len(histories), -1))
        if self.learners is not None:
            held &= ids.is_in(self.learners.implode()).to_numpy()[histories.owners]
        return histories.keep(~held), histories.keep(held & (histories.evidence > 0))

    def visible(self, past: Histories) -> Histories:
        return past if self.new is None else past.keep(~self.new[past.courses])


def end_of(histories: Histories) -> float:
    """The day on which a log ends, unmoved by a few mistyped dates; NaN without times."""
    return float(np.nanquantile(histories.days, 0.999, method="lower")) if splits.has_times(histories) else np.nan


def plan_folds(sample: Histories, now: float, seed: int, count: int) -> list[Fold]:
    """`count` different folds, of the kinds that the log allows."""
    if not splits.has_order(sample):
        return [Fold(now, seed=seed + index) for index in range(count)]
    folds = [Fold(now, depth=index + 1) for index in range(count)]
    if not np.isnan(now):
        cuts = np.nanquantile(sample.days, 1 - LATEST_SHARE * np.arange(1, WINDOWS + 1)).tolist()
        folds[1:1] = [Fold(start, window_end=end) for end, start in pairwise([np.inf, *cuts])]
    return folds[:count]


def with_new_courses(fold: Fold, course_count: int, seed: int) -> Fold:
    """With some courses' enrolments hidden, so that the ranker learns how new courses fare among the others."""
    draws = scramble(np.arange(course_count, dtype=np.uint64), seed) / 2.0**64
    return replace(fold, new=draws < NEW_COURSE_SHARE)


def holds(histories: Histories, learners: Ints, courses: Ints) -> Bools:
    """Whether each pair is an entry of `histories`."""
    return np.isin(pair_keys(learners, courses), pair_keys(histories.owners, histories.courses))
