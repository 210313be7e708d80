"""Picks the columns of an ordinary table."""

import polars as pl

from coursewise.data.report import listed
from coursewise.errors import InputError
from coursewise.ingest.courses import other_columns
from coursewise.ingest.headers import FIELDS, ID_KEYS, Kind, key_of, match_headers
from coursewise.ingest.reading import Reading
from coursewise.ingest.table import Table

# In the order in which a table of unknown kind is tried.
REQUIRED: dict[Kind, tuple[str, ...]] = {
    "enrolments": ("learner_id", "course_id"),
    "triples": ("head", "relation", "tail"),
    "courses": ("course_id",),
    "validation": ("learner_id", "course_id", "label"),
}


def pick(table: Table, kind: Kind, reading: Reading, only: tuple[str, ...] = ()) -> pl.DataFrame:
    """The rows of an ordinary table, with all the fields of its kind that it has, or with `only` these."""
    chosen = reading.chosen(kind) | {name: "" for name in FIELDS[kind] if only and name not in only}
    places = match_headers(table.name, table.headers, kind, chosen)
    for name in only or REQUIRED[kind]:
        if name not in places:
            # Without a header, the first row is somebody's data.
            has_header = table.first_row == 1 or not ID_KEYS.isdisjoint(map(key_of, table.headers))
            headers = [repr(header[:40]) for header in table.headers if header]
            found = f" Its columns are {listed(headers[:20], len(headers))}." if has_header and headers else ""
            raise InputError(
                f"{table.name} has no {name} column.{found} Give it the header {name}, or name it with "
                f"--column {name}=HEADER."
            )
    if kind != "courses" or only:
        return reading.pick(table, places)
    others, unused = other_columns(table, places, chosen)
    return reading.pick(table, places | others, unused)
