"""Where each course stands in the catalogue: its subject, level, series and versions. None of it is a firm rule."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.languages import find_languages
from coursewise.curriculum.levels import find_levels
from coursewise.curriculum.titles import find_placeholders, read_titles
from coursewise.data.arrays import Bools, Floats, Ints, owners_of, pair_keys
from coursewise.data.dataset import attributes_of
from coursewise.requirements.credits import credit_column
from coursewise.requirements.incremental import incremental

SUBJECT_COLUMNS = ("category", "subject", "department", "topic")
_CODE = r"^(?:course-v1:[^+]+\+)?(?<prefix>\p{L}[\p{L}& ]{1,11}?|\d{1,2}\.)[\s_-]?(?<number>\d{1,5})(?:\D.*)?$"
_LEVEL_FIRST = r"^(\d)([A-Z]{2,5})\d[A-Z\d]{2,4}$"  # 4CCS1PRP is read as CCS 4
_SERIAL = 0.6  # numbers that fill this share of their range, with no repeats, only count the courses
_LARGEST_SUBJECT = 300  # courses
_ANY_COURSE = r"^(?:COURSE|CRS|CID|ID|ITEM|CLASS|MODULE|MOD|UNIT|SIS)$"


@dataclass(frozen=True)
class Outline:
    """Arrays over the catalogue. Courses that share a subject, title or series share a number there."""

    levels: Floats  # in years of study, or NaN
    subjects: Ints  # places in `subject_names`, or -1
    subject_names: list[str]
    titles: Ints  # the row of one course with that title
    repeats: Ints  # likewise, for courses joined by a title or as equivalents: a list shows one of them
    series: Ints  # likewise
    parts: Ints  # rises along a series
    previous_parts: Ints  # the part before, or 0 where the catalogue has none
    languages: Ints  # 0 for the commonest, or -1
    placeholders: Bools
    dependants: Ints  # the courses, not hidden, that name this one or an equivalent in their requirement

    @cached_property
    def versions(self) -> dict[int, list[int]]:
        """Each course that shares its title, to all the courses with that title. Placeholders have no versions."""
        titled: dict[int, list[int]] = defaultdict(list)
        rows = np.flatnonzero((np.bincount(self.titles)[self.titles] > 1) & ~self.placeholders).tolist()
        for row, title in zip(rows, self.titles[rows].tolist(), strict=True):
            titled[title].append(row)
        return {row: same for same in titled.values() for row in same}


def build_outline(courses: pl.DataFrame, curriculum: Curriculum) -> Outline:
    titles, codes = read_titles(courses), read_codes(courses)
    subjects = codes["prefix"]
    if column := next((name for name in SUBJECT_COLUMNS if name in attributes_of(courses)), None):
        subjects = subjects.fill_null(courses[column].list.first())
    names = subjects.drop_nulls().unique().sort()
    timetabled = codes["number"].is_not_null()
    if credits := credit_column(courses):
        timetabled |= courses[credits].list.len() > 0
    placeholders = find_placeholders(titles.with_columns(courses["description"], timetabled=timetabled))
    versions, series = _first_rows(titles["title"]), _first_rows(titles["series"])
    parts = titles["part"].to_numpy(writable=True)
    return Outline(
        levels=find_levels(courses, titles["plain"], codes["number"], curriculum.requires),
        subjects=subjects.cast(pl.Enum(names)).to_physical().cast(pl.Int32).fill_null(-1).to_numpy(writable=True),
        subject_names=names.to_list(),
        titles=versions,
        repeats=_joined(versions, curriculum.groups),
        series=series,
        parts=parts,
        previous_parts=_previous_parts(series, parts),
        languages=find_languages(courses),
        placeholders=placeholders.to_series().to_numpy(writable=True),
        dependants=count_dependants(courses, curriculum),
    )


def read_codes(courses: pl.DataFrame) -> pl.DataFrame:
    """prefix, number: "CS" and 101. Both are null unless most courses have such a code, and it is no serial number."""
    codes = _split_codes(courses)
    known = codes["number"].drop_nulls().to_numpy()
    if 2 * len(known) <= len(codes):
        return codes.clear(len(codes))
    prefixes = codes["prefix"].drop_nulls().unique()
    no_subject = len(prefixes) == 1 and (len(known) > _LARGEST_SUBJECT or prefixes.str.contains(_ANY_COURSE).item())
    serial = len(known) == len(np.unique(known)) >= _SERIAL * (np.ptp(known) + 1)
    return codes.clear(len(codes)) if serial or no_subject else codes


@incremental("course_id", "code")
def _split_codes(courses: pl.DataFrame) -> pl.DataFrame:
    code = pl.when(pl.col("code") != "").then("code").otherwise("course_id")
    codes = courses.select(code.str.replace(_LEVEL_FIRST, "${2}${1}").str.extract_groups(_CODE).struct.unnest())
    return codes.select(pl.col("prefix").str.to_uppercase().str.strip_chars(" ."), pl.col("number").cast(pl.Int32))


def _first_rows(keys: pl.Series) -> Ints:
    """For each key, the first row that has it."""
    first: dict[str, int] = {}
    return np.fromiter(map(first.setdefault, keys.to_list(), range(len(keys))), np.int32)


def _previous_parts(series: Ints, parts: Ints) -> Ints:
    keys, places = np.unique(pair_keys(series, parts), return_inverse=True)
    continues = np.diff(keys >> 32, prepend=-1) == 0
    previous: Ints = (np.roll(keys, 1).astype(np.int32) * continues)[places]
    return previous


def _joined(*groupings: Ints) -> Ints:
    """The lowest row that each course is joined to, through any of the groupings."""
    joined, before = np.arange(len(groupings[0]), dtype=np.int32), None
    while not np.array_equal(joined, before):  # type: ignore[arg-type]
        before = joined
        for groups in groupings:
            lowest = np.full_like(joined, len(joined))
            np.minimum.at(lowest, groups, joined)
            joined = lowest[groups]
    return joined


def count_dependants(courses: pl.DataFrame, curriculum: Curriculum) -> Ints:
    groups, owners = curriculum.groups, owners_of(curriculum.requires.starts)
    named, by = groups[curriculum.requires.targets], groups[owners]
    pairs = np.unique(pair_keys(named, by)[(named != by) & ~courses["hidden"].to_numpy()[owners]])
    return np.bincount(pairs >> 32, minlength=len(groups)).astype(np.int32)[groups]
