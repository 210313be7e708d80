"""Solve a small ridge regression inside a kernel."""

import numpy as np

from coursewise.data.arrays import Floats, FloatTable, aligned_zeros
from coursewise.kernels import inner_kernel

_TOLERANCE = 1e-2
_MOST_ITERATIONS = 40


def solver_scratch(most_unknowns: int) -> FloatTable:
    return aligned_zeros(5, most_unknowns)


@inner_kernel
def conjugate_gradient(gram: Floats, wanted: Floats, constant: np.float32, share: np.float32, scratch: Floats) -> None:
    """Solve `(gram + penalties) x = wanted`, preconditioned by the diagonal. The first row of `scratch` then holds `x`.

    `gram` and `scratch`, which is from `solver_scratch`, may be larger than the problem.
    """
    size = len(wanted)
    solution, residual, direction, product, scale = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    error = np.float32(0)
    for row in range(size):
        solution[row], residual[row] = 0, wanted[row]
        scale[row] = 1 / (constant + (1 + share) * gram[row, row])
        direction[row] = residual[row] * scale[row]
        error += residual[row] * direction[row]
    enough = error * _TOLERANCE**2
    for _ in range(_MOST_ITERATIONS):
        if error <= enough:
            break
        curvature = np.float32(0)
        for row in range(size):
            total = (constant + share * gram[row, row]) * direction[row]
            for column in range(size):
                total += gram[row, column] * direction[column]
            product[row] = total
            curvature += total * direction[row]
        if curvature <= 0:  # dropping pairs for privacy can leave a Gram matrix slightly indefinite
            break
        step, previous, error = error / curvature, error, np.float32(0)
        for row in range(size):
            solution[row] += step * direction[row]
            residual[row] -= step * product[row]
            error += residual[row] ** 2 * scale[row]
        for row in range(size):
            direction[row] = residual[row] * scale[row] + error / previous * direction[row]
