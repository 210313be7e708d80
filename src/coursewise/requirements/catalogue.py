"""The requirements of a whole catalogue."""

from dataclasses import replace
from functools import cached_property

import polars as pl

from coursewise.errors import UnknownCourseError
from coursewise.requirements.credits import stated_credits
from coursewise.requirements.equivalents import find_equivalents
from coursewise.requirements.evidence import Evidence
from coursewise.requirements.logic import NOTHING, Logic, all_of, courses_in, replace_courses, restricted
from coursewise.requirements.requirement import NO_REQUIREMENT, Requirement
from coursewise.requirements.sources import RULE_COLUMNS, Sources, same_words, source_table, sources_in
from coursewise.requirements.texts import NO_EVIDENCE, Statements, Texts

_NOTHING_WRITTEN = "(no rule)"
_OUTDATED = "its text has changed since it was corrected, so the correction is not used"

_NO_SOURCES = Sources()


class Prerequisites:
    """The rules are read together, when the first is asked for: one course's text can bear on another's rule."""

    def __init__(self, courses: pl.DataFrame, first_row: int = 0) -> None:
        """The texts of the courses before `first_row` are left unread."""
        self._courses, self._first_row = courses, first_row
        self._texts = Texts(courses) if first_row else Texts.of(courses)
        self._requirements: dict[str, Requirement] = {}
        self._shared: dict[str, Requirement] = {}
        self.names = self._texts.names
        self.equivalents, self.unknown_equivalents = find_equivalents(courses)

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self._courses["course_id"].to_list(), range(len(self._courses)), strict=True))

    @cached_property
    def credits(self) -> dict[str, float]:
        """Of each course that states them; the lowest figure, where there are several."""
        return dict(self._courses.select("course_id", credits=stated_credits(self._courses)).drop_nulls().iter_rows())

    @cached_property
    def ruled(self) -> frozenset[str]:
        """The courses that may have a rule. Every other course's requirement is empty."""
        ruled = {*self._statements, *self.equivalents, *self._barred_by}
        return frozenset(ruled.intersection(self._courses["course_id"][self._first_row :].to_list()))

    def requirement(self, course_id: str) -> Requirement:
        """The course's own requirement, or an equivalent's where its own names no course."""
        if course_id not in self.rows:
            if (resolved := self.names.resolve(str(course_id))) is None:
                raise UnknownCourseError(str(course_id), self.rows)
            course_id = resolved
        if course_id not in self.ruled:
            return NO_REQUIREMENT
        if course_id not in self._requirements:
            self._requirements[course_id] = self._complete(course_id, self._with_group(course_id))
        return self._requirements[course_id]

    def written(self, course_id: str) -> str:
        """The course's rules in the catalogue's own words, from all their columns."""
        sources, statements = self._sources.get(course_id, _NO_SOURCES), self._statements.get(course_id)
        cells = [f"{name.title()}: {cell}" for name, cell in zip(RULE_COLUMNS, sources, strict=False) if cell]
        sentences = [f"Description: {sentence}" for sentence in (statements.sentences if statements else ())]
        return "\n".join(cells + sentences) or _NOTHING_WRITTEN

    def conditions_in_context(self, course_id: str) -> str:
        """The course's conditions, with those of its prerequisites left inside the text that they were cut from."""
        left, texts = dict.fromkeys(self.requirement(course_id).conditions), []
        for member in (course_id, *self.equivalents.get(course_id, ())):
            stated = self._statements[member].prerequisites if member in self._statements else ()
            for text in filter(None, (*stated, self._corrections(member).corrected_prerequisites)):
                if not left.keys().isdisjoint(cut := self._texts.reading(text).conditions):
                    texts.append(" ".join(text.split()).rstrip(".。"))
                    left = {one: None for one in left if one not in cut}
        return "; ".join([*texts, *left])

    def named_in(self, text: str) -> list[str]:
        """Every course in a text, whatever part it plays. A code that the catalogue lacks stays as it is."""
        return self._texts.listed(text)

    def states_a_rule(self, course_id: str) -> bool:
        return self.written(course_id) != _NOTHING_WRITTEN

    @cached_property
    def outdated(self) -> frozenset[str]:
        """The courses whose text has changed since it was corrected. Their corrections are not used."""
        made_for = (
            (course, sources.corrected_from) for course, sources in self._sources.items() if sources.corrected_from
        )
        return frozenset(course for course, text in made_for if not same_words(text, self.written(course)))

    @cached_property
    def _sources(self) -> dict[str, Sources]:
        return sources_in(source_table(self._courses, self.names)[self._first_row :])

    @cached_property
    def _statements(self) -> dict[str, Statements]:
        return {course: self._texts.statements(course, sources) for course, sources in self._sources.items()}

    @cached_property
    def _barred_by(self) -> dict[str, set[str]]:
        barred_by: dict[str, set[str]] = {}
        for statements in self._statements.values():
            for one, other in statements.bars:
                if other in self.rows and one != other:
                    barred_by.setdefault(other, set()).add(one)
        return barred_by

    @cached_property
    def _evidence(self) -> Evidence:
        evidence = Evidence(self.equivalents, self._barred_by, self.credits)
        for course, statements in self._statements.items():
            plain = self._texts.declared(statements, NO_EVIDENCE)
            if (plain.logic or plain.corequisites) and not plain.doubts:
                evidence.learn(course, plain.logic, plain.corequisites)
        return evidence

    def _stated(self, course: str) -> Requirement:
        """With its corrections. "CS 125 is required for CS 225" does not make a course its own prerequisite."""
        if course not in self._statements:
            return NO_REQUIREMENT
        stated = self._corrected(course, self._texts.declared(self._statements[course], self._evidence))
        group = self.equivalents.get(course, (course,))
        logic, corequisites = _without(stated.logic, group), _without(stated.corequisites, group)
        if logic is stated.logic and corequisites is stated.corequisites and not stated.unused:
            return stated
        unused = tuple(other for other in stated.unused if other not in group)
        return replace(stated, logic=logic, corequisites=corequisites, unused=unused)

    def _with_group(self, course: str) -> Requirement:
        own, group = self._stated(course), self.equivalents.get(course, ())
        if own.logic or not group or self._corrections(course).corrected_prerequisites:
            return own
        if group[0] not in self._shared:
            written = (self._stated(member) for member in group)
            self._shared[group[0]] = max(written, key=lambda one: (bool(one.logic), one != NO_REQUIREMENT))
        shared = self._shared[group[0]]
        if own == NO_REQUIREMENT:
            return shared
        return replace(own, logic=shared.logic, open_by_schooling=shared.open_by_schooling)

    def _corrections(self, course: str) -> Sources:
        return _NO_SOURCES if course in self.outdated else self._sources.get(course, _NO_SOURCES)

    def _corrected(self, course: str, read: Requirement) -> Requirement:
        if course in self.outdated:
            return replace(read, doubts=(_OUTDATED, *read.doubts))
        corrections = self._sources[course]
        if text := corrections.corrected_prerequisites:
            new = self._texts.reading(text)
            conditions = tuple(dict.fromkeys(read.conditions + new.conditions))
            read = replace(read, logic=new.logic, conditions=conditions, unused=(), doubts=new.doubts)
            read = replace(read, open_by_schooling=new.open_by_schooling)
        if text := corrections.corrected_corequisites:
            read = replace(read, corequisites=self._texts.reading(text).as_corequisites().corequisites)
        return read

    def _complete(self, course: str, read: Requirement) -> Requirement:
        """With what only the whole catalogue can tell: which codes it lacks, and which courses bar this one."""
        barring, doubts = self._barring(course), read.doubts
        if not (read.logic or barring):
            return read
        needed = all_of([read.logic, read.corequisites]) if barring else NOTHING
        if needed and restricted(needed, lambda one: one.key not in barring) is None:
            # Prose such as "Only one of A, B or C" can make a prerequisite bar its course. Only a column may do that.
            both = barring.intersection(one.key for one in courses_in(needed))
            sources = self._sources.get(course, _NO_SOURCES)
            barring -= both.difference(self.named_in(sources.corrected_exclusions or sources.exclusions))
            doubts = (*doubts, f"both required and excluded: {', '.join(sorted(both))}")
        named = read.courses
        unknown = tuple(other for other in named if other not in self.rows)
        if not (unknown or barring) and doubts is read.doubts and self.equivalents.keys().isdisjoint(named):
            return read
        barred_by = tuple(sorted(barring))
        return replace(read, unknown=unknown, barred_by=barred_by, doubts=doubts, equivalents=self.equivalents)

    def _barring(self, course: str) -> set[str]:
        group = self.equivalents.get(course, (course,))
        if text := self._corrections(course).corrected_exclusions:
            named = self.named_in(text)
        else:
            named = [other for member in group for other in self._barred_by.get(member, ())]
        return {other for other in named if other in self.rows and other not in group}


def read_prerequisites(courses: pl.DataFrame) -> Prerequisites:
    """Read the rules of a `Dataset`'s courses. Texts that the last call read are not parsed again."""
    return Prerequisites(courses)


def _without(logic: Logic[str], group: tuple[str, ...]) -> Logic[str]:
    if not logic or not any(course.key in group for course in courses_in(logic)):
        return logic
    return replace_courses(logic, lambda course: NOTHING if course.key in group else course)
