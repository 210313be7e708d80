"""Turns the tokens of a text into terms, and those into and/or logic.

Anything that is no course of the role being read is struck out, so "CS 225 or consent of instructor" requires CS 225.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from coursewise.requirements.codes import is_range
from coursewise.requirements.evidence import Inquiry
from coursewise.requirements.groups import read_groups
from coursewise.requirements.lists import Link, Term
from coursewise.requirements.logic import NOTHING, Course, Logic, all_of, any_of
from coursewise.requirements.tokens import QUANTIFIERS, WORDS, Token
from coursewise.requirements.vocabulary import Kind

_PUNCTUATION = {Kind.COMMA: 1, Kind.SEMICOLON: 2, Kind.STOP: 3}
_LINKS = {  # by the strength of the punctuation, for no joiner, "or" and "and"
    None: (Link.AND, Link.COMMA, Link.SEMICOLON, Link.STOP),
    Kind.OR: (Link.OR, Link.COMMA_OR, Link.SEMICOLON_OR, Link.STOP_OR),
    Kind.AND: (Link.AND, Link.COMMA_AND, Link.SEMICOLON_AND, Link.STOP),
}


@dataclass
class Reader:
    value: Callable[[Token], Logic[str]]  # what a course or a school subject counts as
    is_borrowed: Callable[[Token], bool]
    inquiry: Inquiry

    def read(self, tokens: list[Token]) -> Logic[str]:
        return self._bracket(iter(_quantifiers_first(tokens)), _looser_joiners(tokens), outermost=True)[0]

    def _bracket(self, tokens: Iterator[Token], looser: set[str], outermost: bool = False) -> tuple[Logic[str], bool]:
        """The logic up to the closing bracket, and whether it is an alternative to what precedes the bracket."""
        terms = _Terms(self.inquiry)
        count, alternative, branches = 0, False, 0
        for count, token in enumerate(tokens, 1):
            kind = token.kind
            if kind is Kind.COURSE or kind is Kind.SCHOOLING:
                terms.add(self.value(token), borrowed=kind is Kind.COURSE and self.is_borrowed(token))
            elif kind is Kind.OR or kind is Kind.AND:
                alternative = alternative or (count == 1 and kind is Kind.OR)
                terms.separate(int(token.text in looser), kind)
            elif kind in _PUNCTUATION:
                terms.separate(_PUNCTUATION[kind])
            elif kind is Kind.OPEN:
                terms.add_bracket(*self._bracket(tokens, looser))
            elif kind is Kind.CLOSE and not outermost:
                break
            elif kind is Kind.IF:  # "If undergraduate then A. If graduate then B."
                terms.separate(_PUNCTUATION[Kind.STOP] if branches else 0, Kind.OR if branches else None)
                branches += 1
            else:
                terms.note(token)
        return read_groups(terms.finish(), self.inquiry), alternative


@dataclass
class _Terms:
    """Gathers the terms of one bracket. Within a phrase, slashes bind tightest and whatever else adjoins is added."""

    inquiry: Inquiry
    done: list[Term] = field(default_factory=list)
    term: Term | None = None
    parts: list[Logic[str]] = field(default_factory=list)
    last: Kind | None = None  # of the latest token of the phrase
    slashed: bool = False
    strength: int = 0
    joiner: Kind | None = None

    def separate(self, strength: int, joiner: Kind | None = None) -> None:
        self._end_phrase()
        self.strength, self.joiner = max(self.strength, strength), joiner or self.joiner

    def add(self, logic: Logic[str], borrowed: bool = False) -> None:
        term = self._phrase()
        term.borrowed = term.borrowed or (borrowed and not self.parts)
        term.ranged = is_range(logic)
        if self.slashed and self.parts:
            together = self.inquiry.companions(self.parts[-1], logic)
            self.parts[-1] = (all_of if together else any_of)([self.parts[-1], logic])
        elif logic:
            self.parts.append(logic)
        self.last, self.slashed = Kind.COURSE, self.slashed and not logic

    def add_bracket(self, logic: Logic[str], alternative: bool) -> None:
        renamed = self.last is Kind.COURSE and (isinstance(logic, Course) or logic.need == 1)  # "CS 101 (MATH 101)"
        self.slashed = self.slashed or (bool(logic) and (alternative or renamed))
        self.add(logic)
        self.last = Kind.CLOSE

    def note(self, token: Token) -> None:
        """Any token that neither separates nor names."""
        kind = token.kind
        if kind in QUANTIFIERS:
            self._mark().quantifier = (kind, token.text)
        elif kind is Kind.ITEM:
            self._mark().item = token.text.lower().strip("().")
        elif kind is Kind.LABEL:
            self.separate(0 if self.joiner else _PUNCTUATION[Kind.STOP])
        elif kind is Kind.COLON:
            self._drop_preamble()
        elif kind is Kind.PLUS:
            self.slashed = False
        elif kind is Kind.SLASH:
            self.slashed = True
        elif kind is Kind.DASH:
            self._phrase().sequence = True
        elif kind is Kind.BEFORE_OR_WITH and not self.parts:
            self._phrase().fresh = True
        elif kind is Kind.EQUIVALENT or kind is Kind.WAIVER:
            self._phrase().instead = kind
        elif kind in WORDS and not self.parts:
            self._phrase().wordy = True
        self.last = kind

    def finish(self) -> list[Term]:
        self._end_phrase()
        return self.done or [Term(Link.AND, NOTHING)]

    def _phrase(self) -> Term:
        if self.term is None:
            self.term = Term(_LINKS[self.joiner][self.strength], NOTHING)
            self.strength, self.joiner = 0, None
        return self.term

    def _end_phrase(self) -> None:
        if self.term:
            self.term.logic = self.parts[0] if len(self.parts) == 1 else all_of(self.parts)
            self.term.instead = None if self.parts else self.term.instead
            self.done.append(self.term)
        self.term, self.parts, self.last, self.slashed = None, [], None, False

    def _mark(self) -> Term:
        """A term without logic for a quantifier or a letter. Words just before it are part of it."""
        if self.parts:
            self.separate(0, Kind.OR if self.slashed else None)
        term = self._phrase()
        self._end_phrase()
        return term

    def _drop_preamble(self) -> None:
        """Forget the words between a quantifier and its colon: "one of these courses or their equivalents: A, B"."""
        for at in reversed(range(len(self.done))):
            if self.parts or self.done[at].logic:
                return
            if self.done[at].quantifier:
                del self.done[at + 1 :]
                self.term, self.strength, self.joiner = None, 0, None
                return


def _looser_joiners(tokens: list[Token]) -> set[str]:
    """Joiners that bind as if a comma came first: "|" beside "&", and "OR" in capitals beside "and" that is not."""
    looser = {"|", "||"}
    if {"AND", "OR"}.isdisjoint([token.text for token in tokens]):
        return looser
    written, depth = set(), 0
    for last, token in pairwise(tokens):
        depth += (last.kind is Kind.OPEN) - (last.kind is Kind.CLOSE)
        if token.kind in _LINKS and last.kind is Kind.COURSE and not depth:
            written.add(token.text)
    if "and" in written and "AND" not in written:
        looser.add("OR")
    if "or" in written and "OR" not in written:
        looser.add("AND")
    return looser


def _quantifiers_first(tokens: list[Token]) -> list[Token]:
    """Move a quantifier that follows its list, as Chinese ones do, to the front of it."""
    moved: list[Token] = []
    for token in tokens:
        if token.kind is Kind.SOME_OF_THOSE:
            moved.insert(_start_of_list(moved), Token(Kind.SOME_OF, token.start, token.stop, token.text))
        else:
            moved.append(token)
    return moved


def _start_of_list(tokens: list[Token]) -> int:
    """Back to the start of the clause, or to a comma or "and" that has two courses after it. "、" is within lists."""
    courses = 0
    for at in range(len(tokens), 0, -1):
        token = tokens[at - 1]
        pause = (token.kind is Kind.AND or token.text == ",") and courses > 1
        if pause or token.kind in (Kind.SEMICOLON, Kind.STOP, Kind.LABEL):
            return at
        courses += token.kind is Kind.COURSE
    return 0
