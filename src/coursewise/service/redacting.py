"""Takes the names of hidden courses out of texts, and leaves the other words as they are."""

import re
from collections.abc import Collection, Container, Iterable

import polars as pl

from coursewise.requirements.codes import Mention, is_range
from coursewise.requirements.logic import courses_in, describe
from coursewise.requirements.names import Names, half_width
from coursewise.requirements.own_subject import with_own_subject
from coursewise.requirements.passage import find_courses

_JOINS_A_SERIES = re.compile(r" ?[-–] ?| to | through ")
_OUTSIDE_A_WORD = r"(?!(?<=[A-Za-z0-9])[A-Za-z0-9])"


def without_mentions(
    text: str, course: str, names: Names, hidden: Container[str], expected: Container[str], word: str
) -> str:
    """A text of `course`, with each mention of a `hidden` course replaced by `word`, however it is shortened.

    A name that could be an ordinary word or number is taken for a course only if that course is `expected`.
    """
    passage = find_courses(text, names)
    if (coded := with_own_subject(passage, course, names)) != text:
        passage = find_courses(coded, names)

    def is_secret(mention: Mention) -> bool:
        named = () if is_range(mention.logic) else (one.key for one in courses_in(mention.logic))
        return any(one in hidden and (mention.certain or one in expected) for one in named)

    if not any(map(is_secret, passage.mentions)):
        return text
    pieces, at, follows_secret = [], 0, False
    for mention in passage.mentions:
        gap, written = coded[at : mention.start], coded[mention.start : mention.stop]
        # The 102 of "CS 178 or 102" would be left without its subject.
        is_orphan = follows_secret and mention.logic and not names.mentions(half_width(written))
        follows_secret = is_secret(mention)
        if follows_secret or is_orphan:
            gap = ", " if at and _JOINS_A_SERIES.fullmatch(gap) else gap
            written = describe(mention.logic, lambda one: word if one in hidden else names.code_of(one) or one)
        pieces += [gap, written]
        at = mention.stop
    return "".join(pieces) + coded[at:]


def without_literals(
    texts: pl.Series, secrets: list[str], word: str, any_case: bool = True, spared: Collection[str] = ()
) -> pl.Series:
    """`without_patterns`, for many texts and for literal `secrets`."""
    patterns = pl.lit([*secrets, *spared], pl.List(pl.String))
    found = pl.select(pl.lit(texts).str.extract_many(patterns, ascii_case_insensitive=any_case, overlapping=True))
    if not len(rows := (found.to_series().list.len() > 0).arg_true()):
        return texts
    cases = zip(texts.gather(rows), found.to_series().gather(rows).to_list(), strict=True)
    redacted = [without_patterns(text, map(re.escape, own), word, spared) for text, own in cases]
    return texts.clone().scatter(rows, redacted)


def without_patterns(text: str, patterns: Iterable[str], word: str, spared: Container[str] = ()) -> str:
    """Each whole match that is not `spared` is replaced by `word`. So CS 10 leaves CS 101 alone."""
    if not (longest_first := "|".join(sorted(set(patterns), key=len, reverse=True))):
        return text
    whole = f"{_OUTSIDE_A_WORD}(?:{longest_first}){_OUTSIDE_A_WORD}"
    return re.sub(whole, lambda found: found[0] if found[0] in spared else word, text)
