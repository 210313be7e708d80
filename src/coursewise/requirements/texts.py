"""Reads the texts of a catalogue, each once, and carries the readings over to the catalogue's next version."""

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from coursewise.requirements.evidence import Evidence, Inquiry
from coursewise.requirements.exclusions import find_exclusions
from coursewise.requirements.logic import courses_in
from coursewise.requirements.names import Names, half_width
from coursewise.requirements.parser import barring_pairs, parse
from coursewise.requirements.passage import Passage, find_courses
from coursewise.requirements.requirement import Requirement
from coursewise.requirements.sources import Sources, demands_corequisite, labelled_part
from coursewise.requirements.wording import analyse

NO_EVIDENCE = Evidence()

_NAMING = ["course_id", "code", "title", "hidden"]
_RANGE = r"[0-9][A-Z]{0,2} ?(?:[-–]|to|through) ?[A-Z]{0,8} ?[0-9]"
_MOST_CHANGED_NAMES = 200  # beyond so many, reading afresh is quicker than finding the texts that they bear on


@dataclass(frozen=True, slots=True)
class Statements:
    """What one course's own texts say, sorted by what they say it of."""

    prerequisites: tuple[str, ...]  # each may hold corequisites too
    corequisites: tuple[str, ...]  # in which every course is one
    alongside: tuple[str, ...]  # sentences of prose, whose other words are no conditions
    bars: tuple[tuple[str, str], ...]  # a course whose credit bars another, and that other
    sentences: tuple[str, ...]  # of the description, that gave any of these


class Texts:
    def __init__(self, courses: pl.DataFrame, earlier: "Texts | None" = None) -> None:
        self._courses = courses
        self.names = Names(courses)
        self._passages: dict[str, Passage] = {}
        self._readings: dict[str, tuple[Requirement, Inquiry]] = {}  # made without evidence
        self._statements: dict[tuple[str, Sources], Statements] = {}
        if earlier:
            self._reuse(earlier)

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
            self._statements[course, sources] = self._sort(course, sources)
        return self._statements[course, sources]

    def listed(self, text: str) -> list[str]:
        """Every course that a list names by id or code, or else by a title that one course alone has."""
        if mentions := self.passage(text).mentions:
            return [course.key for mention in mentions for course in courses_in(mention.logic)]
        titles = (title.strip(" 《》.。").lower() for title in re.split(r"[|;,、\n]", half_width(text)))
        return [self._titled[title] for title in titles if title in self._titled]

    @cached_property
    def _titled(self) -> dict[str, str]:
        titles = self._courses.select(pl.col("title").str.normalize("NFKC").str.to_lowercase(), "course_id")
        return dict(titles.filter(pl.col("title").is_unique()).iter_rows())

    def _sort(self, course: str, sources: Sources) -> Statements:
        prerequisites = [sources.prerequisites] if sources.prerequisites else []
        corequisites = [sources.corequisites] if sources.corequisites else []
        if corequisites and not self.passage(sources.corequisites).mentions:
            corequisites = [", ".join(self.listed(sources.corequisites)) or sources.corequisites]
        bars = [(other, course) for other in self.listed(sources.exclusions)] if sources.exclusions else []
        alongside, sentences = [], []
        for sentence in sources.description.split("。") if sources.description else ():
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
        for passage in map(self.passage, prerequisites):
            if "#" in passage.masked and (exclusions := analyse(passage.masked).exclusions):
                bars += barring_pairs(passage, exclusions, course)
        return Statements(tuple(prerequisites), tuple(corequisites), tuple(alongside), tuple(bars), tuple(sentences))

    def _reuse(self, earlier: "Texts") -> None:
        """Keep the reading of each text that cannot name a course whose id, code or title has changed."""
        changed = pl.concat([earlier._courses[_NAMING], self._courses[_NAMING]])
        changed = changed.filter(~changed.is_duplicated())
        if changed.is_empty():
            self.names = earlier.names
        elif len(changed) > _MOST_CHANGED_NAMES or self.names.style != earlier.names.style:
            return
        names = [half_width(name) for name in (*changed["course_id"], *changed["code"], *changed["title"]) if name]
        # A short form, such as the "B" of "MATH 20A-B", still has the number nearby.
        clues = {
            re.escape(found[0])
            for name in names
            if (found := re.search(r"[0-9]{2,}|[0-9]|\w{1,12}", _from_number(name)))
        }
        affected = f"(?i){'|'.join([_RANGE, *clues])}" if names else r"[^\s\S]"
        texts = pl.Series(list(earlier._passages), dtype=pl.String)
        stale = set(texts.filter(texts.str.normalize("NFKC").str.contains(affected)))
        self._passages = {text: passage for text, passage in earlier._passages.items() if text not in stale}
        self._readings = {text: reading for text, reading in earlier._readings.items() if text not in stale}
        self._statements = {
            (course, sources): statements
            for (course, sources), statements in earlier._statements.items()
            if stale.isdisjoint((*sources[:3], *sources.description.split("。")))
        }


def _from_number(name: str) -> str:
    return re.sub(r"^\D+(?=\d)", "", name)
