"""The pages. A GET renders one for no choices, and a POST renders it again for the choices that the browser holds."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from pydantic import Field
from starlette.exceptions import HTTPException

from coursewise.data.states import MEANINGS, State
from coursewise.errors import InputError
from coursewise.record.replay import exported_rows
from coursewise.service.access import Role
from coursewise.service.api.admin import status as service_status
from coursewise.service.api.requests import MOST_RULES, Id, Ids, NewEvent, Strict, Text
from coursewise.service.context import caller_of, is_visible, live_of, needs, require_visible, view_of
from coursewise.service.live import View
from coursewise.service.web.display import card_of, filters_of, neighbours_of
from coursewise.service.web.rendering import language_of, render

router = APIRouter(dependencies=needs(Role.VISITOR))
page = partial(router.api_route, methods=["GET", "POST"])

PAGE = 12
MOST_PAGES = 10
_MATCHES = 6
_SIMILAR = 8


class Choices(Strict):
    """What a visitor has ticked and typed. It is used for one answer, and never stored."""

    taken: Ids = Field([])
    dismissed: Ids = Field([])
    interests: Text = ""
    where: dict[Id, Text] = Field({}, max_length=MOST_RULES)
    find: Text = ""
    pages: int = Field(1, ge=1, le=MOST_PAGES)


Chosen = Annotated[Choices, Body(default_factory=Choices)]


@dataclass(frozen=True)
class _Visit:
    """A request's view, with the choices that still make sense in it: a browser remembers longer than a catalogue."""

    request: Request
    view: View
    choices: Choices

    @property
    def states(self) -> dict[str, State]:
        chosen = dict.fromkeys(self.choices.dismissed, State.DISMISSED)
        chosen |= dict.fromkeys(self.choices.taken, State.PASSED)
        return {course: state for course, state in chosen.items() if self.shows(course)}

    def shows(self, course_id: str) -> bool:
        return is_visible(self.request, self.view.model, course_id)

    def listed(self, listing: Callable[..., list[Any]]) -> dict[str, Any]:
        """A filtered list for as many pages as were asked for."""
        filters, k = filters_of(self.view.model), PAGE * self.choices.pages
        where = {name: value for name, value in self.choices.where.items() if value in filters.get(name, ())}
        items = listing(k=k + 1, where=where, language=language_of(self.request))
        more = len(items) > k and self.choices.pages < MOST_PAGES
        return {"items": items[:k], "more": more, "filters": filters, "where": where}

    def rendered(self, template: str, **values: Any) -> Response:
        record = [course for course, state in self.view.history().items() if MEANINGS[state].credits]
        return render(
            self.request,
            template,
            card=partial(card_of, self.request, self.view.model),
            shows=self.shows,
            record=record,
            ticked=[course for course in self.choices.taken if self.shows(course) and course not in record],
            choices=self.choices,
            stale=self.view.stale,
            **values,
        )


@page("/")
async def home(request: Request, choices: Chosen, learner: Id | None = None) -> Response:
    visit = _Visit(request, await view_of(request, learner), choices)
    model, states = visit.view.model, visit.states
    listing = partial(model.recommend, visit.view.learner, states=states, interests=choices.interests)
    personal = bool(choices.interests.strip()) or any(
        MEANINGS[state].evidence for state in (visit.view.history() | states).values()
    )
    matches = model.search(choices.find, _MATCHES) if choices.find.strip() else None
    unmatched = bool(choices.interests.strip()) and not model.recommend(interests=choices.interests, k=1)
    return visit.rendered("home.html", matches=matches, personal=personal, unmatched=unmatched, **visit.listed(listing))


@page("/catalogue")
async def catalogue(request: Request, choices: Chosen, q: Text = "", learner: Id | None = None) -> Response:
    visit = _Visit(request, await view_of(request, learner), choices)
    model = visit.view.model
    listing = partial(model.search, q) if q.strip() else partial(model.recommend, include_locked=True)
    return visit.rendered("catalogue.html", q=q.strip(), **visit.listed(listing))


@page("/course")
async def course(request: Request, choices: Chosen, course: Id, learner: Id | None = None) -> Response:
    visit = _Visit(request, await view_of(request, learner), choices)
    model = visit.view.model
    require_visible(request, model, course)
    return visit.rendered(
        "course.html",
        course_id=course,
        offered=model.catalogue.offered()[model.catalogue.row(course)],
        keywords=model.keywords(course),
        similar=model.similar(course, _SIMILAR, language=language_of(request)),
        sides=neighbours_of(request, model, course),
    )


@page("/path")
async def path(request: Request, choices: Chosen, goal: Id, learner: Id | None = None) -> Response:
    visit = _Visit(request, await view_of(request, learner), choices)
    model = visit.view.model
    require_visible(request, model, goal)
    planning = partial(model.path, goal, visit.view.learner, states=visit.states, interests=choices.interests)
    try:
        steps = await asyncio.to_thread(planning)
    except InputError as error:
        return visit.rendered("path.html", goal=goal, obstacle=str(error))
    stages = [list(stage) for _, stage in groupby(steps, key=lambda step: step.stage)]
    return visit.rendered("path.html", goal=goal, obstacle=None, steps=steps, stages=stages)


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


@page("/admin", dependencies=needs(Role.ADMIN))
async def admin(request: Request) -> Response:
    status = await service_status(request)
    minutes = int(time.time() - status.fitted.timestamp()) // 60
    return render(request, "admin.html", state=status, minutes=max(minutes, 0))
