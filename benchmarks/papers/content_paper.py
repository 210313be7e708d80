"""The content paper's experiments. A similar course is relevant when it has the same subject."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.papers.cache import Cache, Result, grid
from coursewise import ingest
from coursewise.data.arrays import Floats
from coursewise.text import fusion
from coursewise.text.pipeline import Pipeline
from coursewise.text.settings import FusionSettings
from coursewise.text.space import TermSpace
from coursewise.text.word_vectors import train_vectors

CATALOGUES = ("icourse", "edx")
PUBLISHED = FusionSettings()
ALPHAS = [step / 10 for step in range(11)]
KEYWORD_COUNTS = [1, 2, 3, 5, 10, 15, 20, 30, 50]
# The LSTM is tuned on other catalogues, cut to the size of those above, against a column that it does not read.
TUNING_COLUMNS = {"xuetang": "category", "uiuc": "department"}
LSTM_GRID = grid(dimensions=[32, 64], temperature=[0.2, 0.6], epochs=[3, 10, 25])


def experiments(data: Path, cache: Cache) -> Iterator[Result]:
    """One record for each catalogue and method, with the precision of each course's list of ten."""
    runs = {"tfidf": ({}, _tfidf), "word2vec": ({}, _word2vec), "fasttext": ({}, _fasttext)}
    if settings := cache.best("catalogues/lstm/tuning", LSTM_GRID, partial(_validate_lstm, data)):
        runs["lstm"] = settings, partial(_lstm, settings=settings)
    for name in CATALOGUES:
        for group, (settings, run) in runs.items():
            results = cache.result(f"{name}/{group}", settings, partial(_judge_all, data / name, run)) or {}
            yield from (
                {"data": name, "method": method, "settings": settings, **result} for method, result in results.items()
            )


def _tfidf(courses: pl.DataFrame) -> Iterator[tuple[str, Floats]]:
    for field in ("title", "description", "objectives"):
        if (courses[field] != "").any():
            yield f"tfidf {field}", _cosines(_read_field(courses, field)[1])


def _word2vec(courses: pl.DataFrame) -> Iterator[tuple[str, Floats]]:
    """Everything that needs word2vec, so that the overviews' vectors are trained once."""
    (overviews, space), (titles, title_space) = _read_field(courses, "description"), _read_field(courses, "title")
    terms, title_terms = space.terms.to_list(), title_space.terms.to_list()
    words, title_words = np.split(train_vectors(overviews, terms + title_terms, PUBLISHED, 0), [len(terms)])
    lexical, semantic = _cosines(space), _semantic(space, words)
    yield "word2vec description", semantic
    yield "word2vec title", _semantic(title_space, title_words)
    yield "word2vec title alone", _semantic(title_space, train_vectors(titles, title_terms, PUBLISHED, 0))
    yield "fusion", _fuse(lexical, semantic)
    yield from ((f"alpha {alpha}", _fuse(lexical, semantic, alpha)) for alpha in ALPHAS)
    yield from ((f"keywords {count}", _fuse(lexical, _semantic(space, words, count))) for count in KEYWORD_COUNTS)


def _fasttext(courses: pl.DataFrame) -> Iterator[tuple[str, Floats]]:
    overviews, space = _read_field(courses, "description")
    words = train_vectors(overviews, space.terms.to_list(), FusionSettings(vectors="fasttext"), 0)
    yield "fasttext", _semantic(space, words)


def _lstm(courses: pl.DataFrame, settings: Result) -> Iterator[tuple[str, Floats]]:
    from coursewise.evaluation.baselines.lstm import LstmSettings, fit_lstm

    vectors = fit_lstm(courses, LstmSettings(**settings), 0)
    yield "lstm", vectors @ vectors.T


def _validate_lstm(data: Path, settings: Result) -> Result:
    precisions = []
    for name, column in TUNING_COLUMNS.items():
        courses = _catalogue(data / name).filter(pl.col(column).list.len() > 0, pl.col("description") != "")
        courses = courses.sample(min(len(courses), 1000), seed=0)
        _, similarities = next(_lstm(courses, settings))
        precisions.append(_judge(similarities, courses[column].list.first(), courses["title"])["precision"][-1])
    return {"validation": np.mean(precisions)}


@lru_cache
def _catalogue(folder: Path) -> pl.DataFrame:
    return ingest.read(courses=folder / "courses.csv").courses


def _read_field(courses: pl.DataFrame, field: str) -> tuple[list[list[str]], TermSpace]:
    pipeline = Pipeline()
    documents = [pipeline.stems(words) for words in fusion.field_words(courses, (field,), pipeline)]
    return documents, fusion.fit_tfidf(documents, (field,)).space


def _cosines(space: TermSpace) -> Floats:
    rows = space.rows.to_scipy(len(space.terms))
    return (rows @ rows.T).toarray()


def _semantic(space: TermSpace, word_vectors: Floats, keywords: int = PUBLISHED.keywords) -> Floats:
    vectors = fusion.semantic_vectors(space, word_vectors, keywords)
    return vectors @ vectors.T


def _fuse(lexical: Floats, semantic: Floats, alpha: float = PUBLISHED.alpha) -> Floats:
    return alpha * lexical + (1 - alpha) * semantic


def _judge_all(folder: Path, run: Callable[[pl.DataFrame], Iterator[tuple[str, Floats]]]) -> Result:
    courses = _catalogue(folder)
    subjects = courses.join(pl.read_csv(folder / "subjects.csv"), "course_id", "left", maintain_order="left")["subject"]
    return {method: _judge(similarities, subjects, courses["title"]) for method, similarities in run(courses)}


def _judge(similarities: Floats, subjects: pl.Series, titles: pl.Series) -> Result:
    """Ties fall in a random order. The example is the list of the first course in that order."""
    order = np.random.default_rng(0).permutation(len(subjects))
    similarities = np.where(np.eye(len(order), dtype=bool), -np.inf, similarities)
    ranked = order[np.argsort(-similarities[:, order], axis=1, kind="stable")[:, :10]]
    codes = subjects.rank("dense").to_numpy()
    hits = codes[ranked] == codes[:, None]
    return {
        "precision": [hits[:, :k].mean() for k in range(1, 11)],
        "each": hits.mean(axis=1).tolist(),
        "example": titles[np.append(order[0], ranked[order[0]])].to_list(),
    }
