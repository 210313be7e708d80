"""Routes that change what the service knows, and the export of what it knows about one learner."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Body, Request

from coursewise.errors import InputError, UnknownCourseError
from coursewise.ingest.headers import snake_case
from coursewise.model import Model
from coursewise.recommender.changes import changed_courses
from coursewise.record.events import Event
from coursewise.record.export import learner_tables
from coursewise.record.replay import exported_rows
from coursewise.service.access import Role
from coursewise.service.api.requests import CourseFields, Id, NewEvents
from coursewise.service.api.responses import LearnerExport, Receipt
from coursewise.service.context import course_of, live_of, needs, view_of
from coursewise.service.metrics import EVENTS

router = APIRouter(prefix="/api", tags=["Write"], dependencies=needs(Role.ADMIN))


@router.post("/events")
async def add_events(request: Request, events: Annotated[NewEvents, Body()]) -> Receipt:
    """Store one event or a list, all or none. They are on disk before the answer, and count in the next request."""
    batch = [event.stored() for event in (events if isinstance(events, list) else [events])]
    model = (await view_of(request)).model
    for place, event in enumerate(batch):
        try:
            batch[place] = _beside_the_export(event, model)
        except UnknownCourseError as error:
            raise InputError(f"Event {place}: {error} Nothing was stored.") from None
    stored, ignored = await asyncio.to_thread(live_of(request).journal.add_events, batch)
    receipt = Receipt(stored, len(batch) - stored - ignored, ignored)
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
    """Export everything that is held about one learner: their rows in the export, and their events."""
    view = await live_of(request).view(learner)
    if view.learner is None:
        return LearnerExport(learner, True, {}, [])

    def export() -> LearnerExport:
        tables, own = learner_tables(view.model.record.export.tables()), pl.col("learner_id") == view.learner
        rows = {name: table.filter(own).drop("learner_id").to_dicts() for name, table in tables.items()}
        _, events = live_of(request).journal.look_up(view.learner)
        return LearnerExport(learner, False, rows, list(map(_as_sent, events)))

    return await asyncio.to_thread(export)


@router.delete("/learner", status_code=204)
def erase_learner(request: Request, learner: Id) -> None:
    """Erase a learner for good: from answers at once, and from the files by a refit that starts by itself.

    Later events and exports for that id are ignored.
    """
    live = live_of(request)
    live.journal.erase(live.snapshot.model.fitted.learners.spelling(learner))


def _beside_the_export(event: Event, model: Model) -> Event:
    """With the learner's id as the export spells it, and a note of what the export says of that course now."""
    learner, course = model.fitted.learners.spelling(event.learner_id), model.catalogue.row(event.course_id)
    row = exported_rows(model.fitted.learners, learner).get(course)
    return event._replace(
        learner_id=learner, course_id=model.catalogue.ids[course], seen=row.fingerprint if row else ""
    )


def _as_sent(event: Event) -> dict[str, Any]:
    sent = {"id": event.event_id, "course": event.course_id, "type": event.kind, "rating": event.rating}
    times = {"timestamp": event.happened, "received": event.received}
    return sent | {name: datetime.fromtimestamp(seconds, UTC) for name, seconds in times.items()}
