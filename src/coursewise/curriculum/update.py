"""The curriculum of a changed catalogue. Most changes leave the earlier rules alone, so only new ones are compiled."""

from dataclasses import fields, replace

import numpy as np
import polars as pl

from coursewise.curriculum.build import build_curriculum, compile_rules, find_groups
from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.schooling import read_stages
from coursewise.data.arrays import Ints, starts_of
from coursewise.data.links import Links
from coursewise.requirements import Prerequisites
from coursewise.requirements.additions import only_adds_plain_rules


def update_curriculum(curriculum: Curriculum, before: pl.DataFrame, after: pl.DataFrame, rows: Ints) -> Curriculum:
    """What `build_curriculum(after)` gives, though its notes may be the old ones. `rows` were changed or added."""
    size = len(before)
    groups = np.append(curriculum.groups, np.arange(size, len(after), dtype=np.int32))
    if not only_adds_plain_rules(before, after, rows[rows < size].tolist()):
        return build_curriculum(after)
    only_new, stages = Prerequisites(after, first_row=size), read_stages(after, curriculum.stages["row"].to_list())
    if not np.array_equal(find_groups(only_new), groups) or not stages.equals(curriculum.stages):
        return build_curriculum(after)
    if len(after) == size:
        return curriculum
    additions = compile_rules(after, only_new, groups)
    return replace(_joined(curriculum, additions), oversized=additions.oversized)


def _joined(old: Curriculum, new: Curriculum) -> Curriculum:
    """The rows of `old`, then the further rows of `new`, then the clauses of `old`. `new` has no clauses."""
    size, count = len(old.ids), len(new.ids)

    def join(first: object, second: object) -> object:
        match first, second:
            case Links() as links, Links() as further:
                return _inserted(links, further, size, count)
            case pl.DataFrame() as table, pl.DataFrame() as additions if len(additions):
                return pl.concat([table, additions.filter(pl.col("row") >= size)], how="diagonal", rechunk=True)
            case pl.Series() as cells, pl.Series() as more:
                return pl.concat([cells, more[size:]], rechunk=True)
            case np.ndarray() as values, np.ndarray() as others:
                return np.append(values, others[size:])
        return first

    joined = {field.name: join(getattr(old, field.name), getattr(new, field.name)) for field in fields(old)}
    return Curriculum(**joined)  # type: ignore[arg-type]


def _inserted(links: Links, further: Links, size: int, count: int) -> Links:
    """`links`, with the rows of `further` from `size` up to `count`. The clauses move up to make room for them."""
    at, first = links.starts[size], further.starts[size]
    targets = np.where(links.targets < size, links.targets, links.targets + (count - size))
    lengths = np.concatenate([links.lengths[:size], further.lengths[size:], links.lengths[size:]])
    return Links(
        starts_of(lengths),
        np.concatenate([targets[:at], further.targets[first:], targets[at:]]),
        np.concatenate([links.weights[:at], further.weights[first:], links.weights[at:]]),
    )
