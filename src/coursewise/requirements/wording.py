"""What the words of a masked text say, whichever courses it names."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby, pairwise

from coursewise.errors import InputError
from coursewise.requirements.exclusions import OWNER, Exclusion, find_exclusions
from coursewise.requirements.roles import assign_roles
from coursewise.requirements.tokens import SEPARATORS, WORDS, Token, tokenize, units
from coursewise.requirements.vocabulary import RESTRICTION, Kind, Role

MOST_TOKENS = 2_000
MOST_NESTING = 60

_UNCHECKED = WORDS | {Kind.IF, Kind.CREDITS_FROM, Kind.WITH}
_OPENERS = (Kind.OPEN, Kind.SOME_OF, Kind.CREDITS_FROM, Kind.ALL_OF, Kind.EITHER, Kind.BOTH)


@dataclass(frozen=True, slots=True)
class Wording:
    tokens: list[Token]
    courses: dict[Role, list[int]]  # the places of the mentions that have each role
    exclusions: list[Exclusion]
    conditions: list[tuple[int, int]]  # stretches of the masked text
    mentions_schooling: bool
    restricted: bool


@lru_cache(maxsize=4096)
def analyse(masked: str) -> Wording:
    """The result is shared between all texts with this wording, and must not be changed."""
    tokens = tokenize(masked)
    _check_size(tokens)
    exclusions = list(find_exclusions(masked))
    assign_roles(tokens, masked, exclusions)
    courses: dict[Role, list[int]] = {}
    for token in tokens:
        if token.kind is Kind.COURSE:
            courses.setdefault(token.role, []).append(token.mention)
    stated = {place for one in exclusions for left, right in one.bars for place in left + right}
    if labelled := tuple(place for place in courses.get(Role.EXCLUDED, ()) if place not in stated):
        exclusions.append(Exclusion(0, 0, [(labelled, (OWNER,))]))
    schooling = any(token.kind is Kind.SCHOOLING for token in tokens)
    return Wording(tokens, courses, exclusions, list(_conditions(tokens)), schooling, bool(RESTRICTION.search(masked)))


def _check_size(tokens: list[Token]) -> None:
    if len(tokens) <= MOST_NESTING:
        return
    kinds = Counter(token.kind for token in tokens)
    turns = min(kinds[Kind.OR], kinds[Kind.COMMA] + kinds[Kind.SEMICOLON] + kinds[Kind.STOP])
    if len(tokens) > MOST_TOKENS or turns + sum(kinds[kind] for kind in _OPENERS) > MOST_NESTING:
        raise InputError(f"it has over {MOST_TOKENS:,} words, or over {MOST_NESTING} brackets and choices")


def _conditions(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The stretches that say more than which courses are required, advised or excluded, with any "or" before them."""
    after_or = {token.start: last.start for last, token in pairwise(tokens) if last.kind is Kind.OR}
    for clause in units(tokens, (Kind.SEMICOLON, Kind.STOP, Kind.LABEL)):
        # An exclusion that names no course, such as "Excluded: law students", is a condition.
        excludes = any(token.kind is Kind.COURSE and token.role is Role.EXCLUDED for token in clause)
        silent = (Role.ADVISED, Role.EXCLUDED) if excludes else (Role.ADVISED,)
        for is_condition, phrases in groupby(units(clause, SEPARATORS), partial(_says_more, silent)):
            if is_condition:
                run = [token for phrase in phrases for token in phrase]
                yield after_or.get(run[0].start, run[0].start), run[-1].stop


def _says_more(silent: tuple[Role, ...], phrase: list[Token]) -> bool:
    return any(one.role not in silent and (one.kind in _UNCHECKED or one.role is Role.CONDITION) for one in phrase)
