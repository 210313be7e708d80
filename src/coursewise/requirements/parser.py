"""Reads the rule in one text: ids, a list, a formula or prose."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from coursewise.requirements.evidence import Inquiry
from coursewise.requirements.exclusions import OWNER, Exclusion
from coursewise.requirements.grammar import Reader
from coursewise.requirements.logic import NOTHING, Course, Logic, all_of, any_of, courses_in, is_met, replace_courses
from coursewise.requirements.passage import Passage
from coursewise.requirements.requirement import Requirement
from coursewise.requirements.tokens import Token, substitution_at, units
from coursewise.requirements.vocabulary import DEMANDS, NOTHING_NEEDED, OPEN_TO_ALL, RESTRICTION, Kind, Role
from coursewise.requirements.wording import Wording, analyse

_NEEDED = (Role.REQUIRED, Role.CONCURRENT)
_SCHOOLING = Course("")  # stands in the logic for schooling or placement, to see whether that alone meets it


def parse(passage: Passage, inquiry: Inquiry) -> Requirement:
    """All but the exclusions, which depend on whose text it is."""
    if "#" not in passage.masked:
        return _without_courses(passage)
    wording = analyse(passage.masked)
    tokens, concurrent = _without_remarks(wording, passage)
    if wording.plain_joiner and tokens is wording.tokens:
        parts = [passage.mentions[place].logic for place in wording.courses.get(Role.REQUIRED, ())]
        logic = any_of(parts) if wording.plain_joiner is Kind.OR else all_of(parts)
    else:
        logic = _logic(tokens, passage, inquiry, _NEEDED)
    if concurrent:
        logic = replace_courses(logic, lambda one: Course(one.key, one.concurrent or one.key in concurrent))
    if Role.SUBSTITUTION in wording.courses:
        logic = _with_substitutes(logic, wording, passage, inquiry)
    corequisites: Logic[str] = NOTHING
    if Role.COREQUISITE in wording.courses:
        corequisites = _logic(wording.tokens, passage, inquiry, (Role.COREQUISITE,))
    doubts = {"its list can be read in two ways": inquiry.guessed, "its brackets do not match": wording.unbalanced}
    open_by_schooling = wording.mentions_schooling and _schooling_suffices(tokens, passage, inquiry)
    return Requirement(
        logic,
        tuple(dict.fromkeys(_tidy(passage.written(*span)) for span in wording.conditions)),
        _named(passage, wording.courses.get(Role.ADVISED, [])),
        corequisites=corequisites,
        open_by_schooling=open_by_schooling,
        restricted=wording.restricted,
        unused=_unused(wording, passage, logic),
        doubts=tuple(doubt for doubt, applies in doubts.items() if applies),
    )


def barring_pairs(passage: Passage, exclusions: Iterable[Exclusion], owner: str) -> Iterator[tuple[str, str]]:
    """Each course whose credit bars another, and that other."""
    for exclusion in exclusions:
        for bar in exclusion.bars:
            yield from product(*(_named(passage, side, owner) for side in bar))


def _named(passage: Passage, places: Sequence[int], owner: str = "") -> tuple[str, ...]:
    if not places:
        return ()
    logics = (Course(owner) if place == OWNER else passage.mentions[place].logic for place in places)
    return tuple(dict.fromkeys(course.key for logic in logics for course in courses_in(logic)))


def _without_courses(passage: Passage) -> Requirement:
    text = passage.masked
    free = NOTHING_NEEDED.fullmatch(text) or (OPEN_TO_ALL.search(text) and not DEMANDS.search(text))
    return Requirement(
        conditions=() if free else (_tidy(passage.text),), restricted=bool(RESTRICTION.search(text.lower()))
    )


def _logic(
    tokens: list[Token], passage: Passage, inquiry: Inquiry, roles: tuple[Role, ...], schooling: Logic[str] = NOTHING
) -> Logic[str]:
    def value(token: Token) -> Logic[str]:
        if token.kind is Kind.SCHOOLING:
            return NOTHING if token.role in (Role.ADVISED, Role.EXCLUDED) else schooling
        logic = passage.mentions[token.mention].logic if token.role in roles else NOTHING
        return replace_courses(logic, lambda one: Course(one.key, True)) if token.role is Role.CONCURRENT else logic

    def is_borrowed(token: Token) -> bool:
        return passage.text[passage.mentions[token.mention].start].isdigit()

    return Reader(value, is_borrowed, inquiry).read(tokens)


def _schooling_suffices(tokens: list[Token], passage: Passage, inquiry: Inquiry) -> bool:
    return is_met(_logic(tokens, passage, inquiry, _NEEDED, _SCHOOLING), lambda one: one == _SCHOOLING)


def _without_remarks(wording: Wording, passage: Passage) -> tuple[list[Token], set[str]]:
    """A sentence of prose that only names earlier courses again adds no demand: "A or B. B may be taken concurrently".

    Returns the other tokens, and the courses that such sentences allow to be concurrent.
    """
    if wording.sentences < 2 or len(passage.mentions) == len({mention.logic for mention in passage.mentions}):
        return wording.tokens, set()
    seen: set[str] = set()
    concurrent: set[str] = set()
    dropped: set[int] = set()
    for sentence in units(wording.tokens, (Kind.STOP,)):
        courses = [token for token in sentence if token.kind is Kind.COURSE and token.role in _NEEDED]
        named = _named(passage, [token.mention for token in courses])
        if seen.issuperset(named) and sentence[0].kind is not Kind.OR:
            dropped.update(token.mention for token in courses)
            concurrent.update(_named(passage, [one.mention for one in courses if one.role is Role.CONCURRENT]))
        seen.update(named)
    return [replace(one, role=Role.CONDITION) if one.mention in dropped else one for one in wording.tokens], concurrent


def _with_substitutes(logic: Logic[str], wording: Wording, passage: Passage, inquiry: Inquiry) -> Logic[str]:
    """After "A may be substituted for B", A is an alternative wherever B is required."""
    for clause in units(wording.tokens, (Kind.STOP, Kind.SEMICOLON)):
        at = substitution_at(clause)
        if at is None or any(token.kind in (Kind.WAIVER, Kind.ASIDE) for token in clause):
            continue
        sides = [_logic(side, passage, inquiry, (Role.SUBSTITUTION,)) for side in (clause[:at], clause[at + 1 :])]
        substitute, replaced = sides if clause[at].kind is Kind.REPLACES else reversed(sides)
        others = {one.key: any_of([one, substitute]) for one in courses_in(replaced)}
        logic = replace_courses(logic, lambda one, others=others: others.get(one.key, one))  # type: ignore[misc]
    return logic


def _unused(wording: Wording, passage: Passage, logic: Logic[str]) -> tuple[str, ...]:
    aside = [*wording.courses.get(Role.CONDITION, ()), *wording.courses.get(Role.SUBSTITUTION, ())]
    if not aside:
        return wording.stray_numbers
    used = {course.key for course in courses_in(logic)}
    return (*(course for course in _named(passage, aside) if course not in used), *wording.stray_numbers)


def _tidy(text: str) -> str:
    """On one line, without a full stop or a bracket that has lost its partner."""
    text = " ".join(text.split()).rstrip(".。")
    return text if text.count("(") == text.count(")") else text.replace("(", "").replace(")", "")
