"""What events make of a learner's record: for one request, and for the tables of a refit."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from functools import cache
from itertools import groupby, product
from typing import Literal, NamedTuple

import polars as pl

from coursewise.data.dataset import ENROLMENT_SCHEMA, Dataset
from coursewise.data.states import State, rated_low
from coursewise.ingest.merge import PAIR, merge_enrolments

Kind = Literal["view", "enrol", "complete", "drop", "rate", "not_interested"]

_STATES: dict[Kind, State] = {
    "view": State.VIEWED,
    "enrol": State.IN_PROGRESS,
    "complete": State.PASSED,
    "drop": State.DROPPED,
    "rate": State.VIEWED,  # a view replaces nothing; `_Outcome.over` counts a lone rating as enrolling
    "not_interested": State.DISMISSED,
}
_NOT_ENROLLED = (State.VIEWED, State.DISMISSED)


class Event(NamedTuple):
    learner_id: str
    event_id: str  # a learner's events with one id count once
    course_id: str
    kind: Kind
    rating: float | None
    happened: float  # in seconds since 1970, as is the next
    received: float


@dataclass
class _Outcome:
    """All of one learner's events in one course."""

    began: float
    state: State = State.VIEWED
    received: float = 0.0  # when the event that gave the state arrived
    rating: float | None = None

    def over(self, known: State, exported: float) -> State:
        """What the export knew counts as later than the events that arrived before it ended."""
        state = _merged_states()[(known, self.state) if self.received > exported else (self.state, known)]
        return State.IN_PROGRESS if state is State.VIEWED and self.rating is not None else state


def states_after(
    history: Mapping[str, State], events: Iterable[Event], courses: Container[str], exported: float, liked_from: float
) -> dict[str, State]:
    """The state of each of `courses` that one learner's events, oldest first, bear on."""
    states = {}
    for course, outcome in _outcomes(events, courses).items():
        known = history.get(course, State.VIEWED)
        disliked = known is State.DISLIKED if outcome.rating is None else outcome.rating < liked_from
        state = outcome.over(State.IN_PROGRESS if known is State.DISLIKED else known, exported)
        states[course] = rated_low(state) if disliked else state
    return states


def enrolments_after(
    enrolments: pl.DataFrame, events: Iterable[Event], courses: Container[str], exported: float
) -> pl.DataFrame:
    """A `Dataset`'s enrolments with `events` in them. Those come learner by learner, oldest first."""
    outcomes = {
        (learner, course): outcome
        for learner, own in groupby(events, key=lambda event: event.learner_id)
        for course, outcome in _outcomes(own, courses).items()
    }
    touched = pl.DataFrame(list(outcomes), dict.fromkeys(PAIR, pl.String), orient="row")
    # Events take their place in whatever order the log has. A few times in a log without any would mislead the fit.
    timed = enrolments.is_empty() or enrolments["timestamp"].count() > 0
    last_position = None if timed else enrolments.select(pl.col("position").max()).item()
    rows = touched.join(enrolments, on=PAIR, how="left", maintain_order="left").to_dicts()
    for place, (row, outcome) in enumerate(zip(rows, outcomes.values(), strict=True), start=1):
        known = State(row["state"] or State.VIEWED)
        state = outcome.over(known, exported)
        if row["state"] is None or (known in _NOT_ENROLLED and state not in _NOT_ENROLLED):
            row["timestamp"] = datetime.fromtimestamp(outcome.began, UTC).replace(tzinfo=None) if timed else None
            row["position"] = None if last_position is None else last_position + place
        row["state"], row["completed"] = state.value, bool(row["completed"]) or state is State.PASSED
        row["rating"] = row["rating"] if outcome.rating is None else outcome.rating
    others = enrolments.join(touched, on=PAIR, how="anti")
    return merge_enrolments(pl.concat([others, pl.DataFrame(rows, ENROLMENT_SCHEMA)]))


def learner_tables(data: Dataset) -> dict[str, pl.DataFrame]:
    """Every table that names learners."""
    parts = {field.name: getattr(data, field.name) for field in fields(data)}
    return {name: part for name, part in parts.items() if isinstance(part, pl.DataFrame) and "learner_id" in part}


def _outcomes(events: Iterable[Event], courses: Container[str]) -> dict[str, _Outcome]:
    """In the order in which the learner enrolled."""
    outcomes: dict[str, _Outcome] = {}
    for event in events:
        if event.course_id not in courses:
            continue
        outcome, state = outcomes.setdefault(event.course_id, _Outcome(event.happened)), _STATES[event.kind]
        if outcome.state in _NOT_ENROLLED and state not in _NOT_ENROLLED:
            outcome.began = event.happened
        if _merged_states()[outcome.state, state] is state:
            outcome.state, outcome.received = state, event.received
        if event.rating is not None:
            outcome.rating = event.rating
    return dict(sorted(outcomes.items(), key=lambda entry: entry[1].began))


@cache
def _merged_states() -> dict[tuple[State, State], State]:
    """What an earlier and a later state come to. It is asked of `read`'s own merge, so the two cannot disagree."""
    pairs = list(product(State, State))
    rows = [
        {"learner_id": pair[0].value, "course_id": pair[1].value, "state": state.value, "position": position}
        for pair in pairs
        for position, state in enumerate(pair)
    ]
    merged = merge_enrolments(pl.DataFrame(rows, ENROLMENT_SCHEMA)).select(*PAIR, "state")
    return {(State(earlier), State(later)): State(state) for earlier, later, state in merged.iter_rows()}
