import numpy as np
import polars as pl
import pytest

from coursewise.data.arrays import starts_of
from coursewise.data.dataset import COURSE_SCHEMA
from coursewise.data.histories import Histories
from coursewise.data.states import CODES, State


@pytest.fixture(scope="session")
def catalogue():
    """Makes a checked table, in the order given, from {id: prerequisites} or {id: {column: value}}."""

    def make(courses):
        cells = [cell if isinstance(cell, dict) else {"prerequisites": cell} for cell in courses.values()]
        attributes = {name: pl.List(pl.String) for cell in cells for name in cell if name not in COURSE_SCHEMA}
        schema = {**COURSE_SCHEMA, **attributes}
        blank = {name: "" if kind == pl.String else [] for name, kind in schema.items()}
        blank |= {"hidden": False, "available_until": None}
        rows = [{**blank, "course_id": id_, "title": id_, **cell} for id_, cell in zip(courses, cells, strict=True)]
        return pl.DataFrame(rows, schema)

    return make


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


@pytest.fixture(scope="session")
def random_cells():
    """Makes {id: prerequisites} for C0, C1, ..., with nested logic and, if asked, cycles and concurrency."""

    def make(random, size, cycles=False, concurrent=0.0):
        def logic(names, depth):
            if depth == 0 or len(names) < 2 or random.random() < 0.25:
                return random.choice(names) + " (may be concurrent)" * (random.random() < concurrent)
            if len(names) > 2 and random.random() < 0.15:
                return f"(two of {', '.join(random.sample(names, 3))})"
            joiner = random.choice([" and ", " or ", " or "])
            return f"({joiner.join(logic(names, depth - 1) for _ in range(random.randint(2, 3)))})"

        ids = [f"C{number}" for number in range(size)]
        others = [[other for other in (ids if cycles else ids[:at]) if other != ids[at]] for at in range(size)]
        return {ids[at]: logic(others[at], 2) if at > 1 and random.random() < 0.85 else "" for at in range(size)}

    return make
