"""A learner's own "not interested", which goes to their record."""

import asyncio

from fastapi import APIRouter, Request
from starlette.exceptions import HTTPException

from coursewise.data.states import State
from coursewise.record.replay import exported_rows
from coursewise.service.api.requests import Id, NewEvent
from coursewise.service.context import caller_of, live_of, require_visible, view_of

router = APIRouter()


@router.post("/dismissal", status_code=204)
async def dismiss(request: Request, learner: Id, course: Id, undo: bool = False) -> None:
    """The one thing that a signed link may write."""
    if not caller_of(request).is_learner(learner):
        raise HTTPException(403, "Only a learner's own link can dismiss a course here.")
    view, journal = await view_of(request, learner), live_of(request).journal
    require_visible(request, view.model, course)
    if view.learner is None:
        return
    exported = exported_rows(view.model.fitted.learners, view.learner).get(view.model.catalogue.row(course))
    event = NewEvent(learner=view.learner, course=course, type="not_interested").stored()
    event = event._replace(event_id=f"dismissal {course}", seen=exported.fingerprint if exported else "")
    await asyncio.to_thread(journal.undo_dismissal, view.learner, course)
    if not undo:
        await asyncio.to_thread(journal.add_events, [event])
    elif exported is not None and exported.state is State.DISMISSED:
        await asyncio.to_thread(journal.add_events, [event._replace(event_id=f"restore {course}", kind="restore")])
