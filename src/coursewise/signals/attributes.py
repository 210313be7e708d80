"""Courses' attribute values (teacher, school, category...) as numbers, with spellings merged as in the graph."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints, Offsets, starts_of
from coursewise.data.dataset import attributes_of
from coursewise.data.links import Links
from coursewise.graph.entities import entity_key


@dataclass(frozen=True)
class Attributes:
    names: tuple[str, ...]
    values: pl.DataFrame  # kind (the attribute's place in `names`), key
    kinds: Ints  # of each value
    rarity: Floats  # of each value: 1 if a single course has it, 0 if all do
    held: Links  # course to values; a course's weights within one attribute have unit length

    def with_course(self, row: int, course: pl.DataFrame) -> Self:
        mentions = _mentions(course, self.names)
        new = mentions.join(self.values, on=["kind", "key"], how="anti", maintain_order="left").select("kind", "key")
        values = pl.concat([self.values, new])
        rarity = np.append(self.rarity, np.ones(len(new), np.float32))
        held = _held(mentions, values, rarity, 1)
        kinds = values["kind"].to_numpy(writable=True)
        return replace(self, values=values, kinds=kinds, rarity=rarity, held=self.held.with_row(row, *held.row(0)))


def index_attributes(courses: pl.DataFrame) -> Attributes:
    names = tuple(sorted(attributes_of(courses)))
    mentions = _mentions(courses, names)
    values = mentions.group_by("kind", "key").len().sort("kind", "key")
    rarity = (1 - np.log(values["len"].to_numpy()) / np.log(len(courses) + 1)).astype(np.float32)
    kinds, values = values["kind"].to_numpy(writable=True), values.drop("len")
    return Attributes(names, values, kinds, rarity, _held(mentions, values, rarity, len(courses)))


def _mentions(courses: pl.DataFrame, names: tuple[str, ...]) -> pl.DataFrame:
    schema = pl.Schema({"row": pl.Int32(), "kind": pl.Int32(), "key": pl.String()})
    rows = pl.int_range(pl.len(), dtype=pl.Int32)
    parts = [
        courses.select(row=rows, kind=pl.lit(kind, pl.Int32), key=pl.col(name)).explode("key")
        for kind, name in enumerate(names)
        if name in courses.columns
    ]
    mentions = pl.concat([schema.to_frame(), *parts]).with_columns(key=entity_key(pl.col("key")))
    return mentions.drop_nulls().unique(maintain_order=True)


def _held(mentions: pl.DataFrame, values: pl.DataFrame, rarity: Floats, course_count: int) -> Links:
    held = mentions.join(values.with_row_index("value").with_columns(weight=rarity), on=["kind", "key"])
    length = pl.col("weight").pow(2).sum().over("row", "kind").sqrt()
    held = held.sort("row", "value").with_columns(pl.col("value").cast(pl.Int32), pl.col("weight") / length)
    starts: Offsets = starts_of(np.bincount(held["row"].to_numpy(), minlength=course_count))
    return Links(starts, held["value"].to_numpy(writable=True), held["weight"].to_numpy(writable=True))
