"""The learners that a model knows, and the history that a request carries."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from coursewise.data.arrays import Ints
from coursewise.data.histories import Histories
from coursewise.data.states import CODES, State


@dataclass(frozen=True)
class Learners:
    ids: pl.Series  # sorted
    histories: Histories
    ordered: bool  # whether the log has an order; if not, none is assumed of a request either
    now: float | None  # the day on which the log ends, if it has times

    def rows_of(self, ids: pl.Series) -> Ints:
        """-1 for a learner that is not known."""
        if self.ids.is_empty():
            return np.full(len(ids), -1, np.int32)
        places = self.ids.search_sorted(ids).clip(upper_bound=len(self.ids) - 1)
        return np.where(
            (self.ids.gather(places) == ids).fill_null(False).to_numpy(), places.to_numpy().astype(np.int32), -1
        )

    def row_of(self, learner: object) -> int:
        """As `rows_of`, without its cost for a single id."""
        learner = str(learner).strip()
        place = bisect_left(range(len(self.ids)), learner, key=self.ids.item)
        return place if place < len(self.ids) and self.ids.item(place) == learner else -1

    def history(self, learner: object | None, later: Mapping[int, State]) -> Histories:
        """One learner's history. The rows in `later` take those states; those that are new follow, in order."""
        row = -1 if learner is None else self.row_of(learner)
        known = self.histories.between(row, row + 1) if row >= 0 else self.histories.select(np.array([-1]))
        if not later:
            return known
        # Enrolling in a course that was only viewed is a new step. Any other change leaves a course in its place.
        states = dict(zip(known.courses.tolist(), known.states.tolist(), strict=True))
        viewed = CODES[State.VIEWED]
        moved = [
            course
            for course, state in later.items()
            if course not in states or states[course] == viewed != CODES[state]
        ]
        kept = known.keep(~np.isin(known.courses, moved)) if moved and states else known
        states |= {course: CODES[state] for course, state in later.items()}
        courses = [*kept.courses.tolist(), *moved]
        last = kept.steps[-1] if len(kept.steps) else 0
        return Histories(
            np.array([0, len(courses)]),
            np.array(courses, np.int32),
            np.array([states[course] for course in courses], np.uint8),
            np.append(kept.steps, last + self.ordered * np.arange(1, len(moved) + 1)).astype(np.int32),
            np.append(kept.days, np.full(len(moved), np.nan if self.now is None else self.now)),
        )
