"""Routes that recommend and look up. Most lists take under a millisecond, so they are made on the event loop."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from coursewise.recommender.questions import answer
from coursewise.recommender.results import Recommendation
from coursewise.recommender.rules import Rules
from coursewise.recommender.search import SearchResults
from coursewise.record.journal.list_ids import Source
from coursewise.service.access import Role
from coursewise.service.api.requests import Goal, Id, Listing, Lookup, Next, NextWithStates, Search, Similar
from coursewise.service.api.responses import Page, Plan, as_json
from coursewise.service.context import (
    caller_of,
    course_of,
    enter_experiment,
    find_visible,
    live_of,
    needs,
    require_visible,
    stated_in,
    view_of,
    with_urls,
)
from coursewise.service.live import View
from coursewise.service.paging import Window
from coursewise.service.steering import standing_reserve

router = APIRouter(prefix="/api", tags=["Read"], dependencies=needs(Role.VISITOR))


@router.get("/recommendations", response_model=Page)
async def recommendations(request: Request, asked: Annotated[Next, Query()]) -> Response:
    """What to take next, for a learner or for an anonymous history."""
    view = await view_of(request, asked.learner)
    stated = stated_in(request, view, asked)
    if (after := asked.after) is not None:
        after = find_visible(request, view.model, after) or after
        require_visible(request, view.model, after)
    window, rules = _window_and_rules(request, view, asked)
    rules.setdefault("reserve", standing_reserve(request, view.model.fitted))
    question = view.model.roster.question(
        view.learner,
        ((), (), stated.terms),
        asked.interests,
        after,
        window.length,
        window.offset,
        asked.language,
        rules,
    )
    if asked.interests:  # it can take long, since each locked match has a path planned to it
        [listed] = await asyncio.to_thread(answer, [question])
    else:
        listed = await live_of(request).answers.submit(question)
    return _page(request, view, window, listed, "recommendations", stated.unknown)


@router.post("/recommendations", response_model=Page)
async def recommendations_by_post(request: Request, asked: NextWithStates) -> Response:
    """What to take next, for a history that is too long for a URL. Nothing is stored."""
    return await recommendations(request, asked)


@router.get("/similar", response_model=Page)
async def similar(request: Request, asked: Annotated[Similar, Query()]) -> Response:
    """The courses most like this one."""
    view = await _view_for(request, asked)
    course = find_visible(request, view.model, asked.course) or asked.course
    require_visible(request, view.model, course)
    return _looked_up(request, view, asked, partial(view.model.similar, course), "similar")


@router.get("/search", response_model=Page)
async def search(request: Request, asked: Annotated[Search, Query()]) -> Response:
    """The courses that match a topic, title, code, teacher or school, even one that is half typed."""
    view = await _view_for(request, asked)
    return _looked_up(request, view, asked, partial(view.model.search, asked.q, ended=asked.ended), "search")


@router.get("/path")
async def path(request: Request, asked: Annotated[Goal, Query()]) -> Plan:
    """The fewest further courses that lead to the goals, in stages."""
    view = await view_of(request, asked.learner)
    stated = stated_in(request, view, asked)
    goals, excluded = (
        [find_visible(request, view.model, code) or code for code in codes]
        for codes in (asked.goal, asked.exclude or ())
    )
    require_visible(request, view.model, *goals, *excluded)
    planning = partial(view.model.path, goals, view.learner, states=stated.terms, interests=asked.interests)
    steps = await asyncio.to_thread(planning, exclude=excluded, language=asked.language)
    facts: dict[str, Any] = vars(steps) | {"unknown": stated.unknown}
    list_id = live_of(request).log.issue(view.learner, [step.course_id for step in steps], "path")
    return Plan(list(steps), list_id, **facts, model=view.snapshot.info.name, stale=view.stale)


@router.get("/course")
async def course(request: Request, course: Id) -> dict[str, Any]:
    """A course's fields, attributes and keywords."""
    model = (await view_of(request)).model
    require_visible(request, model, course)
    return {"keywords": model.keywords(course)} | course_of(request, model, course)


async def _view_for(request: Request, asked: Lookup) -> View:
    """The learner's history is not read. A caller who may not see them gets an anonymous list."""
    view = await view_of(request)
    if asked.learner is None or not caller_of(request).may_see(asked.learner):
        return view
    return replace(view, learner=view.model.fitted.learners.spelling(asked.learner))


def _looked_up(
    request: Request, view: View, asked: Lookup, listing: Callable[..., list[Recommendation]], source: Source
) -> Response:
    window, rules = _window_and_rules(request, view, asked)
    listed = listing(k=window.length, offset=window.offset, language=asked.language, **rules)
    return _page(request, view, window, listed, source)


def _window_and_rules(request: Request, view: View, asked: Listing) -> tuple[Window, Rules]:
    rules = asked.rules()
    require_visible(request, view.model, *asked.courses())
    return Window(asked.k, asked.offset, asked.cursor), rules


def _page(
    request: Request,
    view: View,
    window: Window,
    listed: list[Recommendation],
    source: Source,
    unknown: tuple[str, ...] = (),
) -> Response:
    items, following = window.page_of(listed)
    note = items.note if isinstance(items, SearchResults) else ""
    experiment = enter_experiment(request, view) if source == "recommendations" else None
    list_id = live_of(request).log.issue(view.learner, [item.course_id for item in items], source, experiment)
    return as_json(
        Page(with_urls(request, items), list_id, following, view.snapshot.info.name, view.stale, unknown, note)
    )
