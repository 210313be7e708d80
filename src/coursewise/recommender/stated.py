"""The history that a request states, laid over what is known of the learner."""

from collections.abc import Iterable, Mapping

import numpy as np

from coursewise.data.histories import Histories
from coursewise.data.states import CODES, State
from coursewise.errors import InputError
from coursewise.recommender.catalogue import several
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.learners import Learners


def stated_history(
    fitted: Fitted,
    known: Histories,
    taken: Iterable[str],
    waived: Iterable[str],
    states: Mapping[str, State | str] | None,
) -> Histories:
    """The `known` history, then `waived`, `taken` and `states`."""
    catalogue = fitted.catalogue
    later = {catalogue.row(course): State.WAIVED for course in several(waived)}
    later |= {catalogue.row(course): State.PASSED for course in several(taken)}
    for course, state in (states or {}).items():
        if state not in list(State):
            raise InputError(f"{state!r} is not a state. Use one of: {', '.join(State)}.")
        later[catalogue.row(course)] = State(state)
    return _extended(fitted.learners, known, later)


def _extended(learners: Learners, known: Histories, later: Mapping[int, State]) -> Histories:
    """The rows in `later` take those states; those that are new follow, in order."""
    if not later:
        return known
    # Enrolling in a course that was only viewed is a new step. Any other change leaves a course in its place.
    states = dict(zip(known.courses.tolist(), known.states.tolist(), strict=True))
    viewed = CODES[State.VIEWED]
    moved = [
        course for course, state in later.items() if course not in states or states[course] == viewed != CODES[state]
    ]
    kept = known.keep(~np.isin(known.courses, moved)) if moved and states else known
    states |= {course: CODES[state] for course, state in later.items()}
    courses = [*kept.courses.tolist(), *moved]
    last = kept.steps[-1] if len(kept.steps) else 0
    return Histories(
        np.array([0, len(courses)]),
        np.array(courses, np.int32),
        np.array([states[course] for course in courses], np.uint8),
        np.append(kept.steps, last + learners.ordered * np.arange(1, len(moved) + 1)).astype(np.int32),
        np.append(kept.days, np.full(len(moved), np.nan if learners.now is None else learners.now)),
    )
