"""Boosted trees scored as leaf bitmasks (QuickScorer: Lucchese et al., 2015), many rows at a time.

A split that sends a row right rules out the leaves on its left, and the row's leaf is the first one left standing.
No step branches on the data, so the loop over rows vectorises.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from coursewise.data.arrays import Floats, Ints
from coursewise.kernels import kernel

MOST_LEAVES = 32
_BLOCK = 256
Masks = NDArray[np.uint32]

# Multiplying a single bit by this leaves a distinct number in the top five bits, which indexes a tree's values.
_DE_BRUIJN = 0x077CB531


@dataclass(frozen=True)
class Forest:
    """A row for each tree. Splits are padded to `MOST_LEAVES` with ones that rule nothing out."""

    features: Ints
    thresholds: Floats
    ruled_out: Masks
    values: Floats

    @classmethod
    def from_lightgbm(cls, dump: dict[str, Any]) -> Self:
        shape = (len(dump["tree_info"]), MOST_LEAVES)
        forest = cls(*(np.zeros(shape, kind) for kind in (np.int32, np.float32, np.uint32, np.float32)))  # type: ignore[arg-type]
        for tree, info in enumerate(dump["tree_info"]):
            forest._add(tree, info["tree_structure"], 0)
        return forest

    def _add(self, tree: int, node: dict[str, Any], first: int) -> int:
        """Number the leaves below `node` from `first`, and return the next free number."""
        if "leaf_value" in node:
            self.values[tree, (_DE_BRUIJN << first) % 2**32 >> 27] = node["leaf_value"]
            return first + 1
        middle = self._add(tree, node["left_child"], first)
        split, threshold = node["split_index"], np.float32(node["threshold"])
        rounded_up = float(threshold) > node["threshold"]
        self.features[tree, split] = node["split_feature"]
        self.thresholds[tree, split] = np.nextafter(threshold, np.float32(-np.inf)) if rounded_up else threshold
        self.ruled_out[tree, split] = (1 << middle) - (1 << first)
        return self._add(tree, node["right_child"], middle)

    def predict(self, features: Floats) -> Floats:
        """`features` has a row for each feature and a column for each candidate."""
        return _predict(self.features, self.thresholds, self.ruled_out, self.values, features)


@kernel
def _predict(splits: Ints, thresholds: Floats, ruled_out: Masks, values: Floats, features: Floats) -> Floats:
    total = features.shape[1]
    scores = np.zeros(total, np.float32)
    block, out = np.zeros((len(features), _BLOCK), np.float32), np.empty(_BLOCK, np.uint32)
    none = np.uint32(0)
    for start in range(0, total, _BLOCK):
        size = min(_BLOCK, total - start)
        padded = (size + 31) // 32 * 32  # whole vectors only
        for feature in range(len(features)):
            for row in range(size):
                block[feature, row] = features[feature, start + row]
        sums = scores[start : start + size]
        for tree in range(len(splits)):
            for row in range(padded):
                out[row] = 0
            # Four splits a pass, to load and store the masks less often.
            for split in range(0, MOST_LEAVES, 4):
                a, b, c, d = (
                    splits[tree, split],
                    splits[tree, split + 1],
                    splits[tree, split + 2],
                    splits[tree, split + 3],
                )
                ta, tb, tc, td = (
                    thresholds[tree, split],
                    thresholds[tree, split + 1],
                    thresholds[tree, split + 2],
                    thresholds[tree, split + 3],
                )
                ma, mb, mc, md = (
                    ruled_out[tree, split],
                    ruled_out[tree, split + 1],
                    ruled_out[tree, split + 2],
                    ruled_out[tree, split + 3],
                )
                for row in range(padded):
                    out[row] |= (
                        (ma if block[a, row] > ta else none)
                        | (mb if block[b, row] > tb else none)
                        | (mc if block[c, row] > tc else none)
                        | (md if block[d, row] > td else none)
                    )
            for row in range(size):
                first_standing = np.uint32(~out[row] & (out[row] + np.uint32(1)))
                sums[row] += values[tree, np.uint32(first_standing * np.uint32(_DE_BRUIJN)) >> np.uint32(27)]
    return scores
