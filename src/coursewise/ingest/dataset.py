"""`read`, and the smaller readers for lists of ids and pairs."""

import logging
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Literal

import polars as pl

from coursewise import progress
from coursewise.data.dataset import TRIPLE_SCHEMA, Dataset
from coursewise.errors import InputError
from coursewise.ingest.aliases import read_aliases
from coursewise.ingest.corrections import with_corrections
from coursewise.ingest.courses import catalogue, typed_courses
from coursewise.ingest.enrolments import in_catalogue, merge_labels, split_enrolments, typed_enrolments, typed_labels
from coursewise.ingest.fields import pick
from coursewise.ingest.folder import Picked
from coursewise.ingest.headers import Kind
from coursewise.ingest.layout import Source, pick_rows, tables_of
from coursewise.ingest.merge import PAIR
from coursewise.ingest.programmes import read_programmes
from coursewise.ingest.reading import ORIGIN, DateOrder, Reading
from coursewise.ingest.table import text
from coursewise.ingest.values import ids, with_ids

logger = logging.getLogger(__name__)


def read(
    source: Source = None,
    *,
    courses: Source = None,
    enrolments: Source = None,
    triples: Source = None,
    validation: Source = None,
    programmes: Source = None,
    learner_programmes: Source = None,
    learner_aliases: Source = None,
    course_aliases: Source = None,
    corrections: Source = None,
    columns: Mapping[str, str] | None = None,
    states: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
    roles: Mapping[str, str] | None = None,
    course_statuses: Mapping[str, str] | None = None,
    term_order: Sequence[str] | None = None,
    language: str | None = None,
    drop_unknown_courses: bool = False,
) -> Dataset:
    """Read and check a catalogue and its enrolments. The result's `report` says what became of each column and row.

    Args:
        source: A platform's export or ordinary tables, as a folder, a zip or one file.
        courses, enrolments, triples, validation: A path, or a Polars or pandas frame, in place of the source's own.
        programmes: Likewise, a table of programme, requirement, need and courses.
        learner_programmes: Likewise, a table of learner_id, programme and perhaps due.
        learner_aliases, course_aliases: Tables of the other ids that LTI launches and xAPI statements use.
        corrections: The sheet from `Dataset.rule_sheet`, with a registrar's corrections of how rules are read.
        columns: The header of each field whose name is not a usual one, as in `{"learner_id": "Matrikel"}`.
        states: The state that each unusual status or grade means, as in `{"bestanden": "passed"}`.
        date_order: "dmy" or "mdy", for dates like 01/02/2025.
        encoding: The encoding of any text file that is not UTF-8, such as "gbk".
        roles: Whether each unusual role is "learner", "staff" or "ignore", as in `{"Auditor": "learner"}`.
        course_statuses: Whether each unusual status of a course is "offered" or "hidden".
        term_order: All the terms from the earliest, or those of any one year, as in `["B", "J"]` for 2013B and 2013J.
        language: The language to show where a course has names in several, such as "de". By default, the first.
        drop_unknown_courses: Drop the enrolments in courses that the catalogue lacks, however many they are.
    """
    reading = Reading.with_options(
        columns=columns,
        states=states,
        date_order=date_order,
        encoding=encoding,
        roles=roles,
        course_statuses=course_statuses,
        term_order=term_order,
        language=language,
        drop_unknown_courses=drop_unknown_courses,
    )
    given: dict[Kind, Source] = {
        "courses": courses,
        "enrolments": enrolments,
        "validation": validation,
        "triples": triples,
        "programmes": programmes,
        "learner_programmes": learner_programmes,
        "learner_aliases": learner_aliases,
        "course_aliases": course_aliases,
    }
    with progress.stage("Reading the data"):
        picked = pick_rows(source, {kind: table for kind, table in given.items() if table is not None}, reading)
        reading.check_chosen()
        tables = _checked(picked, reading)
        if corrections is not None:
            tables["courses"] = with_corrections(tables["courses"], corrections, reading)
    _warn_if_nothing_is_offered(tables["courses"])
    return Dataset(**tables, report=reading.report(_counts(tables)))


def read_ids(source: Source, name: Literal["learner_id", "course_id"], encoding: str | None = None) -> pl.Series:
    """The learner or course ids of a table, in its order and without repeats."""
    kind: Kind = "enrolments" if name == "learner_id" else "courses"
    return _id_columns(source, kind, (name,), encoding).to_series().unique(maintain_order=True)


def read_pairs(source: Source, encoding: str | None = None) -> pl.DataFrame:
    """The `learner_id` and `course_id` of each row of a table, in its order."""
    return _id_columns(source, "enrolments", PAIR, encoding)


def _id_columns(source: Source, kind: Kind, names: tuple[str, ...], encoding: str | None) -> pl.DataFrame:
    reading = Reading(encoding=encoding)
    parts = []
    for table in tables_of(source, kind, reading, names):
        rows = pick(table, kind, reading, only=names)
        rows = rows.with_columns(ids(rows, name, reading) for name in names)
        for name in names:
            reading.refuse(rows, name, rows[name].is_null(), "is blank. Fill it in, or delete the row.")
        parts.append(rows.select(names))
    return pl.concat(parts)


def _checked(picked: Picked, reading: Reading) -> dict[str, pl.DataFrame]:
    if "courses" not in picked:
        picked["courses"] = [_implied_courses(picked, reading)]
    courses = catalogue(_typed(picked, "courses", typed_courses, reading), reading)
    if courses.is_empty():
        raise InputError(f"There are no courses in {', '.join(reading.files)}. A catalogue needs at least one row.")
    tables = {"courses": courses}
    if picked.get("enrolments"):
        tables["enrolments"], tables["staff"], tables["not_taken"] = split_enrolments(
            in_catalogue(_typed(picked, "enrolments", typed_enrolments, reading), courses, reading), reading
        )
    if picked.get("validation"):
        rows = in_catalogue(_typed(picked, "validation", typed_labels, reading), courses, reading)
        tables["validation"] = merge_labels(rows, reading)
    if picked.get("triples"):
        names = tuple(TRIPLE_SCHEMA)
        rows = pl.concat(with_ids(rows, names, reading).select(*names, *ORIGIN) for rows in picked["triples"])
        reading.record(rows.filter(~pl.struct(names).is_first_distinct()), "merged", "the same triple as another row")
        tables["triples"] = rows.select(names).unique().sort(names)
    return tables | read_programmes(picked, courses, reading) | read_aliases(picked, courses, reading)


def _typed(
    picked: Picked, kind: Kind, typed: Callable[[pl.DataFrame, Reading], pl.DataFrame], reading: Reading
) -> pl.DataFrame:
    """Takes the text out of `picked`, so that its memory is free before the long sort."""
    return pl.concat([typed(rows, reading) for rows in picked.pop(kind)], how="diagonal")


def _implied_courses(picked: Picked, reading: Reading) -> pl.DataFrame:
    """With no catalogue, the courses are those that the other tables name; a transcript has their titles too."""
    if not picked.get("enrolments"):
        raise InputError("There is nothing to read: give a folder, a zip or a file, or --courses or --enrolments.")
    reading.notes.append("There is no catalogue, so the courses are those in the enrolments.")
    parts = []
    for rows in [*picked["enrolments"], *picked.get("validation", [])]:
        title = text(rows["title"]) if "title" in rows.columns else pl.lit(None, pl.String)
        rows = rows.select(ids(rows, "course_id", reading), *ORIGIN, title=title)
        parts.append(rows.drop_nulls("course_id").unique(["course_id", "title"], keep="first"))
    return pl.concat(parts).sort("title", nulls_last=True).unique("course_id", keep="first")


def _counts(tables: Mapping[str, pl.DataFrame]) -> dict[str, int]:
    counts = {"courses": len(tables["courses"]), "hidden courses": int(tables["courses"]["hidden"].sum())}
    if "enrolments" in tables:
        counts["learners"] = len(tables["enrolments"]["learner_id"].rle())
    names = {"not_taken": "pairs labelled 0", "validation": "validation pairs", "staff": "staff roles"}
    names["learner_programmes"] = "places in programmes"
    counts |= {names.get(name, name.replace("_", " ")): len(table) for name, table in tables.items()}
    if "programmes" in tables:
        counts["programmes"] = tables["programmes"]["programme"].n_unique()
    return {name: count for name, count in counts.items() if count}


def _warn_if_nothing_is_offered(courses: pl.DataFrame) -> None:
    """Logged, and kept out of the report, because it depends on today's date."""
    ends = courses.filter(~pl.col("hidden"))["available_until"]
    if ends.is_empty():
        logger.warning("Every course is hidden, so none can be recommended.")
    elif (ends < datetime.now(UTC).replace(tzinfo=None)).fill_null(False).all():
        logger.warning(
            "Every course has ended, the last on %s, so none can be recommended. Export a newer catalogue, or leave "
            "the end dates out with --column available_until=''.",
            ends.dt.date().max(),
        )
