"""Adam (Kingma and Ba, 2015) on just the rows that a batch used, so that larger tables make no step slower."""

import numpy as np

from coursewise.data.arrays import Floats, Ints
from coursewise.kernels import kernel
from coursewise.methods.kgmrm.network import Gradients

MEAN_DECAY, SQUARE_DECAY = 0.9, 0.999


class Adam:
    def __init__(self, tables: dict[str, Floats], rate: float) -> None:
        self._tables, self._rate, self._steps = tables, rate, 0
        self._moments = {name: np.zeros((2, *table.shape), np.float32) for name, table in tables.items()}

    def step(self, gradients: Gradients) -> None:
        self._steps += 1
        rate = self._rate * (1 - SQUARE_DECAY**self._steps) ** 0.5 / (1 - MEAN_DECAY**self._steps)
        for name, (rows, values) in gradients.items():
            means, squares = self._moments[name]
            _update(self._tables[name], means, squares, rows, values, np.float32(rate))


@kernel
def _update(table: Floats, means: Floats, squares: Floats, rows: Ints, slopes: Floats, rate: np.float32) -> None:
    # Parameters that only the penalty moves would shrink into subnormal numbers, which are many times slower.
    floor = np.float32(1e-12)
    for i, row in enumerate(rows):
        for k in range(table.shape[1]):
            slope = slopes[i, k] + floor
            mean = means[row, k] + np.float32(1 - MEAN_DECAY) * (slope - means[row, k])
            square = squares[row, k] + np.float32(1 - SQUARE_DECAY) * (slope * slope + floor - squares[row, k])
            means[row, k], squares[row, k] = mean, square
            table[row, k] -= rate * mean / np.sqrt(square)
