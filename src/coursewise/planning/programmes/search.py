"""Finds the plan that leaves the least unmet, then has the fewest terms, the fewest credits and the best electives.

It bisects on the number of terms. For each, the relaxed program chooses courses; if they can be put in order, that
choice is the best. Only where they cannot does the whole program have to be solved.
"""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from math import ceil, inf

from coursewise.planning.programmes.filling import fill_terms
from coursewise.planning.programmes.formulation import Formulation
from coursewise.planning.programmes.problem import Problem, Terms

_CREDIT = 50_000  # the cost of a course's usual credits, far above all that preferences add up to
_BARRED_PAIR = 60  # a catalogue often states an exclusion on only one of its two courses
_LEAST_SECONDS = 0.5  # for the first choice of courses, without which there is no plan


@dataclass
class Search:
    problem: Problem
    earliest: Terms
    dislike: Mapping[int, float]  # from 0 to about 100
    lateness: Callable[[int, int], float]  # the cost of taking a course in a term
    deadline: float  # on the monotonic clock
    proven: bool = True
    _shortfall: float = 0

    def run(self) -> Terms:
        best = self._first()
        fewest = ceil(sum(self.problem.credits[row] for row in best) / self.problem.pace.credits - 1e-9)
        low = max(fewest if self.proven else 0, 1)
        # The first plan is often the shortest, which one try shows.
        horizon = _length(best) - 1
        while low < _length(best):
            if self._left() <= 0:
                self.proven = False
                break
            if (found := self._within(horizon)) is None:
                low = horizon + 1
            else:
                best = found
            horizon = (low + _length(best) - 1) // 2
        return self._tidy(best)

    def _left(self) -> float:
        return self.deadline - time.monotonic()

    def _first(self) -> Terms:
        """A plan that leaves the least unmet, with the fewest credits, in however many terms."""
        chosen = self._fullest(None, max(self._left() / 2, _LEAST_SECONDS)) or {}
        filled = fill_terms(self.problem, chosen)
        if len(filled) == len(chosen):
            return filled
        # The choice has no order, as with a cycle, or corequisites that overfill a term. So terms must be considered.
        stuck, year = len(chosen) - len(filled), self.problem.pace.terms_a_year
        horizon = max(_length(filled), *self.earliest.values()) + year * min(stuck + 1, 4)
        if (found := self._fullest(horizon, self._left() / 2)) is not None:
            return found
        self._shortfall = -inf  # no other plan can be compared with this one
        return filled

    def _fullest(self, horizon: int | None, seconds: float) -> Terms | None:
        relaxed = horizon is None
        if (found := self._cheapest(self.earliest, horizon, relaxed, seconds)) is not None:
            return found
        form = Formulation(self.problem, self.earliest, horizon, relaxed)
        fullest, shortfall, proven = form.solve(form.shortfall, seconds)
        self.proven &= proven
        if fullest is None:
            return None
        self._shortfall = shortfall
        found = self._cheapest(self.earliest, horizon, relaxed, seconds)
        return fullest if found is None else found

    def _within(self, horizon: int) -> Terms | None:
        if (chosen := self._cheapest(self.earliest, horizon, True, self._left() / 2)) is None:
            return None
        filled = fill_terms(self.problem, chosen)
        if len(filled) == len(chosen) and _length(filled) <= horizon:
            return filled
        found = self._cheapest(self._among(chosen), horizon, False, self._left() / 2)
        return found or self._cheapest(self.earliest, horizon, False, self._left() * 0.7)

    def _cheapest(self, earliest: Terms, horizon: int | None, relaxed: bool, seconds: float) -> Terms | None:
        if self._shortfall < 0:
            return None
        form = Formulation(self.problem, earliest, horizon, relaxed)
        form.limit_shortfall(self._shortfall)
        costs = {variable: self._cost(row) for row, variable in form.chosen.items()}
        found, _, proven = form.solve(costs | dict.fromkeys(form.both, _BARRED_PAIR), seconds)
        self.proven &= proven
        return found

    def _cost(self, row: int) -> float:
        """Dislike is weighed by size, or one large course would always beat two small ones."""
        size = self.problem.credits[row] / self.problem.counting.offerings.usual
        return _CREDIT * size + (1 + self.dislike[row]) * max(size, 0.1)

    def _tidy(self, best: Terms) -> Terms:
        """The same courses, each in the term that suits it best."""
        if _length(best) <= 1:
            return best
        form = Formulation(self.problem, self._among(best), _length(best), relaxed=False)
        for variable in form.chosen.values():
            form.program.at_least([(variable, 1)], 1)
        return form.solve(form.term_costs(self.lateness), min(max(self._left(), 0.1), 0.3))[0] or best

    def _among(self, rows: Collection[int]) -> Terms:
        return {row: self.earliest[row] for row in rows}


def _length(terms: Terms) -> int:
    return max(terms.values(), default=0)
