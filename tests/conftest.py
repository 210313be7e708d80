from importlib.util import find_spec

import polars as pl
import pytest

import coursewise
from coursewise.data.dataset import COURSE_SCHEMA
from coursewise.errors import CoursewiseError


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """On a Python that has no gensim, a test that stops for want of it is skipped."""
    report = yield
    error = call.excinfo and call.excinfo.value
    if isinstance(error, CoursewiseError) and "need gensim" in str(error) and not find_spec("gensim"):
        report.outcome, report.longrepr = "skipped", (str(item.path), item.location[1], "needs gensim")
    return report


@pytest.fixture(scope="session")
def sample():
    return coursewise.sample_data()


@pytest.fixture(scope="session")
def blend(sample):
    return coursewise.fit(sample)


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
