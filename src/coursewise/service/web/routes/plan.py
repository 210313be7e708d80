"""The page of a path. Its address alone decides the plan."""

import asyncio
from functools import partial
from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from coursewise.curriculum.structure import reachable
from coursewise.data.states import MEANINGS
from coursewise.errors import InputError
from coursewise.recommender.paths import MOST_GOALS
from coursewise.service.web.address import PlanAddress
from coursewise.service.web.visit import Visit

router = APIRouter()


@router.api_route("/path", methods=["GET", "POST"])
async def path(request: Request, address: Annotated[PlanAddress, Query()]) -> Response:
    visit = await Visit.of(request, address, address)
    goals = list(dict.fromkeys(map(visit.require, address.goal)))
    excluded = list(dict.fromkeys(filter(None, map(visit.find, address.exclude))))
    planning = partial(visit.model.path, goals, visit.view.learner, states=visit.states, interests=address.interests)
    try:
        plan, obstacle = await asyncio.to_thread(planning, exclude=excluded, language=visit.language), ""
    except InputError as error:
        plan, obstacle = None, str(error)
    return visit.rendered(
        "path.html",
        goals=goals,
        goal_groups=set(map(visit.group, goals)),
        most_goals=MOST_GOALS,
        excluded=excluded,
        plan=plan,
        obstacle=obstacle,
        so_far=_so_far(visit, goals, plan.rests_on if plan is not None else ()),
        stages=[list(stage) for _, stage in groupby(plan or (), key=lambda step: step.stage)],
        shared={"goal": goals, "exclude": excluded, **visit.as_ticks(), "interests": address.interests},
    )


def _so_far(visit: Visit, goals: list[str], rests_on: tuple[str, ...]) -> list[str]:
    """What the plan rests on, after any other ticks on the way to its goals: a tick stays where it can be undone."""
    curriculum = visit.catalogue.curriculum

    def required(group: int) -> list[int]:
        named = (curriculum.requires.row(row)[0] for row in visit.shelf.equivalents(group))
        return [other for rows in named for other in curriculum.groups[rows].tolist()]

    on_the_way = set(reachable(map(visit.group, goals), required)).difference(map(visit.group, rests_on))
    ticked = (course for course, state in visit.marks.items() if MEANINGS[state].credits)
    return [*(course for course in ticked if visit.group(course) in on_the_way), *rests_on]
