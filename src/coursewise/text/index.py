"""What a fit keeps of the catalogue's text, and everything that is asked of it afterwards."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Floats, Ints, spans
from coursewise.data.links import Links
from coursewise.requirements.equivalents import only_points
from coursewise.text.encoder import Encoding
from coursewise.text.fusion import TfIdf
from coursewise.text.lexicon import Lexicon
from coursewise.text.similarity import WITH_ENCODER, Mix, best_first, borrowed_vector, similarities_to, with_neighbour
from coursewise.text.space import put

_POINTER_IN_LISTS = 0.5  # of its score, so that the home listing is the one shown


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
    def _is_pointer(self) -> Bools:
        return np.not_equal(self.homes, np.arange(len(self.homes)))

    @cached_property
    def listed_neighbours(self) -> Links:
        """`neighbours` for showing: a cross-listing has those of its home listing, and gives way to it."""
        if not self._is_pointer.any():
            return self.neighbours
        links = self.neighbours
        starts, at = spans(links.starts[self.homes], np.diff(links.starts)[self.homes])
        factors = np.where(self._is_pointer, _POINTER_IN_LISTS, 1).astype(np.float32)
        return best_first(Links(starts, links.targets[at], links.weights[at] * factors[links.targets[at]]))

    def similarities(self, row: int) -> Floats:
        """Of every course to this one, in [0, 1]."""
        return similarities_to(row, (self.tfidf or self.lexicon).space, self.vectors, self.mix)

    def keywords(self, row: int, k: int = 10) -> list[str]:
        return self.lexicon.keywords.of(self.homes[row], k)

    def shared_keywords(self, a: int, b: int, k: int = 3) -> list[str]:
        return self.lexicon.keywords.shared(self.homes[a], self.homes[b], k)

    def keyword_lists(self, k: int = 10) -> pl.Series:
        return self.lexicon.keywords.of_each(k).gather(self.homes)

    def with_course(self, row: int, course: pl.DataFrame) -> Self:
        """With the one-row `course` in place of `row`, or appended. It borrows its vector from those it resembles."""
        lexicon = self.lexicon.with_course(row, course)
        tfidf = self.tfidf and self.tfidf.with_course(row, course, lexicon.pipeline)
        encoding = self.encoding and self.encoding.with_course(row, course)
        space = (tfidf or lexicon).space
        vectors, old_rows = self.vectors, (self.tfidf or self.lexicon).space.rows
        if row == len(old_rows) or not np.array_equal(old_rows.row(row)[0], space.rows.row(row)[0]):
            if encoding:
                closeness = similarities_to(row, space, encoding.centred(), WITH_ENCODER)
            else:
                closeness = space.cosines(*space.rows.row(row))
            vectors = put(vectors, row, borrowed_vector(row, closeness, vectors))
        mix = self.mix.with_course(row, course)
        neighbours = with_neighbour(self.neighbours, row, similarities_to(row, space, vectors, mix))
        home = self.homes[row] if row < len(self.homes) and only_points(course).item() else row
        homes = put(self.homes, row, np.array([home], np.int32))
        return type(self)(neighbours, vectors, mix, lexicon, homes, tfidf, encoding)
