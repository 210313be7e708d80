"""The layers and losses of KGMRM over a batch, one example a row, each with its derivative.

Matrix products go to BLAS. The kernels keep their input's precision, so that derivatives can be checked in doubles.
"""

import numpy as np

from coursewise.data.arrays import Floats, Ints
from coursewise.kernels import allocating_kernel, kernel


def dense(inputs: Floats, weights: Floats) -> Floats:
    """ReLU of an affine map. The last row of `weights` is the bias."""
    outputs = inputs @ weights[:-1]
    _activate(outputs, weights[-1])
    return outputs


def dense_backward(inputs: Floats, weights: Floats, outputs: Floats, d_outputs: Floats) -> tuple[Floats, Floats]:
    """The derivatives by the inputs and by the weights."""
    d_sums, d_bias = _activate_backward(outputs, d_outputs)
    return d_sums @ weights[:-1].T, np.vstack([inputs.T @ d_sums, d_bias])


@kernel
def _activate(sums: Floats, bias: Floats) -> None:
    zero = sums.dtype.type(0)
    for i in range(len(sums)):
        for k in range(len(bias)):
            sums[i, k] = max(sums[i, k] + bias[k], zero)


@allocating_kernel
def _activate_backward(outputs: Floats, d_outputs: Floats) -> tuple[Floats, Floats]:
    d_sums, d_bias = np.empty_like(outputs), np.zeros(outputs.shape[1], outputs.dtype)
    for i in range(len(outputs)):
        for k in range(len(d_bias)):
            d_sums[i, k] = d_outputs[i, k] * outputs.dtype.type(outputs[i, k] > 0)
            d_bias[k] += d_sums[i, k]
    return d_sums, d_bias


@allocating_kernel
def connect(own: Floats, other: Floats, weights: Floats) -> Floats:
    """One side of a connection unit: `C w₀ + Cᵀ w₁ + w₂`, where `C = own otherᵀ` has rank one and is never built."""
    outputs = np.empty_like(own)
    for i in range(len(own)):
        keep = borrow = own.dtype.type(0)
        for k in range(own.shape[1]):
            keep += other[i, k] * weights[0, k]
            borrow += own[i, k] * weights[1, k]
        for k in range(own.shape[1]):
            outputs[i, k] = keep * own[i, k] + borrow * other[i, k] + weights[2, k]
    return outputs


@allocating_kernel
def connect_backward(own: Floats, other: Floats, weights: Floats, d_outputs: Floats) -> tuple[Floats, Floats, Floats]:
    """The derivatives by `own`, `other` and `weights`."""
    d_own, d_other, d_weights = np.empty_like(own), np.empty_like(own), np.zeros_like(weights)
    for i in range(len(own)):
        keep = borrow = d_keep = d_borrow = own.dtype.type(0)
        for k in range(own.shape[1]):
            keep += other[i, k] * weights[0, k]
            borrow += own[i, k] * weights[1, k]
            d_keep += d_outputs[i, k] * own[i, k]
            d_borrow += d_outputs[i, k] * other[i, k]
        for k in range(own.shape[1]):
            d_own[i, k] = keep * d_outputs[i, k] + d_borrow * weights[1, k]
            d_other[i, k] = borrow * d_outputs[i, k] + d_keep * weights[0, k]
        for k in range(own.shape[1]):
            d_weights[0, k] += d_keep * other[i, k]
            d_weights[1, k] += d_borrow * own[i, k]
            d_weights[2, k] += d_outputs[i, k]
    return d_own, d_other, d_weights


@allocating_kernel
def dots(left: Floats, left_rows: Ints, right: Floats, right_rows: Ints) -> Floats:
    """The inner product of each pair of rows."""
    products = np.empty(len(left_rows), left.dtype)
    for i in range(len(products)):
        a, b, total = left_rows[i], right_rows[i], left.dtype.type(0)
        for k in range(left.shape[1]):
            total += left[a, k] * right[b, k]
        products[i] = total
    return products


@allocating_kernel
def dots_backward(
    left: Floats, left_rows: Ints, right: Floats, right_rows: Ints, d_products: Floats
) -> tuple[Floats, Floats]:
    d_left, d_right = np.zeros_like(left), np.zeros_like(right)
    for i in range(len(d_products)):
        a, b, slope = left_rows[i], right_rows[i], d_products[i]
        for k in range(left.shape[1]):
            d_left[a, k] += slope * right[b, k]
            d_right[b, k] += slope * left[a, k]
    return d_left, d_right


@kernel
def add_rows(totals: Floats, rows: Ints, values: Floats) -> None:
    """`totals[rows] += values`, where a row may repeat."""
    for i in range(len(rows)):
        for k in range(totals.shape[1]):
            totals[rows[i], k] += values[i, k]


@allocating_kernel
def distinct(rows: Ints, limit: int) -> tuple[Ints, Ints]:
    """Each of `rows` once, and where each went. Unlike `np.unique`, it does not sort."""
    found, places, place_of = np.empty_like(rows), np.empty_like(rows), np.zeros(limit, np.int32)
    count = 0
    for i, row in enumerate(rows):
        # Written without a branch, which would be guessed wrong half the time. Places count from 1 until the end.
        new = place_of[row] == 0
        found[count] = row
        count += new
        place_of[row] += new * count
        places[i] = place_of[row] - 1
    return found[:count], places


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return chances
