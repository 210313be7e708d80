"""What the words of a masked text say, whichever courses it names."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby, pairwise

from coursewise.errors import InputError
from coursewise.requirements.exclusions import OWNER, Exclusion, find_exclusions
from coursewise.requirements.roles import GIVE_ROLES, assign_roles
from coursewise.requirements.tokens import QUANTIFIERS, SEPARATORS, WORDS, Token, tokenize, units
from coursewise.requirements.vocabulary import RESTRICTION, Kind, Role

MOST_TOKENS = 2_000
MOST_NESTING = 60

_UNCHECKED = WORDS | {Kind.IF, Kind.CREDITS_FROM, Kind.WITH}
_PLAIN_LIST = re.compile(r"(?i)(?:(?P<one>one)|all) of #(?:, #)+\.?")
_STRAY_NUMBER = re.compile(r"# ?(?:[,/]|,? ?(?:or|and)) ([0-9]{2,4}[A-Z]*)(?= ?(?:$|[,;/)]|\.(?![0-9])|or\b|and\b))")


@dataclass(frozen=True, slots=True)
class Wording:
    tokens: list[Token]
    courses: dict[Role, list[int]]  # the places of the mentions that have each role
    exclusions: list[Exclusion]
    conditions: list[tuple[int, int]]  # stretches of the masked text
    mentions_schooling: bool
    restricted: bool
    unbalanced: bool  # in its brackets
    stray_numbers: tuple[str, ...]  # listed after a course, but not taken for one
    sentences: int
    plain_joiner: Kind | None  # where "and" or "or" alone joins the required courses, so that no grammar is needed


@lru_cache(maxsize=4096)
def analyse(masked: str) -> Wording:
    """The result is shared between all texts with this wording, and must not be changed."""
    tokens = tokenize(masked)
    kinds = Counter(token.kind for token in tokens)
    _check_size(kinds)
    exclusions = list(find_exclusions(masked))
    sentences = 1 + kinds[Kind.STOP] - (tokens[-1].kind is Kind.STOP)
    if exclusions or sentences > 1 or " be taken " in masked or not GIVE_ROLES.isdisjoint(kinds):
        assign_roles(tokens, masked, exclusions)
    courses: dict[Role, list[int]] = {}
    for token in tokens:
        if token.kind is Kind.COURSE:
            courses.setdefault(token.role, []).append(token.mention)
    stated = {place for one in exclusions for left, right in one.bars for place in left + right}
    if labelled := tuple(place for place in courses.get(Role.EXCLUDED, ()) if place not in stated):
        exclusions.append(Exclusion(0, 0, [(labelled, (OWNER,))]))
    plain = Role.CONCURRENT not in courses and Kind.SOME_OF_THOSE not in kinds
    joiner = _only_joiner(tokens) if plain and QUANTIFIERS.isdisjoint(kinds) else _list_joiner(masked)
    return Wording(
        tokens,
        courses,
        exclusions,
        list(_conditions(tokens)),
        mentions_schooling=Kind.SCHOOLING in kinds,
        restricted=bool(RESTRICTION.search(masked.lower())),
        unbalanced=kinds[Kind.OPEN] != kinds[Kind.CLOSE],
        stray_numbers=tuple(_STRAY_NUMBER.findall(masked)),
        sentences=sentences,
        plain_joiner=joiner,
    )


def _only_joiner(tokens: list[Token]) -> Kind | None:
    required = [at for at, token in enumerate(tokens) if token.kind is Kind.COURSE and token.role is Role.REQUIRED]
    between = tokens[required[0] + 1 : required[-1] : 2] if required else []
    joiners = {token.kind for token in between} or {Kind.AND}
    alternate = not required or len(between) == len(required) - 1 == (required[-1] - required[0]) / 2
    return joiners.pop() if alternate and joiners in ({Kind.AND}, {Kind.OR}) else None


def _list_joiner(masked: str) -> Kind | None:
    listed = _PLAIN_LIST.fullmatch(masked)
    return (Kind.OR if listed["one"] else Kind.AND) if listed else None


def _check_size(kinds: Counter[Kind]) -> None:
    turns = min(kinds[Kind.OR], kinds[Kind.COMMA] + kinds[Kind.SEMICOLON] + kinds[Kind.STOP])
    if kinds.total() > MOST_TOKENS or turns + sum(kinds[kind] for kind in (Kind.OPEN, *QUANTIFIERS)) > MOST_NESTING:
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
