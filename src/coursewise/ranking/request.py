"""What a list is asked for with: the rules as arrays, and the histories as interests."""

from dataclasses import dataclass

import numpy as np

from coursewise.data.arrays import Bools, Floats, Ints
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.data.states import CODES, EVIDENCE, State
from coursewise.ranking.suitability import Guide
from coursewise.signals.recent import RecentHistories, recent_histories

_SHOWN_BY_STATE = np.where(np.arange(len(EVIDENCE)) == CODES[State.WAIVED], 0.5, EVIDENCE).astype(np.float32)


@dataclass(frozen=True)
class Request:
    """The rules of a request, as arrays over the catalogue."""

    allowed: Bools
    include_locked: bool | None = None  # None: only those that match the interests
    interest: Floats | None = None  # from 0 to 1
    boost: Floats | None = None
    diversity: float = 0.0
    vectors: Floats | None = None  # what `diversity` measures distance by
    starter: bool = True  # whether an empty history gets courses that match no interest
    guide: Guide | None = None
    repeats: Ints | None = None  # a list shows one course of each value
    # Given where no log says what comes next. Older courses then count nearly as much as the last, and share a list.
    rivals: Links | None = None

    @property
    def decay(self) -> float:
        """A course that lies `n` steps back weighs 1 / (1 + decay * n)."""
        return 1.0 if self.rivals is None else 0.1


def interests_of(histories: Histories, decay: float = 1.0) -> RecentHistories:
    """What a learner is ranked by. A waived course teaches a fit nothing, but it does show what the learner studies."""
    recent = recent_histories(histories, _SHOWN_BY_STATE)
    if decay == 1:
        return recent
    return recent._replace(weights=(recent.weights * (1 + recent.back) / (1 + decay * recent.back)).astype(np.float32))
