"""The cosine between a candidate's vector and the learner's, by text and by enrolments.

Links reach only a course's nearest neighbours. Vectors also say something about every other pair.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from coursewise.data.arrays import FloatCube, Floats, FloatTable, unit_rows
from coursewise.data.links import Links
from coursewise.kernels import kernel
from coursewise.signals.base import CatalogueSignal, CatalogueSources, Change, Sources
from coursewise.signals.pairs import TOGETHER, PairSums, diagonal
from coursewise.signals.recent import Candidates, RecentHistories

_FACTORS = 48
_VIEWS = ("latest", "recent", "mean")


@dataclass(frozen=True)
class Topics(CatalogueSignal):
    vectors: Floats

    @classmethod
    def fit(cls, sources: CatalogueSources) -> Self:
        return cls(sources.content.text.vectors)

    @property
    def names(self) -> list[str]:
        return [f"topics: {view}" for view in _VIEWS]

    def features(self, recent: RecentHistories, candidates: Candidates) -> Floats:
        return _cosines(self.vectors, recent, candidates)


@dataclass(frozen=True)
class Audiences:
    """The leading eigenvectors of the co-enrolment cosines."""

    needs_enrolments: ClassVar[bool] = True

    vectors: Floats

    @classmethod
    def fit(cls, sources: Sources) -> Self:
        return cls(_factorise(sources.sums.pairs))

    @property
    def names(self) -> list[str]:
        return [f"audiences: {view}" for view in _VIEWS]

    def features(self, recent: RecentHistories, candidates: Candidates) -> Floats:
        return _cosines(self.vectors, recent, candidates)

    def with_courses(self, change: Change) -> Self:
        return type(self)(np.pad(self.vectors, ((0, change.course_count - len(self.vectors)), (0, 0))))


def _factorise(pairs: PairSums) -> Floats:
    """A few rounds of subspace iteration, from a fixed start."""
    count, sizes = len(pairs.starts) - 1, diagonal(pairs, TOGETHER)
    together = Links(pairs.starts, pairs.columns, np.ascontiguousarray(pairs.values[:, TOGETHER])).to_scipy(count)
    scale = (sizes[:, None] + 2) ** -0.5
    vectors = np.random.default_rng(0).standard_normal((count, min(_FACTORS, count)), np.float32)
    for _ in range(4):
        scaled = scale * np.linalg.qr(vectors)[0]
        vectors = scale * (together @ scaled - sizes[:, None] * scaled)
    return np.ascontiguousarray(unit_rows(vectors), np.float32)


def _cosines(vectors: FloatTable, recent: RecentHistories, candidates: Candidates) -> Floats:
    profiles = np.zeros((len(recent.starts) - 1, 3, vectors.shape[1]), np.float32)
    features = np.empty((3, len(candidates.courses)), np.float32)
    _fill_cosines(vectors, recent, candidates, profiles, features)
    return features


@kernel
def _fill_cosines(
    vectors: FloatTable, recent: RecentHistories, candidates: Candidates, all_profiles: FloatCube, features: FloatTable
) -> None:
    size = vectors.shape[1]
    for learner in range(len(all_profiles)):
        profiles = all_profiles[learner]
        for entry in range(recent.starts[learner], recent.starts[learner + 1]):
            evidence, vector = recent.evidence[entry], vectors[recent.courses[entry]]
            weights = (evidence * np.float32(recent.back[entry] == 0), recent.weights[entry], evidence)
            for view in range(3):
                for axis in range(size):
                    profiles[view, axis] += weights[view] * vector[axis]
        for view in range(3):
            squares = np.float32(1e-9)
            for axis in range(size):
                squares += profiles[view, axis] ** 2
            for slot in range(candidates.starts[learner], candidates.starts[learner + 1]):
                product, course = np.float32(0), np.uint32(candidates.courses[slot])
                for axis in range(size):
                    product += profiles[view, axis] * vectors[course, axis]
                features[view, slot] = product / np.sqrt(squares)
