"""The curriculum of a changed catalogue. Most changes leave the earlier rules alone, so only new ones are compiled."""

from dataclasses import fields, replace

import numpy as np
import polars as pl

from coursewise.curriculum.build import build_curriculum, compile_rules, find_groups, find_oversized
from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.entry import read_steps
from coursewise.data.arrays import Ints
from coursewise.data.links import Links
from coursewise.requirements import CORRECTION_COLUMNS, RULE_COLUMNS, read_prerequisites
from coursewise.requirements.additions import only_adds_plain_rules


def update_curriculum(curriculum: Curriculum, before: pl.DataFrame, after: pl.DataFrame, rows: Ints) -> Curriculum:
    """What `build_curriculum(after)` gives, though its notes may be the old ones. `rows` were changed or added."""
    size = len(before)
    groups = np.append(curriculum.groups, np.arange(size, len(after), dtype=np.int32))
    if not (
        only_adds_plain_rules(before, after, rows[rows < size].tolist())
        and np.array_equal(find_groups(read_prerequisites(after)), groups)
        and read_steps(after, curriculum.steps["row"].to_list()).equals(curriculum.steps)
    ):
        return build_curriculum(after)
    if len(after) == size:
        return curriculum
    texts = pl.col("description", *RULE_COLUMNS, *CORRECTION_COLUMNS)
    only_new = after.with_columns(pl.when(pl.int_range(pl.len()) >= size).then(texts).otherwise(pl.lit("")))
    prerequisites = read_prerequisites(only_new)
    joined = _joined(curriculum, compile_rules(only_new, prerequisites, groups))
    return replace(joined, oversized=find_oversized(prerequisites))


def _joined(old: Curriculum, new: Curriculum) -> Curriculum:
    """The rows of `old`, then the further rows of `new`, then the clauses of `old`. `new` has no clauses."""
    size, count = len(old.ids), len(new.ids)

    def join(first: object, second: object) -> object:
        match first, second:
            case Links() as links, Links() as further:
                moved = np.where(links.targets < size, links.targets, links.targets + (count - size))
                links = replace(links, targets=moved)
                rows, clauses = map(links.select, np.split(np.arange(len(links)), [size]))
                return Links.stacked([rows, further.select(np.arange(size, count)), clauses])
            case pl.DataFrame() as table, pl.DataFrame() as additions:
                return pl.concat([table, additions.filter(pl.col("row") >= size)], how="diagonal", rechunk=True)
            case pl.Series() as cells, pl.Series() as more:
                return pl.concat([cells, more[size:]], rechunk=True)
            case np.ndarray() as values, np.ndarray() as others:
                return np.append(values, others[size:])
        return first

    joined = {field.name: join(getattr(old, field.name), getattr(new, field.name)) for field in fields(old)}
    return Curriculum(**joined)  # type: ignore[arg-type]
