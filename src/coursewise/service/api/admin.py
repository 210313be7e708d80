"""Routes for whoever runs the service."""

import asyncio
from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException

from coursewise.service.access import Role
from coursewise.service.api.responses import Health, Status
from coursewise.service.context import live_of, needs, view_of
from coursewise.service.metrics import exposition
from coursewise.service.scheduler import Refit

router = APIRouter(tags=["Run"])


@router.get("/health", openapi_extra={"security": []})
async def health(request: Request) -> Health:
    """200 as long as recommendations are served, which they are without the database, too."""
    live = live_of(request)
    return Health("ok" if live.database_up else "degraded", live.snapshot.label.name)


@router.get("/metrics", dependencies=needs(Role.READER), response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """For Prometheus, summed over the workers."""
    return Response(exposition(live_of(request)), media_type=CONTENT_TYPE_LATEST)


@router.get("/api/status", dependencies=needs(Role.READER))
async def status(request: Request) -> Status:
    """The serving model, what it was read from, and the last refit."""
    live = live_of(request)
    if (last := live.refits.last()) is not None and last.state == "done":
        await live.swap()  # so that "done" never stands beside the model from before
    view = await view_of(request)
    label, changes = view.snapshot.label, view.snapshot.changes
    return Status(
        model=label.name,
        fitted=datetime.fromtimestamp(label.fitted, UTC),
        summary=view.model.summary,
        report=label.report,
        held_back=live.held_back,
        refit=last,
        events=None if view.stale else await asyncio.to_thread(live.store.count_events),
        changed_courses=len(changes.courses),
        erased_learners=len(changes.erased),
    )


@router.post("/api/refit", dependencies=needs(Role.ADMIN), status_code=202)
def refit(request: Request) -> Refit:
    """Start a refit in another process. `/api/status` tells how it goes."""
    live = live_of(request)
    live.store.look_up(None)  # it cannot succeed without the database, and a 503 says so sooner
    if (started := live.refits.start()) is None:
        raise HTTPException(409, "A refit is running already.")
    return started


@router.post("/api/accept", dependencies=needs(Role.ADMIN))
async def accept(request: Request) -> Status:
    """Serve the folder's model, although it has lost a fifth of the enrolments."""
    live = live_of(request)
    await live.swap(force=True)
    if live.held_back is not None:
        raise HTTPException(409, live.held_back)
    return await status(request)
