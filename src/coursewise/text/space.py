"""Courses as unit vectors of weighted terms, indexed both ways."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints, owners_of
from coursewise.data.links import Links
from coursewise.data.rows import with_incoming


@dataclass(frozen=True)
class TermSpace:
    terms: pl.Series  # sorted, so that a look-up needs no dictionary built at start
    term_numbers: Ints  # of each of `terms`: its place among them, until a changed course brings new ones
    weights: Floats  # of each term, by its number: higher for a rarer one
    rows: Links  # course → terms, in rising order
    postings: Links  # term → courses

    @classmethod
    def empty(cls) -> Self:
        terms, links = pl.Series("term", dtype=pl.String), Links.empty(0)
        return cls(terms, np.empty(0, np.int32), np.empty(0, np.float32), links, links)

    def numbers(self, terms: list[str] | pl.Series) -> Ints:
        """-1 for an unknown term."""
        if self.terms.is_empty():
            return np.full(len(terms), -1, np.int32)
        sought = pl.Series(terms, dtype=pl.String)
        places = self.terms.search_sorted(sought).to_numpy().clip(max=len(self.terms) - 1)
        return np.where((self.terms[places] == sought).to_numpy(), self.term_numbers[places], np.int32(-1))

    def number(self, term: str) -> int:
        """As `numbers`, and quicker for the few terms of a query."""
        place = bisect_left(range(len(self.terms)), term, key=self.terms.item)
        return int(self.term_numbers[place]) if place < len(self.terms) and self.terms.item(place) == term else -1

    def cosines(self, terms: Ints, vector: Floats) -> Floats:
        """Of every course with the unit `vector` over `terms`."""
        cosines = np.zeros(len(self.rows), np.float32)
        for term, weight in zip(terms.tolist(), vector, strict=True):
            courses, held = self.postings.row(term)
            np.add.at(cosines, courses, weight * held)
        return cosines

    def reweighed(self, factors: Floats) -> Self:
        """With each term's weight multiplied by its factor."""
        rows = _unit(replace(self.rows, weights=self.rows.weights * factors[self.rows.targets]))
        return replace(self, weights=self.weights * factors, rows=rows, postings=rows.reversed(len(factors)))

    def with_counts(self, rows: Ints, terms: pl.Series, counts: Links, weights: Floats) -> Self:
        """With the courses in `rows` described by their `counts` of the sorted `terms`.

        A new term takes its weight from `weights`. A known one keeps its own, so no other course's vector changes.
        """
        numbers = self.numbers(terms)
        new = np.flatnonzero(numbers < 0)
        numbers[new] = len(self.weights) + np.arange(len(new))
        weights = np.append(self.weights, weights[new])

        held = numbers[counts.targets]
        values = counts.weights * weights[held]
        vectors = _unit(Links(counts.starts, held, values)).keep(values > 0)
        vectors = vectors.reversed(len(weights)).reversed(len(rows))  # which sorts each row
        by_course, postings = self.rows.with_rows(rows, vectors), self.postings.padded(len(weights))
        old_terms = self.rows.select(rows[rows < len(self.rows)]).targets
        touched = np.flatnonzero(np.bincount(np.append(old_terms, vectors.targets))).astype(np.int32)
        postings = postings.with_rows(touched, with_incoming(postings, touched, rows, vectors, len(by_course)))
        return type(self)(*self._with_terms(terms[new], numbers[new]), weights, by_course, postings)

    def _with_terms(self, new: pl.Series, numbers: Ints) -> tuple[pl.Series, Ints]:
        """`terms` and `term_numbers`, with these sorted terms in their places."""
        if new.is_empty():
            return self.terms, self.term_numbers
        places, size = self.terms.search_sorted(new).to_numpy().astype(np.int64), len(self.terms)
        order = np.insert(np.arange(size), places, size + np.arange(len(new)))
        return pl.concat([self.terms, new], rechunk=True)[order], np.append(self.term_numbers, numbers)[order]


def _unit(vectors: Links) -> Links:
    owners = owners_of(vectors.starts)
    lengths = np.sqrt(np.bincount(owners, vectors.weights**2, len(vectors))).astype(np.float32)
    return replace(vectors, weights=vectors.weights / lengths.clip(1e-20)[owners])
