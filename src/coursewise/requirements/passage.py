"""A text with its courses masked. Most cells of a catalogue then read alike, so each wording is analysed once."""

import re
from dataclasses import dataclass

from coursewise.requirements.codes import Mention
from coursewise.requirements.logic import courses_in
from coursewise.requirements.names import Names, half_width
from coursewise.requirements.tokens import SEPARATORS, tokenize, units
from coursewise.requirements.vocabulary import Kind

_COUNTS = re.compile(r" (?:of|from)\b")  # the 2 of "2 of 1, 2, 3"
_ENDS_A_PHRASE = SEPARATORS | {Kind.OPEN, Kind.CLOSE, Kind.LABEL, Kind.SLASH}


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    masked: str  # in half-width characters, with "#" for each course and "§" for each school subject
    mentions: tuple[Mention, ...]

    def written(self, start: int, stop: int) -> str:
        """The original words of a stretch of the masked text."""
        return self.text[self._unmasked(start) : self._unmasked(stop)]

    def _unmasked(self, at: int) -> int:
        count = self.masked.count("#", 0, at) + self.masked.count("§", 0, at)
        return at + sum(mention.stop - mention.start - 1 for mention in self.mentions[:count])


def find_courses(text: str, names: Names) -> Passage:
    narrow = half_width(text)
    mentions = names.mentions(narrow)
    narrow = narrow.replace("#", " ").replace("§", " ")
    if not all(mention.certain for mention in mentions):
        found = [one for one in mentions if one.certain or not _COUNTS.match(narrow, one.stop)]
        mentions = _outside_prose(narrow, found)
        if names.codes.subjects:
            mentions = _without_figures(narrow, found, mentions, names)
    return Passage(text, _mask(narrow, mentions), tuple(mentions))


def _mask(text: str, mentions: list[Mention]) -> str:
    pieces, at = [], 0
    for mention in mentions:
        pieces += [text[at : mention.start], "#" if mention.logic else "§"]
        at = mention.stop
    return "".join(pieces) + text[at:]


def _outside_prose(text: str, mentions: list[Mention]) -> list[Mention]:
    """ "12" and "python" are courses in "12 and python", but not in "12 hours" or "knowledge of python"."""
    in_prose: set[int] = set()
    for phrase in units(tokenize(_mask(text, mentions)), _ENDS_A_PHRASE):
        if any(token.kind is Kind.WORD and not token.text.isdigit() for token in phrase):
            in_prose.update(token.mention for token in phrase)
    return [mention for at, mention in enumerate(mentions) if mention.certain or at not in in_prose]


def _without_figures(text: str, found: list[Mention], kept: list[Mention], names: Names) -> list[Mention]:
    """A text that uses codes, or has a number in its prose ("a score of 3, 4 or 5"), does not name courses by number.

    A course that has no code is the exception.
    """

    def is_figure(mention: Mention) -> bool:
        written = text[mention.start : mention.stop]
        return not mention.certain and written.isdigit() and names.code_of(written) != written

    coded = (course.key for one in found if text[one.start].isalpha() for course in courses_in(one.logic))
    uses_codes = any(names.code_of(course) not in (None, course) for course in coded)
    if uses_codes or any(map(is_figure, set(found).difference(kept))):
        return [mention for mention in kept if not is_figure(mention)]
    return kept
