"""The one form that every text method takes: a weighted sum of a term cosine and a vector cosine."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints, owners_of, scramble, spans, unit_rows
from coursewise.data.links import Links
from coursewise.text.series import Series
from coursewise.text.space import TermSpace

NEIGHBOURS = 100
LINKS = 25  # the closest few, which set a course's vector
_COINCIDENCE = 0.03  # as close as two texts come by a chance likeness of words
LEAST = 1e-4  # a similarity below this is rounding error


@dataclass(frozen=True)
class Mix:
    terms: float
    vectors: float
    series: Series | None = None
    vector_floor: float = -1.0  # at 0, vectors that point apart take nothing from the terms that two courses share

    def of(self, a: Ints | int, b: Ints | slice, by_terms: Floats, by_vectors: Floats) -> Floats:
        """The similarities of the pairs `a`, `b`, from their two cosines."""
        total = self.terms * by_terms + self.vectors * np.maximum(by_vectors, self.vector_floor)
        mixed: Floats = np.minimum(total / (self.terms + self.vectors), 1, dtype=np.float32)
        mixed[mixed < LEAST] = 0
        return self.series.pull(a, b, mixed) if self.series else mixed

    def with_course(self, row: int, course: pl.DataFrame) -> Self:
        return replace(self, series=self.series and self.series.with_course(row, course))


WITH_ENCODER = Mix(terms=0.7, vectors=0.3, vector_floor=0)  # how an encoder's vectors count in finding the closest few


def borrowed_vector(row: int, closeness: Floats, vectors: Floats) -> Floats:
    """One row for a course whose text came after the fit, from the rows of those closest to it."""
    closest = _closest_others(row, closeness * (closeness > _COINCIDENCE), LINKS)
    return unit_rows(closest.weights[None] ** 2 @ vectors[closest.targets])


def similarities_to(row: int, space: TermSpace, vectors: Floats, mix: Mix) -> Floats:
    return mix.of(row, slice(None), space.cosines(*space.rows.row(row)), vectors @ vectors[row])


def best_first(links: Links, limit: int = NEIGHBOURS) -> Links:
    """Each row's `limit` best links, in order. Weights must be in [0, 1]; links of weight 0 are dropped."""
    owners = owners_of(links.starts)
    # One sort does it: the key is the row, then the weight's bits, which order as it does, then a fixed draw.
    worse = np.float32(1).view(np.int32) - links.weights.view(np.int32)
    draw = (scramble(links.targets.astype(np.uint64)) >> np.uint64(54)).astype(np.int64)
    order = np.argsort(owners.astype(np.int64) << 40 | worse.astype(np.int64) << 10 | draw, kind="stable")
    ordered = Links(links.starts, links.targets[order], links.weights[order])
    return ordered.keep((np.arange(len(order)) - links.starts[owners] < limit) & (ordered.weights > 0))


def with_neighbour(neighbours: Links, row: int, similarities: Floats) -> Links:
    """With the list of `row` made from its `similarities`, and `row` in place in the lists of those on it."""
    own = _closest_others(row, similarities, NEIGHBOURS)
    links = neighbours.with_row(row, own.targets, own.weights).with_column(row, own.targets, own.weights)
    starts, at = spans(links.starts[own.targets], np.diff(links.starts)[own.targets])
    resorted = best_first(Links(starts, links.targets[at], links.weights[at]), limit=len(at))
    links.targets[at], links.weights[at] = resorted.targets, resorted.weights
    return links


def _closest_others(row: int, similarities: Floats, limit: int) -> Links:
    similarities = similarities * (np.arange(len(similarities)) != row)
    bar = np.partition(similarities, -limit)[-limit] if len(similarities) > limit else 0
    courses = np.flatnonzero(similarities >= max(bar, LEAST)).astype(np.int32)
    return best_first(Links(np.array([0, len(courses)]), courses, np.minimum(similarities[courses], 1)), limit)
