"""What a signal is, and what it may learn from."""

from dataclasses import dataclass
from typing import Protocol, Self

import polars as pl

from coursewise.data.arrays import Floats
from coursewise.data.links import Links
from coursewise.signals.content import Content
from coursewise.signals.linear import Regressions
from coursewise.signals.sums import LogSums
from coursewise.signals.trails import Candidates, Trails


@dataclass(frozen=True)
class Sources:
    course_ids: pl.Series
    content: Content
    leads_to: Links  # each course to those that require it or are advised after it
    sums: LogSums
    regressions: Regressions
    linear: Links  # the sum of the regressions
    sample: Trails  # the whole log, or a bounded sample of its learners
    now: float  # the day on which the log ends; NaN without times


class Signal(Protocol):
    """A frozen dataclass of arrays that describes candidates to the ranker."""

    @classmethod
    def fit(cls, sources: Sources) -> Self: ...

    @property
    def names(self) -> list[str]:
        """One for each feature."""

    def features(self, trails: Trails, candidates: Candidates) -> Floats:
        """A row for each name and a column for each candidate. A value never depends on the other candidates."""

    def with_course(self, row: int, content: Content) -> Self:
        """After the course in `row` was added or changed; `content` already holds it."""
