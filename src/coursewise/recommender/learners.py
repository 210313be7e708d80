"""The learners that a model knows."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import polars as pl

from coursewise.data.arrays import Ints
from coursewise.data.histories import Histories
from coursewise.data.states import State

_STATES = list(State)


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

    def history(self, learner: object | None) -> Histories:
        """One learner's history; empty for None, or for a learner that is not known."""
        row = -1 if learner is None else self.row_of(learner)
        return self.histories.between(row, row + 1) if row >= 0 else self.histories.select(np.array([-1]))


def states_in(history: Histories, course_ids: list[str]) -> dict[str, State]:
    """One learner's courses and states, oldest first."""
    entries = zip(history.courses.tolist(), history.states.tolist(), strict=True)
    return {course_ids[row]: _STATES[code] for row, code in entries}
