"""Paths through random catalogues, against brute force."""

import random
from itertools import combinations

import pytest

from coursewise.errors import InputError
from coursewise.requirements import read_prerequisites
from coursewise.requirements.logic import is_met


def with_exclusions(rng, texts, count):
    cells = {course: {"prerequisites": text, "exclusions": ""} for course, text in texts.items()}
    for _ in range(count):
        pair = rng.sample(list(texts), 2)
        for one, other in [pair, pair[::-1]][: rng.randint(1, 2)]:
            cells[one]["exclusions"] += f"{other}, "
    return cells


def can_take_now(rules, done, now, later):
    """Those of `now` whose requirement is met, that nothing done bars, and that bar nothing still to take."""

    def has(course):
        return course.key in done or (course.concurrent and course.key in now)

    barring = {other for course in now | later for other in rules[course].barred_by}
    return {one for one in now - barring if is_met(rules[one].logic, has) and done.isdisjoint(rules[one].barred_by)}


def can_be_completed(rules, done, left):
    while left:
        now = left
        while (fewer := can_take_now(rules, done, now, left)) != now:
            now = fewer
        if not now:
            return False
        done, left = done | now, left - now
    return True


@pytest.mark.parametrize("seed", range(90))
def test_paths_are_valid_shortest_and_most_interesting(plan, catalogue, random_cells, seed):
    rng = random.Random(seed)
    cells = with_exclusions(rng, random_cells(rng, 9, cycles=seed % 2, concurrent=seed % 3 * 0.25), seed % 5)
    ids, declared, path_to = list(cells), read_prerequisites(catalogue(cells)), plan(cells)
    rules = {course: declared.requirement(course) for course in ids}
    taken, withdrawn = set(rng.sample(ids[:2], rng.randint(0, 1))), rng.sample(ids[2:5], rng.randint(0, 1))
    interest = rng.sample(range(50), 9)
    for goals in (["C5"], ["C6"], ["C8"], ["C7", "C8"]):
        others = [course for course in ids if course not in (*goals, *taken, *withdrawn)]
        sets = ({*some, *goals} for size in range(9) for some in combinations(others, size))
        valid = [route for route in sets if can_be_completed(rules, taken, route)]
        if not valid:
            with pytest.raises(InputError, match="No path leads to"):
                path_to(*goals, taken=taken, withdrawn=withdrawn)
            continue
        path = path_to(*goals, taken=taken, interest=interest, withdrawn=withdrawn)
        assert path.shortest
        assert path[-1].course_id in goals
        done, left = set(taken), {step.course_id for step in path}
        costs = {frozenset(route): (len(route), -sum(interest[ids.index(one)] for one in route)) for route in valid}
        assert costs[frozenset(left)] == min(costs.values())
        for stage in range(1, path[-1].stage + 1):
            now = {step.course_id for step in path if step.stage == stage}
            assert now
            assert can_take_now(rules, done, now, left) == now
            done, left = done | now, left - now


@pytest.mark.parametrize("seed", range(40))
def test_a_route_stays_as_its_steps_are_completed(plan, random_cells, seed):
    rng = random.Random(seed)
    cells = with_exclusions(rng, random_cells(rng, 16, concurrent=seed % 2 * 0.3), seed % 3)
    path_to, taken, interest = plan(cells), rng.sample(list(cells)[:8], seed % 2), rng.choices([0, 1], k=16)
    try:
        path = path_to("C14", "C15", taken=taken, interest=interest)
    except InputError:
        assert seed % 3, "only an exclusion can rule a goal out"
        return
    left = {step.course_id for step in path}
    while left:
        taken.append(rng.choice([step.course_id for step in path if step.open and not step.corequisites]))
        left.remove(taken[-1])
        path = path_to("C14", "C15", taken=taken, interest=interest)
        assert {step.course_id for step in path} == left
