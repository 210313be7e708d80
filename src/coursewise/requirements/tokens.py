"""Cuts a masked text into courses, separators, markers and other words."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache

from coursewise.requirements.vocabulary import KINDS, LABEL_WORDS, LABELS, WORDING, Kind, Role

SEPARATORS = frozenset({Kind.PLUS, Kind.OR, Kind.AND, Kind.COMMA, Kind.SEMICOLON, Kind.STOP})
QUANTIFIERS = frozenset({Kind.SOME_OF, Kind.CREDITS_FROM, Kind.ALL_OF, Kind.EITHER, Kind.BOTH})
WORDS = frozenset({Kind.WORD, Kind.EQUIVALENT, Kind.WAIVER, Kind.SCHOOLING})

_BEFORE_A_COLON = re.compile(r"[^#.,;:\n。]{2,60}$")
_INSIDE_A_TITLE = re.compile(r"\b[A-Z][a-z]+ $")
_TITLE_GOES_ON = re.compile(r" [A-Z][a-z]+")


@dataclass(slots=True)
class Token:
    kind: Kind
    start: int
    stop: int
    text: str  # as written
    role: Role = Role.REQUIRED
    mention: int = -1  # for a course, its place among the text's mentions


def tokenize(masked: str) -> list[Token]:
    """`masked` is a `Passage`'s: each course is "#"."""
    # In a table "A|B" is a list. It is "or" only where it is spaced or doubled, or beside "&" or brackets.
    if "|" in masked and not re.search(r"[&(]|\s\||\|[\s|]", masked):
        masked = masked.replace("|", ";")
    tokens: list[Token] = []
    lower = masked.replace("İ", "I").lower()  # quicker than ignoring case; only "İ" would change the length
    for label in (*labels(masked), None):
        start, stop = tokens[-1].stop if tokens else 0, label.start if label else len(masked)
        for found in _wording().finditer(lower, start, stop):
            start, stop = found.span()
            tokens.append(Token(KINDS[(found.lastindex or 0) - 1], start, stop, masked[start:stop]))
        tokens += [label] if label else []
    mentions = depth = 0
    for token in tokens:
        if token.text in ("#", "§"):
            token.mention, mentions = mentions, mentions + 1
        elif token.kind is Kind.ITEM and token.text[-1] == ")":
            if token.text[0] == "(":
                token.kind = Kind.WORD if token.text.isupper() else Kind.ITEM  # "(C)" is a grade
            elif depth or token.text.isupper():
                token.kind = Kind.CLOSE  # the end of "(level 2)"
        elif token.text in ("and", "&") and _in_title(masked, token):
            token.kind = Kind.WORD
        depth = max(depth + (token.kind is Kind.OPEN) - (token.kind is Kind.CLOSE), 0)
    return tokens


def labels(masked: str) -> Iterator[Token]:
    """Headings such as "Corequisites:", each with the role that it gives."""
    for colon in re.finditer(":", masked):
        words = _BEFORE_A_COLON.search(masked, max(colon.start() - 60, 0), colon.start())
        if words and (label := _label(words[0])):
            yield Token(Kind.LABEL, words.start() + label[1], colon.end(), words[0][label[1] :], label[0])


def units(tokens: list[Token], separators: Collection[Kind]) -> Iterator[list[Token]]:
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


def substitution_at(clause: list[Token]) -> int | None:
    """Where the clause says that one course may stand in for another."""
    return next((at for at, one in enumerate(clause) if one.kind in (Kind.REPLACES, Kind.REPLACED_BY)), None)


def has_course(tokens: list[Token]) -> bool:
    return any(token.kind is Kind.COURSE for token in tokens)


@cache
def _wording() -> re.Pattern[str]:
    return re.compile(WORDING)  # on first use, since it takes longer than the rest of the import


@lru_cache(maxsize=1024)
def _label(words: str) -> tuple[Role, int] | None:
    """The role of the label that ends these words, and where it starts. Its last word may be misspelt."""
    words = words.rstrip().lower()
    last = re.split(r"[^a-z-]", words)[-1]
    guesses = [words.removesuffix(last) + word for word in get_close_matches(last, LABEL_WORDS, 1, 0.8)]
    for guess in (words, *guesses):
        found = [(match.start(), role) for role, label in LABELS if (match := re.search(f"(?:{label})$", guess))]
        if found:
            start, role = min(found, key=lambda one: one[0])
            return role, start
    return None


def _in_title(masked: str, joiner: Token) -> bool:
    """As in "Algorithms and Data Structures (#)"."""
    after = _TITLE_GOES_ON.match(masked, joiner.stop)
    before = after and _INSIDE_A_TITLE.search(masked, max(joiner.start - 20, 0), joiner.start)
    return bool(before) and not re.match(r" (?:One|Two|Either|Both|All|Any)\b", masked[joiner.stop : joiner.stop + 8])
