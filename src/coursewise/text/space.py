"""Courses as unit vectors of weighted terms, indexed both ways."""

from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from coursewise.data.arrays import Doubles, Floats, Ints, owners_of, unit_rows
from coursewise.data.links import Links

T = TypeVar("T", bound=np.generic)


def put(table: NDArray[T], row: int, one_row: NDArray[T]) -> NDArray[T]:
    """A copy of `table` with `row` replaced, or appended when it is one past the end."""
    return np.concatenate([table[:row], one_row, table[row + 1 :]])


@dataclass(frozen=True)
class TermSpace:
    terms: pl.Series  # sorted, so that a look-up needs no dictionary built at start
    added: dict[str, int]  # the numbers of terms first seen after fitting
    weights: Floats  # how much each term tells
    rows: Links  # course → terms, in rising order
    postings: Links  # term → courses

    def numbers(self, terms: list[str]) -> Ints:
        """-1 for an unknown term."""
        places = self.terms.search_sorted(pl.Series(terms, dtype=pl.String)).to_list()
        size = len(self.terms)
        return np.array(
            [
                place if place < size and self.terms[place] == term else self.added.get(term, -1)
                for term, place in zip(terms, places, strict=True)
            ],
            np.int32,
        )

    def cosines(self, terms: Ints, vector: Floats) -> Floats:
        """Of every course with the unit `vector` over `terms`."""
        cosines = np.zeros(len(self.rows), np.float32)
        for term, weight in zip(terms.tolist(), vector, strict=True):
            courses, held = self.postings.row(term)
            np.add.at(cosines, courses, weight * held)
        return cosines

    def with_row(self, row: int, terms: list[str], counts: Doubles, unseen_weights: Floats) -> Self:
        """With a course's `counts` of `terms` at `row`. A term that is new takes its weight from `unseen_weights`."""
        numbers = self.numbers(terms)
        unseen = np.flatnonzero((numbers < 0) & (unseen_weights > 0))
        numbers[unseen] = len(self.weights) + np.arange(len(unseen))
        weights = np.append(self.weights, unseen_weights[unseen])
        kept = np.flatnonzero(numbers >= 0)
        kept = kept[np.argsort(numbers[kept])]
        kept = kept[weights[numbers[kept]] > 0]
        vector = unit_rows(counts[kept].astype(np.float32) * weights[numbers[kept]])
        return type(self)(
            self.terms,
            self.added | {terms[at]: int(numbers[at]) for at in unseen},
            weights,
            self.rows.with_row(row, numbers[kept], vector),
            self.postings.padded(len(weights)).with_column(row, numbers[kept], vector),
        )


def build_space(terms: pl.Series, counts: Any, weights: Floats) -> TermSpace:
    """From a SciPy matrix of `counts`, with a row for each course and a column for each of the sorted `terms`."""
    rows = Links.from_scipy(counts)
    owners, values = owners_of(rows.starts), rows.weights * weights[rows.targets]
    lengths = np.sqrt(np.bincount(owners, values**2, len(rows))).astype(np.float32)
    matrix = Links(rows.starts, rows.targets, values / np.maximum(lengths, 1e-20)[owners]).to_scipy(len(terms))
    matrix.eliminate_zeros()
    postings = matrix.T.tocsr()
    return TermSpace(terms, {}, weights, Links.from_scipy(postings.T), Links.from_scipy(postings))
