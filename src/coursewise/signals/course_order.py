"""Where a candidate lies among the learner's courses, in order of launch.

Without launch dates, the order is that of the ids, which tend to number the parts of a series or to follow launches.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from coursewise.data.arrays import Floats, FloatTable
from coursewise.kernels import kernel
from coursewise.signals.base import Change, Sources
from coursewise.signals.popularity import against_history, relative_popularity
from coursewise.signals.recent import Candidates, RecentHistories

_STEPS = 6  # of the latest, that a candidate is compared with
_REACHES = (3, 20)  # in places: how near a course must be to count as launched at about the same time


@dataclass(frozen=True)
class CourseOrder:
    needs_enrolments: ClassVar[bool] = False

    places: Floats
    popularity: Floats  # 0 for a course that nobody has taken

    @classmethod
    def fit(cls, sources: Sources) -> Self:
        return cls(sources.content.places, relative_popularity(sources.sums.courses["learners"]))

    @cached_property
    def _popularity_nearby(self) -> Floats:
        """A row for each reach. A course's own place is left out, so that it is described as a new course would be."""
        places, taken, rows = self.places.astype(np.int32), self.popularity > 0, []
        above_mean = (self.popularity - self.popularity.sum() / max(taken.sum(), 1)) * taken
        for reach in _REACHES:
            gaps = np.abs(np.arange(-4 * reach, 4 * reach + 1))
            weights = np.exp(-gaps / reach) * (gaps > 0)
            total, count = (np.convolve(np.bincount(places, part), weights) for part in (above_mean, taken))
            rows.append((total / (count + 1))[places + 4 * reach])
        return np.array(rows, np.float32)

    @property
    def names(self) -> list[str]:
        details = ["place", "just after", "just before", "nearest", "past all"]
        details += [f"popularity within {reach}{view}" for view in ("", " against the history") for reach in _REACHES]
        return [f"order of courses: {detail}" for detail in details]

    def features(self, recent: RecentHistories, candidates: Candidates) -> Floats:
        features = np.zeros((5, len(candidates.courses)), np.float32)
        _compare_places(self.places, recent, candidates, features)
        return np.concatenate([features, against_history(self._popularity_nearby, recent, candidates)])

    def with_courses(self, change: Change) -> Self:
        return type(self)(change.content.places, np.pad(self.popularity, (0, change.course_count - len(self.places))))


@kernel
def _compare_places(places: Floats, recent: RecentHistories, candidates: Candidates, features: FloatTable) -> None:
    for learner in range(len(recent.starts) - 1):
        oldest, end = recent.starts[learner], recent.starts[learner + 1]
        highest = np.float32(0)
        for course in recent.courses[oldest:end]:
            highest = max(highest, places[course])
        for slot in range(candidates.starts[learner], candidates.starts[learner + 1]):
            place = places[candidates.courses[slot]]
            features[0, slot], features[4, slot] = place / len(places), (place - highest) / len(places)
            for entry in range(end - 1, oldest - 1, -1):
                if recent.back[entry] >= _STEPS:
                    break
                gap = place - places[recent.courses[entry]]
                nearness = 1 / max(abs(gap), np.float32(1))
                if recent.back[entry] == 0:
                    side = 1 if gap > 0 else 2
                    features[side, slot] = max(features[side, slot], nearness)
                features[3, slot] = max(features[3, slot], nearness)
