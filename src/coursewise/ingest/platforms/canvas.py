"""Canvas: SIS import files, and the provisioning report, which has Canvas's own ids in `canvas_*` columns."""

import polars as pl

from coursewise.ingest.folder import Folder, Picked
from coursewise.ingest.platforms.columns import columns, enrolments, is_among, is_one_of, looked_up
from coursewise.ingest.table import Table

_STUDENT = ("student", "studentenrollment")
_ONLOOKER = ("observer", "observerenrollment", "studentviewenrollment")
_COUNTED = ("active", "completed", "concluded")  # the last two mean that it ended, not that it was passed
_HIDDEN = ("completed", "concluded", "unpublished")


def read(folder: Folder) -> Picked:
    catalogues = [folder.table(file) for file in folder.holding("courses")]
    if len(catalogues) != 1 or not catalogues[0].has("short_name", "long_name", "status"):
        return {}
    prefix = "canvas_" if catalogues[0].has("canvas_course_id") else ""
    logs = [folder.table(file) for file in folder.holding("enrolments")]
    if not catalogues[0].has(f"{prefix}course_id") or not all(log.has(f"{prefix}user_id", "status") for log in logs):
        return {}
    reading = folder.reading
    courses = columns(
        catalogues[0],
        reading,
        {"course_id": f"{prefix}course_id", "title": "long_name", "code": "short_name", "status": "status"},
        category=f"{prefix}account_id",
        available_until="end_date",
        format="course_format",
    )
    is_deleted = is_one_of("status", "deleted")
    deleted = courses.filter(is_deleted)["course_id"]
    courses = reading.drop(courses, is_deleted, "the course is deleted")
    if file := folder.named("accounts"):
        accounts = columns(folder.table(file), reading, {"id": f"{prefix}account_id", "category": "name"})
        courses = courses.with_columns(category=looked_up("category", accounts, "category"))
    courses = courses.with_columns(hidden=is_one_of("status", *_HIDDEN)).drop("status")
    return {"courses": [courses], "enrolments": [_enrolments(folder, log, prefix, deleted) for log in logs]}


def _enrolments(folder: Folder, log: Table, prefix: str, deleted: pl.Series) -> pl.DataFrame:
    reading = folder.reading
    rows = columns(
        log,
        reading,
        {"learner_id": f"{prefix}user_id", "role": "base_role_type role", "status": "status"},
        course_id=f"{prefix}course_id",
        section=f"{prefix}section_id",
        timestamp="created_at start_date",
    )
    if rows["course_id"].has_nulls() and (file := folder.named("sections")):
        sections = columns(
            folder.table(file), reading, {"id": f"{prefix}section_id", "course_id": f"{prefix}course_id"}
        )
        rows = rows.with_columns(pl.col("course_id").fill_null(looked_up("section", sections, "course_id")))
    rows = reading.drop(rows, is_among("course_id", deleted), "the course is deleted")
    rows = reading.drop(rows, ~is_one_of("status", *_COUNTED), "the enrolment is neither active nor concluded")
    rows = reading.drop(rows, is_one_of("role", *_ONLOOKER) | pl.col("role").is_null(), "neither a learner nor staff")
    return enrolments(rows, "timestamp", staff=~is_one_of("role", *_STUDENT))
