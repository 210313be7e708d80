"""Reads the texts of a catalogue, each once, and carries the readings over to the catalogue's next version."""

import re
import unicodedata
from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from coursewise.errors import InputError
from coursewise.requirements.evidence import Evidence, Inquiry
from coursewise.requirements.exclusions import find_exclusions
from coursewise.requirements.logic import courses_in
from coursewise.requirements.names import names_of
from coursewise.requirements.own_subject import with_own_subject
from coursewise.requirements.parser import barring_pairs, parse
from coursewise.requirements.passage import Passage, find_courses
from coursewise.requirements.renaming import find_renaming, folded
from coursewise.requirements.requirement import Requirement, combined
from coursewise.requirements.sources import Sources, demands_corequisite, labelled_part
from coursewise.requirements.wording import analyse

NO_EVIDENCE = Evidence()

_MOST_TEXTS_A_COURSE = 5


@dataclass(frozen=True, slots=True)
class Statements:
    """What one course's own texts say, grouped by the kind of rule."""

    prerequisites: tuple[str, ...]  # each may hold corequisites too
    corequisites: tuple[str, ...]  # in which every course is one
    alongside: tuple[str, ...]  # sentences of prose, whose other words are no conditions
    bars: tuple[tuple[str, str], ...]  # a course whose credit bars another, and that other
    sentences: tuple[str, ...]  # of the description, that gave any of these


class Texts:
    _latest: ClassVar["Texts | None"] = None

    def __init__(self, courses: pl.DataFrame) -> None:
        self.names = names_of(courses)
        self._passages: dict[str, Passage] = {}
        self._readings: dict[str, tuple[Requirement, Inquiry]] = {}  # made without evidence
        self._statements: dict[tuple[str, Sources], Statements] = {}

    @classmethod
    def of(cls, courses: pl.DataFrame) -> "Texts":
        """Starts from the latest readings, since a process mostly reads one catalogue again after a small change."""
        texts = cls(courses)
        if cls._latest:
            texts._reuse(cls._latest)
        cls._latest = texts
        return texts

    def passage(self, text: str) -> Passage:
        if text not in self._passages:
            self._passages[text] = find_courses(text, self.names)
        return self._passages[text]

    def reading(self, text: str, evidence: Evidence = NO_EVIDENCE) -> Requirement:
        if text not in self._readings:
            inquiry = Inquiry(NO_EVIDENCE)
            self._readings[text] = parse(self.passage(text), inquiry), inquiry
        plain, inquiry = self._readings[text]
        if evidence is NO_EVIDENCE or not inquiry.answers or inquiry.stands(evidence):
            return plain
        return parse(self.passage(text), Inquiry(evidence))

    def statements(self, course: str, sources: Sources) -> Statements:
        if (course, sources) not in self._statements:
            try:
                self._statements[course, sources] = self._classify(course, sources)
            except InputError as error:
                raise InputError(f"Shorten the rules of the course {course!r}: {error}.") from None
        return self._statements[course, sources]

    def declared(self, statements: Statements, evidence: Evidence) -> Requirement:
        """All that one course's own texts demand."""
        parts = [self.reading(text, evidence) for text in statements.prerequisites]
        for text in statements.corequisites:
            parts.append(self.reading(text, evidence).as_corequisites())
        for text in statements.alongside:
            parts.append(Requirement(corequisites=self.reading(text, evidence).as_corequisites().corequisites))
        return combined(parts)

    def listed(self, text: str) -> list[str]:
        """Every course that a list names by id or code, or else by a title that one course alone has."""
        if mentions := self.passage(text).mentions:
            return [course.key for mention in mentions for course in courses_in(mention.logic)]
        titles = (
            title.strip(" 《》.。").lower() for title in re.split(r"[|;,、\n]", unicodedata.normalize("NFKC", text))
        )
        return list(filter(None, map(self.names.by_title.get, titles)))

    def _with_subjects(self, text: str, course: str) -> str:
        return with_own_subject(self.passage(text), course, self.names)

    def _classify(self, course: str, sources: Sources) -> Statements:
        prerequisites = [self._with_subjects(sources.prerequisites, course)] if sources.prerequisites else []
        corequisites = [self._with_subjects(sources.corequisites, course)] if sources.corequisites else []
        if corequisites and not self.passage(corequisites[0]).mentions:
            corequisites = [", ".join(self.listed(sources.corequisites)) or sources.corequisites]
        barring = self.listed(self._with_subjects(sources.exclusions, course)) if sources.exclusions else ()
        bars = [(other, course) for other in barring]
        alongside, sentences = [], []
        for sentence in (self._with_subjects(sentence, course) for sentence in sources.sentences):
            if "#" not in (passage := self.passage(sentence)).masked:
                continue
            if labelled := labelled_part(passage, bool(sources.prerequisites)):
                prerequisites.append(labelled)
            elif pairs := list(barring_pairs(passage, find_exclusions(passage.masked), course)):
                bars += pairs
            elif demands_corequisite(passage):
                alongside.append(sentence)
            else:
                continue
            sentences.append(labelled or sentence)
        for text in filter(None, (*prerequisites, *corequisites, *alongside, *sources.corrections)):
            passage = self.passage(text)
            # Analysing each text here refuses one that is too long while its course is known.
            exclusions = analyse(passage.masked).exclusions if "#" in passage.masked else ()
            if exclusions and text not in sources.corrections:
                bars += barring_pairs(passage, exclusions, course)
        return Statements(tuple(prerequisites), tuple(corequisites), tuple(alongside), tuple(bars), tuple(sentences))

    def _reuse(self, earlier: "Texts") -> None:
        """Keep the reading of each text that cannot name a course whose id, code or title has changed."""
        # Another thread may be adding to them. In this order, every statement and reading has its passage copied.
        statements, readings, passages = dict(earlier._statements), dict(earlier._readings), dict(earlier._passages)
        if not 0 < len(passages) <= _MOST_TEXTS_A_COURSE * len(self.names.courses):
            return  # there are none, or most are of texts that have since been rewritten
        if (renaming := find_renaming(earlier.names, self.names)) is None:
            return
        texts = pl.Series(list(passages), dtype=pl.String)
        stale, recoded = set(texts.filter(renaming.bears_on(folded(texts)))), set(renaming.recoded)
        self._passages = {text: passage for text, passage in passages.items() if text not in stale}
        self._readings = {text: reading for text, reading in readings.items() if text not in stale}
        for (course, sources), stated in statements.items():
            if stale.isdisjoint(sources.texts) and course not in recoded:
                self._statements[course, sources] = stated
