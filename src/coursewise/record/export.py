"""The export that a model was fitted on, and its stored form: Parquet tables, and JSON under explicit keys."""

import io
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from math import inf
from typing import Any, Self

import polars as pl

from coursewise.data.aliases import UNKNOWN, Aliases, aliases_in
from coursewise.data.dataset import COURSE_ALIAS_SCHEMA, COURSE_SCHEMA, LEARNER_ALIAS_SCHEMA, Dataset
from coursewise.data.report import ReadReport
from coursewise.data.times import seconds_of
from coursewise.recommender.fitted import RemoteLog
from coursewise.record.events import ExportTimes

TABLES = tuple(field.name for field in fields(Dataset) if field.type is pl.DataFrame)
UNSAVED = ExportTimes(arrived=inf, log_end=0)


@dataclass(frozen=True)
class Export:
    courses: pl.DataFrame
    read_tables: Callable[[], Dataset]  # deferred, since most requests need only the courses
    aliases: Callable[[], tuple[Aliases, Aliases]]  # of learners and of courses; read without the other tables
    settings: dict[str, Any]
    enrolments: int  # on the cluster, for a model that was fitted on one
    layout: str  # as in its report: "tables", or the platform whose export it is
    times: ExportTimes = UNSAVED
    log: RemoteLog | None = None

    @classmethod
    def of(cls, data: Dataset, settings: dict[str, Any]) -> Self:
        return cls(
            data.courses, lambda: data, lambda: aliases_in(data), settings, len(data.enrolments), data.report.layout
        )

    def tables(self) -> Dataset:
        data = self.read_tables()
        return data if data.courses is self.courses else replace(data, courses=self.courses)

    def with_tables(self, data: Dataset) -> Self:
        enrolments = self.enrolments if self.log else len(data.enrolments)
        return replace(
            self,
            courses=data.courses,
            read_tables=lambda: data,
            aliases=lambda: aliases_in(data),
            enrolments=enrolments,
        )

    def arriving_at(self, moment: float) -> Self:
        seconds = seconds_of(pl.col("timestamp"))
        # A log may hold registrations for a term that is yet to begin.
        log_end = self.tables().enrolments.select(seconds.filter(seconds <= moment).max()).item()
        return replace(self, times=ExportTimes(moment, log_end or 0.0))


def learner_tables(data: Dataset) -> dict[str, pl.DataFrame]:
    """Every table that names learners."""
    return {name: table for name in TABLES if "learner_id" in (table := getattr(data, name))}


def encode_export(export: Export) -> tuple[dict[str, Any], dict[str, pl.DataFrame]]:
    """Its entry in the manifest, and its files."""
    data = export.tables()
    entry = {
        "tables": {name: f"{name}.parquet" for name in TABLES},
        "report": asdict(data.report),
        "settings": export.settings,
        "enrolments": export.enrolments,
        "arrived": export.times.arrived,
        "log_end": export.times.log_end,
        "log": export.log and {"folder": export.log.folder, "options": export.log.options},
    }
    return entry, {f"{name}.parquet": getattr(data, name) for name in TABLES}


def decode_export(entry: Mapping[str, Any], files: Mapping[str, Any]) -> Export:
    def table(name: str) -> pl.DataFrame:
        return pl.read_parquet(io.BytesIO(files[entry["tables"][name]])).rechunk()

    courses = _with_todays_columns(table("courses")).sort("course_id")

    @cache
    def read_tables() -> Dataset:
        from pydantic import TypeAdapter

        empty = Dataset(courses, report=TypeAdapter(ReadReport).validate_python(entry["report"]))
        # A table or a column that came with a later release is empty.
        stored = (name for name in entry["tables"] if name != "courses")
        others: dict[str, Any] = {
            name: pl.concat([getattr(empty, name), table(name)], how="diagonal") for name in stored
        }
        return replace(empty, **others)

    @cache
    def aliases() -> tuple[Aliases, Aliases]:
        def of(noun: str, schema: pl.Schema) -> Aliases:
            stored = table(f"{noun}_aliases") if f"{noun}_aliases" in entry["tables"] else schema.to_frame()
            return Aliases(stored, entry["report"].get(f"{noun}_id_kind", UNKNOWN))

        return of("learner", LEARNER_ALIAS_SCHEMA), of("course", COURSE_ALIAS_SCHEMA)

    times, log = ExportTimes(entry["arrived"], entry["log_end"]), entry["log"] and RemoteLog(**entry["log"])
    layout = entry["report"].get("layout", "tables")
    return Export(courses, read_tables, aliases, entry["settings"], entry["enrolments"], layout, times, log)


def _with_todays_columns(courses: pl.DataFrame) -> pl.DataFrame:
    """A column that an earlier release took for an attribute, such as antirequisites, becomes the field that it is."""
    missing = [name for name, kind in COURSE_SCHEMA.items() if courses.schema.get(name) != kind]
    if not missing:
        return courses
    from coursewise.ingest.headers import FIELDS, key_of

    for name in missing:
        headers = FIELDS["courses"][name][0] if name in FIELDS["courses"] else ()
        former = next((old for old in courses.columns if old == name or key_of(old) in headers), None)
        kind = COURSE_SCHEMA[name]
        values = pl.col(former) if former else pl.lit([], pl.List(pl.String))
        values = values.list.join("|") if kind == pl.String else values if kind == pl.List else pl.lit(None, kind)
        courses = courses.with_columns(values.alias(name)).drop(former if former and former != name else [])
    return courses.select(*COURSE_SCHEMA, pl.exclude(COURSE_SCHEMA.names()))
