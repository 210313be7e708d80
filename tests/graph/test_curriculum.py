import random
from itertools import combinations

import numpy as np
import pytest

from coursewise.curriculum.build import build_curriculum
from coursewise.curriculum.conditions import check_eligibility
from coursewise.data.states import MEANINGS, State
from coursewise.requirements import read_prerequisites


@pytest.fixture
def standing(catalogue, histories):
    """The ids that are locked for one learner, and those closed to them."""

    def of(cells, taken, state=State.PASSED):
        ids, curriculum = list(cells), build_curriculum(catalogue(cells))
        opened, closed = curriculum.standing(histories([[(ids.index(course), state) for course in taken]]))
        locked = set(np.flatnonzero(curriculum.gated)) - set(opened.targets)
        return {ids[row] for row in locked}, {ids[row] for row in closed.targets}

    return of


@pytest.mark.parametrize("state", State)
def test_each_state_opens_and_closes_as_the_table_of_states_says(standing, state):
    cells = {"C0": "", "C1": "C0", "X1": {"same_as": ["C1"]}, "C2": "C1"}
    locked, closed = standing(cells, ["X1"], state)
    assert ("C2" not in locked) == ("C0" in closed) == MEANINGS[state].credits
    assert ("C1" in closed) == MEANINGS[state].closes


@pytest.mark.parametrize("seed", range(20))
def test_open_and_closed_are_exactly_what_follows_from_the_record(catalogue, histories, random_cells, seed):
    rng = random.Random(seed)
    cells = random_cells(rng, 9)
    courses, learners = catalogue(cells), [rng.sample(range(9), rng.randint(0, 3)) for _ in range(12)]
    curriculum, requirement = build_curriculum(courses), read_prerequisites(courses).requirement
    sets = (set(some) for size in range(10) for some in combinations(cells, size))
    coherent = [record for record in sets if all(requirement(course).met_by(record) for course in record)]
    opened, closed = curriculum.standing(histories(learners))
    for learner, rows in enumerate(learners):
        taken, known = {f"C{row}" for row in rows}, curriculum.known(histories([rows]))
        possible = [record for record in coherent if record >= taken]
        assert {f"C{row}" for row in closed.row(learner)[0]} == set.intersection(*possible) - taken
        for row, course in enumerate(cells):
            met = all(map(requirement(course).met_by, possible))
            assert met == (not curriculum.gated[row] or row in opened.row(learner)[0])
            assert met == (curriculum.missing(row, known) == "")


def test_credit_bars_in_the_direction_given_and_an_inference_bars_nothing(standing):
    cells = {"C0": "", "C1": "C0", "B1": {"exclusions": "C0"}, "B2": {"same_as": ["B1"]}}
    assert standing(cells, ["C0"])[1] == {"B1", "B2"}
    assert standing(cells, ["C0"], State.FAILED)[1] == set()
    assert standing(cells, ["B1"])[1] == {"B2"}
    assert standing(cells, ["C1"])[1] == {"C0"}


def test_a_course_is_open_once_its_corequisites_are(standing, catalogue):
    cells = {"M1": "", "M2": "M1", "P1": {"corequisites": "M2"}, "L1": {"corequisites": "P1"}}
    assert standing(cells, [])[0] == {"M2", "P1", "L1"}
    assert standing(cells, ["M1"])[0] == set()
    assert build_curriculum(catalogue(cells)).corequisites_left(2, ()) == "M2"


def test_the_corequisite_of_a_course_in_progress_is_still_offered(standing):
    cells = {"C0": "", "M1": "", "P1": {"prerequisites": "C0", "corequisites": "M1"}}
    assert standing(cells, ["P1"], State.IN_PROGRESS)[1] == {"C0"}
    assert standing(cells, ["P1"])[1] == {"C0", "M1"}


def test_a_choice_too_large_for_clauses_is_met_by_its_courses(standing):
    basics = [f"C{number}" for number in range(30)]
    cells = dict.fromkeys(basics, "") | {"G1": f"three of {', '.join(basics)}"}
    assert [standing(cells, basics[:count])[0] for count in (2, 3)] == [{"G1"}, set()]


def test_missing_names_only_what_is_left(catalogue):
    curriculum = build_curriculum(catalogue({"C0": "", "C1": "", "C2": "", "C3": "C0; C1 or C2; junior standing"}))
    assert curriculum.missing(3, [0]) == "C1 or C2"
    assert check_eligibility(curriculum, 3, "en") == "junior standing"


def test_a_retired_code_neither_locks_nor_opens(standing, catalogue):
    cells = {"C0": "", "C1": "C99", "C2": "C99 or C0", "C3": "C99 and C0", "C4": "C99 and C0, or C1"}
    assert standing(cells, [])[0] == {"C2", "C3", "C4"}
    assert standing(cells, ["C0"])[0] == {"C4"}
    assert standing(cells | {"C5": "C0 or C99"}, ["C2"]) == ({"C3", "C4"}, set())
    curriculum = build_curriculum(catalogue(cells))
    assert check_eligibility(curriculum, 1, "en") == "not in the catalogue: C99"
    assert any("C99" in note for note in curriculum.notes)


def test_a_cycle_is_reported_and_closes_nothing(standing, catalogue):
    cells = {"C0": "C2", "C1": "C0", "C2": "C1", "C3": "C3"}
    assert standing(cells, ["C0"]) == ({"C0", "C2"}, set())
    assert "Prerequisites form 1 cycle: C0, C1, C2." in build_curriculum(catalogue(cells)).notes


def test_courses_that_may_be_taken_with_each_other_are_open(catalogue):
    cells = {"C0": "Credit or concurrent registration in C1", "C1": "Credit or concurrent registration in C0"}
    curriculum = build_curriculum(catalogue(cells))
    assert not curriculum.gated.any()
    assert curriculum.corequisites_left(0, ()) == "C1"
    assert not any("cycle" in note for note in curriculum.notes)


def test_a_very_deep_catalogue_needs_no_recursion(standing):
    cells = {f"C{number}": f"C{number - 1}" if number else "" for number in range(2000)}
    assert len(standing(cells, ["C1999"])[1]) == 1999
