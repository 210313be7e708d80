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


def entry_courses(courses: pl.DataFrame, prerequisites: Prerequisites) -> dict[str, str]:
    """The entry-level courses that schooling opens, each with its prerequisites cell."""
    rows, requirement = prerequisites.rows, prerequisites.requirement
    opened = {course for course in prerequisites.ruled if requirement(course).open_by_schooling}
    if not opened:
        return {}
    titles = read_titles(courses)
    # Without prerequisites, which would raise a first calculus course above the school mathematics that it names.
    levels = find_levels(courses, titles["plain"], read_codes(courses)["number"], Links.empty(len(courses)))

    def title(course: str) -> str:
        return str(titles["plain"][rows[course]])

    def is_basic(course: str) -> bool:
        needs_no_course = course in opened or not requirement(course).enforced
        return needs_no_course and not levels[rows[course]] > ENTRY and not _FURTHER_UP.search(title(course))

    def is_sequel(course: str) -> bool:
        named = (one for one in requirement(course).courses if one in rows)
        continues = any(_same_number(course, one) or _next_part(title(course), title(one)) for one in named)
        return continues or bool(titles["part"][rows[course]] > FIRST_PART)

    return {
        course: courses["prerequisites"][rows[course]].strip()
        for course in opened
        if is_basic(course)
        and not is_sequel(course)
        and is_met(requirement(course).enforced, lambda one: is_basic(one.key))
    }


def _same_number(course: str, earlier: str) -> bool:
    """As MATH 20B has with MATH 20A."""
    own, other = _LETTERED.fullmatch(course), _LETTERED.fullmatch(earlier)
    return bool(own and other and own[1] == other[1])


def _next_part(title: str, earlier: str) -> bool:
    """As "chinese b for beginners" is of "chinese a for beginners"."""
    differing = set(title.split()) ^ set(earlier.split())
    return bool(differing) and all(len(word) <= 3 for word in differing)
