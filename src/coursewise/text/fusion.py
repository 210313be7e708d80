"""Content fusion, from Huang (2023), "Improved content recommendation algorithm integrating semantic information"."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints, starts_of, unit_rows
from coursewise.data.links import Links
from coursewise.data.rows import all_rows
from coursewise.text.pipeline import Pipeline
from coursewise.text.similarity import best_first
from coursewise.text.space import TermSpace
from coursewise.text.tally import titles_of


@dataclass(frozen=True)
class TfIdf:
    """A word weighs `count / words in the text × log(courses / courses that hold it)`.

    Rows are kept at length 1. Only cosines are ever taken, so the division by the text's length drops out.
    """

    fields: tuple[str, ...]
    space: TermSpace

    def with_courses(self, rows: Ints, courses: pl.DataFrame, pipeline: Pipeline) -> Self:
        documents = [pipeline.stems(words) for words in field_words(courses[rows], self.fields, pipeline)]
        return replace(self, space=_with_documents(self.space, rows, documents, len(courses)))


def field_words(courses: pl.DataFrame, fields: tuple[str, ...], pipeline: Pipeline) -> list[list[str]]:
    """Each course's words as written, without those on the published stop lists."""
    texts = courses.with_columns(titles_of(courses)).select(pl.concat_str(fields, separator="\n")).to_series()
    written = [pipeline.words(text) for text in texts]
    distinct = list({word for words in written for word in words})
    stems = zip(distinct, pipeline.stems(distinct), strict=True)
    kept = {word: word for word, stem in stems if stem and not pipeline.is_common(word)}  # one copy of each string
    return [[kept[word] for word in words if word in kept] for words in written]


def fit_tfidf(documents: list[list[str]], fields: tuple[str, ...]) -> TfIdf:
    """`documents` holds each course's stems."""
    return TfIdf(fields, _with_documents(TermSpace.empty(), all_rows(len(documents)), documents, len(documents)))


def _with_documents(space: TermSpace, rows: Ints, documents: list[list[str]], course_count: int) -> TermSpace:
    terms = sorted({stem for stems in documents for stem in stems})
    numbers = {term: number for number, term in enumerate(terms)}
    used = np.array([numbers[stem] for stems in documents for stem in stems], np.int32)
    starts = starts_of(np.array([len(stems) for stems in documents], np.int64))
    counts = Links(starts, used, np.ones(len(used), np.float32)).to_scipy(len(terms))
    counts.sum_duplicates()
    idf = np.log(course_count / np.bincount(counts.indices, minlength=len(terms))).astype(np.float32)
    return space.with_counts(rows, pl.Series("term", terms, pl.String), Links.from_scipy(counts), idf)


def semantic_vectors(space: TermSpace, word_vectors: Floats, keywords: int) -> Floats:
    """The sum of the vectors of each course's heaviest words, each times its weight, at length 1."""
    rows = space.rows
    heaviest = best_first(Links(rows.starts, rows.targets, np.minimum(rows.weights, 1)), keywords)
    return unit_rows(heaviest.to_scipy(len(word_vectors)) @ word_vectors)
