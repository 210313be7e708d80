import random
from itertools import combinations

import numpy as np
import pytest

from coursewise.curriculum.advice import advisory_links
from coursewise.curriculum.curriculum import build_curriculum
from coursewise.data.links import Links
from coursewise.errors import InputError
from coursewise.planning.path import plan_path
from coursewise.requirements import read_prerequisites
from coursewise.requirements.logic import is_met


@pytest.fixture
def plan(catalogue, histories):
    def path(cells, goal, taken=(), likes=(), withdrawn=()):
        courses, ids = catalogue(cells), list(cells)
        advice = advisory_links(courses, histories([]))
        interest, offered = np.isin(ids, likes).astype(np.float32), ~np.isin(ids, withdrawn)
        credited = [ids.index(course) for course in taken]
        return plan_path(build_curriculum(courses), advice, courses, ids.index(goal), credited, interest, offered)

    return path


def stages(path):
    return [(step.course_id, step.stage) for step in path]


def can_take_now(logics, done, now):
    def has(course):
        return course.key in done or (course.concurrent and course.key in now)

    return {course for course in now if is_met(logics[course], has)}


def can_be_completed(logics, done, left):
    while left:
        now = left
        while (fewer := can_take_now(logics, done, now)) != now:
            now = fewer
        if not now:
            return False
        done, left = done | now, left - now
    return True


@pytest.mark.parametrize("seed", range(60))
def test_paths_are_valid_shortest_and_most_interesting_by_brute_force(catalogue, random_cells, seed):
    rng = random.Random(seed)
    cells = random_cells(rng, 9, cycles=seed % 2, concurrent=seed % 3 * 0.25)
    ids, courses = list(cells), catalogue(cells)
    curriculum, declared = build_curriculum(courses), read_prerequisites(courses)
    logics = {course: declared.requirement(course).logic for course in ids}
    credited, offered = rng.sample(range(5), rng.randint(0, 1)), np.arange(9) != rng.choice([1, 3, -1, -1])
    taken, interest = {ids[row] for row in credited}, np.array(rng.sample(range(50), 9), np.float32)
    for goal in range(5, 9):
        others = [row for row in range(9) if row != goal and row not in credited and offered[row]]
        sets = (rows for size in range(9) for rows in combinations(others, size))
        valid = [rows for rows in sets if can_be_completed(logics, taken, {ids[row] for row in (*rows, goal)})]
        if not valid:
            with pytest.raises(InputError, match="No path leads to"):
                plan_path(curriculum, Links.empty(9), courses, goal, credited, interest, offered)
            continue
        path = plan_path(curriculum, Links.empty(9), courses, goal, credited, interest, offered)
        assert (path.shortest, path[-1].course_id) == (True, ids[goal])
        found = len(path) - 1, -sum(interest[ids.index(step.course_id)] for step in path[:-1])
        assert found == min((len(rows), -interest[list(rows)].sum()) for rows in valid)
        done = set(taken)
        for stage in range(1, path[-1].stage + 1):
            now = {step.course_id for step in path if step.stage == stage}
            assert now
            assert can_take_now(logics, done, now) == now
            done |= now


def test_a_concurrent_requirement_shares_its_stage(plan):
    cells = {"C0": "", "C1": "C0", "C2": "C0; credit or concurrent registration in C1"}
    assert stages(plan(cells, "C2")) == [("C0", 1), ("C1", 2), ("C2", 2)]


def test_a_step_says_whether_it_is_open_and_what_else_to_check(plan):
    cells = {"C0": "", "C1": "", "C2": "", "C3": "C0 or C1; junior standing. C2 and C0 are recommended", "C4": "C3"}
    path = plan(cells, "C4", taken=["C0"])
    assert path.to_frame().rows() == [("C3", "C3", 1, True, "junior standing", ["C2"]), ("C4", "C4", 2, False, "", [])]
    assert path.rests_on == ("C0",)


def test_equivalents_count_once_and_stand_in_for_each_other(plan):
    cells = {"A1": "", "A2": {"same_as": ["A1"]}, "B1": "A1", "B2": "A2", "G1": "B1 and B2"}
    assert len(plan(cells, "G1")) == 4
    assert plan(cells, "B1", taken=["A2"]).rests_on == ("A2",)
    assert stages(plan(cells, "B1", withdrawn=["A1"])) == [("A2", 1), ("B1", 2)]


def test_a_goal_already_taken_needs_no_steps(plan):
    path = plan({"A1": "", "A2": {"same_as": ["A1"]}}, "A1", taken=["A2"])
    assert (path, path.notes, len(path.to_frame())) == ([], ("A1 is taken already, as A2.",), 0)


def test_a_course_passed_over_stays_in_the_path_with_a_note(plan):
    path = plan({"C0": "", "C1": "C0", "C2": "C0"}, "C2", taken=["C1"])
    assert stages(path) == [("C0", 1), ("C2", 2)]
    assert "waived" in path.notes[0]


@pytest.mark.parametrize(
    ("cells", "withdrawn", "message"),
    [
        ({"C0": "", "G1": "C0"}, ["G1"], "G1 is not on offer"),
        ({"C0": "", "G1": "C0"}, ["C0"], r"not on offer \(C0\)"),
        ({"C0": "C1", "C1": "C0", "G1": "C0"}, [], "C0, C1 require one another"),
    ],
)
def test_an_unreachable_goal_is_explained(plan, cells, withdrawn, message):
    with pytest.raises(InputError, match=message):
        plan(cells, "G1", withdrawn=withdrawn)


def test_a_very_deep_path_needs_no_recursion(plan):
    cells = {f"C{number}": f"C{number - 1}" if number else "" for number in range(1500)}
    path = plan(cells, "C1499")
    assert (len(path), path.shortest) == (1500, True)


def test_a_search_that_runs_out_of_budget_is_valid_and_says_so(plan):
    rng = random.Random(0)
    basics = [f"B{number}" for number in range(70)]
    choices = {f"M{number}": rng.sample(basics, 4) for number in range(150)}
    cells = dict.fromkeys(basics, "") | {course: " or ".join(options) for course, options in choices.items()}
    path = plan(cells | {"G1": ", ".join(choices)}, "G1")
    first = {step.course_id for step in path if step.stage == 1}
    assert all(first.intersection(options) for options in choices.values())
    assert not path.shortest
    assert "prove" in path.notes[0]
