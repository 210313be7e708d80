"""What the pages work out once for a model: its filters, the order to browse it in, and how courses are named."""

import re
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Ints
from coursewise.data.dataset import attributes_of
from coursewise.graph.entities import CONCEPTS
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.fitted import Fitted
from coursewise.search.names import PROVIDERS

MOST_FILTERS = 4
MOST_CHOICES = 500  # in one filter
MAIN_ATTRIBUTES = ("category", "department", "level", "language", "school")
_CODE = r"^[A-Za-z&]{2,8}[ -]?\d{1,4}[A-Za-z]{0,2}$"  # any other id is a key that means nothing to a learner
_LONGEST_POINTER = 200  # a description such as "Same as CS 374. See CS 374."


@dataclass(frozen=True)
class Shelf:
    catalogue: Catalogue
    takers: Ints

    @cached_property
    def filters(self) -> dict[str, list[str]]:
        """The attributes that divide the catalogue usefully, with their values."""
        courses = self.catalogue.courses.filter(~pl.col("hidden"))
        present = [name for name in attributes_of(courses) if name != CONCEPTS]
        names = [name for name in dict.fromkeys([*MAIN_ATTRIBUTES, *present]) if name in present]
        values = {name: courses[name].explode().drop_nulls().unique().sort() for name in names}
        useful = [name for name in names if 2 <= len(values[name]) <= MOST_CHOICES]
        return {name: values[name].to_list() for name in useful[:MOST_FILTERS]}

    @cached_property
    def labels(self) -> pl.DataFrame:
        """Each course's `code`, and its `providers` if they are needed to tell it from others of its title.

        Where not even they do, the id serves as the code.
        """
        courses, ids = self.catalogue.courses, pl.col("course_id")
        named = [pl.col(name).list.head(2).list.join(", ") for name in PROVIDERS if name in courses.columns]
        providers = pl.concat_list(pl.lit(""), *named).list.filter(pl.element() != "").list.join(" · ")
        is_code = ids.str.contains(_CODE) & (ids != pl.col("title"))
        code = pl.when(pl.col("code") != "").then("code").when(is_code).then(ids).otherwise(pl.lit(""))
        labels = courses.with_columns(code=code, providers=providers)
        return labels.select(
            code=pl.when(pl.len().over("title", "code", "providers") > 1, ~pl.col("hidden"))
            .then(ids)
            .otherwise("code"),
            providers=pl.when(pl.len().over("title") > 1, ~pl.col("hidden")).then("providers").otherwise(pl.lit("")),
        )

    @cached_property
    def _order(self) -> Ints:
        keys = self.catalogue.courses.select("title", code=self.labels["code"], takers=self.takers)
        return keys.select(pl.arg_sort_by("takers", "code", "title", descending=[True, False, False]))[:, 0].to_numpy()

    def browsed(self, allowed: Bools) -> list[int]:
        """The rows that are allowed: the most taken first, then by code and title."""
        rows: list[int] = self._order[allowed[self._order]].tolist()
        return rows

    def equivalents(self, row: int) -> list[int]:
        """The listings of one course, this one among them."""
        curriculum = self.catalogue.curriculum
        return curriculum.members_of(curriculum.groups[row])

    def home(self, row: int) -> int:
        """The listing that describes this course: itself, unless it only points to an equivalent."""
        descriptions = self.catalogue.courses["description"]
        fullest = max(self.equivalents(row), key=lambda one: (self.catalogue.visible[one], len(descriptions[one])))
        own, code = descriptions[row], re.escape(self.labels["code"][fullest] or self.catalogue.ids[fullest])
        points = not own or (len(own) < _LONGEST_POINTER and re.search(code, own, re.IGNORECASE))
        return fullest if points and len(descriptions[fullest]) > len(own) else row

    def successors(self, row: int, allowed: Bools) -> list[int]:
        """The courses whose rules name this one or an equivalent, each once. The main ones come first."""
        curriculum, outline = self.catalogue.curriculum, self.catalogue.outline
        naming = np.diff(curriculum.requires.into(np.array(self.equivalents(row))).starts) > 0
        rows = np.flatnonzero(naming & allowed & (curriculum.groups != curriculum.groups[row])).tolist()
        subject = outline.subjects[self.home(row)]

        def weight(one: int) -> tuple[object, ...]:
            at_home, in_subject = self.home(one) == one, outline.subjects[one] == subject
            return not outline.placeholders[one], self.takers[one], outline.dependants[one], at_home, in_subject

        firsts: dict[int, int] = {}
        for one in sorted(rows, key=weight, reverse=True):
            firsts.setdefault(curriculum.groups[one], one)
        return list(firsts.values())


_SHELVES: WeakKeyDictionary[Fitted, Shelf] = WeakKeyDictionary()


def shelf_of(fitted: Fitted) -> Shelf:
    return _SHELVES.setdefault(fitted, Shelf(fitted.catalogue, fitted.knowledge.takers))
