"""Describe candidates to the ranker, by every signal."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from coursewise.data.arrays import Bools, Floats
from coursewise.data.links import Links
from coursewise.signals.base import Change, Signal
from coursewise.signals.recent import Candidates, RecentHistories

_TIMING_NAMES = "history: looking ahead", "history: days idle"  # they depend on `today`, and always come last
TIMING = slice(-len(_TIMING_NAMES), None)


@dataclass(frozen=True)
class Features:
    signals: tuple[Signal, ...]
    taken: Bools  # the courses that the signals saw enrolments of
    cold_start: Links
    # The day from which the ranker looks ahead. None where it is asked only for the next step, whenever that came.
    today: float | None

    @property
    def names(self) -> list[str]:
        general = "new course: flag", "history: length", *_TIMING_NAMES
        return [*(name for signal in self.signals for name in signal.names), *general]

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
        learners = self._of_learners(recent).repeat(candidates.starts[1:] - candidates.starts[:-1], axis=1)
        return np.concatenate([*rows, new[None], learners], dtype=np.float32)

    def _of_learners(self, recent: RecentHistories) -> Floats:
        """The longer a learner has been away, the less their history says, and the more the trends do."""
        table = np.zeros((3, len(recent.starts) - 1), np.float32)
        table[0] = lengths = recent.starts[1:] - recent.starts[:-1]
        if self.today is not None:
            idle = self.today - recent.days[recent.starts[1:][lengths > 0] - 1]
            table[1], table[2, lengths > 0] = 1, np.log1p(np.fmax(idle, 0))  # an undated history counts as today's
        return table

    def with_courses(self, change: Change, taken: Bools) -> Self:
        signals = tuple(signal.with_courses(change) for signal in self.signals)
        return replace(self, signals=signals, taken=taken, cold_start=change.cold_start)
