"""A term plan for one history."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from math import inf
from numbers import Integral, Real
from typing import TypedDict

import numpy as np

from coursewise.curriculum.offerings import Offerings, term_key
from coursewise.data.histories import Histories
from coursewise.errors import InputError, did_you_mean
from coursewise.explain.wording import Language
from coursewise.planning.detours import avoided_courses
from coursewise.planning.programmes.planner import Preferences, plan_terms
from coursewise.planning.programmes.problem import Pace, Problem, Terms, full_time_courses
from coursewise.planning.programmes.results import Plan
from coursewise.planning.programmes.wording import PlanWording
from coursewise.planning.situation import Situation
from coursewise.ranking.pipeline import score_pairs
from coursewise.recommender.audits import Enrolled, counting_of, set_due
from coursewise.recommender.catalogue import Catalogue, several
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.paths import MOST_GOALS, appeal_of, by_group

SECONDS = 1.4
_ADVANCED = 3  # a level
MOST_PROGRAMMES, MOST_TERMS_A_YEAR, LAST_PIN = 5, 12, 60


class PlanOptions(TypedDict, total=False):
    goals: Iterable[str]  # courses to take, whatever the programme asks
    exclude: Iterable[str]  # courses to rule out
    pin: Mapping[str, int] | None  # a course to its term, from 1
    previous: Plan | Mapping[str, int] | None  # a plan to stay close to; by default the one without `pin` and `exclude`
    terms: Sequence[str] | None  # the calendar, from the first term to plan; by default the catalogue's main terms
    credits_per_term: float | None  # with neither limit given, a full-time load
    courses_per_term: int | None
    seconds: float  # past this, the best plan so far is returned


def plan(
    fitted: Fitted,
    history: Histories,
    programmes: Sequence[str],
    enrolled: Enrolled,
    interests: str,
    language: Language | None,
    options: PlanOptions,
    unknown: tuple[str, ...] = (),
) -> Plan:
    for name in options.keys() - PlanOptions.__optional_keys__:
        raise TypeError(f"A plan has no option {name!r}.{did_you_mean(name, PlanOptions.__optional_keys__)}")
    catalogue, seconds = fitted.catalogue, _positive("seconds", options.get("seconds", SECONDS))
    deadline, wording = time.monotonic() + seconds, PlanWording(catalogue.checked_language(language), catalogue.ids)
    problem = _problem(fitted, history, programmes, options)
    previous = options.get("previous")
    if previous is None and (problem.pins or problem.situation.excluded) and (programmes or options.get("goals")):
        plain = options | PlanOptions(pin=None, exclude=(), seconds=seconds / 2)
        previous = plan(fitted, history, programmes, enrolled, interests, language, plain)
    if isinstance(previous, list):
        previous = {step.course_id: step.term for step in previous}
    dislike, earlier = _dislike(fitted, problem, interests), _terms(catalogue, previous or {}, inf)
    preferences = Preferences(dislike, earlier, fitted.knowledge.advice, _urgency(problem, enrolled))
    result = plan_terms(problem, preferences, wording, deadline)
    for audit in result.audits:
        set_due(audit, enrolled)
    if unknown:
        result.unknown = unknown
        result.notes += (wording.say("set_aside", wording.listed(map(repr, unknown))),)
    return result


def read_pins(texts: Iterable[str]) -> dict[str, int]:
    """From COURSE=TERM, as a command line or an address has them."""
    parts = [text.rpartition("=") for text in texts]
    for course, sign, term in parts:
        if not course or not re.fullmatch(r"\s*[0-9]{1,4}", term):
            raise InputError(f"Write a course and its term as in CS101=2, not {course + sign + term!r}.")
    return {course.strip(): int(term) for course, _, term in parts}


def _problem(fitted: Fitted, history: Histories, programmes: Sequence[str], options: PlanOptions) -> Problem:
    catalogue, groups = fitted.catalogue, fitted.catalogue.curriculum.groups
    pins = _terms(catalogue, options.get("pin") or {}, LAST_PIN)
    goals = by_group(catalogue, options.get("goals") or ()) | {int(groups[row]): row for row in pins}
    if not programmes and not goals:
        raise InputError("Name a programme or a goal to plan for.")
    if len(programmes) > MOST_PROGRAMMES or len(goals) > MOST_GOALS:
        raise InputError(f"A plan takes at most {MOST_PROGRAMMES} programmes, and {MOST_GOALS} goals and pins.")
    excluded = by_group(catalogue, options.get("exclude") or ()).keys()
    situation = Situation(catalogue.curriculum, tuple(goals.values()), history, catalogue.offered(), excluded)
    pins = {row: term for row, term in pins.items() if row in situation.open_goals}
    chosen = list(dict.fromkeys(map(fitted.programmes.get, programmes)))
    pace = _pace(catalogue.offerings, options)
    written = catalogue.courses["prerequisites"].to_list()
    return Problem(situation, chosen, counting_of(catalogue), pace, written, catalogue.titles, catalogue.outline, pins)


def _terms(catalogue: Catalogue, terms: Mapping[str, int], last: float) -> Terms:
    for course, term in terms.items():
        if not isinstance(term, Integral) or not 1 <= term <= last:
            raise InputError(f"The term of {course!r} is {term!r}. Use a number from 1 to {LAST_PIN}.")
    return {catalogue.row_named(course): int(term) for course, term in terms.items()}


def _pace(offerings: Offerings, options: PlanOptions) -> Pace:
    given = (name.strip() for names in several(options.get("terms") or ()) for name in str(names).split(","))
    calendar = tuple(filter(None, given)) or offerings.calendar[:MOST_TERMS_A_YEAR]
    if len(calendar) > MOST_TERMS_A_YEAR:
        raise InputError(f"Give the terms of one year, at most {MOST_TERMS_A_YEAR}: they repeat.")
    if offerings.calendar and offerings.all_terms.isdisjoint(map(term_key, calendar)):
        raise InputError(f"No course runs in {calendar[0]!r}. The main terms are {', '.join(offerings.calendar[:12])}.")
    pace, credits, courses = Pace(calendar), options.get("credits_per_term"), options.get("courses_per_term")
    if credits is None and courses is None:
        return replace(pace, credits=full_time_courses(pace.terms_a_year) * offerings.usual)
    if credits is not None:
        pace = replace(pace, credits=_positive("credits_per_term", credits, 1))
    return pace if courses is None else replace(pace, courses=int(_positive("courses_per_term", courses, 1)))


def _positive(name: str, value: float, least: float = 0) -> float:
    if not isinstance(value, Real) or not least <= value <= 10_000:
        raise InputError(f"{name} is {value!r}. Use a number from {least} to 10,000.")
    return float(value)


def _urgency(problem: Problem, enrolled: Enrolled) -> dict[int, int]:
    """For each course, how many of the other programmes are due later than the first that lists it."""
    dates = {programme: enrolled.get(programme.name) or date.max for programme in problem.programmes}
    latest_first = sorted(dates, key=dates.__getitem__, reverse=True)
    later = {programme: sum(other > due for other in dates.values()) for programme, due in dates.items()}
    return {row: later[programme] for programme in latest_first for row in programme.rows}


def _dislike(fitted: Fitted, problem: Problem, interests: str) -> dict[int, float]:
    """How little each course suits the learner, from 0 to about 100."""
    catalogue, situation, rows = fitted.catalogue, problem.situation, list(problem.needs)
    if not rows:
        return {}
    scorer = fitted.scorer if len(situation.history.courses) else replace(fitted.scorer, ranker=None)
    scored = np.array(rows, np.int32)
    scores = score_pairs(scorer, situation.history, np.zeros_like(scored), scored)
    appeal = appeal_of(fitted, situation.history, scored, scores, interests)
    avoided = avoided_courses(catalogue.curriculum, rows, problem.compulsory, catalogue.titles, catalogue.outline)
    offerings, outline = catalogue.offerings, catalogue.outline
    studied = set(outline.subjects[list(situation.held.values())].tolist())

    def drawbacks(row: int) -> float:
        unscheduled = bool(offerings.calendar) and not offerings.term_names[row]
        # An advanced course that names no prerequisite is still no way into a new subject.
        abrupt = outline.levels[row] >= _ADVANCED and not problem.needs[row] and outline.subjects[row] not in studied
        return 25 * (row in avoided) + 25 * (situation.group(row) in situation.known) + 5 * (unscheduled + bool(abrupt))

    return {row: 10 * (1.5 - appeal[row]) + drawbacks(row) for row in rows}
