"""The enrolment signals of the courses that a candidate resembles, which stand in for a new course's own."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from coursewise.data.arrays import Floats, FloatTable
from coursewise.data.links import Links, Rows
from coursewise.kernels import kernel
from coursewise.signals.base import Change, Sources
from coursewise.signals.popularity import relative_popularity
from coursewise.signals.recent import Candidates, RecentHistories
from coursewise.signals.views import first_in_view


@dataclass(frozen=True)
class Borrowed:
    needs_enrolments: ClassVar[bool] = False

    cold_start: Links
    linear: Links
    together: Links
    popularity: Floats

    @classmethod
    def fit(cls, sources: Sources) -> Self:
        popularity = relative_popularity(sources.sums.courses["learners"])
        return cls(sources.cold_start, sources.linear, sources.together, popularity - popularity.mean())

    @property
    def names(self) -> list[str]:
        details = ("recent weights", "mean weights", "recent together", "mean together", "popularity", "total share")
        return [f"enrolments of lookalikes: {detail}" for detail in details]

    def features(self, recent: RecentHistories, candidates: Candidates) -> Floats:
        tables, scores = (self.linear.rows, self.together.rows), np.zeros((len(self.popularity), 4), np.float32)
        features = np.empty((6, len(candidates.courses)), np.float32)
        _borrow(self.cold_start.rows, tables, self.popularity, recent, candidates, scores, features)
        return features

    def with_courses(self, change: Change) -> Self:
        count = change.course_count
        popularity = np.pad(self.popularity, (0, count - len(self.popularity)))
        return type(self)(change.cold_start, self.linear.padded(count), self.together.padded(count), popularity)


@kernel
def _borrow(
    cold_start: Rows,
    tables: tuple[Rows, Rows],
    popularity: Floats,
    recent: RecentHistories,
    candidates: Candidates,
    scores: FloatTable,
    features: FloatTable,
) -> None:
    for learner in range(len(recent.starts) - 1):
        first, stop = first_in_view(recent, learner), recent.starts[learner + 1]
        for table in range(2):
            links = tables[table]
            for entry in range(first, stop):
                source, weight = recent.courses[entry], recent.weights[entry]
                share = recent.evidence[entry] / np.float32(stop - first)
                for link in range(np.uint64(links.starts[source]), np.uint64(links.starts[source + 1])):
                    target = np.uint32(links.targets[link])
                    scores[target, 2 * table] += links.weights[link] * weight
                    scores[target, 2 * table + 1] += links.weights[link] * share
        for slot in range(candidates.starts[learner], candidates.starts[learner + 1]):
            course = candidates.courses[slot]
            a = b = c = d = popular = total = np.float32(0)
            for link in range(np.uint64(cold_start.starts[course]), np.uint64(cold_start.starts[course + 1])):
                neighbour, share = np.uint32(cold_start.targets[link]), cold_start.weights[link]
                a, b = a + share * scores[neighbour, 0], b + share * scores[neighbour, 1]
                c, d = c + share * scores[neighbour, 2], d + share * scores[neighbour, 3]
                popular, total = popular + share * popularity[neighbour], total + share
            features[0, slot], features[1, slot], features[2, slot], features[3, slot] = a, b, c, d
            features[4, slot], features[5, slot] = popular, total
        # Clear the scores at once in a small catalogue, and link by link in a large one.
        if len(scores) < 1000 * (stop - first):
            for row in range(len(scores)):
                for channel in range(4):
                    scores[row, channel] = 0
            continue
        for links in tables:
            for source in recent.courses[first:stop]:
                for target in links.targets[links.starts[source] : links.starts[source + 1]]:
                    for channel in range(4):
                        scores[target, channel] = 0
