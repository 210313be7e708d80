"""Reads the groups that words open: lettered options, and quantifiers such as "one of" and "either"."""

import re
from itertools import pairwise

from coursewise.requirements.evidence import Inquiry
from coursewise.requirements.lists import ORS, Link, Term, join, split, subject_of
from coursewise.requirements.logic import Gate, Logic, all_of, any_of, at_least
from coursewise.requirements.vocabulary import NUMBERS, Kind

_SERIES = ("abcdefgh", ("i", "ii", "iii", "iv", "v"), "123456789")
_NEXT_ITEM = {one: other for series in _SERIES for one, other in pairwise(series)}
_OR_LINKS = (Link.OR, Link.COMMA_OR)
_AND_LINKS = (Link.AND, Link.COMMA_AND)


def read_groups(terms: list[Term], inquiry: Inquiry) -> Logic[str]:
    """Groups are read from the last to the first, so that an inner one is a single term of the one around it."""
    at = len(terms)
    while (at := min(at, len(terms)) - 1) >= 0:  # options take in the quantifier before them, so the list shrinks
        if terms[at].item.removeprefix("option ") in ("a", "i", "1"):
            _read_options(terms, at, inquiry)
        elif terms[at].quantifier:
            _read_quantified(terms, at, inquiry)
    return join(terms, inquiry)


def _close(terms: list[Term], start: int, stop: int, logic: Logic[str]) -> None:
    terms[start:stop] = [Term(terms[start].link, logic, fresh=True)]


def _count(words: str) -> float:
    """The first number in a quantifier, or 1. In "三选一" it is the last that counts."""
    found = re.search(rf"[0-9]+(?:\.[0-9]+)?|{'|'.join(NUMBERS)}", words.lower().rpartition("选")[2])
    return NUMBERS.get(found[0]) or float(found[0]) if found else 1


def _read_options(terms: list[Term], start: int, inquiry: Inquiry) -> None:
    """ "(a) A or (b) B and C". `terms[start]` is the first letter, which like the others is a term of its own."""
    marks = [start]
    for at in range(start + 1, len(terms)):
        if terms[at].item and terms[at].item.split()[-1] == _NEXT_ITEM.get(terms[marks[-1]].item.split()[-1]):
            marks.append(at)
    if len(marks) == 1:
        return
    spelt_out = terms[start].item.startswith("option")
    ends = (
        at
        for at in range(marks[-1] + 2, len(terms))
        if terms[at].item or terms[at].link >= (Link.STOP_OR if spelt_out else Link.COMMA_AND)
    )
    stop = next(ends, len(terms))
    options = [join(terms[one:other], inquiry) for one, other in zip(marks, [*marks[1:], stop], strict=True)]
    need = 1 if spelt_out or any(terms[at].link in ORS for at in marks[1:]) else len(options)
    opener = next(
        (at for at in range(start - 1, max(start - 3, -1), -1) if terms[at].quantifier or terms[at].logic), None
    )
    if opener is not None and (quantifier := terms[opener].quantifier):
        start = opener
        need = len(options) if quantifier[0] in (Kind.ALL_OF, Kind.BOTH) else 1
        need = int(_count(quantifier[1])) if quantifier[0] is Kind.SOME_OF else need
    _close(terms, start, stop, at_least(need, options))


def _read_quantified(terms: list[Term], start: int, inquiry: Inquiry) -> None:
    """`terms[start]` is the quantifier, and its list begins at the next term."""
    kind, words = terms[start].quantifier or (Kind.EITHER, "")
    listed = terms[start + 1 :]
    listed = listed[: next((at for at, term in enumerate(listed) if term.item), len(listed))]
    if not listed or listed[0].link >= Link.STOP_OR:
        return
    if kind is Kind.SOME_OF and not listed[0].logic and _count(words) > 1:
        return  # "two of the core courses, including A or B"
    if kind is Kind.EITHER:
        size, options = _either(listed)
        need = 1
    elif kind in (Kind.ALL_OF, Kind.BOTH):
        size = _all_of(listed, kind is Kind.BOTH)
        options = _parts(listed[0].logic) if size == 1 and kind is Kind.ALL_OF else [one.logic for one in listed[:size]]
        need = len(options)
    else:
        size, options = _some_of(listed, kind is Kind.CREDITS_FROM or _count(words) > 1, inquiry)
        options = _parts(named[0]) if len(named := list(filter(None, options))) == 1 else options
        need = int(_count(words)) if kind is Kind.SOME_OF else inquiry.courses_for(_count(words), options)
    _close(terms, start, start + 1 + size, at_least(need, options))


def _parts(logic: Logic[str]) -> list[Logic[str]]:
    """A quantifier over a single group counts its members: "2 of A/B/C", "one of (A, B)"."""
    return list(logic.parts) if isinstance(logic, Gate) else [logic]


def _extend(terms: list[Term], size: int, links: tuple[Link, ...], fresh: bool = False) -> int:
    """How many terms the list has once it takes in each further one that these links join."""
    while size < len(terms) and terms[size].link in links and (fresh or not terms[size].fresh):
        size += 1
    return size


def _all_of(terms: list[Term], only_two: bool) -> int:
    if _is_in_lines(terms):
        return _extend(terms, 1, (Link.SEMICOLON,))
    size = _extend(terms, 1, (Link.COMMA,))
    closed = size < len(terms) and terms[size].link in _AND_LINKS and not (only_two and size > 1)
    return size + (closed and (only_two or _extend(terms, size + 1, (Link.OR,)) == size + 1) and not terms[size].fresh)


def _either(terms: list[Term]) -> tuple[int, list[Logic[str]]]:
    """An "and" stays inside only if the first option has one: "either A and B, or C and D"."""
    first = _extend(terms, 1, (Link.AND,), fresh=True)
    size = _extend(terms, first, (Link.COMMA,))
    closed = _extend(terms, size, _AND_LINKS)
    if size < closed < len(terms) and terms[closed].link in ORS:  # "either A, B and C, or D"
        for term in terms[1:closed]:
            term.link = Link.AND
        first = size = closed
    size = _extend(terms, size, (*_OR_LINKS, Link.SEMICOLON_OR, *(Link.AND,) * (first > 1)), fresh=True)
    if size < len(terms) and terms[size].link is Link.AND and terms[size].borrowed and not terms[size - 1].borrowed:
        size += 1  # "either CHEM 121 or CHEM 120 and 125"
    # After ", or" the "and" of "either A, or B and C" is inside too.
    if terms[size - 1].link in (Link.COMMA_OR, Link.SEMICOLON_OR):
        size = _extend(terms, size, (Link.AND,), fresh=size == first + 1)
    options = split(terms[:size], lambda link: link is not Link.AND)
    return size, [all_of(term.logic for term in option) for option in options]


def _is_in_lines(terms: list[Term]) -> bool:
    """Whether semicolons or new lines separate the options, as in "one of: A; B and C; D"."""
    first = _extend(terms, 1, (Link.AND,))
    first += first < len(terms) and terms[first].link is Link.OR and terms[first].borrowed
    return first < len(terms) and terms[first].link in (Link.SEMICOLON, Link.SEMICOLON_OR)


def _some_of(terms: list[Term], several: bool, inquiry: Inquiry) -> tuple[int, list[Logic[str]]]:
    if _is_in_lines(terms) and not terms[0].fresh:
        size = _extend(terms, 1, (Link.OR, Link.AND, Link.COMMA, Link.SEMICOLON, Link.SEMICOLON_OR))
        return size, [join(line, inquiry) for line in split(terms[:size], lambda link: link >= Link.SEMICOLON)]
    size = _extend(terms, 1, (Link.OR,))
    if several and size > 1 and _extend(terms, size, (Link.COMMA,)) > size:  # "two of A or B, C or D, E"
        size = _extend(terms, size, (Link.COMMA, *_OR_LINKS))
        return size, [any_of(one.logic for one in run) for run in split(terms[:size], lambda link: link is not Link.OR)]
    size = _extend(terms, 1, (Link.COMMA,))
    if _and_closes(terms, size, several):
        size += 1
    else:
        size = _extend(terms, size, _OR_LINKS)
    return size, [part for term in terms[:size] for part in term.members]


def _and_closes(terms: list[Term], size: int, several: bool) -> bool:
    """Whether "and" leads the last option, as in "two of A, B and C", and not a further demand."""
    if size == len(terms) or terms[size].link not in _AND_LINKS or terms[size].fresh or not terms[size - 1].logic:
        return False
    if terms[size].wordy or isinstance(terms[size].logic, Gate) or _extend(terms, size + 1, (Link.OR,)) > size + 1:
        return False
    if size == 1:
        return not isinstance(terms[0].logic, Gate)
    subjects = {subject_of(term.logic) for term in terms[:size]}
    return several or len(subjects) == size or subject_of(terms[size].logic) in subjects
