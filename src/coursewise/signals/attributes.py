"""Courses' attribute values (teacher, school, category...) as numbers, with spellings merged as in the graph."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints
from coursewise.data.dataset import attributes_of
from coursewise.data.links import Links
from coursewise.data.rows import all_rows, links_from
from coursewise.graph.entities import attribute_facts, node_numbers


@dataclass(frozen=True)
class Attributes:
    names: tuple[str, ...]
    values: pl.DataFrame  # kind (the attribute's place in `names`), key
    kinds: Ints  # of each value
    rarity: Floats  # of each value: 1 if a single course has it, 0 if all do
    held: Links  # course to values; a course's weights within one attribute have unit length

    def with_courses(self, rows: Ints, courses: pl.DataFrame) -> Self:
        """With these rows of `courses` read. They set the rarity of the values that they are first to have."""
        facts = attribute_facts(rows, courses[rows].select(self.names))
        if facts.is_empty():
            return replace(self, held=self.held.with_rows(rows, Links.empty(len(rows))))
        kind = pl.col("kind").cast(pl.Enum(self.names)).to_physical().cast(pl.Int32)
        mentions = facts.select("row", kind, "key").drop_nulls().unique()
        new = mentions.filter(node_numbers(mentions, self.values) < 0).group_by("kind", "key").len().sort("kind", "key")
        values = pl.concat([self.values, new.drop("len")], rechunk=True)
        rarity = np.append(self.rarity, 1 - np.log(new["len"].to_numpy()) / np.log(len(courses) + 1)).astype(np.float32)

        numbers = node_numbers(mentions, values)
        held = mentions.with_columns(value=numbers, weight=rarity[numbers]).sort("value")
        weight = pl.col("weight") / pl.col("weight").pow(2).sum().over("row", "kind").sqrt()
        owners, numbers, weights = (column.to_numpy() for column in held.select("row", "value", weight))
        links = self.held.with_rows(rows, links_from(rows.searchsorted(owners), numbers, weights, len(rows)))
        return type(self)(self.names, values, values["kind"].to_numpy(writable=True), rarity, links)


def index_attributes(courses: pl.DataFrame) -> Attributes:
    names, values = tuple(sorted(attributes_of(courses))), pl.DataFrame(schema={"kind": pl.Int32, "key": pl.String})
    empty = Attributes(names, values, np.empty(0, np.int32), np.empty(0, np.float32), Links.empty(0))
    return empty.with_courses(all_rows(len(courses)), courses)
