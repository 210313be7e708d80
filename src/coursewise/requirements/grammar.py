"""Joins the required courses of a text into and/or logic.

From the tightest to the loosest: brackets and quantifiers, "or", "and", commas, semicolons, sentences. Anything that
is no required course is struck out, so "CS 225 or consent of instructor" requires CS 225.
"""

from dataclasses import dataclass, replace

from coursewise.requirements.logic import Course, Gate, Logic, all_of, any_of, at_least
from coursewise.requirements.tokens import SEPARATORS, Role, Token
from coursewise.requirements.vocabulary import Kind

_JOINERS = (Kind.AND, Kind.OR)
_QUANTIFIERS = (Kind.SOME_OF, Kind.EITHER, Kind.BOTH)


@dataclass(frozen=True)
class Item:
    logic: Logic[str]
    joiner: Kind | None = None  # the "and" or "or" that leads it
    inner: Kind | None = None  # how its own parts are joined; "A or equivalent" counts as "and"
    fresh: bool = False  # a marker or quantifier begins it, so it is a new demand and no alternative in a list


class Reader:
    """Recursive descent. Each method reads what it can and stops at a looser separator."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._at = 0

    def read(self) -> Logic[str]:
        parts = [self._statements(Kind.STOP)]
        while self._take(Kind.CLOSE):  # a bracket that was never opened, as in "1) ..."
            parts.append(self._statements(Kind.STOP))
        return all_of(parts)

    def _peek(self, ahead: int = 0) -> Kind | None:
        at = self._at + ahead
        return self._tokens[at].kind if at < len(self._tokens) else None

    def _take(self, *kinds: Kind) -> Kind | None:
        kind = self._peek()
        if kind not in kinds:
            return None
        self._at += 1
        return kind

    def _statements(self, separator: Kind) -> Logic[str]:
        """Sentences, or the clauses of one: each adds to all that went before, unless "or" leads it."""
        items: list[Item] = []
        while not items or self._take(separator):
            joiner = self._take(*_JOINERS)
            items.append(Item(self._statements(Kind.SEMICOLON) if separator is Kind.STOP else self._list(), joiner))
        return _fold(items)

    def _list(self) -> Logic[str]:
        items = [self._expression()]
        while self._take(Kind.COMMA):
            items.append(self._expression())
        return _comma_list(items)

    def _expression(self) -> Item:
        """Phrases joined by "and" and "or"."""
        joiner = self._take(*_JOINERS)
        fresh = self._peek() in (Kind.BEFORE_OR_WITH, *_QUANTIFIERS)
        phrases = [Item(self._joined_phrases())]
        formula = False
        while kind := self._take(*_JOINERS):
            formula = formula or self._tokens[self._at - 1].text.startswith("|")
            phrases.append(Item(self._joined_phrases(), kind))
        if len(phrases) == 1:
            return Item(phrases[0].logic, joiner, None, fresh)
        options = _split(phrases, Kind.OR)
        if formula or (len(options) > 1 and all(sum(map(bool, option)) > 1 for option in options)):
            return Item(any_of(map(all_of, options)), joiner, Kind.AND)  # "A & B | C", "A and B or C and D"
        demands = _split(phrases, Kind.AND)
        choice = not fresh and len(demands) == 1 and sum(map(bool, demands[0])) > 1
        return Item(all_of(map(any_of, demands)), joiner, Kind.OR if choice else Kind.AND)

    def _joined_phrases(self) -> Logic[str]:
        parts = [self._phrase()]
        while self._take(Kind.PLUS):
            parts.append(self._phrase())
        return all_of(parts)

    def _phrase(self) -> Logic[str]:
        """Everything up to a separator."""
        parts: list[Logic[str]] = []
        while self._peek() not in (*SEPARATORS, Kind.CLOSE, None):
            token = self._tokens[self._at]
            self._at += 1
            if token.kind is Kind.COURSE and token.role in (Role.REQUIRED, Role.CONCURRENT):
                parts.append(Course(token.text, token.role is Role.CONCURRENT))
            elif token.kind is Kind.OPEN:
                alternative, inside = self._take(Kind.OR), self._statements(Kind.STOP)
                self._take(Kind.CLOSE)
                parts.append(any_of([parts.pop(), inside]) if alternative and parts else inside)
            elif token.kind in _QUANTIFIERS and self._peek() not in (*SEPARATORS, Kind.WORD, None):
                parts.append(self._quantified(token))
        return all_of(parts)

    def _quantified(self, quantifier: Token) -> Logic[str]:
        if quantifier.kind is Kind.EITHER:
            return self._either()
        options = [self._phrase()]
        if quantifier.kind is Kind.BOTH:
            return all_of([*options, self._phrase()] if self._take(Kind.AND) else options)
        while self._take_comma():
            options.append(self._phrase())
        if self._take_joiner(Kind.AND, before=Kind.COURSE):  # "two of A, B and C"
            return at_least(quantifier.count, [*options, self._phrase()])
        while self._take_joiner(Kind.OR):
            options.append(self._phrase())
        return at_least(quantifier.count, options)

    def _either(self) -> Logic[str]:
        """An "and" stays inside only if the first option has one: "either A and B, or C and D"."""
        first = [self._joined_phrases()]
        while self._take_joiner(Kind.AND, before=Kind.COURSE):
            first.append(self._joined_phrases())
        options = [all_of(first)]
        while self._take_comma():
            options.append(self._joined_phrases())
        while self._take_joiner(Kind.OR):
            options.append(self._joined_phrases())
            while len(first) > 1 and self._take(Kind.AND):
                options[-1] = all_of([options[-1], self._joined_phrases()])
        return any_of(options)

    def _take_comma(self) -> bool:
        """A comma that leads to a further plain option."""
        return self._peek(1) in (Kind.COURSE, Kind.WORD, Kind.OPEN) and bool(self._take(Kind.COMMA))

    def _take_joiner(self, joiner: Kind, before: Kind | None = None) -> bool:
        """The joiner, with or without a comma."""
        comma = self._peek() is Kind.COMMA
        found = self._peek(comma) is joiner and before in (None, self._peek(comma + 1))
        self._at += found * (comma + 1)
        return found


def _split(items: list[Item], joiner: Kind) -> list[list[Logic[str]]]:
    runs: list[list[Logic[str]]] = []
    for item in items:
        if not runs or item.joiner is joiner:
            runs.append([])
        runs[-1].append(item.logic)
    return runs


def _fold(items: list[Item]) -> Logic[str]:
    """From left to right; an item without a joiner is one more demand."""
    parts: list[Logic[str]] = []
    for item in items:
        parts = [any_of([all_of(parts), item.logic])] if item.joiner is Kind.OR else [*parts, item.logic]
    return all_of(parts)


def _comma_list(items: list[Item]) -> Logic[str]:
    """A bare comma means what closes its list: "A, B, or C" is a choice, and "A, B and C" is not."""
    for at in range(1, len(items)):
        item, later = items[at], items[at + 1 :]
        if item.joiner is None and (item.inner or item.fresh):
            goes_on = bool(later) and (
                later[0].joiner is Kind.AND or (later[0].joiner is None and bool(later[0].logic))
            )
            choice = item.inner is Kind.OR and items[at - 1].inner is None and not goes_on
            items[at] = replace(item, joiner=Kind.OR if choice else Kind.AND)
    stop = len(items) - 1
    while stop > 1:
        start = stop - 1
        while start > 0 and items[start].joiner is None:
            start -= 1
        if items[stop].joiner and start < stop - 1:
            items[start : stop + 1] = [Item(_series(items[start : stop + 1]), items[start].joiner)]
        stop = start
    return _fold(items)


def _series(items: list[Item]) -> Logic[str]:
    first, others = items[0].logic, [item.logic for item in items[1:]]
    if items[-1].joiner is Kind.AND:
        return all_of([first, *others])
    if items[0].inner is Kind.AND and isinstance(first, Gate) and first.need > 1:
        return all_of([*first.parts[:-1], any_of([first.parts[-1], *others])])  # "A and B, C, or D"
    return any_of([first, *others])
