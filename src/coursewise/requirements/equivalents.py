"""Groups of courses that count as one. An equal title is never evidence."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from coursewise.requirements.incremental import incremental
from coursewise.requirements.names import names_of

_SAME = r"(?i:same as|cross-?listed (?:as|with)|also (?:listed|offered) as):?"
_CUES = ["same as", "listed ", "offered as"]
_SAYS_SAME = rf"(?:^|[.;:(。；]\s*){_SAME} ([^;()。；]{{1,300}})"
_CROSS_REFERENCE = rf"^{_SAME} [^.]+\.?(\s*(?i:see) [^.]+\.?)?$"
_SEPARATOR = r"\s*(?:[,/&、]|\band\b|\bor\b)\s*"


def find_equivalents(courses: pl.DataFrame) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """The sorted group of each course that has an equivalent, and the names in `same_as` that no course has."""
    claims, names = _claims(courses), names_of(courses)
    first_runs: dict[str, str] = {}
    pairs = [(course, first_runs.setdefault(key, course)) for course, key in _cells(claims, "run_of")]
    listed = list(_cells(courses.select("course_id", "same_as").explode("same_as"), "same_as"))
    stated = [(course, name) for course, some in _cells(claims, "stated") for name in some.split("\n") if name]
    pairs += [(course, other) for course, name in listed + stated if (other := names.resolve(name))]
    return _groups(tuple(pairs)), sorted({name for _, name in listed if not names.resolve(name)})


def _cells(courses: pl.DataFrame, column: str) -> Iterator[tuple[str, str]]:
    """Each course's id with its cell, unless that is blank."""
    filled = courses[column] != ""
    return zip(*(courses[name].filter(filled).to_list() for name in ("course_id", column)), strict=True)


@lru_cache(maxsize=1)  # few changes to a catalogue alter the pairs
def _groups(pairs: tuple[tuple[str, str], ...]) -> dict[str, tuple[str, ...]]:
    groups: dict[str, list[str]] = {}
    for one, other in pairs:
        smaller, larger = sorted((groups.setdefault(course, [course]) for course in (one, other)), key=len)
        if smaller is not larger:
            larger.extend(smaller)
            groups.update(dict.fromkeys(smaller, larger))
    distinct = {id(group): group for group in groups.values() if len(group) > 1}
    members = [tuple(sorted(group)) for group in distinct.values()]
    return {course: group for group in members for course in group}


def home_listings(courses: pl.DataFrame) -> NDArray[np.int32]:
    """Each course's row, or where its text is only "Same as X. See X.", that of the equivalent with the most text."""
    homes = np.arange(len(courses), dtype=np.int32)
    if (referring := _claims(courses)["refers"]).any():
        groups, _ = find_equivalents(courses)
        ids, lengths = courses["course_id"].to_list(), (courses["description"].str.len_chars() * ~referring).to_list()
        rows = {course: row for row, course in enumerate(ids)}
        fullest = {group: max(map(rows.__getitem__, group), key=lengths.__getitem__) for group in set(groups.values())}
        for row in referring.arg_true().to_list():
            if (home := fullest.get(groups.get(ids[row], ()), row)) != row and lengths[home]:
                homes[row] = home
    return homes


@incremental("course_id", "code", "title", "description", "prerequisites")
def _claims(courses: pl.DataFrame) -> pl.DataFrame:
    """course_id, and what each course's own row says of its equivalents.

    run_of: a key that the runs of one course share, from an Open edX id or from the code and title. stated: the names,
    one a line, in a sentence such as "Same as ECE 374 and MATH 374.". refers: the description says nothing else.
    """
    coded = pl.when(pl.col("code") != "").then(pl.concat_str("code", "title", separator="\n"))
    run_of = pl.coalesce(pl.col("course_id").str.extract(r"^(course-v1:[^+]+\+[^+]+)\+"), coded)
    claims = courses.select("course_id", run_of=run_of, stated=pl.lit(None, pl.String), refers=False)
    cued = pl.col("description", "prerequisites").str.contains_any(_CUES, ascii_case_insensitive=True)
    if not len(rows := courses.select(pl.any_horizontal(cued)).to_series().arg_true()):
        return claims
    # A prerequisites cell that begins "Same as CS 101" speaks of the requirement; a later sentence, of the course.
    texts = (pl.col("description"), pl.col("prerequisites").str.replace("^.", ""))
    listed = (text.str.extract(_SAYS_SAME).str.replace(r"(?s)\.(\s.*)?$", "") for text in texts)
    stated = pl.concat_str(listed, separator="\n", ignore_nulls=True).str.replace_all(_SEPARATOR, "\n")
    found = courses[rows].select(stated=stated, refers=pl.col("description").str.contains(_CROSS_REFERENCE))
    return claims.with_columns(claims[column.name].scatter(rows, column) for column in found)
