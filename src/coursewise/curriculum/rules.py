"""Turns declared requirements into rules that can be enforced, and says what is wrong with them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from coursewise.curriculum.structure import components, unavoidable
from coursewise.data.arrays import Ints
from coursewise.data.links import Links
from coursewise.data.wording import counted, some_of
from coursewise.requirements import Prerequisites, Requirement
from coursewise.requirements.logic import (
    NOTHING,
    Course,
    Logic,
    any_of,
    courses_in,
    remaining,
    replace_courses,
)


@dataclass(frozen=True)
class Rule:
    logic: Logic[int] = NOTHING  # over the courses of the catalogue
    lock: Logic[int] = NOTHING  # what must be met before the course is offered
    conditions: str = ""
    unknown: tuple[str, ...] = ()
    implies: tuple[int, ...] = ()  # held by the row that stands for the group


def derive_rules(
    ids: Mapping[int, str], prerequisites: Prerequisites, groups: Ints, implies: Links
) -> tuple[dict[int, Rule], tuple[str, ...]]:
    """The rule of each row of `ids`, and notes on them. `implies` is what is known of all other courses."""
    requirements = {row: prerequisites.requirement(course) for row, course in ids.items()}
    rules = {row: Rule(conditions="; ".join(one.conditions)) for row, one in requirements.items()}
    firm = {row: one for row, one in requirements.items() if one.logic}
    named: dict[int, set[int]] = defaultdict(set)
    concurrent: dict[int, set[int]] = defaultdict(set)
    for row, requirement in firm.items():
        for course in courses_in(requirement.logic):
            if (other := prerequisites.rows.get(course.key)) is not None:
                named[int(groups[row])].add(int(groups[other]))
                if course.concurrent:
                    concurrent[int(groups[row])].add(int(groups[other]))
    partners = {group: set(together) for together in components(concurrent) if len(together) > 1 for group in together}
    ways: dict[int, list[Logic[int]]] = defaultdict(list)
    for row, requirement in firm.items():
        group = int(groups[row])
        rules[row], way = _enforce(requirement, prerequisites.rows, groups, partners.get(group, set()))
        ways[group].append(way)

    order = components(named)
    implied: dict[int, list[int]] = {row: [] for row in ids}

    def implied_by(group: int) -> Iterable[int]:
        return implied[group] if group in implied else implies.row(group)[0].tolist()

    for component in order:
        for group in component:
            # Within a cycle the catalogue is at fault, so no course of it is taken to imply another.
            needed = unavoidable(any_of(ways[group]), implied_by) if all(ways[group]) else set()
            implied[group] = sorted(needed.difference(component))
            rules[group] = replace(rules[group], implies=tuple(implied[group]))
    cycles = [cycle for cycle in order if len(cycle) > 1 and set(cycle) != partners.get(cycle[0])]
    return rules, _notes(rules, prerequisites, sorted(sorted(ids[group] for group in cycle) for cycle in cycles))


def _enforce(
    requirement: Requirement, rows: Mapping[str, int], groups: Ints, partners: set[int]
) -> tuple[Rule, Logic[int]]:
    """The rule, and the declared logic over groups, in which a code outside the catalogue has a negative key."""
    unknown = requirement.unknown
    keys = {course: rows.get(course, -1 - at) for at, course in enumerate(requirement.courses)}
    logic = replace_courses(requirement.enforced, lambda course: Course(keys[course.key], course.concurrent))
    # Courses that each ask for credit or concurrent registration in the other would lock each other for ever.
    together = {one.key for one in courses_in(logic) if one.concurrent and groups[one.key] in partners}
    conditions = list(requirement.conditions)
    if unknown:
        conditions.append(f"not in the catalogue: {', '.join(unknown)}")
    if together:
        conditions.append(f"take together with {', '.join(name for name, key in keys.items() if key in together)}")
    lock = remaining(logic, lambda course: course.key in together) if together else logic
    grouped = {course: Course(int(groups[key]) if key >= 0 else key) for course, key in keys.items()}
    way = replace_courses(requirement.logic, lambda course: grouped[course.key])
    return Rule(logic, lock, "; ".join(conditions), unknown), way


def _notes(rules: Mapping[int, Rule], prerequisites: Prerequisites, cycles: list[list[str]]) -> tuple[str, ...]:
    notes = []
    if firm := sum(bool(rule.logic) for rule in rules.values()):
        notes.append(f"Prerequisites: {counted(firm, 'course requires', 'courses require')} other courses.")
    if equivalents := prerequisites.equivalents:
        groups = counted(len({group[0] for group in equivalents.values()}), "group")
        notes.append(f"Equivalents: {len(equivalents):,} courses form {groups}.")
    if unknown := sorted({name for rule in rules.values() for name in rule.unknown}):
        codes = counted(len(unknown), "unknown code")
        notes.append(f"Prerequisites name {codes}, which neither lock nor open a course: {some_of(unknown)}.")
    if unknown := prerequisites.unknown_equivalents:
        notes.append(f"The same_as column names {counted(len(unknown), 'unknown code')}: {some_of(unknown)}.")
    if cycles:
        listed = some_of([some_of(cycle) for cycle in cycles], 3, "; ")
        notes.append(f"Prerequisites form {counted(len(cycles), 'cycle')}: {listed}.")
    return tuple(notes)
