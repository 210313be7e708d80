"""Finds the courses that a text names by subject and number, in full ("CHEM 102") or for short ("or 202", "-B")."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from coursewise.requirements.logic import Course, Gate, Logic, all_of, any_of

CODE = r"^([A-Za-z][A-Za-z&]{0,11}(?:[ _.-][A-Za-z&]{1,8}){0,2}[ _.-]?)([0-9]{1,6}(?:[A-Za-z][A-Za-z0-9]{0,3})?)$"

_NUMBER = re.compile(r"([0-9]+)(?:(?!(?i:or|and)(?![a-z])|[A-Z][a-z]{2})[A-Za-z][A-Za-z0-9]{0,3}?(?=$|[^A-Za-z0-9]))?")
_SUBJECT_WORDS = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z][A-Za-z&]*(?:[ _.-][A-Za-z&]+){0,2}(?:[_.-]| {0,2}[(\[]?)$)")
_OTHER_SUBJECT = re.compile(r"\b([A-Z]{2,8})(?: ?/ ?| or | ?\((?:or|formerly) )$")
_NOT_SUBJECTS = re.compile(r"AND|OR|OF|IN|TO|ONE|TOEFL|IELTS|SAT|ACT|GRE|GMAT|GPA|WAM|ISO|UOC|YEAR|LEVEL|GRADE|THEN")
_JOINT = r"(?:[,;/&+|(\[、或者和及与]|\b(?:and|or|either|both|of|from|in)\b)"
_ONLY_JOINTS = re.compile(rf"(?i)(?:[ )\]]|{_JOINT})*")
_ASIDE = re.compile(r"\([^()]*\)")
_ENDS_IN_JOINT = re.compile(rf"(?i){_JOINT} *$")
_QUANTITY = re.compile(
    r"(?i)(?:- (?:or|and|and/or) [0-9]+|(?<=00)(?: or |/)[0-9]+00)?[- ]?level\b"
    r"|[- ]?(?:hours?|hrs|credits|credit (?:hours|points)|units?|uoc|cp|points)\b"
    r"| ?(?:%|学分|学时|分|门|\.[0-9])"
)
ENDS_A_CODE = re.compile(
    r"(?i) *(?:$|[^\w ]|[^\x00-\x7f]|(?:or(?! (?:more|better|higher|above))|and|with|is|are|may|must|recommended)\b)"
)
_NUMBERS_AN_OPTION = re.compile(r"\) \w")  # the 2 of "1) A and 2) B"
_NEXT_PART = re.compile(r"(?:([-–]| ?/)|, (?:and |or )?| (?:and|or|&) )([A-Z]{1,2}|(?<=1/)[A-Z]2)(?![\w+])")
_RANGE = re.compile(r"(?:[-–]| (?:[-–]|to|through) )(?:([A-Z]{2,8}) ?)?([0-9]{1,6})([A-Z]{0,2})\b")
_GOES_ON = re.compile(f"{_NEXT_PART.pattern}|{_RANGE.pattern}")
WILDCARD = re.compile("[0-9]X[0-9]")
_SCHOOL_YEARS = ("10", "11", "12", "20", "30", "31")  # as in "CHEM 12", where the catalogue's numbers are longer
_MOST_DIGITS = 6
_LONGEST_GAP = 80  # characters between a code and a bare number that shares its subject
_LONGEST_SEQUENCE = 4  # a range of more courses is a choice among them


class Mention(NamedTuple):
    start: int
    stop: int
    logic: Logic[str]  # of ids, or of codes as written where the catalogue lacks them; empty for a school subject
    certain: bool = True  # False when it could as well be an ordinary word or number, like "python" or "12"


class Subjects(NamedTuple):
    """What stands before a number: "MATH ", or both of "CA (or FPA) "."""

    names: tuple[str, ...]
    length: int  # of the text that they take up
    guessed: bool = False  # spelt out, as "Physics" is for PHYS


def key_of(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


class Codes:
    def __init__(self, subjects: list[str], numbers: list[str], ids: list[str]) -> None:
        """Each code's subject, as written with its trailing space, its number and its course. The last one wins."""
        self.subjects = {key_of(subject): subject for subject in sorted(set(subjects))}
        spelling = {subject: self.subjects[key_of(subject)] for subject in set(subjects)}
        codes = zip(map(spelling.__getitem__, subjects), map(str.upper, numbers), strict=True)
        self._ids = dict(zip(codes, ids, strict=True))
        self.fewest_digits = min(map(_digit_count, set(numbers)), default=3)
        self._logics: dict[tuple[tuple[str, ...], str], Logic[str]] = {}
        self._subjects_before: dict[str, Subjects | None] = {}

    def mentions(self, text: str) -> Iterator[Mention]:
        """From left to right."""
        subjects: tuple[str, ...] = ()
        reached = last_digits = 0
        for number in _NUMBER.finditer(text):
            start, stop = number.span()
            if start < reached or len(number[1]) > _MOST_DIGITS or _QUANTITY.match(text, number.end(1)):
                continue
            gap = text[max(reached, start - _LONGEST_GAP) : start]
            named = self._subjects_ending(gap)
            if not named and subjects and subjects[-1][-1].isalpha() and gap.endswith(f" {subjects[-1][-1]}"):
                gap, start = gap[:-1], start - 1  # the second W of "COMS W3134 or W3137"
            if named and self._is_code(named, number):
                subjects = named.names
                # The bracket of "GGR(101, 102)" is left for the grammar to read.
                start -= 0 if gap.endswith(("(", "[")) else named.length
            elif named and self.fewest_digits > 2 and number[0] in _SCHOOL_YEARS:
                yield Mention(start - named.length, reached := stop, all_of([]))
                subjects = ()
                continue
            elif not (
                subjects and start - reached <= _LONGEST_GAP and self._borrows(subjects, gap, number, last_digits)
            ):
                continue
            last_digits = len(number[1])
            if not _GOES_ON.match(text, stop):
                yield Mention(start, reached := stop, self._course(subjects, number[0]))
                continue
            for mention in self._series(subjects, start, number):
                reached = mention.stop
                yield mention

    def _find(self, subject: str, number: str) -> str | None:
        """A code may leave out a suffix for weight and campus (CSC148 for CSC148H1), but may never add one."""
        code = (subject, number.upper())
        return self._ids.get(code) or self._short_forms.get(code)

    def _course(self, subjects: tuple[str, ...], number: str) -> Logic[str]:
        if (logic := self._logics.get((subjects, number))) is None:
            logic = self._logics[subjects, number] = self._look_up(subjects, number)
        return logic

    def _look_up(self, subjects: tuple[str, ...], number: str) -> Logic[str]:
        if len(subjects) == 1:
            course = self._find(subjects[0], number)
            return Course(course) if course else self._matching(subjects[0], number) or Course(subjects[0] + number)
        return any_of(self._course((subject,), number) for subject in subjects)

    def _matching(self, subject: str, number: str) -> Logic[str]:
        """In "MATH2X21" the X stands for any digit."""
        numbers = (number.replace("X", digit, 1) for digit in "0123456789") if WILDCARD.search(number) else ()
        return any_of(Course(course) for one in numbers if (course := self._find(subject, one)))

    def _knows(self, subjects: tuple[str, ...], number: str) -> bool:
        return bool(self._find(subjects[-1], number)) or any(
            self._find(subject, number) or self._matching(subject, number) for subject in subjects
        )

    @cached_property
    def _short_forms(self) -> dict[tuple[str, str], str]:
        suffixed = sorted(
            (code for code in self._ids if code[1][-2:-1].isalpha() and code[1][-1].isdigit()), reverse=True
        )
        return {(subject, number[:-cut]): self._ids[subject, number] for subject, number in suffixed for cut in (1, 2)}

    @cached_property
    def _in_order(self) -> list[tuple[str, int, str]]:
        return sorted((subject, int(number[: _digit_count(number)]), number) for subject, number in self._ids)

    def _subjects_ending(self, gap: str) -> Subjects | None:
        if gap not in self._subjects_before:
            self._subjects_before[gap] = self._read_subjects(gap)
        return self._subjects_before[gap]

    def _read_subjects(self, gap: str) -> Subjects | None:
        tail = gap[:-2] + " " * 2 if gap.endswith(") ") and "(" in gap else gap  # "CA (or FPA) "
        starts = [found.start() for found in _SUBJECT_WORDS.finditer(tail, max(len(tail) - 32, 0))]
        if not starts:
            return None
        start = next((at for at in starts if key_of(tail[at:]) in self.subjects), starts[-1])
        written = tail[start:].rstrip("([")
        word = written.rstrip(" _.-")
        if (subject := self.subjects.get(key_of(word))) is None:
            if word.istitle() or word.endswith("s"):
                return self._spelt_out(gap, starts[-2:])
            if not word.isupper() or not 1 < len(word) < 9 or _NOT_SUBJECTS.fullmatch(word):
                return None
        names = [subject or word + " " * written.endswith(" ")]
        while (other := _OTHER_SUBJECT.search(gap, 0, start)) and not _NOT_SUBJECTS.fullmatch(other[1]):
            if gap[: other.start()] == " " and other[1].lower() not in self.subjects:
                break  # a section of the course before: "MUS 320 WP or MUS 321"
            names.insert(0, self.subjects.get(other[1].lower(), other[1] + " "))
            start = other.start()
        return Subjects(tuple(names), len(gap) - start) if tail is gap or len(names) > 1 else None

    def _spelt_out(self, gap: str, starts: list[int]) -> Subjects | None:
        """The subject that the last two words abbreviate to (COM SCI or CS), or else the last one (PHYS)."""
        for start in starts:
            *first, last = words = re.findall("[A-Za-z]+", gap[start:])
            if not first:
                keys = [last[:size] for size in range(len(last) - 1, 2, -1)]
            elif all(map(str.istitle, words)):
                keys = [first[0][:one] + last[:other] for one, other in ((4, 3), (3, 3), (1, 1))]
            else:
                continue
            if subject := next(filter(None, (self.subjects.get(key.lower()) for key in keys)), None):
                return Subjects((subject,), len(gap) - start, True)
        return None

    def _is_code(self, subjects: Subjects, number: re.Match[str]) -> bool:
        if self._knows(subjects.names, number[0]):
            return True
        if subjects.guessed:
            return False
        # "CS25" is a major, in a catalogue that writes "CS 25" for a course.
        spaced = number.string[number.start() - 1] == " "
        in_style = spaced or (key_of(subjects.names[-1]) in self.subjects and not subjects.names[-1].endswith(" "))
        return len(number[1]) >= 3 or (len(number[1]) >= self.fewest_digits and in_style)

    def _borrows(self, subjects: tuple[str, ...], gap: str, number: re.Match[str], last_digits: int) -> bool:
        """Whether a bare number is a course: the 202 of "CHEM 102 or 202", but not the 2 of "CHEM 6 or 2 years"."""
        if not _ENDS_IN_JOINT.search(gap) or ". " in gap:
            return False
        if len(number[0]) == 1 and _NUMBERS_AN_OPTION.match(number.string, number.end()) and "1)" in number.string:
            return False
        digits, known = len(number[1]), self._knows(subjects, number[0])
        distinctive = digits > 2 or number[0][digits:].isupper()
        if known and distinctive:
            return True
        alone_in_brackets = gap.endswith("(") and number.string.startswith(")", number.end())
        if alone_in_brackets or not _ONLY_JOINTS.fullmatch(_ASIDE.sub("", gap)):
            return False
        plausible = known or digits == last_digits or digits >= self.fewest_digits < 3
        return plausible and (distinctive or bool(ENDS_A_CODE.match(number.string, number.end())))

    def _series(self, subjects: tuple[str, ...], start: int, number: re.Match[str]) -> Iterator[Mention]:
        """The course, and those that continue it: "137A-B-C", "2A–D", "301–308"."""
        text, (digits, stop) = number.string, (number[1], number.end())
        first = Mention(start, stop, self._course(subjects, number[0]))
        if (last := _RANGE.match(text, stop)) and (mentions := self._range(subjects, first, int(digits), last)):
            yield from mentions
            return
        yield first
        letter = number[0][len(digits) :]
        while part := _NEXT_PART.match(text, stop):
            stop = part.end()
            if not (letter.isalpha() or (part[0].lstrip()[0] == "/" and self._knows(subjects, digits + part[2]))):
                break  # only a known part may follow a plain number: "STAT 7/L"
            if key_of(part[2]) in self.subjects and not self._knows(subjects, digits + part[2]):
                break
            if not (part[1] or (self._knows(subjects, digits + part[2]) and ENDS_A_CODE.match(text, stop))):
                break
            letters = [part[2]]
            if part[1] in ("-", "–") and part.start() == number.end() and not text.startswith(("-", "–"), stop):
                between = map(chr, range(ord(letter[0]) + 1, ord(part[2][0])))
                letters[:0] = [one for one in between if self._knows(subjects, digits + one)]
            yield Mention(part.start(2), stop, all_of(self._course(subjects, digits + one) for one in letters))

    def _range(self, subjects: tuple[str, ...], first: Mention, low: int, last: re.Match[str]) -> list[Mention]:
        subject, high = subjects[-1], int(last[2])
        if high < low or key_of(last[1] or subject) != key_of(subject) or _QUANTITY.match(last.string, last.end()):
            return []
        span = slice(*(bisect_left(self._in_order, (subject, bound)) for bound in (low, high + 1)))
        members = [Course(self._ids[subject, number]) for _, _, number in self._in_order[span]]
        if len(members) > _LONGEST_SEQUENCE and high - low >= _LONGEST_SEQUENCE:
            return [Mention(first.start, last.end(), any_of(members))]
        inner = (str(number) for number in range(low + 1, high)) if high - low < _LONGEST_SEQUENCE else ()
        numbers = [*(number for number in inner if self._knows(subjects, number)), last[2] + last[3]]
        later = all_of(self._course(subjects, number) for number in numbers)
        return [first, Mention(last.start(1 if last[1] else 2), last.end(), later)]


def is_range(logic: Logic[str]) -> bool:
    """Whether a mention is a choice among many courses, as "MATH 300-399" is, and so names none of them."""
    return isinstance(logic, Gate) and logic.need == 1 and len(logic.parts) > _LONGEST_SEQUENCE


def _digit_count(number: str) -> int:
    return len(number) - len(number.lstrip("0123456789"))
