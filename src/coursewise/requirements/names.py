"""Finds the courses that a text names by id or code, however they are spaced or capitalised."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import polars as pl

from coursewise.requirements.codes import CODE, Codes, Mention
from coursewise.requirements.incremental import incremental
from coursewise.requirements.logic import Course

NAMING = ["course_id", "code", "title", "hidden"]

# Letters and digits are separate atoms, so that "cs225", "CS-225" and "CS 225" have one key.
_ATOM = r"[A-Za-z]+|[0-9]+|[^\sA-Za-z0-9_-]"
_ATOMS = re.compile(_ATOM)
_WORDS = re.compile(r"[A-Za-z0-9]+(?:[-_+:.][A-Za-z0-9]+){0,20}")
_DISTINCTIVE = re.compile(r"[A-Za-z].*[0-9+_:]|[0-9].*[A-Za-z]|[0-9]{5}|[0-9]{2}[-.:][0-9]{2}|[0-9][-.:][0-9]{3}")
_BEFORE_A_TITLE = re.compile(r"(?! or | and )[ :–-]{0,4}(?=\w)")
_DIGIT = re.compile("[0-9]")
_SPACES = "\u3000\xa0\u2009\u200b\u202f\ufeff"  # wide, unbreakable, thin and invisible
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, _SPACES), 0x20)

_recent: deque["Names"] = deque(maxlen=2)


def half_width(text: str) -> str:
    """`text` with full-width letters and punctuation narrowed. Every character keeps its position."""
    return text if text.isascii() else text.translate(_HALF_WIDTH)


class Names:
    """The ids and codes of a catalogue. An id wins over a code, and an exact spelling over a loose one."""

    def __init__(self, courses: pl.DataFrame) -> None:
        self.courses = courses

    @cached_property
    def _spellings(self) -> pl.DataFrame:
        """The `_forms` of every id and code, with those that win last."""
        ids, courses = _id_forms(self.courses).sort("id"), self.courses
        if not (has_code := courses["code"] != "").any():
            return ids.reverse()
        # Reruns share a code: it stands for one that is on offer, if any is.
        codes = _code_forms(courses).with_columns(courses["hidden"]).filter(has_code).sort("hidden", "id")
        return pl.concat([ids, codes.drop("hidden")]).reverse()

    @cached_property
    def _exact(self) -> dict[str, str]:
        return _ids_by(self._spellings, "name")

    @cached_property
    def _loose(self) -> dict[str, str]:
        return _ids_by(self._spellings, "atoms")

    @cached_property
    def by_title(self) -> dict[str, str]:
        """The id for each title, in lower case, that one course alone has."""
        titles = _title_forms(self.courses)
        return _ids_by(titles.filter(titles["title"].is_unique()), "title")

    @cached_property
    def codes(self) -> Codes:
        """The names that are a subject and a number."""
        regular = self._spellings.select("subject", "number", "id").drop_nulls()
        return Codes(*(column.to_list() for column in regular))

    @cached_property
    def _irregular(self) -> pl.DataFrame:
        """The other names, such as "18.06", "intro-to-sql" and "线性代数"."""
        return self._spellings.filter(self._spellings["number"].is_null())

    @cached_property
    def _irregular_ids(self) -> dict[str, str]:
        return _ids_by(self._irregular, "atoms")

    @cached_property
    def _longest(self) -> dict[str, int]:
        """For the first atom of an irregular name, the most atoms that such a name has."""
        return {key.partition(" ")[0]: key.count(" ") + 1 for key in sorted(self._irregular_ids, key=_spaces)}

    @cached_property
    def _openings(self) -> frozenset[str]:
        """The first two atoms of each irregular name. Most texts hold none of them."""
        return frozenset(" ".join(key.split()[:2]) for key in self._irregular_ids)

    @cached_property
    def _shapes(self) -> frozenset[str]:
        """The forms that irregular names take, by which an unknown one is recognised."""
        if 2 * len(self._irregular) < len(self._spellings):
            return frozenset()  # they are exceptions in a catalogue of codes
        names = self._irregular["name"].str.replace_all("[0-9]+", "9").unique()
        return frozenset(_shape(name) for name in names if _WORDS.fullmatch(name))

    @property
    def style(self) -> tuple[object, ...]:
        """All that decides, besides the names and their subjects, what in a text is taken for a course."""
        return bool(self.codes.subjects), self.codes.fewest_digits, self._shapes, self.all_have_digits

    @cached_property
    def all_have_digits(self) -> bool:
        return self._irregular["name"].str.contains("[0-9０-９]").all()

    @cached_property
    def _titles(self) -> dict[str, str]:
        ids, titles = self.courses["course_id"], self.courses["title"].str.to_lowercase()
        return dict(zip(ids.to_list(), titles.to_list(), strict=True))

    @cached_property
    def _code_of(self) -> dict[str, str]:
        return dict(self.courses.filter(pl.col("code") != "").select("course_id", "code").iter_rows())

    def code_of(self, course: str) -> str | None:
        """The course's code, or its id if it has none; None if the catalogue lacks it."""
        return self._code_of.get(course, course) if course in self._exact else None

    def subject_of(self, course: str) -> str:
        """As its code or id has it, with any space before the number; empty if there is none."""
        code = re.match(CODE, half_width(self._code_of.get(course, course)))
        return code[1] if code else ""

    def resolve(self, name: str) -> str | None:
        """The id of the course with this id or code."""
        return self._exact.get(name) or self._loose.get(" ".join(_ATOMS.findall(half_width(name).lower())))

    def mentions(self, text: str) -> list[Mention]:
        """From left to right, the longest name at each place. `text` has been through `half_width`."""
        if self.all_have_digits and not _DIGIT.search(text):
            return []
        found = list(self.codes.mentions(text))
        if not self.codes.subjects:
            found = [mention._replace(certain=False) for mention in found]
        if self._longest:
            irregular = list(self._irregular_mentions(text))
            # The first wins a tie: the 110 of "MATH 104, 110" is MATH 110, and not the course whose id is 110.
            found = found + irregular if self.codes.subjects else irregular + found
            found += self._unknown_mentions(text)
            found.sort(key=lambda mention: (mention.start, -mention.stop))
        mentions: list[Mention] = []
        for mention in found:
            if not mentions or mention.start >= mentions[-1].stop:
                mentions.append(self._with_title(mention, text))
        return mentions

    def _with_title(self, mention: Mention, text: str) -> Mention:
        """Take in the course's title where it follows the code, so that its words are not read as logic."""
        if not isinstance(mention.logic, Course):
            return mention
        written = text[mention.start : mention.stop]
        course = mention.logic.key if written.isdigit() else self._exact.get(written, mention.logic.key)
        if (gap := _BEFORE_A_TITLE.match(text, mention.stop)) and (title := self._titles.get(course)):
            stop = gap.end() + len(title)
            if text[gap.end() : stop].lower() == title != course.lower() and not _inside_word(text, stop):
                return Mention(mention.start, stop, Course(course))
        return mention if course == mention.logic.key else mention._replace(logic=Course(course))

    def _irregular_mentions(self, text: str) -> Iterator[Mention]:
        words = _ATOMS.findall(text.lower())
        if self._openings.isdisjoint(words) and self._openings.isdisjoint(map(" ".join, pairwise(words))):
            return
        atoms = list(_ATOMS.finditer(text))
        words = [atom[0].lower() for atom in atoms]
        for at, word in enumerate(words):
            for count in range(min(self._longest.get(word, 0), len(atoms) - at), 0, -1):
                if course := self._irregular_ids.get(" ".join(words[at : at + count])):
                    start, stop = atoms[at].start(), atoms[at + count - 1].end()
                    if not (_inside_word(text, start) or _inside_word(text, stop)):
                        written = text[start:stop]
                        certain = _DISTINCTIVE.search(written) or ("-" in written and written in self._exact)
                        yield Mention(start, stop, Course(course), bool(certain))
                        break

    def _unknown_mentions(self, text: str) -> Iterator[Mention]:
        for word in _WORDS.finditer(text) if self._shapes else ():
            if (word[0].isupper() or not word[0].isalpha()) and _shape(word[0]) in self._shapes:
                yield Mention(*word.span(), Course(word[0]), False)


def names_of(courses: pl.DataFrame) -> Names:
    """The last two are kept, since a change asks several times about the catalogue before it and after it."""
    table = courses.select(NAMING)
    names = next((kept for kept in tuple(_recent) if kept.courses.equals(table)), None) or Names(table)
    if not _recent or _recent[-1] is not names:
        _recent.append(names)
    return names


@incremental("course_id")
def _id_forms(courses: pl.DataFrame) -> pl.DataFrame:
    return _forms(courses, "course_id")


@incremental("course_id", "code")
def _code_forms(courses: pl.DataFrame) -> pl.DataFrame:
    return _forms(courses, "code")


def _forms(courses: pl.DataFrame, column: str) -> pl.DataFrame:
    """id, name, atoms, subject, number: each name in the `column`. The last two are null if it is irregular."""
    name = pl.col(column).str.normalize("NFKC")
    parts = name.str.extract_groups(CODE).struct.rename_fields(["subject", "number"]).struct.unnest()
    atoms = name.str.to_lowercase().str.extract_all(_ATOM).list.join(" ")
    return courses.select(parts, id="course_id", name=column, atoms=atoms)


@incremental("course_id", "title")
def _title_forms(courses: pl.DataFrame) -> pl.DataFrame:
    return courses.select(pl.col("title").str.normalize("NFKC").str.to_lowercase(), id="course_id")


def _ids_by(forms: pl.DataFrame, column: str) -> dict[str, str]:
    return dict(zip(forms[column].to_list(), forms["id"].to_list(), strict=True))


def _spaces(key: str) -> int:
    return key.count(" ")


def _shape(name: str) -> str:
    return re.sub("[0-9]+", "9", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", name)))


def _inside_word(text: str, at: int) -> bool:
    """Whether the place is between two letters or digits, or beside the point of a number such as 3.5."""
    pair = text[at - 1 : at + 1]
    if len(pair) == 2 and pair.isascii() and pair.replace("_", "a").isalnum():
        return True
    return "." in pair and bool(re.search(r"[0-9]\.[0-9]", text[max(at - 2, 0) : at + 2]))
