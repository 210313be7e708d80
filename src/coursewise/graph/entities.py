"""The nodes of the graph: courses, and the entities that they have, under one key for all spellings."""

import numpy as np
import polars as pl

from coursewise.data.arrays import Ints
from coursewise.data.dataset import attributes_of
from coursewise.data.histories import places_in

COURSE = "course"
ENTITY = "entity"  # the kind of a node that only the user's triples name
CONCEPTS = "concepts"
_FACT = pl.Schema({"row": pl.Int32(), "kind": pl.String(), "name": pl.String(), "key": pl.String()})
_PLACEHOLDERS = (
    *("", "none", "null", "nil", "nan", "na", "n/a", "n.a", "tba", "tbd", "tbc", "unknown", "undefined"),
    *("unspecified", "notapplicable", "notavailable", "other", "others", "uncategorized", "uncategorised"),
    *("无", "暂无", "没有", "未知", "待定", "不详", "空", "其他", "其它", "未分类"),
)


def entity_key(name: pl.Expr) -> pl.Expr:
    """Equal for spellings that differ in case, width or spacing; null for a placeholder such as "none" or 无."""
    key = name.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s\p{Cf}]+", "").str.strip_chars_end(".。")
    return pl.when(~key.is_in(_PLACEHOLDERS) & key.str.contains(r"[\p{L}\p{N}]")).then(key)


def attribute_facts(rows: Ints, columns: pl.DataFrame) -> pl.DataFrame:
    """row, kind, name, key: each value in these list `columns` of the courses in `rows`. Its kind is its column."""
    filled = [column for column in columns if column.list.len().sum()]
    if not filled:
        return _FACT.to_frame()
    cells = pl.concat(pl.DataFrame({"row": rows, "kind": column.name, "name": column}) for column in filled)
    named = cells.explode("name").drop_nulls()
    spellings = named["name"].unique()
    keys = spellings.to_frame().select(entity_key(pl.col("name"))).to_series()
    return named.with_columns(key=keys[places_in(named["name"], spellings)])


def course_facts(rows: Ints, courses: pl.DataFrame, keywords: pl.Series) -> pl.DataFrame:
    """The `attribute_facts` of these rows. Keywords are the concepts of a course that has none."""
    attributes = courses[rows].select(attributes_of(courses))
    given = attribute_facts(rows, attributes.rename({COURSE: f"{COURSE}_name"}, strict=False))
    lacking = ~np.isin(rows, given["row"].filter((given["kind"] == CONCEPTS) & given["key"].is_not_null()).to_numpy())
    return given.vstack(attribute_facts(rows[lacking], keywords.filter(lacking).to_frame(CONCEPTS)).drop_nulls())


def distinct_entities(facts: pl.DataFrame) -> pl.DataFrame:
    """kind, key, name, spellings: one row an entity, under its commonest spelling, in a fixed order."""
    spellings = facts.drop_nulls("key").group_by("kind", "key", "name").len()
    ordered = spellings.sort("kind", "key", "len", "name", descending=[False, False, True, False])
    return ordered.group_by("kind", "key", maintain_order=True).agg(pl.first("name"), spellings=pl.len())


def course_nodes(courses: pl.DataFrame) -> pl.DataFrame:
    return courses.with_columns(kind=pl.lit(COURSE)).select("kind", key="course_id", name="course_id")


def triple_ends(triples: pl.DataFrame, ids: pl.Series, facts: pl.DataFrame) -> pl.DataFrame:
    """kind, name, key of all heads, then of all tails: a course, else an attribute's value so spelt, else new."""
    ends = pl.concat([triples.select("relation", name=end) for end in ("head", "tail")])
    ends = ends.with_columns(key=entity_key(pl.col("name")))
    kinds = facts.join(ends, on="key", how="semi").group_by("key").agg(kinds=pl.col("kind").unique().sort())
    ends = ends.join(kinds, on="key", how="left", maintain_order="left")
    is_course = pl.col("name").is_in(ids.implode())
    its_own = pl.when(pl.col("kinds").list.contains(pl.col("relation"))).then("relation")
    kind = pl.coalesce(pl.when(is_course).then(pl.lit(COURSE)), its_own, pl.col("kinds").list.first(), pl.lit(ENTITY))
    return ends.select(kind=kind, name="name", key=pl.when(is_course).then("name").otherwise("key"))


def node_numbers(named: pl.DataFrame, nodes: pl.DataFrame) -> Ints:
    """The node of each kind and key; -1 for a placeholder."""
    if named.is_empty():
        return np.empty(0, np.int32)
    numbered = nodes.select("kind", "key").with_row_index("node").filter(pl.col("key").is_in(named["key"].implode()))
    found = named.join(numbered, on=["kind", "key"], how="left", maintain_order="left")
    return found["node"].cast(pl.Int32).fill_null(-1).to_numpy()
