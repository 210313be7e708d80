"""The way to some goals, for one history."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from coursewise.data.arrays import Floats, Ints
from coursewise.data.histories import Histories
from coursewise.data.states import CLOSES
from coursewise.errors import InputError
from coursewise.explain.wording import Language
from coursewise.planning.detours import avoided_courses
from coursewise.planning.path import Path
from coursewise.planning.planner import plan_path
from coursewise.planning.situation import Situation
from coursewise.planning.wording import Wording
from coursewise.ranking.pipeline import score_pairs
from coursewise.recommender.catalogue import Catalogue, several
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.search import interest_in

MOST_GOALS = 50


def path(
    fitted: Fitted,
    history: Histories,
    goals: str | Iterable[str],
    interests: str,
    exclude: Iterable[str] = (),
    language: Language | None = None,
    unknown: tuple[str, ...] = (),
) -> Path:
    catalogue, curriculum = fitted.catalogue, fitted.catalogue.curriculum
    wording = Wording(catalogue.checked_language(language), catalogue.ids)
    aims, excluded = by_group(catalogue, goals), by_group(catalogue, exclude)
    if not 1 <= len(aims) <= MOST_GOALS:
        raise InputError(f"A path takes from 1 to {MOST_GOALS} goals, not {len(aims):,}.")
    situation = Situation(curriculum, tuple(aims.values()), history, catalogue.offered(), excluded.keys())
    avoided = avoided_courses(curriculum, situation.needs, situation.goals, catalogue.titles, catalogue.outline)
    interest = _interest(fitted, situation, interests)
    return plan_path(situation, avoided, interest, fitted.knowledge.advice, catalogue.titles, wording, unknown)


def by_group(catalogue: Catalogue, codes: Iterable[str]) -> dict[int, int]:
    """The first row named of each group of equivalents."""
    rows: dict[int, int] = {}
    for code in several(codes):
        row = catalogue.row_named(code)
        rows.setdefault(int(catalogue.curriculum.groups[row]), row)
    return rows


def _interest(fitted: Fitted, situation: Situation, interests: str) -> dict[int, float]:
    """How well each course that can lead to a goal suits the learner."""
    history, groups = situation.history, situation.curriculum.groups
    rows = np.array([row for some in situation.stand_ins.values() for row in some], np.int32)
    # Courses on the way to a goal have no say, or completing one step could change the others.
    elsewhere = history.keep(~np.isin(groups[history.courses], groups[rows]))
    scores = score_pairs(replace(fitted.scorer, ranker=None), elsewhere, np.zeros_like(rows), rows)
    return appeal_of(fitted, history, rows, scores, interests)


def appeal_of(fitted: Fitted, history: Histories, rows: Ints, scores: Floats, interests: str) -> dict[int, float]:
    """From 0 to 1.5, by the `scores` and the interests. Placeholders get -1, and dismissed courses -2."""
    curriculum, groups = fitted.catalogue.curriculum, fitted.catalogue.curriculum.groups
    # Between equals, a course that anyone may take is safer than one with a condition to check.
    conditional = (curriculum.stated_conditions.gather(rows) != curriculum.waivers.gather(rows)).to_numpy()
    interest = (scores - scores.min()) / max(np.ptp(scores), 1e-12) + 0.5 * ~conditional
    if (matches := interest_in(fitted, interests)) is not None:
        interest = interest / 10 + matches[rows] / matches.max()
    interest[fitted.catalogue.outline.placeholders[rows]] = -1
    interest[np.isin(groups[rows], groups[history.courses[CLOSES[history.states]]])] = -2
    return dict(zip(rows.tolist(), interest.tolist(), strict=True))
