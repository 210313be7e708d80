"""The courses that requirements name together, as partners or as alternatives."""

from collections.abc import Iterator, Mapping
from itertools import permutations

import polars as pl

from coursewise.requirements.logic import Course, Logic, courses_in

_WIDEST_REQUIREMENT = 12  # courses; a longer list says little of any two
_SCHEMA = pl.Schema({"row": pl.Int32(), "one": pl.Int32(), "other": pl.Int32(), "both": pl.Boolean()})


def named_pairs(requirements: Mapping[int, Logic[int]]) -> pl.DataFrame:
    pairs = [(row, *pair) for row, logic in requirements.items() for pair in _named_together(logic)]
    return pl.DataFrame(pairs, _SCHEMA, orient="row")


def _named_together(logic: Logic[int]) -> Iterator[tuple[int, int, bool]]:
    """Pairs of courses in one requirement, with True if it asks for both and False if they are alternatives."""
    if isinstance(logic, Course) or len(list(courses_in(logic))) > _WIDEST_REQUIREMENT:
        return
    for part in logic.parts:
        yield from _named_together(part)
    for ours, theirs in permutations(logic.parts, 2):
        if logic.need > 1 or (isinstance(ours, Course) and isinstance(theirs, Course)):
            first = next(iter(courses_in(theirs)))  # of several alternatives, the one named first is the usual one
            yield from ((one.key, first.key, logic.need > 1) for one in courses_in(ours) if one.key != first.key)
