"""Integer programs, solved by HiGHS."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import NamedTuple

import numpy as np

from coursewise.data.arrays import Doubles

Sum = Iterable[tuple[int, float]]  # variables and their coefficients
_OPTIMAL, _INFEASIBLE = 0, 2


class Solution(NamedTuple):
    values: Doubles | None  # None if none was found
    proven: bool  # to be the best, or that there is none


class IntegerProgram:
    """Variables are numbers, and none is negative."""

    def __init__(self) -> None:
        self._uppers: list[float] = []
        self._whole: list[bool] = []
        self._cells: list[tuple[int, int, float]] = []
        self._limits: list[float] = []

    def variable(self, upper: float = 1, whole: bool = True) -> int:
        self._uppers.append(upper)
        self._whole.append(whole)
        return len(self._uppers) - 1

    def at_most(self, terms: Sum, limit: float) -> None:
        row = len(self._limits)
        self._cells += [(row, variable, coefficient) for variable, coefficient in terms]
        self._limits.append(limit)

    def at_least(self, terms: Sum, limit: float) -> None:
        self.at_most(((variable, -coefficient) for variable, coefficient in terms), -limit)

    def minimise(self, costs: Mapping[int, float], seconds: float, fractions: bool = False) -> Solution:
        """With `fractions` no variable need be whole, which gives a quick bound."""
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import coo_array

        if not self._uppers:
            return Solution(np.zeros(0), True)
        objective = np.zeros(len(self._uppers))
        objective[list(costs)] = list(costs.values())
        rows, columns, values = np.array(self._cells).reshape(-1, 3).T
        matrix = coo_array(
            (values, (rows.astype(np.int32), columns.astype(np.int32))), (len(self._limits), len(objective))
        )
        result = milp(
            objective,
            integrality=0 if fractions else self._whole,
            bounds=Bounds(0, self._uppers),
            constraints=LinearConstraint(matrix, -inf, self._limits),
            options={"time_limit": max(seconds, 0.01), "mip_rel_gap": 1e-9},
        )
        return Solution(result.x, result.status in (_OPTIMAL, _INFEASIBLE))
