"""Finds the cheapest set of courses that reaches the goals, by branch and bound.

The problem contains set cover, so the search has a budget. It is counted in steps, never in seconds, so that an
answer does not depend on the machine.
"""

from collections.abc import Container, Mapping, Sequence
from math import inf
from typing import NamedTuple

from coursewise.curriculum.structure import reachable
from coursewise.planning.stages import Bars, Needs, cheapest, in_time, schedule_around
from coursewise.requirements.logic import Course, Gate, Logic, any_of, courses_in, remaining, restricted

BUDGET = 200_000  # courses looked at, in each of the two passes
_INTEREST_STEPS = 1_000_000  # interest is compared in whole steps, so that sums are exact

Route = frozenset[int]


class Problem(NamedTuple):
    goals: Sequence[int]
    needs: Needs  # of the courses that can be reached
    bars: Bars
    earliest: Mapping[int, int]  # the first stage in which each could be taken


class Branch(NamedTuple):
    chosen: Route
    banned: frozenset[int]
    pending: list[Logic[int]]  # what the chosen courses still ask for


def best_route(problem: Problem, avoided: Container[int], interest: Mapping[int, float]) -> tuple[Route | None, bool]:
    """The route with the fewest `avoided` courses, then the fewest courses, then the most interest; or None.

    Also whether that is proven, interest aside. Each course has a fixed cost and no two routes cost the same, so what
    is left of the best route is still the best once some of it is done.
    """
    count = len(problem.needs)
    costs = {course: 1 + count * (course in avoided) for course in problem.needs}
    best, proven = _improve(_quickest(problem), problem, costs, BUDGET)
    if best is None:
        return best, proven
    # Ties get a pass of their own, so that weighing them never uses up the budget for finding a shorter route.
    liked = {course: round(interest.get(course, 0) * _INTEREST_STEPS) for course in costs}
    unit = 1 + sum(map(abs, liked.values()))
    for place, course in enumerate(sorted(costs)):
        costs[course] = ((costs[course] * unit - liked[course]) << count) + (1 << place)
    best, finished = _improve(best, problem, costs, BUDGET)
    return best, proven or finished


def is_impossible(problem: Problem, budget: int) -> bool:
    """Whether it is proven, within the budget, that there is no route."""
    return _improve(_quickest(problem), problem, dict.fromkeys(problem.needs, 0), budget) == (None, True)


def _quickest(problem: Problem) -> Route | None:
    """A route to begin from: the one with the fewest stages, unless exclusions rule it out."""
    goals, needs, bars, stages = problem

    def support(course: int) -> list[int]:
        return cheapest(needs[course], lambda one: stages[one.key] if in_time(one, stages[course], stages) else inf)[1]

    route = frozenset(reachable(goals, support))
    return route if len(schedule_around(bars, route, needs)) == len(route) else None


def _improve(best: Route | None, problem: Problem, costs: Mapping[int, int], budget: int) -> tuple[Route | None, bool]:
    """The cheapest route found, and whether the search ran to its end."""
    goals, needs, bars, earliest = problem
    least, spent = inf if best is None else sum(costs[course] for course in best), 0
    branches = [Branch(frozenset(), frozenset(), [Course(goal) for goal in goals])]
    while branches and spent < budget:
        branch = _take_forced(branches.pop(), needs, bars)
        spent += 1
        if branch is None:
            continue
        chosen, banned, pending = branch
        choices = sorted(({one.key for one in courses_in(logic)} for logic in pending), key=len)
        spent += len(chosen) + sum(map(len, choices))
        cost = sum(costs[course] for course in chosen)
        if cost + _least_further(choices, costs) >= least:
            continue
        if choices and any(bars[course] & chosen for course in chosen if course in bars):
            # An order that exclusions force may be impossible already, whatever else is chosen.
            spent += len(needs)
            if not chosen <= schedule_around(bars, chosen, needs, needs.keys() - banned).keys():
                continue
        if choices:
            course = min(choices[0], key=lambda one: (earliest[one], costs[one], one))
            branches.append(Branch(chosen, banned | {course}, pending))
            branches.append(Branch(chosen, banned, [*pending, Course(course)]))
        elif stuck := sorted(chosen.difference(schedule_around(bars, chosen, needs))):
            # The chosen courses wait for each other in a circle, which only one more alternative can break.
            if way_out := any_of(one for course in stuck for one in courses_in(needs[course]) if one.key not in chosen):
                branches.append(Branch(chosen, banned, [way_out]))
        else:
            best, least = chosen, cost
    return best, not branches


def _take_forced(branch: Branch, needs: Needs, bars: Bars) -> Branch | None:
    """Choose every course that has no alternative, which leaves only choices pending. None at a dead end."""
    chosen, banned, pending, size = set(branch.chosen), set(branch.banned), branch.pending, -1
    while size < len(chosen):
        size, agenda, pending = len(chosen), list(pending), []
        for logic in agenda:
            left = restricted(remaining(logic, lambda one: one.key in chosen), lambda one: one.key not in banned)
            if left is None:
                return None
            if not isinstance(left, Gate):
                chosen.add(left.key)
                banned.update(other for other in bars.get(left.key, ()) if left.key in bars.get(other, ()))
                agenda.append(needs[left.key])
            elif left.need == len(left.parts):
                agenda += left.parts
            else:
                pending.append(left)
    return Branch(frozenset(chosen), frozenset(banned), pending)


def _least_further(choices: list[set[int]], costs: Mapping[int, int]) -> int:
    """A lower bound on the further cost: choices that share no course take one each."""
    used: set[int] = set()
    total = 0
    for choice in choices:
        if used.isdisjoint(choice):
            used |= choice
            total += min(costs[course] for course in choice)
    return total
