"""What callers get back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from fastapi import Response
from pydantic import TypeAdapter

from coursewise.planning.path import Step
from coursewise.recommender.fitted import Summary
from coursewise.recommender.results import Recommendation
from coursewise.service.scheduler import Refit


@dataclass(frozen=True)
class Page:
    items: list[Recommendation]
    next: str | None  # the cursor of the page after
    model: str  # changes with each swap
    stale: bool  # the database did not answer, so events since the last refit are missing
    unknown: tuple[str, ...] = ()  # stated codes that the catalogue lacks, which were set aside
    note: str = ""  # of a search: why it found nothing, or which words it corrected or left out


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    shortest: bool
    rests_on: tuple[str, ...]
    notes: tuple[str, ...]
    goals: tuple[str, ...]
    reached: tuple[str, ...]
    in_progress: tuple[str, ...]
    inferred: tuple[str, ...]  # prerequisites that count as met because a taken course builds on them
    model: str
    stale: bool
    unknown: tuple[str, ...]


@dataclass(frozen=True)
class Receipt:
    stored: int
    repeated: int
    ignored: int  # those of erased learners


@dataclass(frozen=True)
class LearnerExport:
    learner: str
    erased: bool
    tables: dict[str, list[dict[str, Any]]]
    events: list[dict[str, Any]]


@dataclass(frozen=True)
class Health:
    status: Literal["ok", "degraded"]
    model: str


@dataclass(frozen=True)
class Status:
    model: str
    fitted: datetime
    summary: Summary
    report: list[str]  # what the last import read
    held_back: str | None  # why the folder's model is not the one that serves
    refit: Refit | None
    events: int | None  # None while the database is away
    changed_courses: int
    erased_learners: int
    pending_erasures: int  # of those, how many are not yet gone from the files


@dataclass(frozen=True)
class Problem:
    detail: str


_PAGE = TypeAdapter(Page)


def as_json(page: Page) -> Response:
    return Response(_PAGE.dump_json(page), media_type="application/json")
