"""What a fit keeps of the catalogue's text."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats
from coursewise.data.links import Links
from coursewise.text.pipeline import Pipeline

NEIGHBOURS = 100


def course_text(course: dict[str, str]) -> str:
    title = "" if course["title"] == course["course_id"] else course["title"]
    return " ".join([title] * 3 + [course["description"], course["objectives"]])


@dataclass(frozen=True)
class TextIndex:
    neighbours: Links
    vectors: Floats
    words: pl.Series
    idf: Floats
    rows: Links
    postings: Links

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def _overlap(self, words, weights) -> Floats:
        scores = np.zeros(len(self.rows), np.float32)
        for word, weight in zip(words, weights, strict=True):
            courses, held = self.postings.row(word)
            scores[courses] += weight * held
        return scores

    def _weigh(self, text: str):
        counts = Counter(self._numbers[word] for word in Pipeline().words(text) if word in self._numbers)
        words = np.array(list(counts), np.int32)
        weights = np.log1p(np.array(list(counts.values()), np.float32)) * self.idf[words]
        return words, weights / max(np.linalg.norm(weights), 1e-9)

    def similarities(self, row: int) -> Floats:
        return np.clip((self._overlap(*self.rows.row(row)) + self.vectors @ self.vectors[row]) / 2, 0, 1)

    def match(self, text: str) -> Floats:
        return self._overlap(*self._weigh(text))

    def keywords(self, row: int, k: int = 10) -> list[str]:
        words, weights = self.rows.row(row)
        return [self.words[word] for word in words[np.argsort(-weights)[:k]].tolist()]

    def shared_keywords(self, a: int, b: int, k: int = 3) -> list[str]:
        theirs = set(self.keywords(b, 20))
        return [word for word in self.keywords(a, 20) if word in theirs][:k]

    def keyword_lists(self, k: int = 10) -> pl.Series:
        return pl.Series("keywords", [self.keywords(row, k) for row in range(len(self.rows))], pl.List(pl.String))

    def with_course(self, row: int, course: pl.DataFrame) -> Self:
        words, weights = self._weigh(course_text(course.row(0, named=True)))
        vector = self._overlap(words, weights) ** 2 @ self.vectors
        vector /= max(np.linalg.norm(vector), 1e-9)
        index = replace(
            self,
            rows=self.rows.with_row(row, words, weights),
            postings=self.postings.with_column(row, words, weights),
            vectors=np.vstack([self.vectors[:row], vector, self.vectors[row + 1 :]]),
        )
        scores = index.similarities(row)
        scores[row] = 0
        best = np.argsort(-scores)[: min(NEIGHBOURS, np.count_nonzero(scores))].astype(np.int32)
        neighbours = self.neighbours.with_row(row, best, scores[best]).with_column(row, best, scores[best])
        return replace(index, neighbours=neighbours)
