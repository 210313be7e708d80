"""Plans the way from what a learner has taken to their goals."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from math import inf

from coursewise.curriculum.conditions import check_eligibility
from coursewise.curriculum.structure import reachable
from coursewise.data.links import Links
from coursewise.errors import InputError
from coursewise.planning.obstacles import why_barred, why_unavailable, why_unreachable
from coursewise.planning.path import Path, Step
from coursewise.planning.search import Problem, best_route
from coursewise.planning.situation import Situation
from coursewise.planning.stages import cheapest, in_time, schedule, schedule_around
from coursewise.planning.wording import Wording
from coursewise.requirements.logic import Course, courses_in, is_met, restricted

SUGGESTIONS_A_STEP = 3
_INFERRED = 0.001  # the cost of leaning on an inference: more than on credit, and far less than on a step


def plan_path(
    situation: Situation,
    avoided: Container[int],
    interest: Mapping[int, float],
    advice: Links,
    titles: Sequence[str],
    wording: Wording,
    unknown: tuple[str, ...] = (),
) -> Path:
    """The route with the fewest `avoided` courses, then the fewest courses. Ties go to the higher `interest`."""
    problem = _problem(situation, wording)
    chosen, proven = best_route(problem, avoided, interest)
    if chosen is None:
        raise InputError(
            why_barred(problem, wording) if proven else wording.say("gave_up", wording.names(*problem.goals))
        )
    stages = schedule_around(problem.bars, chosen, problem.needs)
    steps = list(_steps(situation, problem, stages, advice, titles, wording))

    relied_on = _relied_on(situation, stages)
    reached = [goal for goal in situation.goals if situation.group(goal) in situation.held]
    relied_on.update(map(situation.group, reached))
    inferred = sorted(node for node in relied_on if node < len(titles) and node not in situation.held)
    notes = [_goal_note(goal, situation, wording) for goal in situation.goals]
    limited = [row for row in sorted(chosen) if situation.curriculum.restricted[row] and row not in problem.goals]
    for phrase, rows in (("inferred", inferred), ("restricted", limited)):
        notes.append(wording.say(phrase, wording.names(*rows)) if rows else "")
    notes.append("" if proven else wording.say("unproven"))
    notes.append(wording.say("set_aside", wording.listed(map(repr, unknown))) if unknown else "")
    return Path(
        steps,
        shortest=proven,
        rests_on=tuple(sorted(wording.ids_of({situation.known[node] for node in relied_on}))),
        notes=tuple(filter(None, notes)),
        goals=wording.ids_of(situation.goals),
        reached=wording.ids_of(goal for goal in reached if situation.group(goal) not in situation.in_progress),
        in_progress=wording.ids_of(goal for goal in reached if situation.group(goal) in situation.in_progress),
        inferred=wording.ids_of(inferred),
        unknown=unknown,
    )


def _problem(situation: Situation, wording: Wording) -> Problem:
    """The choice among the courses that can be reached. An error where a goal is not one of them."""
    needs, goals = situation.needs, situation.open_goals
    earliest = schedule([row for row in needs if situation.is_available(row)], needs)
    for goal in goals:
        if not situation.is_available(goal):
            raise InputError(why_unavailable(goal, situation, wording))
    for goal in goals:
        if goal not in earliest:
            raise InputError(why_unreachable(goal, situation, earliest, wording))
    possible = {row: restricted(needs[row], lambda one: one.key in earliest) or needs[row] for row in earliest}
    bars = {row: others & earliest.keys() for row, others in situation.bars.items() if row in earliest}
    return Problem(goals, possible, bars, earliest)


def _steps(
    situation: Situation,
    problem: Problem,
    stages: Mapping[int, int],
    advice: Links,
    titles: Sequence[str],
    wording: Wording,
) -> Iterator[Step]:
    curriculum, needs = situation.curriculum, problem.needs
    planned = set(map(situation.group, stages))
    relies_on = {row: _way(row, problem, stages) for row in stages}
    needed_for: dict[int, list[int]] = defaultdict(list)
    for row in sorted(stages, key=lambda row: (stages[row], row)):
        for earlier in relies_on[row]:
            needed_for[earlier].append(row)

    barred = {other for group in planned for other in curriculum.bars.row(group)[0].tolist()}

    def could_be_added(row: int) -> bool:
        """The learner still lacks it, and it neither bars a step nor is barred by one."""
        group = situation.group(row)
        if group in planned or group in situation.known or group in barred:
            return False
        return situation.is_available(row) and planned.isdisjoint(curriculum.bars.row(group)[0].tolist())

    def place(row: int) -> tuple[int, bool, int, bool, int]:
        """Within a stage, a corequisite comes before the course that names it, and a goal comes last."""
        alongside = reachable([row], lambda one: (other for other in relies_on[one] if stages[other] == stages[row]))
        is_goal = row in problem.goals
        return stages[row], is_goal and not needed_for[row], len(alongside), is_goal, row

    for row in sorted(stages, key=place):
        advised = advice.row(row)[0].tolist() if row < len(advice) else []
        helpful = list(filter(could_be_added, advised))
        concurrent = {one.key for one in courses_in(needs[row]) if one.concurrent}
        yield Step(
            course_id=wording.ids[row],
            title=titles[row],
            stage=stages[row],
            open=stages[row] == 1,
            conditions=check_eligibility(curriculum, row, wording.language, locked=bool(relies_on[row])),
            advisory=wording.ids_of(helpful[:SUGGESTIONS_A_STEP]),
            needed_for=wording.ids_of(needed_for[row]),
            corequisites=wording.ids_of(one for one in relies_on[row] if one in concurrent),
            alternatives=wording.ids_of(_alternatives(row, needed_for[row], problem, stages)),
            waiver=(curriculum.quoted[row] or curriculum.waivers[row]) if relies_on[row] else "",
        )


def _way(row: int, problem: Problem, stages: Mapping[int, int]) -> list[int]:
    """The steps that meet what `row` asks for."""
    _, steps = cheapest(problem.needs[row], lambda one: 1 if in_time(one, stages[row], stages) else inf)
    return sorted(set(steps))


def _alternatives(row: int, needed_for: list[int], problem: Problem, stages: Mapping[int, int]) -> list[int]:
    """The courses that every step which relies on `row` would accept instead, and that no other step rules out."""
    if row in problem.goals or not needed_for:
        return []

    def can_replace(other: int) -> bool:
        def has(named: Course[int]) -> bool:
            return named.key == other or (named.key != row and named.key in stages)

        clashes = (
            step for step in stages if step in problem.bars.get(other, ()) or other in problem.bars.get(step, ())
        )
        return set(clashes) <= {row} and all(is_met(problem.needs[step], has) for step in needed_for)

    named = dict.fromkeys(one.key for one in courses_in(problem.needs[needed_for[0]]))
    return [other for other in named if other not in stages and can_replace(other)]


def _relied_on(situation: Situation, stages: Mapping[int, int]) -> set[int]:
    """The known nodes by which the steps' requirements are met."""
    planned = {situation.group(row): stage for row, stage in stages.items()}

    def used_by(row: int) -> list[int]:
        def cost(named: Course[int]) -> float:
            if (node := situation.group(named.key)) in situation.known:
                return 0 if node in situation.held else _INFERRED
            return 1 if in_time(Course(node, named.concurrent), stages[row], planned) else inf

        return cheapest(situation.curriculum.program(row), cost)[1]

    return {situation.group(key) for row in stages for key in used_by(row)} & situation.known.keys()


def _goal_note(goal: int, situation: Situation, wording: Wording) -> str:
    group, name = situation.group(goal), wording.names(goal)
    if group in situation.in_progress:
        return wording.say("in_progress", name)
    if (taken := situation.held.get(group)) is not None:
        return wording.say("reached" if taken == goal else "reached_as", name, wording.names(taken))
    return wording.say("goal_inferred", name) if group in situation.known else ""
