"""The history that a request states, laid over what is known of the learner."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from coursewise.data.histories import Histories
from coursewise.data.states import CODES, State
from coursewise.data.wording import some_of
from coursewise.errors import InputError
from coursewise.recommender.catalogue import several
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.learners import Learners

logger = logging.getLogger(__name__)

Taken = Iterable[str | Iterable[str]]  # oldest first; an inner list, or "A|B", is one term
States = Mapping[Any, State | str]  # a key is a course, or one term's courses


@dataclass(frozen=True)
class Stated:
    terms: dict[tuple[str, ...], State]  # ids of the catalogue, oldest first
    unknown: tuple[str, ...]  # the codes that were set aside, as typed


def read_stated(find: Callable[[str], str | None], taken: Taken, waived: Taken, states: States | None) -> Stated:
    """`waived`, then `taken`, then `states`. `find` gives the id for a code, or None."""
    entries: list[tuple[Any, State]] = [(term, State.WAIVED) for term in several(waived)]
    entries += [(term, State.PASSED) for term in several(taken)]
    for term, state in (states or {}).items():
        if state not in list(State):
            raise InputError(f"{state!r} is not a state. Use one of: {', '.join(State)}.")
        entries.append((term, State(state)))
    terms: dict[tuple[str, ...], State] = {}
    unknown: list[str] = []
    for term, state in entries:
        typed = [str(name) for name in several(term)]
        codes = [code.strip() for name in typed for code in ([name] if find(name) else name.split("|"))]
        found = {code: find(code) for code in codes}
        unknown += [code for code, course in found.items() if course is None]
        if courses := tuple(course for course in found.values() if course is not None):
            terms[courses] = state
    return Stated(terms, tuple(dict.fromkeys(unknown)))


def stated_history(
    fitted: Fitted, known: Histories, taken: Taken, waived: Taken, states: States | None
) -> tuple[Histories, tuple[str, ...]]:
    """The `known` history followed by the stated one, and the codes set aside. They fail it if nothing is known."""
    catalogue = fitted.catalogue
    stated = read_stated(catalogue.find, taken, waived, states)
    if stated.unknown and not stated.terms and not len(known.courses):
        raise catalogue.unknown(stated.unknown[0])
    return _extended(fitted.learners, known, stated, catalogue.rows), stated.unknown


def warn_of_unknown(codes: tuple[str, ...]) -> None:
    if codes:
        logger.warning("Not in the catalogue, so set aside: %s.", some_of([repr(code) for code in codes], 20))


def _extended(learners: Learners, known: Histories, stated: Stated, rows: Mapping[str, int]) -> Histories:
    """The stated courses take their states; those that are new follow, a step for each term."""
    if not stated.terms:
        return known
    later = {rows[course]: CODES[state] for term, state in stated.terms.items() for course in term}
    states = dict(zip(known.courses.tolist(), known.states.tolist(), strict=True))
    moved: dict[int, int] = {}
    step = last = int(known.steps[-1]) if len(known.steps) else 0
    for term in stated.terms:
        for row in sorted(rows[course] for course in term):
            # Enrolling in a course that was only viewed is a new step. Any other change leaves a course in its place.
            if row not in moved and (row not in states or states[row] == CODES[State.VIEWED] != later[row]):
                step = moved[row] = last + learners.ordered
        last = step
    kept = known.keep(~np.isin(known.courses, list(moved))) if moved and states else known
    states |= later
    courses = [*kept.courses.tolist(), *moved]
    return Histories(
        np.array([0, len(courses)]),
        np.array(courses, np.int32),
        np.array([states[course] for course in courses], np.uint8),
        np.array([*kept.steps.tolist(), *moved.values()], np.int32),
        np.append(kept.days, np.full(len(moved), np.nan if learners.now is None else learners.now)),
    )
