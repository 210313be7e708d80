import numpy as np
import polars as pl
import pytest

import coursewise
from coursewise.text.fitting import fit_text
from coursewise.text.settings import FusionSettings, TextSettings


@pytest.fixture(scope="session")
def table():
    """A checked table from titles, or from dicts of fields. Rows keep the order given."""

    def build(*courses):
        rows = [{"title": course} if isinstance(course, str) else course for course in courses]
        rows = [{"course_id": f"c{row:05}"} | course for row, course in enumerate(rows)]
        return coursewise.read(courses=pl.DataFrame(rows, infer_schema_length=None)).courses

    return build


@pytest.fixture(scope="session")
def fit():
    def build(courses, method="content", seed=0, fusion=None, **text):
        small = FusionSettings(**{"dimensions": 16, "epochs": 3} | (fusion or {}))
        return fit_text(courses, method, TextSettings(**text), small, seed)

    return build


@pytest.fixture(scope="session")
def courses(table):
    described = {
        "Machine Learning": "Machine learning with neural networks, regression and classification.",
        "Applied Machine Learning": "Train machine learning models in Python: classification and clustering.",
        "Deep Neural Networks": "Neural networks for image classification.",
        "Programming in C++": "Pointers, templates and classes in C++.",
        "Programming in C#": "Classes and interfaces on .NET.",
        "Calculus I": "Limits and derivatives of functions.",
        "Calculus II": "Integrals and infinite series.",
        "Derivatives of Functions": "Limits and derivatives of functions, for calculus students.",
        "Baking Bread": "Flour, yeast and ovens.",
        "高等数学（上）": "函数的极限与导数。",
        "高等数学（下）": "多重积分与无穷级数。",
        "机器学习": "神经网络、回归与分类。",
        "中国茶艺": "绿茶与红茶的冲泡。",
    }
    return table(
        *(
            {"title": title, "description": text, "code": f"XY {100 + row}"}
            for row, (title, text) in enumerate(described.items())
        )
    )


@pytest.fixture(scope="session")
def index(fit, courses):
    return fit(courses)


@pytest.fixture(scope="session")
def row_of(courses):
    return courses["title"].to_list().index


@pytest.fixture(scope="session")
def change():
    """An index of `courses`, after the rows of `new` replace those from `row` on, or are appended."""

    def apply(index, courses, row, new):
        table = pl.concat([courses[:row], new, courses[row + len(new) :]], how="diagonal")
        return index.with_courses(np.arange(row, row + len(new), dtype=np.int32), table)

    return apply


@pytest.fixture(scope="session")
def similarities():
    """Of some of an index's courses to all, found without its search for candidates."""

    def compare(index, rows=slice(None)):
        terms = index.space.rows.to_scipy(len(index.space.weights))
        by_terms, by_vectors = (terms[rows] @ terms.T).toarray(), index.vectors[rows] @ index.vectors.T
        courses = np.arange(len(index.vectors))
        return index.mix.of(courses[rows, None], courses, by_terms, by_vectors)

    return compare
