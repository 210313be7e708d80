"""Clauses, through which "A or B" can be known to be met while neither A nor B is.

A requirement is met when every clause of its conjunctive normal form is, and a clause is a set of courses of which
one is needed. Each clause is a node, numbered after the catalogue's rows, and each of its courses implies it.
"""

from collections import defaultdict
from itertools import combinations, product
from math import comb, prod

from coursewise.data.arrays import Ints
from coursewise.requirements.logic import Course, Logic, all_of, any_of, at_least

MOST_CLAUSES = 64  # of one choice. A larger one is met only through its parts


class Clauses:
    """Numbers the clauses of a catalogue, and the codes that it names but lacks."""

    def __init__(self, groups: Ints) -> None:
        self._groups: list[int] = groups.tolist()
        self._nodes: dict[frozenset[int] | str, int] = {}
        self.containing: dict[int, list[int]] = defaultdict(list)  # a group or unknown code to its clauses

    def __len__(self) -> int:
        """The number of nodes, rows included."""
        return len(self._groups) + len(self._nodes)

    def is_course(self, named: Course[int]) -> bool:
        return named.key < len(self._groups)

    def node_of(self, key: int) -> int:
        """Equivalent courses share a node."""
        return self._groups[key] if key < len(self._groups) else key

    def unknown(self, code: str) -> int:
        return self._nodes.setdefault(code, len(self))

    def added_to(self, logic: Logic[int]) -> Logic[int]:
        """`logic`, in which each choice can also be met by its clauses."""
        if isinstance(logic, Course):
            return logic
        gate = at_least(logic.need, map(self.added_to, logic.parts))
        return gate if logic.need == len(logic.parts) else any_of([gate, self.of(logic)])

    def of(self, logic: Logic[int]) -> Logic[int]:
        """All of its clauses; nothing where they are too many."""
        return all_of(Course(self._number(clause)) for clause in self._normal_form(logic) or ())

    def _number(self, clause: frozenset[int]) -> int:
        if clause not in self._nodes:
            self._nodes[clause] = len(self)
            for member in clause:
                self.containing[member].append(self._nodes[clause])
        return self._nodes[clause]

    def _normal_form(self, logic: Logic[int]) -> list[frozenset[int]] | None:
        if isinstance(logic, Course):
            return [frozenset([self.node_of(logic.key)])]
        # To have n of the parts is to have one in every set of them that leaves out n - 1.
        width = len(logic.parts) - logic.need + 1
        parts = [form for part in logic.parts if (form := self._normal_form(part))]
        if len(parts) < len(logic.parts) or comb(len(parts), width) > MOST_CLAUSES:
            return None
        sets = list(combinations(parts, width))
        if sum(prod(map(len, some)) for some in sets) > MOST_CLAUSES:
            return None
        return list(dict.fromkeys(frozenset[int]().union(*picked) for some in sets for picked in product(*some)))
