"""Finds the courses that a text names by id or code, however they are spaced or capitalised."""

import re
from collections.abc import Iterator
from functools import cached_property
from string import ascii_letters, digits
from typing import NamedTuple

import polars as pl

# Letters and digits are separate atoms, so that "cs225", "CS-225" and "CS 225" have one key.
_ATOM = r"[A-Za-z]+|[0-9]+|[^\sA-Za-z0-9_-]"
_ATOMS = re.compile(_ATOM)
_CODE = re.compile(r"([A-Za-z]{2,8}) ?([0-9]{3,4})[A-Z]?(?![A-Za-z0-9])")
_WORD = re.compile(r"[A-Za-z0-9]+(?:[-_+:.][A-Za-z0-9]+){0,20}")
_NOT_SUBJECTS = frozenset({"AND", "OR", "OF", "IN", "TOEFL", "SAT", "GRE", "GMAT", "ISO"})
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20, 0xA0: 0x20}


class Mention(NamedTuple):
    start: int
    stop: int
    course: str  # its id, or the code as written when the catalogue lacks it
    certain: bool  # False when it could as well be an ordinary word or number, like "python" or "12"


def half_width(text: str) -> str:
    """`text` with full-width letters and punctuation narrowed. Every character keeps its position."""
    return text if text.isascii() else text.translate(_HALF_WIDTH)


class Names:
    """The ids and codes of a catalogue. An id wins over a code, and an exact spelling over a loose one."""

    def __init__(self, courses: pl.DataFrame) -> None:
        self._courses = courses

    @cached_property
    def _spellings(self) -> pl.DataFrame:
        ids = self._courses.select(name="course_id", id="course_id").sort("id")
        # Reruns share a code: it stands for one that is on offer, if any is.
        codes = self._courses.filter(pl.col("code") != "").sort("hidden", "course_id")
        atoms = pl.col("name").str.normalize("NFKC").str.to_lowercase().str.extract_all(_ATOM)
        spellings = pl.concat([ids, codes.select(name="code", id="course_id")]).with_columns(atoms=atoms)
        return spellings.with_columns(key=pl.col("atoms").list.join(" ")).reverse()

    @cached_property
    def _exact(self) -> dict[str, str]:
        return dict(self._spellings.select("name", "id").iter_rows())

    @cached_property
    def _loose(self) -> dict[str, str]:
        return dict(self._spellings.select("key", "id").iter_rows())

    @cached_property
    def _longest(self) -> dict[str, int]:
        """For the first atom of a name, the most atoms that such a name has."""
        atoms = pl.col("atoms").list
        return dict(self._spellings.group_by(first=atoms.first()).agg(atoms.len().max()).iter_rows())

    @cached_property
    def _initials(self) -> frozenset[str]:
        """What a name, known or not, can begin with. Most Chinese prose holds none of it."""
        return frozenset(ascii_letters + digits).union(*(atom + atom.upper() for atom in self._longest if atom))

    @cached_property
    def _subjects(self) -> dict[str, str]:
        """For names of the form "CS 225", how the catalogue writes each subject: "cs" gives "CS "."""
        written = self._spellings["name"].str.extract(r"^([A-Za-z]{2,8}[ _-]?)[0-9]{3,4}[A-Za-z]?$").drop_nulls()
        return {subject.rstrip(" _-").lower(): subject for subject in written.unique().sort()}

    @cached_property
    def _shapes(self) -> frozenset[str]:
        return frozenset(_shape(name) for name in self._spellings["name"].str.replace_all("[0-9]+", "9").unique())

    @cached_property
    def _titles(self) -> dict[str, str]:
        return dict(self._courses.select("course_id", pl.col("title").str.to_lowercase()).iter_rows())

    def past_title(self, course: str, text: str, at: int) -> int:
        """Where the course's title ends if it is written at `at`, after its code; otherwise `at`."""
        title, start = self._titles.get(course), at + len(text[at : at + 3]) - len(text[at : at + 3].lstrip(" -:–"))
        stop = start + len(title or "")
        return stop if title and text[start:stop].lower() == title and not _inside_word(text, stop) else at

    def resolve(self, name: str) -> str | None:
        """The id of the course with this id or code."""
        return self._exact.get(name) or self._loose.get(" ".join(_ATOMS.findall(half_width(name).lower())))

    def mentions(self, text: str) -> Iterator[Mention]:
        """From left to right, the longest name at each place. `text` has been through `half_width`."""
        if self._initials.isdisjoint(text):
            return
        atoms = list(_ATOMS.finditer(text))
        words = [atom[0].lower() for atom in atoms]
        reached = 0
        for at, atom in enumerate(atoms):
            start = atom.start()
            if start < reached or _inside_word(text, start):
                continue
            found = None
            for count in range(min(self._longest.get(words[at], 0), len(atoms) - at), 0, -1):
                course, stop = self._loose.get(" ".join(words[at : at + count])), atoms[at + count - 1].end()
                if course and not _inside_word(text, stop):
                    written = text[start:stop]
                    found = Mention(start, stop, self._exact.get(written, course), self._is_distinctive(written))
                    break
            unknown = self._unknown(text, start)
            if unknown and (not found or unknown.stop > found.stop):
                found = unknown
            if found:
                reached = found.stop
                yield found

    def _is_distinctive(self, written: str) -> bool:
        mixed = re.search("[A-Za-z]", written) and re.search("[0-9+_:]", written)
        return bool(mixed or ("-" in written and written in self._exact))

    def _unknown(self, text: str, start: int) -> Mention | None:
        """Something that has the form of a course's name."""
        if not (word := _WORD.match(text, start)):
            return None
        if (code := _CODE.match(text, start)) and code.end() >= word.end():
            subject, number = code.groups()
            known = self._subjects.get(subject.lower())
            if known or (subject.isupper() and subject not in _NOT_SUBJECTS):
                # A trailing letter is a section of the course, unless the catalogue has no such course either.
                course = self.resolve(f"{subject} {number}") or (
                    known + text[code.start(2) : code.end()] if known else code[0]
                )
                return Mention(start, code.end(), course, bool(self._subjects))
        if (word[0].isupper() or not word[0].isalpha()) and _shape(word[0]) in self._shapes:
            return Mention(start, word.end(), word[0], False)
        return None


def _shape(name: str) -> str:
    return re.sub("[0-9]+", "9", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", name)))


def _inside_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    return len(pair) == 2 and pair.isascii() and pair.replace("_", "a").isalnum()
