import polars as pl
import pytest

import coursewise

DESCRIBED = {
    "Machine Learning": "Machine learning with neural networks, regression and classification.",
    "Applied Machine Learning": "Train machine learning models in Python: classification and clustering.",
    "Deep Neural Networks": "Neural networks for image classification.",
    "Programming in C++": "Pointers, templates and classes in C++.",
    "Programming in C#": "Classes and interfaces on .NET.",
    "Calculus I": "Limits and derivatives of functions. Calculate with care.",
    "Calculus II": "Integrals and infinite series.",
    "Baking Bread": "Flour, yeast and ovens.",
    "Diseño de Jardines": "Árboles y riego.",
    "高等数学（上）": "函数的极限与导数。",
    "线性代数": "矩阵与行列式。",
    "机器学习": "神经网络、回归与分类。",
    "中国茶艺": "绿茶与红茶的冲泡，以及口感分析。",
}


@pytest.fixture(scope="session")
def fit():
    """A model from titles, or from dicts of fields."""

    def build(*courses, **text):
        rows = [{"title": course} if isinstance(course, str) else course for course in courses]
        rows = [{"course_id": f"c{row:05}"} | course for row, course in enumerate(rows)]
        data = coursewise.read(courses=pl.DataFrame(rows, infer_schema_length=None))
        return coursewise.fit(data, "content", settings={"text": text})

    return build


@pytest.fixture(scope="session")
def courses():
    return [
        {"title": title, "description": text, "code": f"XY {100 + row}"}
        for row, (title, text) in enumerate(DESCRIBED.items())
    ]


@pytest.fixture(scope="session")
def model(fit, courses):
    return fit(*courses)


@pytest.fixture(scope="session")
def titles():
    return lambda found: [one.title for one in found]
