"""Which courses schooling or placement opens. Further up, "or placement" is for the few, and the course is needed."""

import re

import polars as pl

from coursewise.curriculum.levels import ENTRY, find_levels
from coursewise.curriculum.outline import read_codes
from coursewise.curriculum.titles import FIRST_PART, read_titles
from coursewise.data.links import Links
from coursewise.requirements import Prerequisites
from coursewise.requirements.logic import is_met

_FURTHER_UP = r"\b(?:interm[eé]di\w+|advanced)\b|中级|进阶|高级"
_LETTERED = re.compile(r"(.*\d)[A-Za-z]{0,2}")


def schooled_rows(prerequisites: Prerequisites) -> list[int]:
    """The courses that say that schooling opens them, and those that they name."""
    rows, opened = prerequisites.rows, _opened(prerequisites)
    named = (one for course in opened for one in prerequisites.requirement(course).courses if one in rows)
    return sorted({rows[course] for course in (*opened, *named)})


def read_steps(courses: pl.DataFrame, rows: list[int]) -> pl.DataFrame:
    """row, plain, part, further_up: the titles of these `rows`, and whether they stand above the entry level."""
    if not rows:
        return pl.DataFrame(schema={"row": pl.Int32})
    titles = read_titles(courses)
    # Without prerequisites, which would raise a first calculus course above the school mathematics that it names.
    levels = find_levels(courses, titles["plain"], read_codes(courses)["number"], Links.empty(len(courses)))
    steps = titles[rows].select("plain", "part", row=pl.Series(rows, dtype=pl.Int32))
    return steps.with_columns(further_up=pl.col("plain").str.contains(_FURTHER_UP) | pl.Series(levels[rows] > ENTRY))


def entry_courses(courses: pl.DataFrame, prerequisites: Prerequisites, steps: pl.DataFrame) -> dict[str, str]:
    """The entry-level courses that schooling opens, each with its prerequisites cell. `steps` has `schooled_rows`."""
    rows, requirement, opened = prerequisites.rows, prerequisites.requirement, _opened(prerequisites)
    step_at = {step["row"]: step for step in steps.iter_rows(named=True)}

    def title(course: str) -> str:
        return str(step_at[rows[course]]["plain"])

    def is_basic(course: str) -> bool:
        needs_no_course = course in opened or not requirement(course).enforced
        return needs_no_course and not step_at[rows[course]]["further_up"]

    def is_sequel(course: str) -> bool:
        named = (one for one in requirement(course).courses if one in rows)
        continues = any(_same_number(course, one) or _next_part(title(course), title(one)) for one in named)
        return continues or bool(step_at[rows[course]]["part"] > FIRST_PART)

    return {
        course: courses["prerequisites"][rows[course]].strip()
        for course in opened
        if is_basic(course)
        and not is_sequel(course)
        and is_met(requirement(course).enforced, lambda one: is_basic(one.key))
    }


def _opened(prerequisites: Prerequisites) -> set[str]:
    return {course for course in prerequisites.ruled if prerequisites.requirement(course).open_by_schooling}


def _same_number(course: str, earlier: str) -> bool:
    """As MATH 20B has with MATH 20A."""
    own, other = _LETTERED.fullmatch(course), _LETTERED.fullmatch(earlier)
    return bool(own and other and own[1] == other[1])


def _next_part(title: str, earlier: str) -> bool:
    """As "chinese b for beginners" is of "chinese a for beginners"."""
    differing = set(title.split()) ^ set(earlier.split())
    return bool(differing) and all(len(word) <= 3 for word in differing)
