"""The requirements of a whole catalogue."""

from dataclasses import replace
from functools import cached_property

import polars as pl

from coursewise.errors import InputError, UnknownCourseError
from coursewise.requirements.equivalents import find_equivalents
from coursewise.requirements.logic import NOTHING, replace_courses
from coursewise.requirements.names import Names
from coursewise.requirements.parser import parse
from coursewise.requirements.requirement import Requirement

RULE_COLUMNS = ("prerequisites", "corequisites", "exclusions")


class Prerequisites:
    """A cell is parsed when it is first asked for, so that one changed course costs one parse."""

    def __init__(self, courses: pl.DataFrame) -> None:
        self._courses = courses
        self._ids = courses["course_id"]
        self._parsed: dict[str, Requirement] = {"": Requirement()}
        self._shared: dict[str, Requirement] = {}
        self.names = Names(courses)
        written = courses.filter(pl.col("prerequisites") != "")
        self.texts: dict[str, str] = dict(written.select("course_id", "prerequisites").iter_rows())
        self.equivalents, self.unknown_equivalents = find_equivalents(courses, self.names)

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self._ids.to_list(), range(len(self._ids)), strict=True))

    @cached_property
    def ruled(self) -> frozenset[str]:
        """The courses that may have a rule. Every other course's requirement is empty."""
        return frozenset({*self.texts, *self.equivalents, *self._others})

    @cached_property
    def _others(self) -> dict[str, tuple[str, str]]:
        written = self._courses.filter((pl.col("corequisites") != "") | (pl.col("exclusions") != ""))
        return {row[0]: row[1:] for row in written.select("course_id", "corequisites", "exclusions").iter_rows()}

    def requirement(self, course_id: str) -> Requirement:
        """The course's own requirement, or an equivalent's where its own names no course."""
        if course_id not in self.rows:
            if (resolved := self.names.resolve(str(course_id))) is None:
                raise UnknownCourseError(str(course_id), self.rows)
            course_id = resolved
        group = self.equivalents.get(course_id, (course_id,))
        own = self._declared(course_id, group)
        if course_id in self._others:
            together, barring = (parse(text, self.names) for text in self._others[course_id])
            barred_by = tuple(other for other in barring.courses if other in self.rows and other not in group)
            own = replace(own, corequisites=together.logic, barred_by=barred_by)
        if own.logic or len(group) == 1:
            return own
        if group[0] not in self._shared:
            written = (self._declared(member, group) for member in group if member in self.texts)
            self._shared[group[0]] = max(written, key=lambda other: bool(other.logic), default=own)
        shared = self._shared[group[0]]
        return replace(own, logic=shared.logic, unknown=shared.unknown) if course_id in self.texts else shared

    def _declared(self, course_id: str, group: tuple[str, ...]) -> Requirement:
        text = self.texts.get(course_id, "")
        if text not in self._parsed:
            try:
                new = parse(text, self.names)
            except InputError as error:
                raise InputError(f"Shorten the prerequisites of the course {course_id!r}: {error}.") from None
            unknown = tuple(course for course in new.courses if course not in self.rows)
            self._parsed[text] = replace(new, unknown=unknown, equivalents=self.equivalents)
        parsed = self._parsed[text]
        if not any(course in group for course in parsed.courses):
            return parsed
        # "CS 125 is required to enrol in CS 225": a course is never its own prerequisite.
        return replace(parsed, logic=replace_courses(parsed.logic, lambda one: NOTHING if one.key in group else one))


def read_prerequisites(courses: pl.DataFrame, earlier: Prerequisites | None = None) -> Prerequisites:
    """Read the rules of a `Dataset`'s courses. `earlier` is a reading of the catalogue before it changed."""
    return Prerequisites(courses)
