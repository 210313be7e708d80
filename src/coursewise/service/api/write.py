"""Routes that change what the service knows, and the export of what it knows about one learner."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Body, Request

from coursewise.errors import InputError, UnknownCourseError
from coursewise.ingest import check_course
from coursewise.ingest.headers import snake_case
from coursewise.service.access import Role
from coursewise.service.api.requests import CourseFields, Id, NewEvents
from coursewise.service.api.responses import LearnerExport, Receipt
from coursewise.service.context import course_of, live_of, needs, view_of
from coursewise.service.events import Event, learner_tables
from coursewise.service.metrics import EVENTS

router = APIRouter(prefix="/api", tags=["Tell"], dependencies=needs(Role.ADMIN))


@router.post("/events")
async def add_events(request: Request, events: Annotated[NewEvents, Body()]) -> Receipt:
    """One event or a list, stored whole or not at all. They are on disk before the answer, and shape the next one."""
    batch = [event.stored() for event in (events if isinstance(events, list) else [events])]
    catalogue = (await view_of(request)).model.catalogue
    for place, event in enumerate(batch):
        try:
            catalogue.row(event.course_id)
        except UnknownCourseError as error:
            raise InputError(f"Event {place}: {error} Nothing was stored.") from None
    stored, ignored = await asyncio.to_thread(live_of(request).store.add_events, batch)
    receipt = Receipt(stored, len(batch) - stored - ignored, ignored)
    for result, count in vars(receipt).items():
        EVENTS.labels(result).inc(count)
    return receipt


@router.put("/course")
async def change_course(request: Request, course: CourseFields) -> dict[str, Any]:
    """Add a course, change some of its fields, or hide it. The change is laid over every later import as well."""
    fields = course.model_dump(mode="json", exclude_unset=True)
    # Trying it first refuses what no worker could apply.
    await asyncio.to_thread((await view_of(request)).model.with_course, fields)
    course_id = check_course({"course_id": course.course_id})["course_id"].item()  # as `read` spells it
    fields = {snake_case(name): value for name, value in fields.items()}
    await asyncio.to_thread(live_of(request).store.change_course, course_id, fields)
    return course_of(request, (await view_of(request)).model, course_id)


@router.delete("/course/changes", status_code=204)
def forget_course_changes(request: Request, course: Id) -> None:
    """Let the model's own tables speak for this course again. What a refit put in them stays until the next import."""
    live_of(request).store.forget_course_changes(course)


@router.get("/learner")
async def export_learner(request: Request, learner: Id) -> LearnerExport:
    """Everything that is held about one learner."""
    view = await live_of(request).view(learner)
    if view.learner is None:
        return LearnerExport(learner, True, {}, [])

    def export() -> LearnerExport:
        tables, own = learner_tables(view.snapshot.fitted.data), pl.col("learner_id") == learner
        rows = {name: table.filter(own).drop("learner_id").to_dicts() for name, table in tables.items()}
        _, events = live_of(request).store.look_up(learner)
        return LearnerExport(learner, False, rows, list(map(_as_sent, events)))

    return await asyncio.to_thread(export)


@router.delete("/learner", status_code=204)
def erase_learner(request: Request, learner: Id) -> None:
    """For good: from answers at once, and from the files by the next refit. Later events and imports are ignored."""
    live_of(request).store.erase(learner)


def _as_sent(event: Event) -> dict[str, Any]:
    sent = {"id": event.event_id, "course": event.course_id, "type": event.kind, "rating": event.rating}
    times = {"timestamp": event.happened, "received": event.received}
    return sent | {name: datetime.fromtimestamp(seconds, UTC) for name, seconds in times.items()}
