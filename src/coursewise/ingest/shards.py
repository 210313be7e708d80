"""Read a log that is too large for one machine: each file on its own, then each share of its learners."""

from pathlib import Path
from typing import Any

import polars as pl

from coursewise.data.dataset import Dataset
from coursewise.ingest.enrolments import in_catalogue, split_enrolments, typed_enrolments
from coursewise.ingest.layout import pick_rows
from coursewise.ingest.reading import Reading


def scatter_file(path: Path, courses: pl.DataFrame, shards: int, options: dict[str, Any]) -> tuple[Any, ...]:
    """Lines that say what was set aside, then the file's checked rows for each shard. The options are `read`'s."""
    reading = Reading.with_options(**options)
    tables = pick_rows(None, {"enrolments": path}, reading)["enrolments"]
    rows = in_catalogue(pl.concat(typed_enrolments(table, reading) for table in tables), courses, reading)
    parts = rows.with_columns(shard=pl.col("learner_id").hash() % shards).partition_by(
        "shard", as_dict=True, include_key=False
    )
    lines = [*(f"{aside.file}: {aside}" for aside in reading.set_aside), *reading.notes]
    return lines, *(parts.get((shard,), rows.clear()) for shard in range(shards))


def gather_shard(courses: pl.DataFrame, *parts: pl.DataFrame) -> Dataset:
    """The tables of one shard, from its part of every file. All rows of a learner are in one shard."""
    enrolments, staff, not_taken = split_enrolments(pl.concat(parts), Reading())
    return Dataset(courses, enrolments, staff, not_taken)
