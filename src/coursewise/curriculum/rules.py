"""Turns declared requirements into rules over the catalogue's rows, which can be enforced."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from coursewise.curriculum.clauses import Clauses
from coursewise.requirements import Prerequisites, Requirement
from coursewise.requirements.logic import (
    NOTHING,
    Course,
    Logic,
    all_of,
    any_of,
    attainable,
    conjuncts,
    courses_in,
    remaining,
    replace_courses,
    restricted,
)

_PARTNERS_DEEP = 2  # steps of corequisites: a laboratory goes with a lecture, which goes with calculus
_LONGEST_PARTNER_LOCK = 100  # in courses and clauses; it bounds the size of the locks that include it
_KNOWLEDGE_OF = re.compile(
    r"(?i)\b(?:knowledge|mastery|topics|material|content|level|proficiency|equivalent) (?:of|in|to)"
    r" ([a-z]{2,8} ?\d\w*+)(?! or\b|/)"
)
_ALTERNATIVE = re.compile(r"^(or\b|或)", re.IGNORECASE)
_ALONGSIDE = re.compile(r"(?i)or concurrent(?:ly)? \w+ (?:in|with) [a-z &]+\d\w*")  # the logic already allows it


@dataclass(frozen=True, slots=True)
class Rule:
    program: Logic[int] = NOTHING  # prerequisites and corequisites, over rows and clauses
    declared: Logic[int] = NOTHING  # what whoever took the course has met, over rows and unknown codes
    placement: Logic[int] = NOTHING  # the prerequisites of an entry course, which schooling stands in for
    requires: tuple[int, ...] = ()  # the rows that its prerequisites name
    recommends: tuple[int, ...] = ()
    barred_by: tuple[int, ...] = ()
    restricted: bool = False
    conditions: str = ""
    waiver: str = ""  # the conditions that stand in for prerequisites
    quoted: str = ""  # the whole rule, where a waiver alone would mislead
    has_corequisites: bool = False
    unknown: tuple[str, ...] = ()
    excused: tuple[str, ...] = ()  # the unknown codes that have no alternative


def derive_rules(prerequisites: Prerequisites, clauses: Clauses, entry: Mapping[str, str]) -> dict[int, Rule]:
    """The rule of each row that may have one. Schooling opens the `entry` courses, whose text is then a condition."""
    rows = prerequisites.rows
    ruled = sorted((rows[course], course) for course in prerequisites.ruled)
    return {row: _rule(course, prerequisites, clauses, entry.get(course)) for row, course in ruled}


def _rule(course_id: str, prerequisites: Prerequisites, clauses: Clauses, entry_text: str | None) -> Rule:
    rows, requirement = prerequisites.rows, prerequisites.requirement(course_id)
    plain = Rule(
        declared=all_of(Course(rows[course]) for course in _presumed(requirement, prerequisites)),
        recommends=tuple(rows[course] for course in requirement.recommended if course in rows),
        barred_by=tuple(rows[course] for course in requirement.barred_by),
        restricted=requirement.restricted,
        conditions="; ".join(requirement.conditions),
    )
    if not requirement.logic and not requirement.corequisites:
        return plain

    def numbered(named: Course[str]) -> Course[int]:
        return Course(rows[named.key] if named.key in rows else clauses.unknown(named.key), named.concurrent)

    alongside = replace_courses(requirement.corequisites, lambda one: Course(one.key, concurrent=True))
    by_schooling = entry_text is not None
    logic = all_of([NOTHING if by_schooling else requirement.logic, alongside])
    parts = {part: _enforced(part, clauses) for part in conjuncts(replace_courses(logic, numbered))}
    unknown = (one.key for one in courses_in(logic) if one.key not in rows)
    unmeetable = all_of(part for part in conjuncts(logic) if restricted(part, lambda one: one.key in rows) is None)
    return replace(
        plain,
        program=all_of(parts.values()),
        declared=all_of([plain.declared, *(part for part, enforced in parts.items() if enforced)]),
        placement=replace_courses(requirement.enforced, numbered) if by_schooling else NOTHING,
        requires=tuple(dict.fromkeys(rows[one.key] for one in courses_in(requirement.enforced))),
        conditions=entry_text or plain.conditions,
        waiver="" if by_schooling else _waiver(requirement),
        quoted="" if by_schooling else _quoted(course_id, prerequisites),
        has_corequisites=any(one.concurrent for one in courses_in(logic)),
        unknown=tuple(dict.fromkeys(unknown)),
        excused=tuple(dict.fromkeys(one.key for one in courses_in(unmeetable) if one.key not in rows)),
    )


def _presumed(requirement: Requirement, prerequisites: Prerequisites) -> list[str]:
    """The courses that a placement stands for, as in "a placement score that shows knowledge of MATH 115"."""
    if requirement.logic or not requirement.open_by_schooling:
        return []
    codes = (code for text in requirement.conditions for code in _KNOWLEDGE_OF.findall(text))
    return list(filter(None, map(prerequisites.names.resolve, codes)))


def _enforced(declared: Logic[int], clauses: Clauses) -> Logic[int]:
    """`declared` without its unknown codes. A choice that names one is still met by a later course that implies it."""
    possible = attainable(declared, clauses.is_course)
    if possible and possible != declared:
        return any_of([clauses.added_to(possible), clauses.of(declared)])
    return clauses.added_to(possible)


def _waiver(requirement: Requirement) -> str:
    marked = [text for text in requirement.conditions if _ALTERNATIVE.match(text)]
    return "; ".join(requirement.conditions if requirement.open_by_schooling else marked)


def _quoted(course_id: str, prerequisites: Prerequisites) -> str:
    """The piece "or C with a mark of 70" does not tell whether the mark binds A and B before it, or D after it."""
    requirement = prerequisites.requirement(course_id)
    waivers = (text for text in requirement.conditions if _ALTERNATIVE.match(text) and not _ALONGSIDE.fullmatch(text))
    named = {course for text in waivers for course in prerequisites.named_in(text)}
    is_cut = named and any(one.key in named for one in courses_in(requirement.enforced))
    return prerequisites.conditions_in_context(course_id) if is_cut else ""


def derive_locks(rules: Mapping[int, Rule]) -> dict[int, Logic[int]]:
    """What must be met before each course is offered. A corequisite need only be open, to be taken alongside."""
    programs = {row: rule.program for row, rule in rules.items() if rule.program}
    partnered = [row for row in programs if rules[row].has_corequisites]
    locks = programs | {row: _lock(programs[row], {}) for row in partnered}
    for _ in range(_PARTNERS_DEEP):
        locks |= {row: _lock(programs[row], locks) for row in partnered}
    return locks


def _lock(program: Logic[int], locks: Mapping[int, Logic[int]]) -> Logic[int]:
    def lock_of(partner: Course[int]) -> Logic[int]:
        lock = locks.get(partner.key, NOTHING)
        return lock if len(list(courses_in(lock))) <= _LONGEST_PARTNER_LOCK else NOTHING

    left = remaining(program, lambda one: one.concurrent and not lock_of(one))
    return replace_courses(left, lambda one: any_of([one, lock_of(one)]) if one.concurrent else one)
