"""The ranker's network: two hidden layers, beside a linear path from the features to the score."""

from dataclasses import dataclass

import numpy as np

from coursewise.data.arrays import Floats, FloatTable, aligned_zeros
from coursewise.kernels import inner_kernel, kernel

_BLOCK = 64  # candidates at a time


@dataclass(frozen=True)
class Network:
    """A layer has a row for each output. Its last column is the bias."""

    units: Floats  # of each feature: `squash` is near linear below one unit and logarithmic above
    first: Floats
    second: Floats
    head: Floats  # one row, over the second layer
    direct: Floats  # one row, over the features

    def predict(self, features: Floats) -> Floats:
        """`features` has a row for each feature and a column for each candidate, and is overwritten."""
        squash(features, self.units)
        layers = aligned_zeros(len(features) + len(self.first) + len(self.second) + 2, _BLOCK)
        scores = np.empty(features.shape[1], np.float32)
        _forward(features, self.first, self.second, self.head, self.direct, layers, scores)
        return scores


@kernel
def squash(features: FloatTable, units: Floats) -> None:
    """In place: about `sign(x) * log2(1 + |x| / unit)`, read off the bits of a float, which vectorises."""
    for row in range(len(features)):
        scale = np.float32(1) / units[row]
        for column in range(features.shape[1]):
            value = features[row, column]
            bits = np.float32(np.float32(1) + abs(value) * scale).view(np.int32)
            size = np.float32(np.int32(bits - np.int32(127 << 23))) * np.float32(2**-23)
            features[row, column] = size if value >= 0 else -size


@kernel
def _forward(
    inputs: FloatTable,
    first: FloatTable,
    second: FloatTable,
    head: FloatTable,
    direct: FloatTable,
    layers: FloatTable,
    scores: Floats,
) -> None:
    """Each candidate gets the same operations in the same order, so a batch scores exactly as single requests do."""
    total, above = len(scores), layers[len(inputs) :]
    block, hidden, top = layers[: len(inputs)], above[: len(first)], above[len(first) : -2]
    deep, shallow = above[-2:-1], above[-1:]
    for start in range(0, total, _BLOCK):
        size = min(_BLOCK, total - start)
        for row in range(len(inputs)):
            source = inputs[row, start : start + size]
            for column in range(size):
                block[row, column] = source[column]
        _layer(first, block, hidden, 0.0)
        _layer(second, hidden, top, 0.0)
        _layer(head, top, deep, -np.inf)
        _layer(direct, block, shallow, -np.inf)
        for column in range(size):
            scores[start + column] = deep[0, column] + shallow[0, column]


@inner_kernel
def _layer(weights: Floats, inputs: Floats, outputs: Floats, floor: float) -> None:
    count = len(inputs)
    for output in range(len(weights)):
        w, sums = weights[output], outputs[output]
        for column in range(_BLOCK):
            sums[column] = w[count]
        # Eight inputs a pass, to load and store the sums less often.
        for i in range(0, count - 7, 8):
            w0, w1, w2, w3, w4, w5, w6, w7 = w[i], w[i + 1], w[i + 2], w[i + 3], w[i + 4], w[i + 5], w[i + 6], w[i + 7]
            x = inputs[i : i + 8]
            for c in range(_BLOCK):
                low = w0 * x[0, c] + w1 * x[1, c] + w2 * x[2, c] + w3 * x[3, c]
                sums[c] += low + w4 * x[4, c] + w5 * x[5, c] + w6 * x[6, c] + w7 * x[7, c]
        for i in range(count - count % 8, count):
            for column in range(_BLOCK):
                sums[column] += w[i] * inputs[i, column]
        for column in range(_BLOCK):
            sums[column] = max(sums[column], np.float32(floor))
