"""The one form that every text method takes: a weighted sum of a term cosine and a vector cosine."""

from dataclasses import dataclass

import numpy as np

from coursewise.data.arrays import Floats, Ints, owners_of, scramble
from coursewise.data.links import Links
from coursewise.text.series import Series

NEIGHBOURS = 100
_LEAST = 1e-4  # a similarity below this is rounding error


@dataclass(frozen=True)
class Mix:
    terms: float
    vectors: float
    series: Series | None = None
    vector_floor: float = -1.0  # at 0, vectors that point apart take nothing from the terms that two courses share

    def of(self, a: Ints, b: Ints, by_terms: Floats, by_vectors: Floats) -> Floats:
        """The similarities of the pairs `a`, `b`, from their two cosines."""
        total = self.terms * by_terms + self.vectors * np.maximum(by_vectors, self.vector_floor)
        mixed: Floats = np.minimum(total / (self.terms + self.vectors), 1, dtype=np.float32)
        mixed[mixed < _LEAST] = 0
        return self.series.pull(a, b, mixed) if self.series else mixed


def best_first(links: Links, limit: int = NEIGHBOURS) -> Links:
    """Each row's `limit` best links, in order. Weights must be in [0, 1]; links of weight 0 are dropped."""
    owners = owners_of(links.starts)
    # One sort does it: the key is the row, then the weight's bits, which order as it does, then a fixed draw.
    worse = np.float32(1).view(np.int32) - links.weights.view(np.int32)
    draws = scramble(np.arange(links.targets.max(initial=0) + 1, dtype=np.uint64)) >> np.uint64(54)
    draw = draws.astype(np.int64)[links.targets]
    order = np.argsort(owners.astype(np.int64) << 40 | worse.astype(np.int64) << 10 | draw, kind="stable")
    ordered = Links(links.starts, links.targets[order], links.weights[order])
    return ordered.keep((np.arange(len(order)) - links.starts[owners] < limit) & (ordered.weights > 0))
