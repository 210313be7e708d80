"""The files that an administrator feeds to Moodle's "Upload courses" and "Upload users", under any names."""

import re
from contextlib import suppress

import polars as pl

from coursewise.errors import InputError
from coursewise.ingest.folder import Folder, Picked
from coursewise.ingest.headers import ID_KEYS, key_of
from coursewise.ingest.platforms.columns import columns, enrolments, is_among, is_one_of
from coursewise.ingest.reading import ORIGIN, Reading
from coursewise.ingest.table import Table

_SLOT_FIELDS = ("course", "role", "type", "enrolstatus", "enroltimestart")
_STUDENT = ("student", "5")
_ONLOOKER = ("guest", "6", "user", "7")


def read(folder: Folder) -> Picked:
    # Files are opened to see their headers, but not in a folder whose names show it to be ordinary.
    if named := folder.holding("courses"):
        if not all(_is_courses(folder.table(file)) for file in named):
            return {}
    elif not all(_slots(folder.table(file)) for file in folder.holding("enrolments")):
        return {}
    tables = []
    for file in [file for file in folder.files if file.suffix in (".csv", ".txt")]:
        with suppress(InputError):  # what is no table at all is no upload file
            tables.append(folder.table(file))
    reading = folder.reading
    courses = [_courses(table, reading) for table in tables if _is_courses(table)]
    is_deleted = is_one_of("delete", "1")
    deleted = pl.concat([pl.Series(dtype=pl.String), *(rows.filter(is_deleted)["course_id"] for rows in courses)])
    picked: Picked = {
        "courses": [reading.drop(rows, is_deleted, "the course is deleted").drop("delete") for rows in courses],
        "enrolments": [
            _enrolments(table, deleted, reading) for table in tables if table.has("username") and _slots(table)
        ],
    }
    return {kind: some for kind, some in picked.items() if some}


def _is_courses(table: Table) -> bool:
    has_id = table.has("id") or not ID_KEYS.isdisjoint(map(key_of, table.headers))
    return table.has("shortname", "fullname") and not has_id


def _slots(table: Table) -> list[str]:
    """The N of each column courseN."""
    return [found[1] for header in table.headers if (found := re.fullmatch(r"course(\d+)", key_of(header)))]


def _courses(table: Table, reading: Reading) -> pl.DataFrame:
    rows = columns(
        table,
        reading,
        {"course_id": "shortname", "title": "fullname"},
        description="summary",
        category="category_path category_idnumber category",
        language="lang",
        concepts="tags",
        visible="visible",
        available_until="enddate",
        delete="delete",
    )
    return rows.with_columns(pl.col("category").str.split(" / "), pl.col("concepts").str.split(","))


def _enrolments(table: Table, deleted: pl.Series, reading: Reading) -> pl.DataFrame:
    slots = _slots(table)
    numbered = {name + slot: name + slot for slot in slots for name in _SLOT_FIELDS}
    users = columns(table, reading, {"learner_id": "username"}, deleted="deleted", **numbered)
    users = reading.drop(users, is_one_of("deleted", "1"), "the user is deleted")
    users = reading.drop(users, pl.all_horizontal(pl.col(f"course{slot}").is_null() for slot in slots), "no courses")
    rows = pl.concat(
        users.select("learner_id", *ORIGIN, **{name: name + slot for name in _SLOT_FIELDS}) for slot in slots
    ).drop_nulls("course")
    by_type = pl.when(is_one_of("type", "2", "3")).then(pl.lit("teacher")).otherwise(pl.lit("student"))
    rows = rows.with_columns(course_id="course", timestamp="enroltimestart", role=pl.col("role").fill_null(by_type))
    rows = reading.drop(rows, is_among("course_id", deleted), "the course is deleted")
    rows = reading.drop(rows, is_one_of("enrolstatus", "1"), "the enrolment is suspended")
    rows = reading.drop(rows, is_one_of("role", *_ONLOOKER), "neither a learner nor staff")
    return enrolments(rows, "timestamp", staff=~is_one_of("role", *_STUDENT))
