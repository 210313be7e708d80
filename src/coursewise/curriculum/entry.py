"""Which courses schooling or placement opens. Further up, "or placement" is for the few, and the course is needed."""

import re

import polars as pl

from coursewise.curriculum.levels import ENTRY, find_levels
from coursewise.curriculum.outline import read_codes
from coursewise.curriculum.titles import FIRST_PART, read_titles
from coursewise.data.links import Links
from coursewise.requirements import Prerequisites
from coursewise.requirements.logic import is_met

_FURTHER_UP = re.compile(r"\b(?:interm[eé]di\w+|advanced)\b|中级|进阶|高级")
_LETTERED = re.compile(r"(.*\d)[A-Za-z]{0,2}")


def entry_courses(courses: pl.DataFrame, prerequisites: Prerequisites) -> set[str]:
    """Those that schooling opens, that stand at the lowest level, and that begin a subject or follow only such."""
    opened = {course for course in prerequisites.ruled if prerequisites.requirement(course).open_by_schooling}
    if not opened:
        return opened
    titles = read_titles(courses)
    # Without prerequisites, which would raise a first calculus course above the school mathematics that it names.
    levels = find_levels(courses, titles["plain"], read_codes(courses)["number"], Links.empty(len(courses)))

    def is_entry(course: str) -> bool:
        row, requirement = prerequisites.rows[course], prerequisites.requirement(course)
        if levels[row] > ENTRY or titles["part"][row] > FIRST_PART or _FURTHER_UP.search(titles["plain"][row]):
            return False
        if any(_continues(course, earlier) for earlier in requirement.courses):
            return False
        return is_met(
            requirement.enforced, lambda one: one.key in opened or not prerequisites.requirement(one.key).enforced
        )

    return set(filter(is_entry, opened))


def _continues(course: str, earlier: str) -> bool:
    """As MATH 20B continues MATH 20A."""
    own, other = _LETTERED.fullmatch(course), _LETTERED.fullmatch(earlier)
    return bool(own and other and own[1] == other[1])
