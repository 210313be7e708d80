"""Fit one of the text methods to a catalogue."""

from typing import Literal

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from coursewise.data.links import Links
from coursewise.text.index import NEIGHBOURS, TextIndex, course_text
from coursewise.text.pipeline import Pipeline
from coursewise.text.settings import FusionSettings, TextSettings

TextMethod = Literal["content", "fusion", "tfidf", "word2vec", "fasttext"]


def fit_text(
    courses: pl.DataFrame, method: TextMethod, text: TextSettings, fusion: FusionSettings, seed: int
) -> TextIndex:
    if method != "content":
        raise NotImplementedError(f"{method} is not built yet")
    numbers: dict[str, int] = {}
    pairs = [
        (row, numbers.setdefault(word, len(numbers)))
        for row, course in enumerate(courses.iter_rows(named=True))
        for word in Pipeline().words(course_text(course))
    ]
    at = np.array(pairs, np.int32).reshape(-1, 2).T
    rows = csr_array((np.ones(len(pairs), np.float32), tuple(at)), shape=(len(courses), len(numbers)))
    idf = np.log((len(courses) + 1) / np.bincount(rows.indices, minlength=len(numbers))).astype(np.float32)
    rows.data = np.log1p(rows.data) * idf[rows.indices]
    rows.data /= np.repeat(np.sqrt((rows * rows).sum(axis=1)), np.diff(rows.indptr))
    basis = np.random.default_rng(seed).standard_normal((len(courses), min(48, len(courses))), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(rows @ (rows.T @ basis))[0]
    vectors = rows @ (rows.T @ basis)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    targets, weights = [], []
    for start in range(0, len(courses), 512):
        block = slice(start, start + 512)
        scores = np.clip(((rows[block] @ rows.T).toarray() + vectors[block] @ vectors.T) / 2, 0, 1)
        np.fill_diagonal(scores[:, start:], 0)
        best = np.argsort(-scores, axis=1)[:, :NEIGHBOURS]
        weights.append(np.take_along_axis(scores, best, axis=1))
        targets.append(np.where(weights[-1] > 1e-4, best, -1))
    neighbours = Links.from_padded(np.vstack(targets), np.vstack(weights))
    words = pl.Series(list(numbers), dtype=pl.String)
    return TextIndex(neighbours, vectors, words, idf, Links.from_scipy(rows), Links.from_scipy(rows.T))
