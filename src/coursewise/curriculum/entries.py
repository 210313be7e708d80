"""Reads the courses cell of a programme's requirement: ids, formulas, patterns, ranges and attributes' values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, islice, product

import polars as pl

from coursewise.data.dataset import attributes_of
from coursewise.errors import InputError
from coursewise.requirements.logic import Course, Logic, any_of, courses_in
from coursewise.requirements.names import half_width
from coursewise.requirements.texts import Texts

MOST_OPTIONS = 5000  # ways to meet one entry
_OR = re.compile(r"\s+or\s+|\s*或者?\s*", re.IGNORECASE)
_FORMULA = re.compile(r"\b(?:and|or|of)\b|[&+(和与或]", re.IGNORECASE)
_RANGE = re.compile(r"(\D*?)\s*([0-9]+)[A-Z]?\s*(?:[-–—~至]|to|through)\s*(?:\1\s*)?([0-9]+)[A-Z]?", re.IGNORECASE)
_LEVEL = re.compile(r"(?<=[0-9])[xX]{2,}$")  # as in CS 4xx
_NAMED_LEVEL = re.compile(r"(\D*?)\s*([1-9])(0{2,3})[- ]level(?: courses?)?", re.IGNORECASE)
_UPWARD = re.compile(r"(\D+?)\s*([0-9]+)(?:[- ]level)?\s*(?:\+|(?:or|and) (?:above|higher)|及?以上)", re.IGNORECASE)
_EXCEPT = re.compile(r",?\s+(?:except(?: for)?|excluding|but not|other than)\s+|[,，]?\s*不含\s*", re.IGNORECASE)

Option = tuple[int, ...]  # the rows of courses that count together


@dataclass(frozen=True)
class Entry:
    """One item of a requirement's list, such as "CS 101 or CS 102". At most one of its options counts towards it."""

    options: tuple[Option, ...]  # none if the catalogue lacks its courses
    unknown: tuple[str, ...] = ()  # what it names that the catalogue lacks, as written
    matched: bool = False  # found by a pattern, range or attribute, and not named


class EntryReader:
    def __init__(self, courses: pl.DataFrame) -> None:
        self._courses, self._texts = courses, Texts(courses)
        self._rows = {course: row for row, course in enumerate(courses["course_id"].to_list())}
        self._read: dict[str, list[Entry]] = {}

    def entries(self, cell: str) -> list[Entry]:
        """A pattern, range or attribute's value gives an entry for each of its courses."""
        found: dict[object, Entry] = {}
        for text in filter(None, map(str.strip, re.split(r"[|｜;；\n]", cell))):
            if text not in self._read:
                self._read[text] = self._entries(text)
            for entry in self._read[text]:
                if (key := (entry.options, entry.unknown)) not in found or not entry.matched:
                    found[key] = entry
        return list(found.values())

    def _entries(self, text: str) -> list[Entry]:
        if (row := self._named(text)) is not None:
            return [Entry(((row,),))]
        if len(halves := _EXCEPT.split(text, maxsplit=1)) > 1:
            spared = {row for entry in self.entries(halves[1]) for option in entry.options for row in option}
            kept = [one for one in self.entries(halves[0]) if spared.isdisjoint(chain(*one.options))]
            return kept or [Entry((), (text,))]
        if "=" not in text and not _FORMULA.search(text) and len(listed := re.split(r"[,，、]", text)) > 1:
            return self.entries("|".join(self._with_subjects(listed)))
        if rows := self._matching(text):
            return [Entry(((row,),), matched=True) for row in rows]
        logic = self._logic(text)
        ways = list(islice(_ways(logic), MOST_OPTIONS + 1))
        if len(ways) > MOST_OPTIONS:
            raise InputError(f"has an entry that can be met in over {MOST_OPTIONS:,} ways. Split it into requirements.")
        known = (sorted(map(self._rows.__getitem__, way)) for way in ways if way <= self._rows.keys())
        unknown = (one.key for one in courses_in(logic) if one.key not in self._rows)
        return [Entry(tuple(dict.fromkeys(map(tuple, known))), tuple(dict.fromkeys(unknown)))]

    def _with_subjects(self, listed: list[str]) -> Iterator[str]:
        """A bare number borrows the subject before it, as in "CS 225, 233"."""
        subject = ""
        for text in map(str.strip, listed):
            if not text[:1].isdigit():
                subject = re.split("[0-9]", text)[0]
            yield subject + text if text[:1].isdigit() and self._named(text) is None else text

    def _logic(self, text: str) -> Logic[str]:
        choices = _OR.split(text)
        found = [[row] if (row := self._named(one)) is not None else self._matching(one) for one in choices]
        if any(not rows and (_FORMULA.search(one) or "," in one) for one, rows in zip(choices, found, strict=True)):
            return self._texts.reading(text).logic or Course(text)
        ids = self._courses["course_id"]
        return any_of(
            any_of(Course(ids[row]) for row in rows) or self._in_context(one, text)
            for one, rows in zip(choices, found, strict=True)
        )

    def _in_context(self, choice: str, text: str) -> Logic[str]:
        """A bare number borrows its subject, as in "MATH 220 or 221", and a code may have its title after it."""
        logic = self._texts.reading(text if choice[:1].isdigit() else choice).logic
        return logic if any(one.key in self._rows for one in courses_in(logic)) else Course(choice)

    def _named(self, text: str) -> int | None:
        course = text if text in self._rows else self._texts.names.resolve(text)
        return self._titled.get(_plain(text)) if course is None else self._rows[course]

    def _matching(self, text: str) -> list[int]:
        text = _as_range(half_width(text))
        if text.count("=") == 1:
            name, _, value = map(_plain, text.partition("="))
            column = next((one for one in attributes_of(self._courses) if _plain(one) == name), None)
            values = self._courses[column].to_list() if column else []
            return [row for row, own in enumerate(values) if value in map(_plain, own)]
        if _FORMULA.search(text):
            return []
        if (pattern := _LEVEL.sub(lambda found: "?" * len(found[0]), text)) != text or "*" in text or "?" in text:
            wanted = re.escape(_plain(pattern)).replace(r"\*", ".*").replace(r"\?", "." if pattern == text else r"\d")
            matches = self._codes["code"].str.contains(f"^{wanted}{'' if pattern == text else '[a-z]*'}$")
            return self._codes.filter(matches)["row"].unique().sort().to_list()
        if span := _RANGE.fullmatch(text):
            first, last = int(span[2][:9]), int(span[3][:9])
            return sorted({row for number, row in self._numbered.get(_plain(span[1]), ()) if first <= number <= last})
        return []

    @cached_property
    def _codes(self) -> pl.DataFrame:
        codes = self._courses.with_row_index("row").unpivot(["course_id", "code"], index="row", value_name="text")
        plain = pl.col("text").str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s_-]", "")
        return codes.filter(pl.col("text") != "").select("row", code=plain)

    @cached_property
    def _numbered(self) -> dict[str, list[tuple[int, int]]]:
        """Each subject's numbers, with their rows."""
        parts = pl.col("code").str.extract_groups(r"^(\D*)([0-9]{1,9})[a-z]*$").struct.unnest()
        numbered = defaultdict(list)
        for row, subject, number in self._codes.select("row", parts).drop_nulls().iter_rows():
            numbered[subject].append((int(number), row))
        return numbered

    @cached_property
    def _titled(self) -> dict[str, int]:
        titles = self._courses.select("title").with_row_index().filter(pl.col("title").is_unique())
        return {_plain(title): row for row, title in titles.iter_rows()}


def _plain(text: str) -> str:
    return re.sub(r"[\s_-]", "", half_width(text).lower())


def _as_range(text: str) -> str:
    """Turns "CS 400-level" into "CS 400-499", and "CS 400 or above" into "CS 400-999"."""
    if level := _NAMED_LEVEL.fullmatch(text):
        return f"{level[1]} {level[2]}{level[3]}-{level[2]}{'9' * len(level[3])}"
    if upward := _UPWARD.fullmatch(text):
        return f"{upward[1]} {upward[2]}-{'9' * len(upward[2])}"
    return text


def _ways(logic: Logic[str]) -> Iterator[frozenset[str]]:
    """The sets of courses that meet `logic`."""
    if isinstance(logic, Course):
        yield frozenset([logic.key])
        return
    parts = [list(islice(_ways(part), MOST_OPTIONS + 1)) for part in logic.parts]
    for some in combinations(parts, logic.need):
        yield from (frozenset(chain(*ways)) for ways in product(*some))
