"""Plans the way from what a learner has taken to a goal."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

import polars as pl

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.structure import components, reachable
from coursewise.data.arrays import Bools, Floats
from coursewise.data.links import Links
from coursewise.data.wording import some_of
from coursewise.errors import InputError
from coursewise.planning.search import fewest_courses
from coursewise.planning.stages import Needs, cheapest, in_time, schedule
from coursewise.requirements.logic import (
    Course,
    Logic,
    any_of,
    courses_in,
    remaining,
    replace_courses,
    restricted,
)

SUGGESTIONS_A_STEP = 3
_STEP_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "title": pl.String(),
        "stage": pl.Int64(),
        "open": pl.Boolean(),
        "conditions": pl.String(),
        "advisory": pl.List(pl.String),
    }
)


@dataclass(frozen=True)
class Step:
    course_id: str
    title: str
    stage: int  # from 1; the courses of one stage can be taken together
    open: bool  # its requirement is met already
    conditions: str  # what the logic cannot check
    advisory: tuple[str, ...]  # ids of courses that would help first, but are not required


class Path(list[Step]):
    """The steps in order, with the goal last. Empty when the goal is taken already."""

    def __init__(
        self, steps: Iterable[Step] = (), shortest: bool = True, rests_on: Iterable[str] = (), notes: Iterable[str] = ()
    ) -> None:
        super().__init__(steps)
        self.shortest = shortest  # proven to have the fewest courses
        self.rests_on = tuple(rests_on)  # the taken courses that it relies on
        self.notes = tuple(notes)

    def to_frame(self) -> pl.DataFrame:
        return pl.DataFrame([{**vars(step), "advisory": list(step.advisory)} for step in self], _STEP_SCHEMA)


def plan_path(
    curriculum: Curriculum,
    advice: Links,
    courses: pl.DataFrame,
    goal: int,
    credited: Iterable[int],
    interest: Floats,
    offered: Bools,
) -> Path:
    """The fewest further courses on offer that meet the goal's requirement. Ties go to the higher `interest`."""
    ids, titles, groups, goal = courses["course_id"], courses["title"], curriculum.groups, int(goal)
    held = {int(groups[row]): row for row in sorted(map(int, credited))}
    if (same := held.get(int(groups[goal]))) is not None:
        return Path(
            rests_on=[ids[same]], notes=[f"{ids[goal]} is taken already" + f", as {ids[same]}" * (same != goal) + "."]
        )
    if not offered[goal]:
        others = [ids[row] for row in curriculum.members.row(groups[goal])[0].tolist() if offered[row]]
        raise InputError(f"{ids[goal]} is not on offer." + f" It is the same as {some_of(others)}." * bool(others))

    needs = _gather_needs(curriculum, goal, held, offered)
    earliest = schedule([row for row in needs if offered[row]], needs)
    if goal not in earliest:
        raise InputError(_why_unreachable(goal, needs, earliest, ids, offered))
    possible = {row: restricted(needs[row], lambda one: one.key in earliest) or needs[row] for row in earliest}
    chosen, shortest = fewest_courses(goal, possible, earliest, {row: float(interest[row]) for row in possible})
    stages = schedule(chosen, possible)
    order = sorted(
        (row for row in stages if stages[row] <= stages[goal]), key=lambda row: (stages[row], row == goal, row)
    )
    planned = {int(groups[row]): stages[row] for row in order}

    def step(row: int) -> Step:
        earlier = [one for one in advice.row(row)[0].tolist() if offered[one]] if row < len(advice) else []
        helpful = [ids[one] for one in earlier if groups[one] not in held and groups[one] not in planned]
        is_open = not curriculum.missing(row, held.values())
        return Step(
            ids[row], titles[row], stages[row], is_open, curriculum.conditions(row), tuple(helpful[:SUGGESTIONS_A_STEP])
        )

    notes = [] if shortest else ["This path is valid, but there were too many alternatives to prove it the shortest."]
    implied = set(reachable(held, lambda group: curriculum.implies.row(group)[0].tolist()))
    if passed_over := [ids[row] for row in order if groups[row] in implied]:
        notes.append(f"A course already taken builds on {some_of(passed_over)}. If there is credit, mark it as waived.")
    rests_on = sorted(ids[held[group]] for group in _relied_on(curriculum, order, planned, held))
    return Path(map(step, order), shortest, rests_on, notes)


def _gather_needs(curriculum: Curriculum, goal: int, held: dict[int, int], offered: Bools) -> dict[int, Logic[int]]:
    """What the goal and all that leads to it still ask for. Equivalents with one requirement become one course."""
    groups = curriculum.groups
    stand_ins: dict[int, list[int]] = {int(groups[goal]): [goal]}
    needs: dict[int, Logic[int]] = {}

    def equivalents(named: Course[int]) -> Logic[int]:
        group = int(groups[named.key])
        if group not in stand_ins:
            members = [row for row in (named.key, *curriculum.members.row(group)[0].tolist()) if offered[row]]
            distinct = {curriculum.logic(row): row for row in reversed(members)}
            stand_ins[group] = list(distinct.values()) or [named.key]
        return any_of(Course(row, named.concurrent) for row in stand_ins[group])

    def read(row: int) -> list[int]:
        left = remaining(curriculum.logic(row), lambda one: groups[one.key] in held)
        needs[row] = replace_courses(left, equivalents)
        return [one.key for one in courses_in(needs[row])]

    reachable([goal], read)
    return needs


def _relied_on(curriculum: Curriculum, order: list[int], planned: dict[int, int], held: dict[int, int]) -> set[int]:
    """The groups with credit that the steps' requirements are met by."""

    def used_by(row: int) -> list[int]:
        stage = planned[int(curriculum.groups[row])]
        logic = replace_courses(
            curriculum.logic(row), lambda one: Course(int(curriculum.groups[one.key]), one.concurrent)
        )
        return cheapest(logic, lambda one: 0 if one.key in held else 1 if in_time(one, stage, planned) else inf)[1]

    return {group for row in order for group in used_by(row) if group in held}


def _why_unreachable(goal: int, needs: Needs, earliest: dict[int, int], ids: pl.Series, offered: Bools) -> str:
    def blockers(row: int) -> list[int]:
        left = remaining(needs[row], lambda one: one.key in earliest)
        return [one.key for one in courses_in(left)] if offered[row] else []

    blocked = {row: blockers(row) for row in reachable([goal], blockers)}
    if withdrawn := sorted(ids[row] for row in blocked if not offered[row]):
        cause = f"it depends on what is not on offer ({some_of(withdrawn)})"
    else:
        cause = f"{some_of(sorted(ids[row] for row in max(components(blocked), key=len)))} require one another"
    return f"No path leads to {ids[goal]}: {cause}. Mark a course as waived if there is credit for it."
