"""The one state of a learner and course pair, and what each state means."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
import polars as pl


class State(StrEnum):
    """What became of a course in a learner's history."""

    VIEWED = "viewed"
    IN_PROGRESS = "in_progress"
    PASSED = "passed"
    FAILED = "failed"
    DROPPED = "dropped"
    DISMISSED = "dismissed"
    # The rest are never read from a status column: they follow from a low rating, a waiver or a staff role.
    DISLIKED = "disliked"
    WAIVED = "waived"
    TEACHING = "teaching"


class Meaning(NamedTuple):
    evidence: float  # how strongly signals read it as interest
    closes: bool  # the course is not offered again
    credits: bool  # it meets a prerequisite


MEANINGS = {
    State.VIEWED: Meaning(0.3, closes=False, credits=False),
    State.IN_PROGRESS: Meaning(1.0, closes=True, credits=True),
    State.PASSED: Meaning(1.0, closes=True, credits=True),
    State.FAILED: Meaning(0.5, closes=False, credits=False),
    State.DROPPED: Meaning(0.4, closes=False, credits=False),
    State.DISMISSED: Meaning(0.0, closes=True, credits=False),
    State.DISLIKED: Meaning(0.0, closes=True, credits=True),
    State.WAIVED: Meaning(0.0, closes=True, credits=True),
    State.TEACHING: Meaning(0.0, closes=True, credits=False),
}

# When two reports on one learner and course disagree, the higher standing wins, and between equals the later report.
STANDING = dict.fromkeys(State, 1) | {
    State.VIEWED: 0,
    State.DISLIKED: 2,
    State.WAIVED: 2,
    State.TEACHING: 2,
    State.PASSED: 3,
}
NOT_ENROLLED = (State.VIEWED, State.DISMISSED)

STATE_TYPE = pl.Enum([state.value for state in State])

# Arrays hold a state as its position in `State`.
CODES = {state: code for code, state in enumerate(State)}
EVIDENCE = np.array([MEANINGS[state].evidence for state in State], np.float32)
CLOSES = np.array([MEANINGS[state].closes for state in State])
CREDITS = np.array([MEANINGS[state].credits for state in State])


def stay_below(ratings: pl.Series, liked_from: float) -> bool:
    """Whether no rating is a like, among too many for that to be chance. They are then on another scale."""
    enough = ratings.count() >= 20 or ratings.count() > max(2, len(ratings) / 2)
    return enough and (ratings < liked_from).all()


def rated_low(state: State) -> State:
    """What a low rating makes of `state`: never offered again and not liked, but any credit stays."""
    return State.DISLIKED if MEANINGS[state].credits else State.DISMISSED
