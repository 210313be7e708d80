"""A text with its courses masked. Most cells of a catalogue then read alike, so each wording is analysed once."""

import re
from dataclasses import dataclass

from coursewise.requirements.codes import Mention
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
        mentions = _outside_prose(
            narrow, [one for one in mentions if one.certain or not _COUNTS.match(narrow, one.stop)]
        )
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
