"""The administrator's page."""

import asyncio
import math
import time
from collections.abc import Mapping

import numpy as np
import polars as pl
from fastapi import APIRouter, Request, Response

from coursewise.recommender.catalogue import Catalogue
from coursewise.service.api.admin import status
from coursewise.service.api.experiments import Latest, experiment_names, results
from coursewise.service.context import live_of
from coursewise.service.web.platforms import platforms_section
from coursewise.service.web.rendering import language_of, render

router = APIRouter()


@router.api_route("/admin", methods=["GET", "POST"])
async def admin(request: Request, experiment: Latest = None) -> Response:
    state, snapshot = await status(request), live_of(request).snapshot
    names = [] if state.events is None else await asyncio.to_thread(experiment_names, request)
    return render(
        request,
        "admin.html",
        state=state,
        experiment_names=names,
        experiment=await results(request, experiment, language_of(request)) if names else None,
        totals=None if state.events is None else await asyncio.to_thread(_totals_by_source, request),
        periods=live_of(request).log.periods,
        minutes=max(int(time.time() - state.fitted.timestamp()) // 60, 0),
        asked_method=snapshot.model.record.export.settings.get("method"),
        verdict=_verdict(state.summary.validation),
        read=snapshot.info.read,
        rules=_rules_in(snapshot.model.catalogue),
        **await platforms_section(live_of(request)),
    )


def _totals_by_source(request: Request) -> pl.DataFrame:
    totals = live_of(request).log.totals()
    return totals.drop("course_id").group_by("source").sum().sort("shown", "source", descending=True)


def _verdict(figures: Mapping[str, float]) -> str:
    """The serving model against popularity. A gap within two standard errors could be chance."""
    if "hit_rate" not in figures:
        return ""
    ours, popular = figures["hit_rate"], figures["popular_hit_rate"]
    error = math.sqrt((ours * (1 - ours) + popular * (1 - popular)) / figures["learners"])
    return "no_clear_gap" if abs(ours - popular) <= 2 * error else "better" if ours > popular else "worse"


def _rules_in(catalogue: Catalogue) -> dict[str, int]:
    """How many courses have each kind of rule."""
    curriculum = catalogue.curriculum
    having = {
        "prerequisites": np.diff(curriculum.requires.starts) > 0,
        "corequisites": curriculum.has_corequisites,
        "exclusions": np.isin(curriculum.groups, curriculum.bars.targets),
        "equivalents": np.bincount(curriculum.groups)[curriculum.groups] > 1,
        "unknown_codes": (curriculum.unknown != "").to_numpy(),
    }
    return {name: int(courses.sum()) for name, courses in having.items() if courses.any()}
