"""Which texts may read differently once courses are added or renamed. The tests are quick, and miss none."""

import re
from collections import Counter
from dataclasses import dataclass

import polars as pl

from coursewise.requirements.codes import WILDCARD
from coursewise.requirements.incremental import changed_rows, incremental
from coursewise.requirements.names import Names
from coursewise.requirements.sources import Sources

_RANGE = r"[0-9][a-z]{0,2} ?(?:[-–]|to|through) ?[a-z]{0,8} ?[0-9]"
MOST_CHANGED = 200  # courses; beyond so many, reading afresh is quicker than finding the texts that they bear on


@dataclass(frozen=True)
class Renaming:
    """What only one of two versions of a catalogue has. All but `recoded` are folded."""

    recoded: list[str]  # the courses that are new, gone or have another code, which gives bare numbers their subject
    names: list[str]  # ids and codes
    titles: list[str]
    subjects: list[str]

    def bears_on(self, texts: pl.Series) -> pl.Series:
        """Whether each of these `folded` texts may hold one of the names, titles or subjects."""
        found = texts.str.contains_any(pl.lit(self.titles, pl.List(pl.String)))
        if not self.names:
            return found
        # However a text shortens a code, it keeps the number, unless a wildcard or a range stands for it.
        clues = {WILDCARD.pattern.lower(), *map(_clue, self.names), *map("[^a-z0-9]*".join, self.subjects)}
        numbers = [float(number[0]) for name in self.names if (number := re.search("[0-9]+", name))]
        return found | texts.str.contains("|".join(clues)) | _spanning(texts, numbers)


def find_renaming(before: Names, after: Names) -> Renaming | None:
    """None if any text could read differently."""
    old, new = before.courses, after.courses
    moved = pl.concat([old[changed_rows(new, old)], new[changed_rows(old, new)]])
    if len(moved) > MOST_CHANGED:
        moved = moved.filter(~moved.is_duplicated())  # a course that is inserted moves all the later ones
    if len(moved) > 2 * MOST_CHANGED:
        return None
    coded, titled = _only_once(moved, "code", "hidden"), _only_once(moved, "title")
    if coded and before.style != after.style:
        return None
    return Renaming(
        recoded=[course for course, _ in _only_once(moved, "code")],
        names=folded(pl.Series([name for course in coded for name in course[:2] if name], dtype=pl.String)).to_list(),
        titles=folded(pl.Series([title for _, title in titled], dtype=pl.String)).to_list(),
        subjects=[key for key, _ in before.codes.subjects.items() ^ after.codes.subjects.items()] if coded else [],
    )


def folded(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFKC").str.to_lowercase()


@incremental(*Sources._fields)
def folded_sources(sources: pl.DataFrame) -> pl.DataFrame:
    """text: all of each row of a `source_table`."""
    return folded(sources.select(text=pl.concat_str(pl.all(), separator="\n")).to_series()).to_frame()


def _only_once(courses: pl.DataFrame, *columns: str) -> list[tuple[str, ...]]:
    counts = Counter(courses.select("course_id", *columns).rows())
    return [row for row, count in counts.items() if count == 1]


def _clue(name: str) -> str:
    if number := re.search("[0-9]+", name):
        return f"(?:^|[^0-9]){number[0]}(?:[^0-9]|$)"
    return word[0] if (word := re.search(r"[a-z]+|[^\W_]", name)) else ""


def _spanning(texts: pl.Series, numbers: list[float]) -> pl.Series:
    """Whether each text has a range, which may take in one of these `numbers`."""
    spanning = texts.str.contains(_RANGE)
    held = texts.filter(spanning).str.extract_all("[0-9]+").cast(pl.List(pl.Float64))
    inside = (held.list.min() <= max(numbers, default=-1)) & (held.list.max() >= min(numbers, default=0))
    return spanning.scatter(spanning.arg_true(), inside)
