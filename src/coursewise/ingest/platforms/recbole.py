"""RecBole's atomic files: tab-separated, with headers like `item_id:token`."""

import re
from dataclasses import replace

import polars as pl

from coursewise.ingest.fields import pick
from coursewise.ingest.folder import Folder, Picked
from coursewise.ingest.headers import match_headers
from coursewise.ingest.platforms.columns import columns, is_among, looked_up
from coursewise.ingest.reading import Reading
from coursewise.ingest.table import Table

_PROSE = ("title", "description", "objectives", "prerequisites")


def read(folder: Folder) -> Picked:
    def tables(suffix: str) -> list[Table]:
        held_out = re.compile(r"\.(test|valid)$")
        return [folder.table(file) for file in folder.files if file.suffix == suffix and not held_out.search(file.stem)]

    reading = folder.reading
    picked: Picked = {
        "courses": [pick(_items(table, reading), "courses", reading) for table in tables(".item")],
        "enrolments": [pick(_untyped(table), "enrolments", reading) for table in tables(".inter")],
    }
    picked = {kind: some for kind, some in picked.items() if some}
    if picked and tables(".link"):
        fields = {"course_id": "item_id", "id": "entity_id"}
        links = pl.concat(columns(_untyped(table), reading, fields) for table in tables(".link"))
        courses = pl.concat(rows["course_id"] for some in picked.values() for rows in some).unique()
        picked["triples"] = [_triples(table, links, courses, reading) for table in tables(".kg")]
    return picked


def _untyped(table: Table) -> Table:
    return replace(table, headers=[header.partition(":")[0] for header in table.headers])


def _items(table: Table, reading: Reading) -> Table:
    """A `token_seq` is a list split on spaces, unless it is prose."""
    headers = _untyped(table).headers
    if not _untyped(table).has("title"):
        headers = ["title" if header.endswith("_title") else header for header in headers]
    fields = match_headers(table.name, headers, "courses", reading.chosen("courses"))
    prose = {fields.get(name) for name in _PROSE}
    cells = [
        column.str.replace_all(" ", "|") if header.endswith("_seq") and at not in prose else column
        for at, (header, column) in enumerate(zip(table.headers, table.columns, strict=True))
    ]
    return replace(table, headers=headers, columns=cells)


def _triples(table: Table, links: pl.DataFrame, courses: pl.Series, reading: Reading) -> pl.DataFrame:
    """A linked entity takes its course's id. Any other that happens to have a course's id is renamed."""
    rows = columns(_untyped(table), reading, {"head": "head_id", "relation": "relation_id", "tail": "tail_id"})
    return rows.with_columns(
        pl.coalesce(
            looked_up(end, links, "course_id"), pl.when(is_among(end, courses)).then("entity " + pl.col(end)), end
        )
        for end in ("head", "tail")
    )
