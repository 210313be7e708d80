"""Events, and the one rule that settles them with an export's row."""

from collections.abc import Sequence
from math import isnan, nan
from typing import Literal, NamedTuple

from coursewise.data.states import NOT_ENROLLED, STANDING, State

Kind = Literal["view", "enrol", "complete", "drop", "rate", "not_interested", "restore"]

_STATES: dict[Kind, State] = {
    "view": State.VIEWED,
    "enrol": State.IN_PROGRESS,
    "complete": State.PASSED,
    "drop": State.DROPPED,
    "rate": State.VIEWED,  # so that it replaces no state
    "not_interested": State.DISMISSED,
    "restore": State.VIEWED,  # undoes a dismissal that the export holds
}


class Event(NamedTuple):
    learner_id: str
    event_id: str  # a learner's events with one id count once
    course_id: str
    kind: Kind
    rating: float | None
    happened: float  # in seconds since 1970, as are all times here
    received: float
    seen: str | None = None  # the fingerprint of the export's row when the event arrived


class Row(NamedTuple):
    """What is known of one learner in one course. NaN is an unknown rating or time."""

    state: State
    rating: float = nan
    began: float = nan
    state_at: float = nan

    @property
    def fingerprint(self) -> str:
        return f"{self.state} {self.rating:g} {self.state_at:.0f}"


class ExportTimes(NamedTuple):
    arrived: float  # in its folder
    log_end: float  # its last timestamp before that; 0 if it has none


def settle(exported: Row | None, events: Sequence[Event], times: ExportTimes) -> Row:
    """One learner's row for one course, from the export's and their events, oldest first.

    The reports combine as an export's own rows do: a higher standing wins, and between equals the later report.
    """
    reports = [(_as_row(event), exported is not None and _is_overtaken(event, exported, times)) for event in events]
    ordered = [row for row, overtaken in reports if overtaken]
    ordered += [exported] if exported is not None else []
    ordered += [row for row, overtaken in reports if not overtaken]
    if exported is not None and exported.state is State.DISMISSED and any(one.kind == "restore" for one in events):
        ordered.remove(exported)
    last = max(reversed(ordered), key=lambda row: STANDING[row.state])
    rating = next((row.rating for row in reversed(ordered) if not isnan(row.rating)), nan)
    # A rating alone shows that the learner enrolled.
    is_rated = last.state is State.VIEWED and any(event.rating is not None for event in events)
    starts = [*([exported] if exported is not None else []), *(row for row, _ in reports)]
    began = min(starts, key=lambda row: row.state in NOT_ENROLLED).began
    return Row(State.IN_PROGRESS if is_rated else last.state, rating, began, last.state_at)


def is_withdrawn(exported: Row | None, events: Sequence[Event]) -> bool:
    """Whether an undone dismissal was all that was known, so that the course leaves the history."""
    return (exported is None or exported.state is State.DISMISSED) and all(one.kind == "restore" for one in events)


def _as_row(event: Event) -> Row:
    return Row(_STATES[event.kind], nan if event.rating is None else event.rating, event.happened, event.happened)


def _is_overtaken(event: Event, exported: Row, times: ExportTimes) -> bool:
    """Whether the export's row is the later report."""
    # A date after the export arrived is a plan, such as next term's registration.
    if event.happened <= exported.state_at <= times.arrived:
        return True
    if event.received >= times.arrived:
        return False
    # A row is often dated by its enrolment or term, so a new outcome or rating is as recent as the export.
    is_outcome = exported.state is not State.IN_PROGRESS or event.rating is not None
    if is_outcome and exported.fingerprint != event.seen:
        return True
    # The platform knew of the event by then, unless it was a dismissal, which platforms do not record.
    return event.received < times.log_end and event.kind != "not_interested"
