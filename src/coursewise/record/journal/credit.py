"""Credit an enrolment or a completion to the list that led to it.

An enrolment goes to the last list in which the learner clicked the course within the window, or failing that to the
last that showed it. A completion follows its enrolment, and is credited in the same way if no enrolment is known.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from math import inf
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, delete, insert, select

from coursewise.data.states import State
from coursewise.data.times import DAY, end_of
from coursewise.record.journal.schema import actions, events, lists, state
from coursewise.record.journal.totals import add_to_totals

OUTCOMES = ("enrol", "complete")

Pair = tuple[str, str]  # a learner and a course
# When each of `OUTCOMES` first happened. Minus infinity is an enrolment that an earlier export held.
Outcomes = dict[Pair, dict[str, float]]


class _Encounter(NamedTuple):
    """A course in a list. Of two, the greater has the better claim."""

    clicked: bool
    happened: float
    list_key: str
    source: str
    experiment: str | None


def add_credits(connection: Connection, outcomes: Outcomes) -> None:
    """For a few thousand learners at most. An outcome that has been credited keeps its credit."""
    if not outcomes:
        return
    window = connection.execute(select(state.c.credit_days)).scalar_one() * DAY
    logged = _actions_of(connection, outcomes)
    credited = {(row.learner_id, row.course_id, row.kind): _encounter(row) for row in logged if row.kind != "click"}
    encounters, new = _encounters(connection, outcomes, logged), []
    for pair, times in outcomes.items():
        began = times.get("enrol", times.get("complete", -inf))
        recent = (one for one in encounters[pair] if began - window <= one.happened <= began)
        if cause := credited.get((*pair, "enrol")) or max(recent, default=None):
            row = dict(zip(("learner_id", "course_id"), pair, strict=True))
            listed = {"list_key": cause.list_key, "source": cause.source, "experiment": cause.experiment}
            fresh = (kind for kind in times if (*pair, kind) not in credited and times[kind] > -inf)
            new += [{**row, **listed, "kind": kind, "happened": times[kind]} for kind in fresh]
    add_actions(connection, new)


def credit_events(connection: Connection, pairs: Collection[Pair]) -> None:
    add_credits(connection, outcomes_in_events(connection, pairs))


def outcomes_in_events(connection: Connection, pairs: Collection[Pair]) -> Outcomes:
    outcomes: Outcomes = defaultdict(dict)
    for event in outcome_events(connection, pairs):
        times = outcomes[event.learner_id, event.course_id]
        times.setdefault(event.kind, min(end_of(event.happened), event.received))
        if (event.seen or "").startswith((State.IN_PROGRESS, State.PASSED)):
            times["enrol"] = -inf
    return outcomes


def update_credits(connection: Connection, pairs: Collection[Pair]) -> None:
    """Work out these credits afresh, because an event was withdrawn or an earlier click has come to light."""
    if old := [row for row in _actions_of(connection, pairs) if row.kind != "click"]:
        each = delete(actions).where(*(column == bindparam(column.name) for column in actions.primary_key))
        connection.execute(each, [row._asdict() for row in old])
        add_to_totals(connection, ((row.course_id, row.source, row.kind) for row in old), sign=-1)
    credit_events(connection, pairs)


def add_actions(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    """Store clicks or credits that are known to be new."""
    if rows:
        connection.execute(insert(actions), rows)
        add_to_totals(connection, ((row["course_id"], row["source"], row["kind"]) for row in rows))


def outcome_events(connection: Connection, pairs: Collection[Pair]) -> list[Row[Any]]:
    """The enrolments and completions of these learners in these courses, oldest first."""
    query = select(events).where(events.c.kind.in_(OUTCOMES)).order_by(events.c.happened)
    return [row for row in _of_learners(connection, query, pairs) if (row.learner_id, row.course_id) in pairs]


def _encounters(
    connection: Connection, pairs: Collection[Pair], logged: Sequence[Row[Any]]
) -> dict[Pair, list[_Encounter]]:
    found = defaultdict(list)
    for row in logged:
        if row.kind == "click":
            found[row.learner_id, row.course_id].append(_encounter(row, clicked=True))
    for row in _of_learners(connection, select(lists), pairs):
        for course in row.courses:
            if (row.learner_id, course) in pairs:
                found[row.learner_id, course].append(_encounter(row))
    return found


def _encounter(row: Row[Any], clicked: bool = False) -> _Encounter:
    return _Encounter(clicked, row.happened, row.list_key, row.source, row.experiment)


def _actions_of(connection: Connection, pairs: Collection[Pair]) -> list[Row[Any]]:
    return [row for row in _of_learners(connection, select(actions), pairs) if (row.learner_id, row.course_id) in pairs]


def _of_learners(connection: Connection, query: Any, pairs: Collection[Pair]) -> Sequence[Row[Any]]:
    learners = {learner for learner, _ in pairs}
    return connection.execute(query.where(query.selected_columns.learner_id.in_(learners))).all() if learners else []
