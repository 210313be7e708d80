import numpy as np
import pytest

from coursewise.data.arrays import starts_of
from coursewise.data.histories import Histories
from coursewise.data.states import CODES, State


@pytest.fixture(scope="session")
def histories():
    """Makes histories from lists of rows, which are passed, or of (row, state)."""

    def make(learners, ordered=True):
        entries = [one if isinstance(one, tuple) else (one, State.PASSED) for learner in learners for one in learner]
        return Histories(
            starts_of(np.array([len(learner) for learner in learners], np.int64)),
            np.array([row for row, _ in entries], np.int32),
            np.array([CODES[state] for _, state in entries], np.uint8),
            np.arange(len(entries), dtype=np.int32) * ordered,
            np.full(len(entries), np.nan),
        )

    return make
