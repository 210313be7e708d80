"""Cuts a prerequisites text into courses, separators, markers and other words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from coursewise.requirements.names import Mention, Names
from coursewise.requirements.vocabulary import KINDS, NUMBERS, WORDING, Kind

SEPARATORS = (Kind.PLUS, Kind.OR, Kind.AND, Kind.COMMA, Kind.SEMICOLON, Kind.STOP)
_SUBJECT_AND_NUMBER = re.compile(r"([A-Za-z]+[ _-]?)([0-9]{3,4})[A-Za-z]?")
_QUANTITY = re.compile(r"(?i)(?:- (?:or|and) [0-9]+)?[- ]?(?:level|hours|credits)\b")
_FARTHEST_NUMBER = 80  # characters between a code and a bare number that shares its subject
_BETWEEN_COURSES = {"/": Kind.OR, "+": Kind.AND}


class Role(Enum):
    REQUIRED = auto()
    CONCURRENT = auto()  # required, before or at the same time
    ADVISED = auto()
    CONDITION = auto()  # part of a condition that the logic does not hold


@dataclass(slots=True)
class Token:
    kind: Kind
    start: int
    stop: int
    text: str  # a course's id; otherwise as written, in lower case
    role: Role = Role.REQUIRED

    @property
    def count(self) -> int:
        """How many courses a quantifier asks for."""
        if digit := re.search("[1-9]", self.text):
            return int(digit[0])
        return next((number for word, number in NUMBERS.items() if word in self.text), 1)


def tokenize(text: str, mentions: list[Mention], names: Names) -> list[Token]:
    """`text` has been through `half_width`, and `mentions` are the names found in it."""
    # In a table "A|B" is a list. It is "or" only where it is spaced or doubled, or beside "&" or brackets.
    if not re.search(r"[&(]|\s\||\|[\s|]", text):
        text = text.replace("|", ";")
    tokens = _cut(text, mentions, names)
    doubtful = {mention.start for mention in mentions if not mention.certain}
    latest: tuple[re.Match[str], int] | None = None  # the last code written in full, and where its list has got to
    for unit in units(tokens, (*SEPARATORS, Kind.OPEN, Kind.CLOSE)):
        # "12" and "python" are courses in "12 and python", but not in "12 hours" or "knowledge of python".
        prose = any(token.kind is Kind.WORD and not token.text.isdigit() for token in unit)
        for token in unit:
            if latest and (course := _same_subject(token, latest, text, names)):
                token.kind, token.text, latest = Kind.COURSE, course, (latest[0], token.stop)
            elif token.kind is Kind.COURSE and (
                (token.start in doubtful and prose) or _QUANTITY.match(text, token.stop)
            ):
                token.kind = Kind.WORD
            elif token.kind is Kind.COURSE:
                code = _SUBJECT_AND_NUMBER.match(text, token.start)
                latest = (code, token.stop) if code else None
    return _join_neighbours(tokens, text)


def units(tokens: list[Token], separators: tuple[Kind, ...]) -> Iterator[list[Token]]:
    """The runs of tokens between separators."""
    unit: list[Token] = []
    for token in tokens:
        if token.kind not in separators:
            unit.append(token)
        elif unit:
            yield unit
            unit = []
    if unit:
        yield unit


def _cut(text: str, mentions: list[Mention], names: Names) -> list[Token]:
    wording = re.compile(WORDING)
    tokens: list[Token] = []
    at = 0
    for mention in [*mentions, Mention(len(text), len(text), "", True)]:
        # Wording wins over a doubtful name that it covers: the "2" of "2 of", the "3" of "3.5".
        end = mention.start if mention.certain else len(text)
        while at <= mention.start and (found := wording.search(text, at, end)):
            if found.start() > mention.start or (found.start() == mention.start and found.end() <= mention.stop):
                break
            tokens.append(Token(KINDS[(found.lastindex or 0) - 1], found.start(), found.end(), found[0].lower()))
            at = found.end()
        if mention.course and at <= mention.start:
            at = names.past_title(mention.course, text, mention.stop)
            tokens.append(Token(Kind.COURSE, mention.start, at, mention.course))
    return tokens


def _same_subject(token: Token, latest: tuple[re.Match[str], int], text: str, names: Names) -> str | None:
    """The course that a bare number stands for: the 202 of "CHEM 102 or 202", but not that of "or 200 level"."""
    code, stop = latest
    if not token.text.isdigit() or len(token.text) != len(code[2]) or token.start - stop > _FARTHEST_NUMBER:
        return None
    between = re.sub(r"\([^()]*\)", "", text[stop : token.start]).lower()
    if not re.fullmatch(r"(?:[\s,;/&、或者和及]|and|or|(?<=, )[0-9]+,)+", between):
        return None
    if _QUANTITY.match(text, token.stop):
        return None
    return names.resolve(code[1] + token.text) or code[1] + token.text


def _join_neighbours(tokens: list[Token], text: str) -> list[Token]:
    """A slash and a plus sign are separators only between two courses."""
    joined = tokens[:1]
    for token in tokens[1:]:
        last = joined[-1]
        if (
            last.kind is token.kind is Kind.COURSE
            and (sign := text[last.stop : token.start].strip()) in _BETWEEN_COURSES
        ):
            joined.append(Token(_BETWEEN_COURSES[sign], last.stop, token.start, sign))
        joined.append(token)
    return joined
