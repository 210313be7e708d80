"""A file or a frame as tables of cells. Nothing here guesses a type, so `007` stays `007`."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from coursewise.errors import InputError
from coursewise.ingest.delimited import HEADER_WITHIN_ROWS, read_delimited, read_unquoted
from coursewise.ingest.encodings import to_utf8
from coursewise.ingest.files import File, open_archive, opening, read_member, refuse_encrypted
from coursewise.ingest.headers import header_likeness
from coursewise.ingest.limits import MAX_COLUMNS, MAX_NESTING, MAX_ROWS, MAX_SPARSE_CELLS, ROW_BYTES, check_limit
from coursewise.ingest.reading import Reading
from coursewise.ingest.table import Table, text_column

WORKBOOKS = (".xlsx", ".xlsm")
ATOMIC = (".inter", ".item", ".kg", ".link")
UNQUOTED = "tab-separated"
_OLE = b"\xd0\xcf\x11\xe0"
_DATA_2_TSV = re.compile(rb"([\w.]+\t)*key\.id\t")  # Canvas Data 2 writes it as a database does, with \N for null
_JSON = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".pq", *_JSON, *WORKBOOKS)


def read_tables(file: File, reading: Reading) -> list[Table]:
    """One table, or one a sheet."""
    refuse_encrypted([file])
    name, data = file.name, file.read()
    if data.startswith(b"PAR1") or file.suffix in (".parquet", ".pq"):
        return [_parquet(file, data)]
    if data.startswith(b"PK\x03\x04"):
        return _sheets(file, data, reading.chosen_keys)
    if data.startswith(_OLE):
        raise InputError(f"{name} is an old Excel workbook, or has a password. Save it as xlsx, without one.")
    lines = data.count(b"\n") or data.count(b"\r")
    check_limit(name, lines, MAX_ROWS, "rows")
    file.count_as(max(len(data), lines * ROW_BYTES))
    data, encoding = to_utf8(name, data, reading.encoding)
    if file.suffix in _JSON:
        return [_json_lines(name, data)]
    if file.suffix in (".sql", *ATOMIC) or (_DATA_2_TSV.match(data) and b"\t\\N" in data):
        # RecBole itself reads only the columns that the header names.
        notes = reading.notes if file.suffix in ATOMIC else None
        return [read_unquoted(name, f"{UNQUOTED}, {encoding}", data, lines, notes)]
    return [read_delimited(name, f"CSV, {encoding}", data, lines, reading.chosen_keys)]


def frame_table(name: str, frame: Any) -> Table:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return Table(name, "Polars", frame.columns, frame.get_columns())
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise InputError(f"{name} must be a path, or a Polars or pandas frame, not a {type(frame).__name__}.")
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    return Table(
        name, "pandas", list(map(str, frame.columns)), [_from_pandas(name, cells) for _, cells in frame.items()]
    )


def parse_json(where: str, source: bytes | str) -> Any:
    """Numbers stay as they are written."""
    try:
        return json.loads(source, parse_int=str, parse_float=str)
    except ValueError:
        raise InputError(f"{where} is not valid JSON. Export it again.") from None
    except RecursionError:
        raise InputError(f"{where} is past the limit of {MAX_NESTING} levels of nesting.") from None


def _from_pandas(name: str, cells: Any) -> pl.Series:
    values = cells.to_numpy()
    # Polars' own conversion needs PyArrow, and fails on a column that mixes 7 and "007".
    if values.dtype == cells.dtype and values.dtype.kind in "biuf":
        return pl.Series(values)
    if values.dtype.kind == "M":
        return pl.Series(values.astype("datetime64[us]"))
    return text_column(cells.astype(object).where(cells.notna(), None).tolist(), name)


def _parquet(file: File, data: bytes) -> Table:
    """Repeated values take almost no room in this format, so the rows are counted before any is read."""
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        rows = scan.select(pl.len()).collect().item()
        check_limit(file.name, rows, MAX_ROWS, "rows")
        file.count_as(rows * max(ROW_BYTES, len(scan.collect_schema())))
        cells = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(f"{file.name} is empty, damaged or not a Parquet file. Export it again.") from None
    cells = cells.unnest(pl.selectors.struct(), separator=".")
    sizes = pl.selectors.string().str.len_bytes(), pl.selectors.list().list.len().cast(pl.Int64) * ROW_BYTES
    file.count_as(sum(int(column.cast(pl.Int64).sum()) for column in cells.select(sizes)))
    return Table(file.name, "Parquet", cells.columns, cells.get_columns())


def _sheets(file: File, data: bytes, chosen: frozenset[str]) -> list[Table]:
    import fastexcel

    name = file.name
    with opening(name), open_archive(name, data) as archive:
        file.count_as(sum(member.file_size for member in archive.infolist()))
        for part in archive.namelist():
            check_limit(name, _extent(read_member(archive, part)), MAX_SPARSE_CELLS, "cells in a sheet")
    try:
        book = fastexcel.read_excel(data)
        grids = {
            sheet: book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for sheet in book.sheet_names
        }
    except fastexcel.FastExcelError:
        raise InputError(f"{name} is damaged or not an Excel workbook. Save it again as xlsx.") from None
    tables = []
    for sheet, grid in grids.items():
        if top := grid.head(HEADER_WITHIN_ROWS).rows():
            at = max(range(len(top)), key=lambda row: header_likeness(top[row], chosen))
            headers = [(header or "").strip() for header in top[at]]
            tables.append(Table(f"{name} [{sheet}]", "Excel", headers, grid.slice(at + 1).get_columns(), at + 2, sheet))
    if not tables:
        raise InputError(f"{name} is empty. Export it again.")
    return tables


def _extent(xml: bytes) -> int:
    """The cells that a sheet is given in memory, at least: one stray cell far away costs the whole rectangle."""
    wide = max(set(re.findall(rb' r="([A-Z]{2,3})\d', xml)), key=lambda letters: (len(letters), letters), default=b"A")
    rows = max(map(int, re.findall(rb'row r="(\d{1,10})"', xml)), default=0)
    return rows * sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(wide)))


def _json_lines(name: str, data: bytes) -> Table:
    """One object a line, or one array of them."""
    if data.lstrip().startswith(b"["):
        records = iter(parse_json(name, data))
    else:
        lines = enumerate(data.splitlines(), 1)
        records = (parse_json(f"{name}, line {row},", line) if line.strip() else {} for row, line in lines)
    columns: dict[str, list[Any]] = {}
    rows = filled = 0
    for rows, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f'{name}, row {rows}: each row must be a JSON object, such as {{"course_id": "C1"}}.')
        for key, value in _flatten(name, record):
            column = columns.setdefault(key, [])
            column[rows - 1 :] = [*[None] * (rows - 1 - len(column)), value]
            filled += 1
        check_limit(name, len(columns), MAX_COLUMNS, "columns")
        check_limit(name, rows * len(columns) - filled, MAX_SPARSE_CELLS, "cells missing from short rows")
    cells = [text_column(column + [None] * (rows - len(column)), name) for column in columns.values()]
    return Table(name, "JSON Lines", list(columns), cells)


def _flatten(name: str, record: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """`{"course": {"id": 7}}` has the column `course.id`."""
    check_limit(name, len(path) + 1, MAX_NESTING, "levels of nesting")
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(name, value, (*path, key))
        else:
            yield ".".join((*path, key)), value
