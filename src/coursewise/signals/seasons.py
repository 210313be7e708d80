"""How much a candidate was taken around the time of the learner's latest course."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from coursewise.data.arrays import Doubles, Floats, Offsets, starts_of
from coursewise.kernels import kernel
from coursewise.signals.base import Change, Sources
from coursewise.signals.trails import Candidates, Trails

_WINDOWS = ((-2.0, 2.0), (-30.0, 30.0), (0.0, 90.0))  # days around that time


@dataclass(frozen=True)
class Seasons:
    needs_enrolments: ClassVar[bool] = True

    all_days: Doubles  # sorted
    starts: Offsets
    days: Doubles  # sorted within each course
    timed: bool  # whether the log has times at all

    @classmethod
    def fit(cls, sources: Sources) -> Self:
        timed = ~np.isnan(sources.sample.days) & sources.sums.timed
        courses, days = sources.sample.courses[timed], sources.sample.days[timed]
        starts = starts_of(np.bincount(courses, minlength=len(sources.linear)))
        return cls(np.sort(days), starts, days[np.lexsort((days, courses))], sources.sums.timed)

    @property
    def names(self) -> list[str]:
        return [f"taken at the time: days {start:g} to {stop:g}" for start, stop in _WINDOWS] * self.timed

    def features(self, trails: Trails, candidates: Candidates) -> Floats:
        if not self.timed:
            return np.empty((0, len(candidates.courses)), np.float32)
        return _shares(self.all_days, self.starts, self.days, trails, candidates)

    def with_course(self, change: Change) -> Self:
        return replace(self, starts=np.pad(self.starts, (0, change.course_count + 1 - len(self.starts)), "edge"))


@kernel
def _shares(all_days: Doubles, starts: Offsets, days: Doubles, trails: Trails, candidates: Candidates) -> Floats:
    features = np.zeros((len(_WINDOWS), len(candidates.courses)), np.float32)
    for learner in range(len(trails.starts) - 1):
        if trails.starts[learner] == trails.starts[learner + 1]:
            continue
        day = trails.days[trails.starts[learner + 1] - 1]
        for window, (opens, closes) in enumerate(_WINDOWS):
            total = _before(all_days, day + closes) - _before(all_days, day + opens) + 5
            for slot in range(candidates.starts[learner], candidates.starts[learner + 1]):
                own = days[starts[candidates.courses[slot]] : starts[candidates.courses[slot] + 1]]
                features[window, slot] = (_before(own, day + closes) - _before(own, day + opens)) / total
    return features


@kernel
def _before(days: Doubles, day: float) -> int:
    """As `searchsorted`, which takes Numba seconds to compile. Nothing is before NaN."""
    low, high = 0, len(days)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if days[middle] < day else (low, middle)
    return low
