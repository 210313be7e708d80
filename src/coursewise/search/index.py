"""What a fit keeps for search, beyond the text index."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints
from coursewise.search.words import Names, index_names, match_words
from coursewise.text.index import TextIndex


@dataclass(frozen=True)
class SearchIndex:
    names: Names

    def match(self, index: TextIndex, text: str) -> Floats:
        """How well each course answers free text: 0 for not at all, 1 if the text is its title, id or code."""
        text = text.encode(errors="replace").decode()  # a terminal can pass lone surrogates
        scores, doubtful = match_words(index.lexicon, text)
        if index.encoding:
            scores = (scores + index.encoding.match(text)) / 2
        scores = scores[index.homes] * 0.9
        named = self.names.exactly(text)
        if doubtful and not named.any():
            scores[self.names.nearly(text)] = 0.95
        scores[named] = 1
        scores[(index.homes != np.arange(len(scores))) & (scores == scores[index.homes])] *= 0.99
        return scores

    def with_courses(self, rows: Ints, courses: pl.DataFrame, text: TextIndex) -> Self:
        return type(self)(index_names(courses))


def build_search(courses: pl.DataFrame, text: TextIndex) -> SearchIndex:
    return SearchIndex(index_names(courses))
