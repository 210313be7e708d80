"""Routes that change what the service knows, and the export of what it knows about one learner."""

import asyncio
import time
from datetime import UTC, datetime
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Body, Request

from coursewise.data.times import DAY
from coursewise.errors import InputError
from coursewise.ingest.headers import snake_case
from coursewise.model import Model
from coursewise.recommender.changes import changed_courses
from coursewise.record.events import Event
from coursewise.record.export import learner_tables
from coursewise.record.journal.credit import OUTCOMES
from coursewise.record.journal.impressions import Report, add_reports
from coursewise.record.journal.list_ids import Listed
from coursewise.record.journal.statements import erase_aliases, waiting_under
from coursewise.record.replay import exported_rows
from coursewise.service.access import Role
from coursewise.service.api.requests import CourseFields, Id, ListEvent, NewEvents
from coursewise.service.api.responses import LearnerExport, Receipt
from coursewise.service.context import course_of, live_of, needs, view_of
from coursewise.service.list_log import ListLog
from coursewise.service.metrics import EVENTS

router = APIRouter(prefix="/api", tags=["Write"], dependencies=needs(Role.ADMIN))


@router.post("/events")
async def add_events(request: Request, events: Annotated[NewEvents, Body()]) -> Receipt:
    """Store one event or a list, all or none. They are on disk before the answer, and count in the next request."""
    batch = events if isinstance(events, list) else [events]
    live, model = live_of(request), (await view_of(request)).model
    history, reports, implied = [], [], []
    for place, sent in enumerate(batch):
        try:
            if isinstance(sent, ListEvent):
                reports += _reported(sent, model, live.log)
            else:
                history.append(with_export_state(sent.stored(), model))
                implied += _implied_click(history[-1], sent.list_id, model, live.log)
        except InputError as error:
            raise InputError(f"Event {place}: {error} Nothing was stored.") from None

    def store() -> Receipt:
        with live.journal.writing(revising=False) as (connection, _):
            results = add_reports(live.journal, connection, reports + implied)[: len(reports)]
            stored, erased = live.journal.insert_events(connection, history)
        repeated = len(history) - stored - erased + results.count(False)
        stored += results.count(True)
        return Receipt(stored, repeated, len(batch) - stored - repeated)

    receipt = await asyncio.to_thread(store)
    for result, count in vars(receipt).items():
        EVENTS.labels(result).inc(count)
    return receipt


@router.put("/course")
async def change_course(request: Request, course: CourseFields) -> dict[str, Any]:
    """Add a course, change some of its fields, or hide it. It applies to later exports too, until discarded."""
    fields, live = course.model_dump(mode="json", exclude_unset=True), live_of(request)
    # Checked as `read` would check it, which also gives the id as `read` spells it.
    checked = await asyncio.to_thread(changed_courses, live.snapshot.model.catalogue.courses.clear(), [fields])
    course_id = checked["course_id"].item()
    await live.change_course(course_id, {snake_case(name): value for name, value in fields.items()})
    return course_of(request, (await view_of(request)).model, course_id)


@router.delete("/course/changes", status_code=204)
async def forget_course_changes(request: Request, course: Id) -> None:
    """Discard this course's edits. It returns to what the export says, or is removed if it is not in the export."""
    await live_of(request).change_course(course, None)


@router.get("/learner")
async def export_learner(request: Request, learner: Id) -> LearnerExport:
    """Export everything that is held about one learner: their rows in the export, their events, and the log."""
    live = live_of(request)
    view = await live.view(learner)
    if (known := view.learner) is None:
        return LearnerExport(learner, True, {}, [], {})

    def export() -> LearnerExport:
        tables, own = learner_tables(view.model.record.export.tables()), pl.col("learner_id") == known
        rows = {name: table.filter(own).drop("learner_id").to_dicts() for name, table in tables.items()}
        live.log.flush()
        held = live.journal.rows_of(known)
        if _may_be_an_alias(view.model, known):
            held["statements"] += waiting_under(live.journal, known)
        logged = {name: list(map(_with_dates, own)) for name, own in held.items()}
        return LearnerExport(learner, False, rows, list(map(_as_sent, logged.pop("events"))), logged)

    return await asyncio.to_thread(export)


@router.delete("/learner", status_code=204)
def erase_learner(request: Request, learner: Id) -> None:
    """Erase a learner for good: from answers at once, and from the files by a refit that starts by itself.

    Later events and exports for that id are ignored.
    """
    live = live_of(request)
    model = live.snapshot.model
    learner = model.fitted.learners.spelling(learner)
    aliases = model.record.export.aliases()[0].of(learner)
    erase_aliases(live.journal, [*aliases, learner] if _may_be_an_alias(model, learner) else aliases)
    live.journal.erase(learner)


def with_export_state(event: Event, model: Model) -> Event:
    """With the learner's id as the export spells it, and a note of what the export says of that course now."""
    learner, course = model.fitted.learners.spelling(event.learner_id), model.catalogue.row(event.course_id)
    row = exported_rows(model.fitted.learners, learner).get(course)
    return event._replace(
        learner_id=learner, course_id=model.catalogue.ids[course], seen=row.fingerprint if row else ""
    )


def _may_be_an_alias(model: Model, learner: str) -> bool:
    """Whether xAPI statements that name this id are surely theirs. A learner's own id may be another's username."""
    return "@" in learner or model.fitted.learners.row_of(learner) < 0


def _reported(sent: ListEvent, model: Model, log: ListLog) -> list[Report]:
    """Empty if nobody is named, or if the list or the event is older than the log."""
    listed, happened = log.open(sent.list_id), sent.happened(time.time())
    learner, course = _learner_of(listed, sent.learner, model), model.catalogue.ids[model.catalogue.row(sent.course)]
    listed.require(course)
    if learner is None or not log.keeps(min(listed.issued, happened)):
        return []
    return [Report(listed, learner, sent.type, course, happened)]


def _implied_click(event: Event, list_id: str | None, model: Model, log: ListLog) -> list[Report]:
    """A platform may pass on the last list that it saw, so one that is old or lacks the course is no error."""
    if list_id is None:
        return []
    listed = log.open(list_id)
    _learner_of(listed, event.learner_id, model)
    is_recent = event.happened - listed.issued <= log.periods.credit_days * DAY and log.keeps(event.happened)
    if event.kind in ("view", *OUTCOMES) and is_recent and listed.holds(event.course_id):
        return [Report(listed, event.learner_id, "click", event.course_id, event.happened)]
    return []


def _learner_of(listed: Listed, named: str | None, model: Model) -> str | None:
    """The admin key may name the learner of a list that was asked for without one."""
    learner = named and model.fitted.learners.spelling(named)
    if learner and listed.learner and learner != listed.learner:
        raise InputError("That list was given to another learner.")
    return learner or listed.learner


def _with_dates(row: dict[str, Any]) -> dict[str, Any]:
    return row | {name: datetime.fromtimestamp(row[name], UTC) for name in ("happened", "received") if name in row}


def _as_sent(event: dict[str, Any]) -> dict[str, Any]:
    names = {"id": "event_id", "course": "course_id", "type": "kind", "rating": "rating", "timestamp": "happened"}
    return {name: event[column] for name, column in names.items()} | {"received": event["received"]}
