import random

import numpy as np
import pytest

from coursewise.curriculum.curriculum import build_curriculum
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


def test_locks_agree_with_the_declared_logic(catalogue, histories, random_cells):
    for seed in range(20):
        rng = random.Random(seed)
        cells = random_cells(rng, 10, cycles=seed % 2)
        courses, learners = catalogue(cells), [rng.sample(range(10), rng.randint(0, 6)) for _ in range(12)]
        curriculum, declared = build_curriculum(courses), read_prerequisites(courses)
        opened, _ = curriculum.standing(histories(learners))
        for learner, taken in enumerate(learners):
            for row, course in enumerate(cells):
                met = declared.requirement(course).met_by({f"C{one}" for one in taken})
                assert met == (not curriculum.gated[row] or row in opened.row(learner)[0])
                assert met == (curriculum.missing(row, taken) == "")


def test_closed_courses_are_exactly_those_that_a_taken_one_cannot_be_reached_without(
    catalogue, histories, random_cells
):
    for seed in range(20):
        cells = random_cells(random.Random(seed), 10)
        courses = catalogue(cells)
        declared = read_prerequisites(courses)
        _, closed = build_curriculum(courses).standing(histories([[row] for row in range(10)]))
        for left_out in range(10):
            reached = set()
            for course in cells:
                if course != f"C{left_out}" and declared.requirement(course).met_by(reached):
                    reached.add(course)
            assert {f"C{row}" for row in closed.column(left_out)[0]} == set(cells) - reached - {f"C{left_out}"}


def test_missing_names_only_what_is_left(catalogue):
    curriculum = build_curriculum(catalogue({"C0": "", "C1": "", "C2": "", "C3": "C0; C1 or C2; junior standing"}))
    assert curriculum.missing(3, [0]) == "C1 or C2"
    assert curriculum.conditions(3) == "junior standing"


def test_a_retired_code_neither_locks_nor_opens(standing, catalogue):
    cells = {"C0": "", "C1": "C99", "C2": "C99 or C0", "C3": "C99 and C0", "C4": "C99 and C0, or C1"}
    assert standing(cells, [])[0] == {"C2", "C3", "C4"}
    assert standing(cells, ["C0"])[0] == {"C4"}
    assert standing(cells, ["C2"])[1] == set()
    curriculum = build_curriculum(catalogue(cells))
    assert curriculum.conditions(1) == "not in the catalogue: C99"
    assert any("C99" in note for note in curriculum.notes)


def test_a_cycle_is_reported_and_closes_nothing(standing, catalogue):
    cells = {"C0": "C2", "C1": "C0", "C2": "C1", "C3": "C3"}
    assert standing(cells, ["C0"]) == ({"C0", "C2"}, set())
    assert "Prerequisites form 1 cycle: C0, C1, C2." in build_curriculum(catalogue(cells)).notes


def test_courses_that_may_be_taken_with_each_other_are_open(catalogue):
    cells = {"C0": "Credit or concurrent registration in C1", "C1": "Credit or concurrent registration in C0"}
    curriculum = build_curriculum(catalogue(cells))
    assert not curriculum.gated.any()
    assert curriculum.conditions(0) == "take together with C1"
    assert not any("cycle" in note for note in curriculum.notes)


def test_a_very_deep_catalogue_needs_no_recursion(standing):
    cells = {f"C{number}": f"C{number - 1}" if number else "" for number in range(2000)}
    assert len(standing(cells, ["C1999"])[1]) == 1999


def test_changing_or_adding_a_course_equals_a_rebuild(catalogue, histories, random_cells):
    everyone = histories([[row] for row in range(8)])
    for seed in range(25):
        rng = random.Random(seed)
        cells = {course: {"prerequisites": text} for course, text in random_cells(rng, 9, concurrent=0.1).items()}
        cells["C5"]["same_as"] = ["C4"]
        cells["C7"]["prerequisites"] = "C8"
        cells["C8"] = {"prerequisites": "C2", "same_as": rng.choice([[], ["C3"]])}
        row = rng.choice([1, 3, 4, 5, 8, 8])
        before = {course: cell for course, cell in cells.items() if row != 8 or course != "C8"}
        after = cells if row == 8 else {**cells, f"C{row}": {"prerequisites": rng.choice(["", "C0", "C0 or C6"])}}
        changed = build_curriculum(catalogue(before)).with_course(row, catalogue(after))
        rebuilt = build_curriculum(catalogue(after))
        assert changed.groups.tolist() == rebuilt.groups.tolist()
        assert [changed.logic(one) for one in range(9)] == [rebuilt.logic(one) for one in range(9)]
        assert changed.eligibility.to_list() == rebuilt.eligibility.to_list()
        for ours, theirs in zip(changed.standing(everyone), rebuilt.standing(everyone), strict=True):
            assert [set(ours.row(one)[0]) for one in range(8)] == [set(theirs.row(one)[0]) for one in range(8)]


def test_a_change_leaves_the_original_as_it_was(catalogue):
    curriculum = build_curriculum(catalogue({"intro": "", "next": "python"}))
    changed = curriculum.with_course(2, catalogue({"intro": "", "next": "python", "python": ""}))
    assert (changed.missing(1, []), changed.conditions(1)) == ("python", "")
    assert (curriculum.missing(1, []), curriculum.conditions(1)) == ("", "python")
