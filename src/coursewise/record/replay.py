"""Lay events over an export: over one learner's history for a request, or over the tables for a refit."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from math import inf, isnan, nan

import numpy as np
import polars as pl

from coursewise.data.dataset import ENROLMENT_ORDER, ENROLMENT_SCHEMA, PAIR_SCHEMA, TIME_TYPE
from coursewise.data.histories import Histories
from coursewise.data.states import CODES, State, rated_low
from coursewise.data.times import DAY, seconds_of
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.learners import Learners
from coursewise.record.events import Event, ExportTimes, Row, is_withdrawn, settle, still_seen

_STATES = list(State)
_PAIR = PAIR_SCHEMA.names()


def exported_rows(learners: Learners, learner: str) -> dict[int, Row]:
    """What the export says of one learner, by row of the catalogue, oldest first."""
    if (place := learners.row_of(learner)) < 0:
        return {}
    histories, reported = learners.histories, learners.reported
    span = slice(histories.starts[place], histories.starts[place + 1])
    columns = histories.courses, reported.states, reported.ratings, histories.days, reported.state_at
    return {
        course: Row(_STATES[code], rating, began * DAY, state_at)
        for course, code, rating, began, state_at in zip(*(column[span].tolist() for column in columns), strict=True)
    }


def outdated_sightings(fitted: Fitted, events: Mapping[str, Sequence[Event]], arrived: float) -> list[Event]:
    """The events from before a new export whose row it has changed, each with its new `seen`."""
    changed = []
    for learner, own in events.items():
        rows = exported_rows(fitted.learners, learner) if any(event.seen for event in own) else {}
        for event in own:
            if event.seen and event.received < arrived:
                seen = still_seen(event, rows.get(fitted.catalogue.rows.get(event.course_id, -1)))
                changed += [event._replace(seen=seen)] * (seen != event.seen)
    return changed


def history_after(
    learners: Learners,
    learner: str,
    events: Iterable[Event],
    courses: Mapping[str, int],
    times: ExportTimes,
) -> Histories:
    """One learner's history with their events, oldest first, in it. `courses` gives the catalogue's rows."""
    rows, known = exported_rows(learners, learner), learners.history(learner)
    # Entries with one key are one step. Events take their place by date if the log has dates, and otherwise follow it.
    dated = learners.now is not None
    keys = {
        course: (row.began if dated and not isnan(row.began) else -inf, step)
        for (course, row), step in zip(rows.items(), known.steps.tolist(), strict=True)
    }
    for course_id, own in _by_course(events, courses).items():
        course = courses[course_id]
        if is_withdrawn(exported := rows.get(course), own):
            keys.pop(course, None)
            continue
        rows[course] = row = settle(exported, own, times)
        if _has_moved(exported, row):
            keys[course] = row.began, 0
    order = sorted(keys, key=keys.__getitem__)
    steps = {key: step for step, key in enumerate(sorted(set(keys.values())))}
    states = (
        rated_low(row.state) if row.rating < learners.liked_from else row.state for row in map(rows.__getitem__, order)
    )
    return Histories(
        np.array([0, len(order)]),
        np.array(order, np.int32),
        np.array([CODES[state] for state in states], np.uint8),
        np.array([steps[keys[course]] * learners.ordered for course in order], np.int32),
        np.array([rows[course].began / DAY if dated else nan for course in order], np.float64),
    )


def enrolments_after(
    enrolments: pl.DataFrame, events: Mapping[str, Sequence[Event]], courses: Container[str], times: ExportTimes
) -> pl.DataFrame:
    """A `Dataset`'s enrolments with each learner's events, oldest first, in them."""
    pairs = {
        (learner, course): own for learner in events for course, own in _by_course(events[learner], courses).items()
    }
    if not pairs:
        return enrolments
    touched = pl.DataFrame(list(pairs), PAIR_SCHEMA, orient="row")
    # A few dates in a log without any would mislead the fit, so there events get positions after the log's.
    dated = enrolments.is_empty() or enrolments["timestamp"].count() > 0
    last_position = enrolments.select(pl.col("position").max()).item()
    known = touched.join(enrolments, on=_PAIR, how="left", maintain_order="left").select(
        "state",
        pl.col("rating").fill_null(nan),
        seconds_of(pl.col("timestamp")).fill_null(nan),
        seconds_of(pl.coalesce("state_at", "timestamp")).fill_null(nan),
        "position",
    )
    settled = []
    for (pair, own), (state, rating, began, state_at, position) in zip(pairs.items(), known.iter_rows(), strict=True):
        if is_withdrawn(exported := Row(State(state), rating, began, state_at) if state else None, own):
            continue
        row = settle(exported, own, times)
        if _has_moved(exported, row):
            position = None if dated or last_position is None else last_position + row.began
        moments = (row.began, row.state_at) if dated else (nan, nan)
        settled.append((*pair, row.state.value, row.rating, *moments, position))
    others = enrolments.join(touched, on=_PAIR, how="anti")
    return pl.concat([others, _as_table(settled)]).sort(ENROLMENT_ORDER)


def _by_course(events: Iterable[Event], courses: Container[str]) -> dict[str, list[Event]]:
    """Events for a course that has left the catalogue wait in the journal for its return."""
    grouped = defaultdict(list)
    for event in events:
        if event.course_id in courses:
            grouped[event.course_id].append(event)
    return grouped


def _has_moved(exported: Row | None, settled: Row) -> bool:
    """Whether an event, and not the export, says when the learner began the course."""
    return exported is None or (settled.began != exported.began and not isnan(settled.began))


def _as_table(rows: Sequence[Sequence[object]]) -> pl.DataFrame:
    numbers = dict.fromkeys(("rating", "timestamp", "state_at", "position"), pl.Float64)
    table = pl.DataFrame(rows, {**PAIR_SCHEMA, "state": pl.String, **numbers}, orient="row").fill_nan(None)
    table = table.with_columns((pl.col("timestamp", "state_at") * 1e6).round().cast(pl.Int64).cast(TIME_TYPE))
    return table.with_columns(
        pl.when(pl.col("state_at") != pl.col("timestamp")).then("state_at"),
        completed=pl.col("state") == State.PASSED.value,
    ).select(pl.col(name).cast(kind) for name, kind in ENROLMENT_SCHEMA.items())
