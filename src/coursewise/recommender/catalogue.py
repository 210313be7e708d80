"""The courses of a model, and the one map between the user's ids and rows."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.offerings import Offerings, read_offerings
from coursewise.curriculum.outline import Outline, build_outline
from coursewise.data.aliases import spelling
from coursewise.data.arrays import Bools, Doubles, Ints
from coursewise.data.dataset import IMAGE, attributes_of, details_of, values_of
from coursewise.data.ids import clean_id
from coursewise.data.times import seconds_of
from coursewise.data.urls import safe_url
from coursewise.errors import InputError, UnknownCourseError
from coursewise.explain.wording import LANGUAGES, Language
from coursewise.graph.entities import CONCEPTS
from coursewise.recommender.columns import Columns
from coursewise.requirements.names import Names
from coursewise.search.names import COURSE_CODE


@dataclass(frozen=True)
class Catalogue:
    courses: pl.DataFrame
    curriculum: Curriculum
    outline: Outline

    @classmethod
    def of(cls, courses: pl.DataFrame, curriculum: Curriculum) -> Self:
        return cls(courses, curriculum, build_outline(courses, curriculum))

    @cached_property
    def ids(self) -> list[str]:
        return self.courses["course_id"].to_list()

    @cached_property
    def titles(self) -> list[str]:
        return self.courses["title"].to_list()

    @cached_property
    def labels(self) -> list[str]:
        """How to name each course to a person: by its id if that is a course code, and otherwise "Title (id)"."""
        ids, titles = pl.col("course_id"), pl.col("title")
        is_enough = ids.str.contains(COURSE_CODE) | (titles == ids) | (titles == "")
        labels = pl.when(is_enough).then(ids).otherwise(pl.format("{} ({})", titles, ids))
        return self.courses.select(labels).to_series().to_list()

    @cached_property
    def rows(self) -> dict[str, int]:
        return {course_id: row for row, course_id in enumerate(self.ids)}

    @cached_property
    def groups(self) -> list[int]:
        groups: list[int] = self.curriculum.groups.tolist()
        return groups

    @cached_property
    def offerings(self) -> Offerings:
        return read_offerings(self.courses)

    @cached_property
    def language(self) -> Language:
        """That of most titles."""
        return "zh" if 2 * self.courses["title"].str.contains(r"\p{Han}").sum() > len(self.courses) else "en"

    @cached_property
    def is_multilingual(self) -> bool:
        return bool((self.outline.languages > 0).any())

    def checked_language(self, asked: Language | None) -> Language:
        """The language asked for, or else the catalogue's."""
        if (language := asked or self.language) not in LANGUAGES:
            raise InputError(f"Answers come in {' or '.join(LANGUAGES)}, not in {language!r}.")
        return language

    def row(self, course_id: object) -> int:
        if (row := self.rows.get(clean_id(course_id))) is None:
            raise self.unknown(str(course_id))
        return row

    def find(self, typed: str) -> str | None:
        """The id for an id or a code as people type it, such as "cs225"."""
        return typed if typed in self.rows else self.names.resolve(typed.strip())

    def row_named(self, typed: object) -> int:
        """As `row`, for whatever `find` accepts."""
        return self.row(self.find(str(typed)) or typed)

    @cached_property
    def names(self) -> Names:
        return Names(self.courses)

    @cached_property
    def by_code_or_url(self) -> dict[tuple[str, str], set[str]]:
        """The courses that have each ("code", code) and ("url", url), spelt as aliases are."""
        found: dict[tuple[str, str], set[str]] = {}
        for kind in ("code", "url"):
            for course, value in self.courses.filter(pl.col(kind) != "").select("course_id", kind).iter_rows():
                found.setdefault((kind, spelling(kind, value)), set()).add(course)
        return found

    def unknown(self, typed: str) -> UnknownCourseError:
        folded = typed.casefold()
        titled = [name for name, title in zip(self.ids, self.titles, strict=True) if title.casefold() == folded]
        return UnknownCourseError(typed, self.ids, titled)

    def rows_of(self, course_ids: Iterable[object]) -> Ints:
        return np.array([self.row(course_id) for course_id in several(course_ids)], np.int32)

    def rows_named(self, typed: Iterable[object]) -> Ints:
        return np.array([self.row_named(one) for one in several(typed)], np.int32)

    def title_of(self, course_id: str) -> str:
        return self.titles[self.rows[course_id]]

    def offered(self) -> Bools:
        """The courses that are neither hidden nor ended at this moment."""
        return self._offered_until > time.time()

    @cached_property
    def visible(self) -> Bools:
        """The courses that are not hidden."""
        return ~self.courses["hidden"].to_numpy()

    @cached_property
    def _offered_until(self) -> Doubles:
        ends = seconds_of(pl.col("available_until")).fill_null(np.inf)
        return self.courses.select(pl.when("hidden").then(-np.inf).otherwise(ends)).to_series().to_numpy()

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.courses)

    @cached_property
    def urls(self) -> list[str]:
        """Each course's page: safe to link to, or else empty."""
        return [url and safe_url(url) for url in self.courses["url"].to_list()]

    def attributes(self, row: int) -> dict[str, tuple[str, ...]]:
        """One row of `shown`, without its empty cells."""
        if row not in self._attributes:
            cells = self.shown.row(row, named=True) if self.shown.width else {}
            self._attributes[row] = {name: tuple(values) for name, values in cells.items() if values}
        return self._attributes[row].copy()

    @cached_property
    def shown(self) -> pl.DataFrame:
        """What a page may show, as lists: the attributes and details apart from the many concepts, and safe images."""
        names = [name for name in (*attributes_of(self.courses), *details_of(self.courses)) if name != CONCEPTS]
        shown = self.courses.select(values_of(self.courses, name) for name in names)
        if IMAGE not in names:
            return shown
        images = [list(filter(None, map(safe_url, urls))) for urls in shown[IMAGE].to_list()]
        return shown.with_columns(pl.Series(IMAGE, images, pl.List(pl.String)))

    @cached_property
    def _attributes(self) -> dict[int, dict[str, tuple[str, ...]]]:
        return {}


def several(values: Iterable[object]) -> Iterable[object]:
    """A lone string is one value, not its letters."""
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
