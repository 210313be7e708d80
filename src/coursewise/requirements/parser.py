"""Reads one prerequisites cell: ids, a list or prose."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from coursewise.errors import InputError
from coursewise.requirements.grammar import Reader
from coursewise.requirements.names import Names, half_width
from coursewise.requirements.requirement import Requirement
from coursewise.requirements.roles import assign_roles
from coursewise.requirements.tokens import SEPARATORS, Role, Token, tokenize, units
from coursewise.requirements.vocabulary import DEMANDS, NOTHING_NEEDED, OPEN_TO_ALL, Kind

MOST_TOKENS = 2_000
MOST_NESTING = 60


def parse(text: str, names: Names) -> Requirement:
    narrow = half_width(text)
    mentions = list(names.mentions(narrow))
    tokens = tokenize(narrow, mentions, names) if mentions else []
    if not any(token.kind is Kind.COURSE for token in tokens):
        free = NOTHING_NEEDED.fullmatch(narrow) or (OPEN_TO_ALL.search(narrow) and not DEMANDS.search(narrow))
        return Requirement(conditions=() if free else (_tidy(text),))
    _check_size(tokens)
    tokens = _regularise(tokens)
    assign_roles(tokens)
    advised = (token.text for token in tokens if token.kind is Kind.COURSE and token.role is Role.ADVISED)
    conditions = (_tidy(text[start:stop]) for start, stop in _condition_spans(tokens))
    return Requirement(Reader(tokens).read(), tuple(dict.fromkeys(conditions)), tuple(dict.fromkeys(advised)))


def _check_size(tokens: list[Token]) -> None:
    kinds = Counter(token.kind for token in tokens)
    turns = min(kinds[Kind.OR], kinds[Kind.COMMA] + kinds[Kind.SEMICOLON] + kinds[Kind.STOP])
    nesting = turns + sum(kinds[kind] for kind in (Kind.OPEN, Kind.SOME_OF, Kind.EITHER, Kind.BOTH))
    if len(tokens) > MOST_TOKENS or nesting > MOST_NESTING:
        raise InputError(f"it has over {MOST_TOKENS:,} words, or over {MOST_NESTING} brackets and choices")


def _regularise(tokens: list[Token]) -> list[Token]:
    """Rewrite other ways of listing alternatives as "one of A, B, C"."""
    regular: list[Token] = []
    listing = False
    for at, token in enumerate(tokens):
        if token.kind is Kind.SOME_OF_THOSE:
            start = len(regular)
            while (
                start and regular[start - 1].kind not in (Kind.SEMICOLON, Kind.STOP) and regular[start - 1].text != ","
            ):
                start -= 1
            if sum(one.kind is Kind.COURSE for one in regular[start:]) > 1:
                regular.insert(start, Token(Kind.SOME_OF, regular[start].start, regular[start].start, token.text))
            continue
        if token.kind is Kind.SOME_OF:
            # "One of the following: A; B; C", perhaps on lines of their own.
            separators = (one.kind for one in tokens[at:] if one.kind in SEPARATORS)
            listing = next(separators, None) is Kind.SEMICOLON
        listing = listing and token.kind is not Kind.STOP
        if listing and token.kind is Kind.SEMICOLON:
            if regular[-1].kind in (Kind.SOME_OF, Kind.COMMA):
                continue
            token.kind = Kind.COMMA
        regular.append(token)
    return regular


def _condition_spans(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The stretches that say more than which courses are required or advised, with any "or" that leads them."""
    place = {id(token): at for at, token in enumerate(tokens)}
    for clause in units(tokens, (Kind.SEMICOLON, Kind.STOP)):
        for is_condition, phrases in groupby(units(clause, SEPARATORS), _says_more):
            if is_condition:
                run = [token for phrase in phrases for token in phrase]
                leader = tokens[max(place[id(run[0])] - 1, 0)]
                yield leader.start if leader.kind is Kind.OR else run[0].start, run[-1].stop


def _says_more(phrase: list[Token]) -> bool:
    return any(
        (token.kind is Kind.WORD and token.role is not Role.ADVISED) or token.role is Role.CONDITION for token in phrase
    )


def _tidy(text: str) -> str:
    """On one line, without a full stop or a bracket that has lost its partner."""
    text = " ".join(text.split()).rstrip(".。")
    return text if text.count("(") == text.count(")") else text.replace("(", "").replace(")", "")
