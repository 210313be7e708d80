"""Finds the smallest set of courses that reaches a goal, by branch and bound.

The problem contains set cover, so the search has a budget. It is counted in steps, never in seconds, so that an
answer does not depend on the machine.
"""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from coursewise.curriculum.structure import reachable
from coursewise.planning.stages import Needs, cheapest, in_time, schedule
from coursewise.requirements.logic import Course, Gate, Logic, any_of, courses_in, remaining, restricted

BUDGET = 200_000  # courses looked at, in each of the two passes


class Branch(NamedTuple):
    chosen: frozenset[int]
    banned: frozenset[int]
    pending: list[Logic[int]]  # what the chosen courses still ask for


def fewest_courses(
    goal: int, needs: Needs, stages: Mapping[int, int], interest: Mapping[int, float]
) -> tuple[frozenset[int], bool]:
    """The courses, goal included, and whether no smaller set exists. Of equal sets, the most interesting.

    `needs` holds only courses that can be reached, and `stages` the earliest stage of each.
    """
    best, proven = _improve(_quickest(goal, needs, stages), goal, needs, stages, dict.fromkeys(needs, 0.0))
    # Ties get a pass of their own, so that weighing them never uses up the budget for finding a shorter path.
    if len(set(interest.values())) > 1:
        best, finished = _improve(best, goal, needs, stages, interest)
        proven = proven or finished
    return best, proven


def _quickest(goal: int, needs: Needs, stages: Mapping[int, int]) -> frozenset[int]:
    """A valid set to begin from: one that reaches the goal in the fewest stages."""

    def support(course: int) -> list[int]:
        return cheapest(needs[course], lambda one: stages[one.key] if in_time(one, stages[course], stages) else inf)[1]

    return frozenset(reachable([goal], support))


def _improve(
    best: frozenset[int], goal: int, needs: Needs, stages: Mapping[int, int], interest: Mapping[int, float]
) -> tuple[frozenset[int], bool]:
    def worth(courses: frozenset[int]) -> float:
        return sum(interest[course] for course in sorted(courses))

    most, best_worth, spent = max(interest.values()), worth(best), 0
    branches = [Branch(frozenset(), frozenset(), [Course(goal)])]
    while branches and spent < BUDGET:
        branch = _take_forced(branches.pop(), needs)
        spent += 1
        if branch is None:
            continue
        chosen, banned, pending = branch
        choices = sorted(({one.key for one in courses_in(logic)} for logic in pending), key=len)
        spent += len(chosen) + sum(map(len, choices))
        further = _disjoint(choices)
        if (len(chosen) + further, -worth(chosen) - further * most) >= (len(best), -best_worth):
            continue
        if choices:
            course = min(choices[0], key=lambda one: (stages[one], -interest[one], one))
            branches.append(Branch(chosen, banned | {course}, pending))
            branches.append(Branch(chosen, banned, [*pending, Course(course)]))
        elif goal in (staged := schedule(chosen, needs)):
            best, best_worth = chosen, worth(chosen)
        else:
            # The chosen courses lean on each other in a circle, which only one more alternative can break.
            stuck = sorted(chosen.difference(staged))
            if way_out := any_of(one for course in stuck for one in courses_in(needs[course]) if one.key not in chosen):
                branches.append(Branch(chosen, banned, [way_out]))
    return best, not branches


def _take_forced(branch: Branch, needs: Needs) -> Branch | None:
    """Choose every course that has no alternative, which leaves only choices pending. None at a dead end."""
    chosen, pending, size = set(branch.chosen), branch.pending, -1
    while size < len(chosen):
        size, agenda, pending = len(chosen), list(pending), []
        for logic in agenda:
            left = restricted(remaining(logic, lambda one: one.key in chosen), lambda one: one.key not in branch.banned)
            if left is None:
                return None
            if not isinstance(left, Gate):
                chosen.add(left.key)
                agenda.append(needs[left.key])
            elif left.need == len(left.parts):
                agenda += left.parts
            else:
                pending.append(left)
    return Branch(frozenset(chosen), branch.banned, pending)


def _disjoint(choices: list[set[int]]) -> int:
    """A lower bound on the further courses: choices that share no course take one each."""
    used: set[int] = set()
    count = 0
    for choice in choices:
        if used.isdisjoint(choice):
            used |= choice
            count += 1
    return count
