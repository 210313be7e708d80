"""Everything that is summed over the whole log. The tallies of shards of learners add up, and only then become sums."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from coursewise.data.arrays import Doubles, Floats, Ints, owners_of
from coursewise.data.histories import Histories
from coursewise.kernels import kernel
from coursewise.signals.pairs import PairSums, PairTally, add_pairs, private_pairs, sum_pairs, tally_pairs
from coursewise.signals.privacy import add_part
from coursewise.signals.recent import RecentHistories, recent_histories

HALF_LIVES = (2, 7, 45)  # in days

CourseSums = dict[str, Doubles]  # each holds one sum a course


@dataclass(frozen=True)
class LogSums:
    pairs: PairSums
    courses: CourseSums


@dataclass(frozen=True)
class CourseTally:
    names: tuple[str, ...]
    totals: Doubles  # a row for each name
    largest: Doubles

    def __add__(self, other: Self) -> Self:
        return type(self)(self.names, *add_part(self.totals + other.totals, self.largest, other.largest))

    def sums(self) -> CourseSums:
        return dict(zip(self.names, self.totals, strict=True))


@dataclass(frozen=True)
class LogTally:
    pairs: PairTally
    courses: CourseTally

    def __add__(self, other: Self) -> Self:
        return type(self)(add_pairs(self.pairs, other.pairs), self.courses + other.courses)

    def sums(self) -> LogSums:
        return LogSums(private_pairs(self.pairs), self.courses.sums())


def sum_log(histories: Histories, course_count: int, now: float) -> LogSums:
    """As `tally_log(...).sums()`, in less memory."""
    pairs = sum_pairs(recent_histories(histories), course_count)
    return LogSums(pairs, sum_courses(histories, course_count, now))


def sum_courses(histories: Histories, course_count: int, now: float) -> CourseSums:
    return tally_courses(histories, course_count, now).sums()


def tally_log(histories: Histories, course_count: int, now: float) -> LogTally:
    return LogTally(tally_pairs(recent_histories(histories), course_count), tally_courses(histories, course_count, now))


def tally_courses(histories: Histories, course_count: int, now: float) -> CourseTally:
    """`now` is the day that trends count back from; NaN where the log has no times."""
    recent = recent_histories(histories)
    amounts = _amounts(recent, now)
    totals, largest = np.zeros((2, len(amounts), course_count))
    for row, amount in enumerate(amounts.values()):
        _add_entries(totals[row], largest[row], recent.courses, np.multiply(recent.evidence, amount, dtype=np.float32))
    return CourseTally(tuple(amounts), totals, largest)


@kernel
def _add_entries(totals: Doubles, largest: Doubles, courses: Ints, parts: Floats) -> None:
    for entry, course in enumerate(courses):
        totals[course], largest[course] = add_part(totals[course], largest[course], parts[entry])


def _amounts(recent: RecentHistories, now: float) -> dict[str, ArrayLike]:
    """What each entry adds to each of its course's sums."""
    owners = owners_of(recent.starts)
    amounts: dict[str, ArrayLike] = {
        "learners": 1,
        "latest": recent.back == 0,
        "earliness": recent.back / np.maximum(recent.back[recent.starts[owners]], 1),
        "company": np.log(np.maximum(np.diff(recent.starts), 1))[owners],
    }
    if not np.isnan(now):
        ages = np.nan_to_num(np.maximum(now - recent.days, 0), nan=1e4).astype(np.float32)
        amounts |= {f"trend {days}": np.exp2(-np.minimum(ages / days, 100)) for days in HALF_LIVES}
        amounts["age"] = np.log1p(ages)
    return amounts
