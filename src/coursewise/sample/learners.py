"""Simulated learners, who follow their interests, build on what they pass and respect prerequisites."""

from datetime import datetime

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Doubles, Offsets
from coursewise.data.dataset import Dataset
from coursewise.data.states import State

START, DAYS = datetime(2023, 1, 1), 730
MOST_COURSES = 14
LONGEST_CHAIN = 6
OUTCOMES = {State.PASSED: 0.8, State.DROPPED: 0.07, State.FAILED: 0.03, State.VIEWED: 0.1}
DAYS_TO_FINISH = 45
LAUNCH_DAYS = {"AI 410": 480, "HUM 260": 560, "AI 425": 680, "ENG 230": 690}  # so that some courses are new
CODE = r"[A-Z]+ \d+"


def simulate(catalogue: Dataset, learners: int, seed: int) -> pl.DataFrame:
    """An enrolments table. All learners choose their first course together, then their second, and so on."""
    rng, courses = np.random.default_rng(seed), catalogue.courses
    everyone, ids = np.arange(learners), courses["course_id"]
    alike, (opens, closes) = _likeness(courses), _open_days(courses)
    leads_to = np.array([ids.is_in(codes.to_list()) for codes in courses["prerequisites"].str.extract_all(CODE)]).T
    equivalent = np.array([ids.is_in(same.to_list()) for same in courses["same_as"]]) | np.eye(len(ids), dtype=bool)
    equivalent |= equivalent.T

    taste = _tastes(courses, alike, leads_to, learners, rng)
    lengths = np.minimum(2 + rng.negative_binomial(3, 0.37, learners), MOST_COURSES)
    days = rng.uniform(0, DAYS, learners)
    tried, passed = np.zeros((2, *taste.shape), bool)
    momentum = np.zeros_like(taste)
    steps = []
    for step in range(MOST_COURSES):
        is_open = (opens <= days[:, None]) & (days[:, None] < closes)
        allowed = is_open & ~tried & _unlocked(courses, passed)
        chosen = np.where(allowed, taste + momentum + rng.gumbel(size=taste.shape), -np.inf).argmax(axis=1)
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


def _shared(values: pl.Series) -> Offsets:
    """How many values of a list column each two courses have in common."""
    names = values.explode().unique().to_list()
    holds = np.array([[name in held for name in names] for held in values.to_list()], np.int64)
    return holds @ holds.T


def _likeness(courses: pl.DataFrame) -> Doubles:
    concepts = np.minimum(_shared(courses["concepts"]), 2)
    return 0.35 * _shared(courses["category"]) + 0.25 * _shared(courses["teacher"]) + 0.2 * concepts


def _tastes(courses: pl.DataFrame, alike: Doubles, leads_to: Bools, learners: int, rng: np.random.Generator) -> Doubles:
    """Log odds of each learner for each course, from a goal and the way to it, a side interest and a language."""
    on_the_way = np.linalg.matrix_power(leads_to.T | np.eye(len(courses), dtype=bool), LONGEST_CHAIN)
    demand = np.sqrt(on_the_way.sum(axis=1)) * np.where(courses["course_id"].str.starts_with("AI"), 2, 1)
    goal = rng.choice(len(courses), learners, p=demand / demand.sum())
    side = rng.integers(len(courses), size=learners)
    bilingual = rng.random((learners, 1)) < 0.08
    foreign = (_shared(courses["language"])[goal] == 0) * np.where(bilingual, 2.0, 12.0)
    appeal = rng.normal(0, 0.5, len(courses))
    tastes: Doubles = appeal + 3.0 * alike[goal] + 4.0 * on_the_way[goal] + 2.5 * alike[side] - foreign
    return tastes


def _open_days(courses: pl.DataFrame) -> tuple[Offsets, Offsets]:
    """The day on which each course opens, and the first on which it is closed."""
    opens = courses["course_id"].replace_strict(LAUNCH_DAYS, default=0)
    closes = (courses["available_until"] - START).dt.total_days().fill_null(DAYS)
    return opens.to_numpy(), np.where(courses["hidden"], 0, closes)


def _unlocked(courses: pl.DataFrame, passed: Bools) -> Bools:
    import re

    ids = courses["course_id"].to_numpy()
    unlocked = np.ones_like(passed)
    for row, text in enumerate(courses["prerequisites"]):
        for clause in re.split(" and |;", text.split(". ")[0]):
            if codes := re.findall(CODE, clause):
                unlocked[:, row] &= passed[:, np.isin(ids, codes)].any(axis=1)
    return unlocked
