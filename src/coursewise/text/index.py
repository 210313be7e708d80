"""What a fit keeps of the catalogue's text, and everything that is asked of it afterwards."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Floats, Ints
from coursewise.data.links import Links
from coursewise.data.rows import relinked
from coursewise.requirements.equivalents import home_listings
from coursewise.text.content import closest_few, with_borrowed_vectors
from coursewise.text.encoder import Encoding
from coursewise.text.fusion import TfIdf
from coursewise.text.lexicon import Lexicon
from coursewise.text.neighbours import closest_vectors, nearest, sharing_terms
from coursewise.text.similarity import Mix, best_first
from coursewise.text.space import TermSpace

_POINTER_IN_LISTS = 0.5  # of its score, so that the home listing is the one shown
_SMALL_EDIT = 0.9  # a course keeps its vector while its new terms have this cosine with its old ones


@dataclass(frozen=True)
class TextIndex:
    neighbours: Links  # each course's most similar others, best first
    vectors: Floats  # unit rows, or zeros where a course's text relates it to nothing
    mix: Mix
    lexicon: Lexicon
    homes: Ints  # whose text describes each course: its own row, unless all that it says is "Same as X"
    tfidf: TfIdf | None = None  # the published methods compare these terms instead of the lexicon's
    encoding: Encoding | None = None

    @cached_property
    def is_pointer(self) -> Bools:
        return np.not_equal(self.homes, np.arange(len(self.homes)))

    @cached_property
    def listed_neighbours(self) -> Links:
        """`neighbours` for showing: a cross-listing has those of its home listing, and gives way to it."""
        if not self.is_pointer.any():
            return self.neighbours
        links = self.neighbours.select(self.homes)
        factors = np.where(self.is_pointer, _POINTER_IN_LISTS, 1).astype(np.float32)
        return best_first(Links(links.starts, links.targets, links.weights * factors[links.targets]))

    @property
    def space(self) -> TermSpace:
        """The terms that the method compares."""
        return (self.tfidf or self.lexicon).space

    def similarities(self, row: int) -> Floats:
        """Of every course to this one, in [0, 1]. A cross-listing has those of its home listing."""
        home, others = self.homes[row], self.homes
        by_terms, by_vectors = self.space.cosines(*self.space.rows.row(home)), self.vectors @ self.vectors[home]
        return self.mix.of(np.full_like(others, home), others, by_terms[others], by_vectors[others])

    def keywords(self, row: int, k: int = 10) -> list[str]:
        return self.lexicon.keywords.of(self.homes[row], k)

    def shared_keywords(self, a: int, b: int, k: int = 3) -> list[str]:
        return self.lexicon.keywords.shared(self.homes[a], self.homes[b], k)

    def keyword_lists(self, rows: Ints | slice = slice(None), k: int = 10) -> pl.Series:
        return self.lexicon.keywords.of_each(self.homes[rows], k)

    def with_cross_listings(self, rows: Ints) -> Ints:
        """`rows`, and the courses whose text only points to one of them."""
        return np.union1d(rows, np.flatnonzero(np.isin(self.homes, rows))).astype(np.int32)

    def with_courses(self, rows: Ints, courses: pl.DataFrame) -> Self:
        """After these rows of `courses` were changed or added."""
        lexicon, count = self.lexicon.with_courses(rows, courses), len(courses)
        tfidf = self.tfidf and self.tfidf.with_courses(rows, courses, lexicon.pipeline)
        encoding = self.encoding and self.encoding.with_courses(rows, courses)
        mix = replace(self.mix, series=self.mix.series and self.mix.series.with_courses(rows, courses))
        space = (tfidf or lexicon).space

        by_terms = sharing_terms(rows, space)
        closest, _ = closest_few(rows, by_terms, space, encoding.centred() if encoding else None)
        rewritten = np.flatnonzero(_cosines_between(self.space, space, rows) < _SMALL_EDIT)
        vectors = np.pad(self.vectors, ((0, count - len(self.vectors)), (0, 0)))
        vectors = with_borrowed_vectors(vectors, rows[rewritten], closest.select(rewritten))

        lists = self.neighbours.padded(count)
        candidates = [by_terms, closest_vectors(rows, vectors), lists.incoming(rows)]
        similar = nearest(rows, candidates, space, vectors, mix, limit=count)
        neighbours = relinked(lists, rows, similar, similar, best_first)
        return type(self)(neighbours, vectors, mix, lexicon, home_listings(courses), tfidf, encoding)


def _cosines_between(before: TermSpace, after: TermSpace, rows: Ints) -> Floats:
    """Of each course's old terms with its new ones."""
    old, new = (space.rows.padded(len(after.rows)).select(rows) for space in (before, after))
    return np.asarray((old.to_scipy(len(after.weights)) * new.to_scipy(len(after.weights))).sum(axis=1))
