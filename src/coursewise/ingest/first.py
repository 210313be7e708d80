"""Reads tables that already have the canonical column names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from coursewise.data.dataset import COURSE_SCHEMA, ENROLMENT_ORDER, ENROLMENT_SCHEMA, TIME_TYPE, Dataset

NAMES = {
    "courses": ("courses",),
    "enrolments": ("enrolments", "train"),
    "triples": ("triples",),
    "validation": ("valid",),
}


def _table(source: Any) -> pl.DataFrame:
    if isinstance(source, str | Path):
        path = Path(source)
        return pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_csv(path, infer_schema=False)
    return source if isinstance(source, pl.DataFrame) else pl.from_pandas(source)


def _courses(table: pl.DataFrame) -> pl.DataFrame:
    def column(name: str) -> pl.Expr:
        kind = COURSE_SCHEMA.get(name, pl.List(pl.String))
        value = pl.col(name) if name in table.columns else pl.lit(None, kind)
        if kind == pl.List(pl.String) and table.schema.get(name, kind) != kind:
            value = value.cast(pl.String).str.split("|")
        empty = {pl.String(): "", pl.Boolean(): False, pl.List(pl.String): []}.get(kind)
        return (value.cast(kind) if empty is None else value.cast(kind).fill_null(empty)).alias(name)

    courses = table.select(column(name) for name in dict.fromkeys([*COURSE_SCHEMA, *table.columns]))
    return courses.with_columns(title=pl.when(pl.col("title") == "").then("course_id").otherwise("title")).sort(
        "course_id"
    )


def merge_enrolments(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.sort(ENROLMENT_ORDER).unique(["learner_id", "course_id"], keep="first", maintain_order=True)


def read(source: Any = None, **tables: Any) -> Dataset:
    given = {}
    for kind, stems in NAMES.items():
        found = [path for stem in stems for path in Path(source).glob(f"{stem}.*")] if source else []
        if tables.get(kind) is not None or found:
            given[kind] = _table(found[0] if tables.get(kind) is None else tables[kind])
    pair = pl.col("learner_id", "course_id").cast(pl.String)
    label = pl.col("label").cast(pl.Int8).cast(pl.Boolean)
    parts = {
        "courses": _courses(
            given.get("courses", given.get("enrolments", pl.DataFrame()).select("^course_id$").unique())
        )
    }
    if (rows := given.get("enrolments")) is not None:
        if "label" in rows.columns:
            parts["not_taken"] = rows.filter(~label).select(pair).unique().sort(pl.all())
            rows = rows.filter(label)
        if rows.schema.get("timestamp") == pl.String:
            rows = rows.with_columns(pl.col("timestamp").str.to_datetime().cast(TIME_TYPE))
        defaults = {"state": "in_progress", "completed": False}
        parts["enrolments"] = merge_enrolments(
            rows.select(
                (pl.col(name) if name in rows.columns else pl.lit(defaults.get(name))).cast(kind).alias(name)
                for name, kind in ENROLMENT_SCHEMA.items()
            )
        )
    if "validation" in given:
        parts["validation"] = given["validation"].select(pair, label).sort(pl.all())
    if "triples" in given:
        parts["triples"] = given["triples"].select(pl.col("head", "relation", "tail").cast(pl.String)).sort(pl.all())
    return Dataset(**parts)


def read_ids(source: Any, column: str) -> pl.Series:
    return _table(source)[column].cast(pl.String).unique(maintain_order=True)


def read_pairs(source: Any) -> pl.DataFrame:
    return _table(source).select(pl.col("learner_id", "course_id").cast(pl.String))


def check_course(fields: Mapping[str, object]) -> pl.DataFrame:
    return _courses(pl.DataFrame([fields]))
