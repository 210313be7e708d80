import numpy as np
import pytest

from coursewise.curriculum.advice import stated_advice
from coursewise.curriculum.build import build_curriculum
from coursewise.curriculum.outline import build_outline
from coursewise.data.arrays import starts_of
from coursewise.data.histories import Histories
from coursewise.data.states import CODES, State
from coursewise.planning.detours import avoided_courses
from coursewise.planning.planner import plan_path
from coursewise.planning.situation import Situation
from coursewise.planning.wording import Wording


@pytest.fixture(scope="session")
def histories():
    """Makes histories from lists of rows, which are passed, or of (row, state)."""

    def make(learners, ordered=True):
        entries = [one if isinstance(one, tuple) else (one, State.PASSED) for learner in learners for one in learner]
        return Histories(
            starts_of(np.array([len(learner) for learner in learners], np.int64)),
            np.array([row for row, _ in entries], np.int32),
            np.array([CODES[state] for _, state in entries], np.uint8),
            np.arange(len(entries), dtype=np.int32) * ordered,
            np.full(len(entries), np.nan),
        )

    return make


@pytest.fixture(scope="session")
def plan(catalogue, histories):
    """Makes a planner for {id: cell}, which takes ids. `taken` holds ids, which are passed, or (id, state)."""

    def for_catalogue(cells):
        courses, ids = catalogue(cells), list(cells)
        curriculum = build_curriculum(courses)
        advice = stated_advice(courses, curriculum, np.zeros(len(courses), np.int32))
        outline = build_outline(courses, curriculum)

        def path(*goals, taken=(), interest=(), withdrawn=(), exclude=(), language="en"):
            entries = [one if isinstance(one, tuple) else (one, State.PASSED) for one in taken]
            history = histories([[(ids.index(course), state) for course, state in entries]])
            aims, excluded = tuple(map(ids.index, goals)), {curriculum.groups[ids.index(one)] for one in exclude}
            situation = Situation(curriculum, aims, history, ~np.isin(ids, withdrawn), excluded)
            avoided = avoided_courses(
                situation.curriculum, situation.needs, situation.goals, courses["title"].to_list(), outline
            )
            return plan_path(situation, avoided, dict(enumerate(interest)), advice, ids, Wording(language, ids))

        return path

    return for_catalogue
