"""Everything that is summed over the whole log. The sums of shards of learners add up to the sums of all."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coursewise.data.arrays import Doubles, owners_of
from coursewise.data.histories import Histories
from coursewise.signals.pairs import PairSums, add_pairs, sum_pairs
from coursewise.signals.recent import RecentHistories, recent_histories

HALF_LIVES = (2, 7, 45)  # in days


@dataclass(frozen=True)
class LogSums:
    pairs: PairSums
    courses: dict[str, Doubles]  # each holds one sum a course

    def __add__(self, other: Self) -> Self:
        courses = {name: sums + other.courses[name] for name, sums in self.courses.items()}
        return type(self)(add_pairs(self.pairs, other.pairs), courses)


def sum_log(histories: Histories, course_count: int, now: float) -> LogSums:
    """`now` is the day that trends count back from; NaN where the log has no times."""
    recent = recent_histories(histories)
    return LogSums(sum_pairs(recent, course_count), _sum_courses(recent, course_count, now))


def _sum_courses(recent: RecentHistories, course_count: int, now: float) -> dict[str, Doubles]:
    owners = owners_of(recent.starts)
    amounts = {
        "learners": np.float32(1),
        "latest": recent.back == 0,
        "earliness": recent.back / np.maximum(recent.back[recent.starts[owners]], 1),
        "company": np.log(np.maximum(np.diff(recent.starts), 1))[owners],
    }
    if not np.isnan(now):
        ages = np.nan_to_num(np.maximum(now - recent.days, 0), nan=1e4).astype(np.float32)
        amounts |= {f"trend {days}": np.exp2(-np.minimum(ages / days, 100)) for days in HALF_LIVES}
        amounts["age"] = np.log1p(ages)
    return {
        name: np.bincount(recent.courses, recent.evidence * amount, course_count).astype(np.float64)
        for name, amount in amounts.items()
    }
