"""The page of a term plan. As with a path, its address alone decides the plan."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from coursewise.errors import InputError
from coursewise.planning.programmes.problem import Pace
from coursewise.recommender.paths import MOST_GOALS
from coursewise.recommender.plans import read_pins
from coursewise.service.api.programmes import PlanRequest, plan_for
from coursewise.service.web.address import TermPlanAddress
from coursewise.service.web.visit import Visit

router = APIRouter()
_LOADS = range(1, 9)  # in courses of the usual size


@router.api_route("/plan", methods=["GET", "POST"])
async def plan(request: Request, address: Annotated[TermPlanAddress, Query()]) -> Response:
    visit = await Visit.of(request, address, address)
    offerings, own = visit.catalogue.offerings, list(visit.model.programmes_of(visit.view.learner))
    goals, excluded = (
        list(dict.fromkeys(filter(None, map(visit.find, some)))) for some in (address.goal, address.exclude)
    )
    pins = {course: term for typed, term in read_pins(address.pin).items() if (course := visit.find(typed))}
    calendar = list(offerings.calendar)
    first = calendar.index(address.first) if address.first in calendar else 0
    terms = calendar[first:] + calendar[:first]
    wishes: dict[str, Any] = {
        "programme": address.programme or own,
        "goal": goals,
        "exclude": excluded,
        "pin": [f"{course}={term}" for course, term in pins.items()],
        "previous": address.previous,
        "interests": address.interests,
    }
    result, obstacle = None, ""
    if wishes["programme"] or goals or pins:
        asked = PlanRequest.model_construct(
            **wishes, terms=terms, credits_per_term=address.load, language=visit.language
        )
        try:
            result = await plan_for(request, visit.view, asked, visit.states)
        except InputError as error:
            obstacle = str(error)
    return visit.rendered(
        "plan.html",
        plan=result,
        obstacle=obstacle,
        programmes=visit.model.programmes,
        own=own,
        goals=goals,
        most_goals=MOST_GOALS,
        excluded=excluded,
        pins=pins,
        offerings=offerings,
        pace=Pace(tuple(terms)),
        loads=[count * offerings.usual for count in _LOADS],
        shared=wishes | visit.as_ticks() | {"first": address.first, "load": address.load and f"{address.load:g}"},
    )
