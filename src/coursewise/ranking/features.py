"""Describe candidates to the ranker, by every signal."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coursewise.data.arrays import Bools, Floats
from coursewise.data.links import Links
from coursewise.signals.base import Change, Signal
from coursewise.signals.recent import Candidates, RecentHistories


@dataclass(frozen=True)
class Features:
    signals: tuple[Signal, ...]
    taken: Bools  # the courses that the signals saw enrolments of
    cold_start: Links

    @property
    def names(self) -> list[str]:
        return [*(name for signal in self.signals for name in signal.names), "new course: flag", "history: length"]

    def of(self, recent: RecentHistories, candidates: Candidates, as_new: bool = False) -> Floats:
        """A row for each name and a column for each candidate. `as_new` describes all as if nobody had taken them."""
        count = len(candidates.courses)
        new = np.ones(count, bool) if as_new else ~self.taken[candidates.courses]
        blanked, rows = np.flatnonzero(new), []
        for signal in self.signals:
            if signal.needs_enrolments and len(blanked) == count:
                rows.append(np.zeros((len(signal.names), count), np.float32))
                continue
            rows.append(signal.features(recent, candidates))
            if signal.needs_enrolments and len(blanked):
                rows[-1][:, blanked] = 0
        lengths = (recent.starts[1:] - recent.starts[:-1]).repeat(candidates.starts[1:] - candidates.starts[:-1])
        return np.concatenate([*rows, new[None], lengths[None]], dtype=np.float32)

    def with_courses(self, change: Change, taken: Bools) -> Self:
        return type(self)(tuple(signal.with_courses(change) for signal in self.signals), taken, change.cold_start)
