import polars as pl
import pytest

import coursewise


@pytest.fixture(scope="session")
def read():
    """Reads {id: prerequisites or {column: text}}, and the rows (requirement, need, courses) of the programme P."""

    def make(courses, *requirements, **tables):
        cells = [cell if isinstance(cell, dict) else {"prerequisites": cell} for cell in courses.values()]
        rows = [{"course_id": course, **cell} for course, cell in zip(courses, cells, strict=True)]
        rows = pl.DataFrame(rows, dict.fromkeys((name for row in rows for name in row), pl.String))
        named = [("P", *row)[-4:] for row in requirements]
        programmes = pl.DataFrame(named, ["programme", "requirement", "need", "courses"], orient="row")
        return coursewise.read(courses=rows, programmes=programmes, **tables)

    return make


@pytest.fixture(scope="session")
def fit(read):
    return lambda *arguments, **tables: coursewise.fit(read(*arguments, **tables), method="content")
