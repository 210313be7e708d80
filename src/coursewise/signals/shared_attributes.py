"""How far a candidate shares each attribute (teacher, school, category...) with the learner's courses."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coursewise.data.arrays import Floats, FloatTable, Ints
from coursewise.data.links import Rows
from coursewise.kernels import kernel
from coursewise.signals.attributes import Attributes
from coursewise.signals.base import CatalogueSignal, CatalogueSources
from coursewise.signals.recent import Candidates, RecentHistories
from coursewise.signals.views import first_in_view


@dataclass(frozen=True)
class SharedAttributes(CatalogueSignal):
    attributes: Attributes

    @classmethod
    def fit(cls, sources: CatalogueSources) -> Self:
        return cls(sources.content.attributes)

    @property
    def names(self) -> list[str]:
        return [f"same {name}: {view}" for name in self.attributes.names for view in ("recent", "mean")]

    def features(self, recent: RecentHistories, candidates: Candidates) -> Floats:
        attributes = self.attributes
        features = np.zeros((2 * len(attributes.names), len(candidates.courses)), np.float32)
        profile = np.zeros((len(attributes.kinds), 2), np.float32)
        _add_overlaps(attributes.held.rows, attributes.kinds, recent, candidates, profile, features)
        return features


@kernel
def _add_overlaps(
    held: Rows, kinds: Ints, recent: RecentHistories, candidates: Candidates, profile: FloatTable, features: FloatTable
) -> None:
    for learner in range(len(recent.starts) - 1):
        first, stop = first_in_view(recent, learner), recent.starts[learner + 1]
        for entry in range(first, stop):
            course, share = recent.courses[entry], recent.evidence[entry] / np.float32(stop - first)
            for link in range(held.starts[course], held.starts[course + 1]):
                profile[held.targets[link], 0] += held.weights[link] * recent.weights[entry]
                profile[held.targets[link], 1] += held.weights[link] * share
        for slot in range(candidates.starts[learner], candidates.starts[learner + 1]):
            course = candidates.courses[slot]
            for link in range(held.starts[course], held.starts[course + 1]):
                value = held.targets[link]
                if profile[value, 1] > 0:
                    features[2 * kinds[value], slot] += held.weights[link] * profile[value, 0]
                    features[2 * kinds[value] + 1, slot] += held.weights[link] * profile[value, 1]
        for course in recent.courses[first:stop]:
            for value in held.targets[held.starts[course] : held.starts[course + 1]]:
                profile[value, 0] = profile[value, 1] = 0
