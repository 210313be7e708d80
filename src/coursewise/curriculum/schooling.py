"""Which courses a newcomer may take on the strength of their schooling or a placement test.

"MATH 112 or placement" opens an entry course. Above the entry level few students place out, so the prerequisite holds.
"""

import re

import polars as pl

from coursewise.curriculum.levels import ENTRY, find_levels
from coursewise.curriculum.outline import read_codes
from coursewise.curriculum.titles import FIRST_PART, read_titles
from coursewise.data.links import Links
from coursewise.requirements import Prerequisites
from coursewise.requirements.logic import is_met

_ABOVE_ENTRY = r"\b(?:interm[eé]di\w+|advanced)\b|中级|进阶|高级"
_LETTERED = re.compile(r"(.*\d)[A-Za-z]{0,2}")


def schooled_rows(prerequisites: Prerequisites) -> list[int]:
    """The courses whose rule accepts schooling or placement, and the prerequisites that those rules name."""
    rows, opened = prerequisites.rows, _opened(prerequisites)
    named = (one for course in opened for one in prerequisites.requirement(course).courses if one in rows)
    return sorted({rows[course] for course in (*opened, *named)})


def read_stages(courses: pl.DataFrame, rows: list[int]) -> pl.DataFrame:
    """row, plain, part, above_entry: the titles of these `rows`, and whether they stand above the entry level."""
    if not rows:
        return pl.DataFrame(schema={"row": pl.Int32})
    titles = read_titles(courses)
    # Without prerequisites, which would raise a first calculus course above the school mathematics that it names.
    levels = find_levels(courses, titles["plain"], read_codes(courses)["number"], Links.empty(len(courses)))
    stages = titles[rows].select("plain", "part", row=pl.Series(rows, dtype=pl.Int32))
    return stages.with_columns(above_entry=pl.col("plain").str.contains(_ABOVE_ENTRY) | pl.Series(levels[rows] > ENTRY))


def entry_courses(courses: pl.DataFrame, prerequisites: Prerequisites, stages: pl.DataFrame) -> dict[str, str]:
    """The entry courses that schooling opens, each with its prerequisites cell. `stages` is of `schooled_rows`."""
    rows, requirement, opened = prerequisites.rows, prerequisites.requirement, _opened(prerequisites)
    stage_at = {stage["row"]: stage for stage in stages.iter_rows(named=True)}

    def title(course: str) -> str:
        return str(stage_at[rows[course]]["plain"])

    def is_basic(course: str) -> bool:
        needs_no_course = course in opened or not requirement(course).enforced
        return needs_no_course and not stage_at[rows[course]]["above_entry"]

    def is_sequel(course: str) -> bool:
        named = (one for one in requirement(course).courses if one in rows)
        continues = any(_same_number(course, one) or _same_but_for_a_part(title(course), title(one)) for one in named)
        return continues or bool(stage_at[rows[course]]["part"] > FIRST_PART)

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
    """Whether two codes differ only in their last letters, as MATH 20A and MATH 20B do."""
    own, other = _LETTERED.fullmatch(course), _LETTERED.fullmatch(earlier)
    return bool(own and other and own[1] == other[1])


def _same_but_for_a_part(title: str, earlier: str) -> bool:
    """Whether two titles differ only in short words, as "chinese a for beginners" and "chinese b for beginners" do."""
    differing = set(title.split()) ^ set(earlier.split())
    return bool(differing) and all(len(word) <= 3 for word in differing)
