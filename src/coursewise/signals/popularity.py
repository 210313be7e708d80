"""How much a course is taken, lately and overall, and at which point in learners' histories."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from coursewise.data.arrays import Doubles, Floats, FloatTable
from coursewise.kernels import kernel
from coursewise.signals.base import Change, Sources
from coursewise.signals.recent import Candidates, RecentHistories
from coursewise.signals.sums import CourseSums


def popular_now(sums: CourseSums) -> Floats:
    """Each course's share of enrolments, with the recent ones counting most."""
    parts = [sums[name] for name in ("learners", "trend 45") if name in sums]
    shares = np.average([part / max(part.sum(), 1e-9) for part in parts], axis=0, weights=[1, 2][: len(parts)])
    return np.asarray(shares, np.float32)


def relative_popularity(learners: Doubles) -> Floats:
    return np.asarray(np.log1p(learners / max(learners.mean(), 1e-9) * 10), np.float32)


@dataclass(frozen=True)
class Popularity:
    needs_enrolments: ClassVar[bool] = True

    columns: tuple[str, ...]
    table: Floats  # a row for each column, and an entry for each course

    @classmethod
    def fit(cls, sources: Sources) -> Self:
        sums = sources.sums.courses
        learners = sums["learners"]
        # Shares, not counts, so that the ranker still reads them rightly after the refit on the whole log.
        columns: dict[str, Floats | Doubles] = {"overall": relative_popularity(learners)}
        for name, values in sums.items():
            if name.startswith("trend"):
                share = values / max(values.mean(), 1e-9)
                columns[name] = share
                columns[f"{name} lift"] = share / (learners / max(learners.mean(), 1e-9) + 0.1)
            elif name != "learners":
                columns[name] = (values + values.sum() / max(learners.sum(), 1e-9)) / (learners + 1) * (learners > 0)
        return cls(tuple(columns), np.array(list(columns.values()), np.float32))

    @property
    def names(self) -> list[str]:
        own = [f"popularity: {column}" for column in self.columns]
        return [*own, *(f"{name} against the history" for name in own)]

    def features(self, recent: RecentHistories, candidates: Candidates) -> Floats:
        return against_history(self.table, recent, candidates)

    def with_courses(self, change: Change) -> Self:
        return type(self)(self.columns, np.pad(self.table, ((0, 0), (0, change.course_count - self.table.shape[1]))))


def against_history(table: FloatTable, recent: RecentHistories, candidates: Candidates) -> Floats:
    """Each candidate's values in `table`, and then how far each is above the mean of the learner's own courses."""
    features = np.empty((2 * len(table), len(candidates.courses)), np.float32)
    _fill_against_history(table, recent, candidates, features)
    return features


@kernel
def _fill_against_history(
    table: FloatTable, recent: RecentHistories, candidates: Candidates, features: FloatTable
) -> None:
    columns = len(table)
    for learner in range(len(recent.starts) - 1):
        entries = range(recent.starts[learner], recent.starts[learner + 1])
        slots = range(candidates.starts[learner], candidates.starts[learner + 1])
        for column in range(columns):
            total, weight = 0.0, 1e-9
            for entry in entries:
                total += recent.weights[entry] * table[column, recent.courses[entry]]
                weight += recent.weights[entry]
            for slot in slots:
                features[column, slot] = table[column, candidates.courses[slot]]
                features[columns + column, slot] = features[column, slot] - total / weight
