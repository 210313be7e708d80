"""Simulated learners, who follow their interests, build on what they pass and respect the rules."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Doubles, Offsets
from coursewise.data.dataset import Dataset
from coursewise.data.states import State
from coursewise.requirements import read_prerequisites
from coursewise.requirements.logic import Course, Logic, courses_in

START, DAYS = datetime(2023, 1, 1), 730
MOST_COURSES = 14
LONGEST_CHAIN = 6
OUTCOMES = {State.PASSED: 0.8, State.DROPPED: 0.07, State.FAILED: 0.03, State.VIEWED: 0.1}
DAYS_TO_FINISH = 45
LAUNCH_DAYS = {"AI 410": 480, "HUM 260": 560, "AI 425": 680, "ENG 230": 690}  # so that some courses are new


def simulate(catalogue: Dataset, learners: int, seed: int) -> pl.DataFrame:
    """An enrolments table. All learners choose their first course together, then their second, and so on."""
    rng, courses = np.random.default_rng(seed), catalogue.courses
    everyone, ids = np.arange(learners), courses["course_id"]
    alike, (opens, closes) = _likeness(courses), _open_days(courses)
    declared = read_prerequisites(courses)
    logics = [declared.requirement(course).logic for course in ids]
    leads_to = _marks([[part.key for part in courses_in(logic)] for logic in logics], declared.rows).T
    equivalent = _marks([declared.equivalents.get(course, [course]) for course in ids], declared.rows)
    bars = _marks([declared.requirement(course).barred_by for course in ids], declared.rows).T

    taste = _tastes(courses, alike, leads_to, learners, rng)
    lengths = np.minimum(2 + rng.negative_binomial(3, 0.37, learners), MOST_COURSES)
    days = rng.uniform(0, DAYS, learners)
    tried, passed = np.zeros((2, *taste.shape), bool)
    momentum = np.zeros_like(taste)
    steps = []
    for step in range(MOST_COURSES):
        is_open = (opens <= days[:, None]) & (days[:, None] < closes)
        prepared = np.array([_meets(logic, passed, declared.rows) for logic in logics]).T
        allowed = is_open & prepared & ~tried & ~(passed @ bars)
        chosen = np.where(allowed, taste + momentum, -np.inf).argmax(axis=1)
        status = (
            rng.choice(list(OUTCOMES), learners, p=list(OUTCOMES.values())) if step else np.full(learners, "passed")
        )
        active = (step < lengths) & allowed[everyone, chosen]
        steps.append(pl.DataFrame({"learner": everyone, "row": chosen, "day": days, "status": status}).filter(active))

        succeeded = (status == State.PASSED)[:, None]
        tried |= equivalent[chosen]
        passed |= equivalent[chosen] & succeeded
        momentum = 0.6 * momentum + np.where(succeeded, 2.0 * leads_to[chosen] + 2.0 * alike[chosen], 0)
        days = days + 7 + rng.gamma(2, 10, learners)
    return _enrolments(pl.concat(steps), ids)


def _enrolments(steps: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    day, status = pl.col("day"), pl.col("status")
    unfinished = (day > DAYS - DAYS_TO_FINISH) & (day == day.max().over("learner")) & (status != State.VIEWED)
    return steps.select(
        learner_id=pl.format("L{}", pl.col("learner") + 1),
        course_id=ids.gather(steps["row"]),
        timestamp=START + pl.duration(minutes=(day * 24 * 60).cast(pl.Int64)),
        status=pl.when(unfinished).then(pl.lit(State.IN_PROGRESS.value)).otherwise(status),
    )


def _marks(lists: Sequence[Iterable[str]], columns: dict[str, int]) -> Bools:
    """A line for each list, with the columns of its names marked."""
    marks = np.zeros((len(lists), len(columns)), bool)
    for line, names in zip(marks, lists, strict=True):
        line[[columns[name] for name in names]] = True
    return marks


def _shared(values: pl.Series) -> Doubles:
    """How many values of a list column each two courses have in common."""
    holds = _marks(values.to_list(), {name: at for at, name in enumerate(values.explode().unique())}).astype(float)
    shared: Doubles = holds @ holds.T
    return shared


def _likeness(courses: pl.DataFrame) -> Doubles:
    concepts = np.minimum(_shared(courses["concepts"]), 2)
    likeness: Doubles = 0.35 * _shared(courses["category"]) + 0.25 * _shared(courses["teacher"]) + 0.2 * concepts
    return likeness


def _tastes(courses: pl.DataFrame, alike: Doubles, leads_to: Bools, learners: int, rng: np.random.Generator) -> Doubles:
    """Log odds of each learner for each course, from a goal and the way to it, a side interest and a language."""
    on_the_way = np.linalg.matrix_power(leads_to.T | np.eye(len(courses), dtype=bool), LONGEST_CHAIN)
    demand = np.sqrt(on_the_way.sum(axis=1)) * np.where(courses["course_id"].str.starts_with("AI"), 2, 1)
    goal = rng.choice(len(courses), learners, p=demand / demand.sum())
    side = rng.integers(len(courses), size=learners)
    bilingual = rng.random((learners, 1)) < 0.08
    foreign = (_shared(courses["language"])[goal] == 0) * np.where(bilingual, 2.0, 12.0)
    appeal = rng.normal(0, 0.5, len(courses)) + rng.gumbel(size=foreign.shape)  # to all, and to each
    tastes: Doubles = appeal + 3.0 * alike[goal] + 4.0 * on_the_way[goal] + 2.5 * alike[side] - foreign
    return tastes


def _open_days(courses: pl.DataFrame) -> tuple[Offsets, Offsets]:
    """The day on which each course opens, and the first on which it is closed."""
    opens = courses["course_id"].replace_strict(LAUNCH_DAYS, default=0)
    closes = (courses["available_until"] - START).dt.total_days().fill_null(DAYS)
    return opens.to_numpy(), np.where(courses["hidden"], 0, closes)


def _meets(logic: Logic[str], passed: Bools, rows: dict[str, int]) -> Bools:
    """Which learners meet `logic`."""
    if isinstance(logic, Course):
        return passed[:, rows[logic.key]]
    met: Bools = sum((_meets(part, passed, rows) for part in logic.parts), np.zeros(len(passed))) >= logic.need
    return met
