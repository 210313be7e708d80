"""Routes for programmes: audits and term plans."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Annotated, Any, Self

from fastapi import APIRouter, Query, Request
from pydantic import Field

from coursewise.explain.wording import Language
from coursewise.planning.programmes.results import Audit, Plan, PlanStep, RequirementAudit, Status
from coursewise.recommender.paths import MOST_GOALS
from coursewise.recommender.plans import MOST_TERMS_A_YEAR, read_pins
from coursewise.recommender.stated import States
from coursewise.service.access import Role
from coursewise.service.api.requests import LARGEST_BATCH, MOST_IDS, History, Id, Ids, Programmes
from coursewise.service.api.responses import Codes, ModelName, Stale, Unknown
from coursewise.service.context import find_visible, live_of, needs, require_visible, solving_of, stated_in, view_of
from coursewise.service.live import View

router = APIRouter(prefix="/api", tags=["Programmes"], dependencies=needs(Role.VISITOR))


class AuditRequest(History):
    programme: Id | None = Field(None, description="By default, the learner's own.")
    language: Language | None = Field(None, description="The language of notes. By default, that of most titles.")


class PlanRequest(History):
    programme: Programmes | None = Field(None, description="Repeat it for several. By default, the learner's own.")
    goal: list[Id] = Field([], max_length=MOST_GOALS, description="Courses to take in any case.")
    exclude: Ids | None = Field(None, description="Courses to rule out.")
    pin: list[Id] = Field([], max_length=MOST_GOALS, description="COURSE=TERM fixes a course in a term, from 1.")
    previous: list[Id] = Field([], max_length=MOST_IDS, description="COURSE=TERM for each step of a plan to stay near.")
    terms: list[Id] = Field([], max_length=MOST_TERMS_A_YEAR, description="A year's terms, from the first to plan.")
    credits_per_term: float | None = Field(None, description="With neither limit given, a full-time load.")
    courses_per_term: int | None = None
    language: Language | None = Field(None, description="The language of text. By default, that of most titles.")


@dataclass(frozen=True)
class ProgrammeAudit:
    """Each requirement of a programme: met, in progress, planned or open, and by which courses."""

    programme: str
    status: Status
    requirements: list[RequirementAudit]
    unused: Annotated[Codes, Field(description="The learner's courses that count for nothing in this programme.")]
    due: date | None
    overdue: bool
    notes: tuple[str, ...]

    @classmethod
    def of(cls, audit: Audit, **more: Any) -> Self:
        return cls(requirements=list(audit), **vars(audit), **more)


@dataclass(frozen=True)
class LearnerAudit(ProgrammeAudit):
    model: ModelName
    stale: Stale
    unknown: Unknown


@dataclass(frozen=True)
class TermPlan:
    """The courses still to take, term by term."""

    steps: list[PlanStep]
    unmet: Annotated[tuple[str, ...], Field(description="What no plan can meet, and why. Empty for a whole plan.")]
    shortest: Annotated[bool, Field(description="False if time ran out before the plan was proven the shortest.")]
    terms: Annotated[tuple[str, ...], Field(description="A heading for each term.")]
    audits: Annotated[list[ProgrammeAudit], Field(description="Each programme as it will stand at the end.")]
    goals: Codes
    notes: tuple[str, ...]
    model: ModelName
    stale: Stale
    unknown: Unknown


@router.get("/programmes")
async def programmes(request: Request) -> list[str]:
    """The names of the programmes."""
    return (await view_of(request)).model.programmes


@router.get("/audit")
async def audit(request: Request, asked: Annotated[AuditRequest, Query()]) -> LearnerAudit:
    """Where a learner, or an anonymous history, stands in a programme."""
    view = await view_of(request, asked.learner)
    stated = stated_in(request, view, asked)
    auditing = partial(view.model.audit, asked.programme, view.learner, states=stated.terms, language=asked.language)
    result = await solving_of(request).run(auditing)
    return LearnerAudit.of(result, model=view.snapshot.info.name, stale=view.stale, unknown=stated.unknown)


@router.get("/audits", dependencies=needs(Role.READER))
async def audits(
    request: Request,
    programme: Id | None = None,
    k: Annotated[int, Query(ge=1, le=100 * LARGEST_BATCH)] = LARGEST_BATCH,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[dict[str, Any]]:
    """A row for each learner and programme, those who are overdue first. It needs a key."""
    await view_of(request)  # catches up with changed courses
    live = live_of(request)
    return await solving_of(request).run(
        lambda: live.with_all_events().audit_many(programme).slice(offset, k).to_dicts()
    )


@router.get("/plan")
async def plan(request: Request, asked: Annotated[PlanRequest, Query()]) -> TermPlan:
    """The terms that complete some programmes, goals or both."""
    view = await view_of(request, asked.learner)
    stated = stated_in(request, view, asked)
    result = await plan_for(request, view, asked, stated.terms)
    facts: dict[str, Any] = vars(result) | {
        "unknown": stated.unknown,
        "audits": list(map(ProgrammeAudit.of, result.audits)),
    }
    return TermPlan(list(result), **facts, model=view.snapshot.info.name, stale=view.stale)


async def plan_for(request: Request, view: View, asked: PlanRequest, states: States) -> Plan:
    def visible(code: str) -> str:
        require_visible(request, view.model, course := find_visible(request, view.model, code) or code)
        return course

    # A course of the previous plan may have been hidden since, which is no fault of the request.
    previous = {
        code: term for code, term in read_pins(asked.previous).items() if find_visible(request, view.model, code)
    }
    planning = partial(
        view.model.plan,
        asked.programme,
        view.learner,
        states=states,
        interests=asked.interests,
        language=asked.language,
        goals=list(map(visible, asked.goal)),
        exclude=list(map(visible, asked.exclude or ())),
        pin={visible(code): term for code, term in read_pins(asked.pin).items()},
        previous=previous or None,
        terms=asked.terms,
        credits_per_term=asked.credits_per_term,
        courses_per_term=asked.courses_per_term,
    )
    return await solving_of(request).run(planning)
