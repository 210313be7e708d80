"""A table as an Excel sheet.

XlsxWriter makes the workbook, its styles and the first rows. It takes several seconds for a million cells, so Polars
spells out the XML of the other rows.
"""

import io
import re
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell

from coursewise.data.times import DAY
from coursewise.errors import InputError

_MOST_ROWS = 1_048_575  # below the header
_FIRST_ROWS = 1000  # they also set the columns' widths
_ROWS_AT_ONCE = 50_000
_LONGEST_TEXT = 32_767
_DAY_OF_1970 = 25_569  # as Excel counts
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}


def write_sheet(rows: pl.DataFrame, file: IO[bytes]) -> None:
    """Text stays text: none is read as a formula or a link."""
    if len(rows) > _MOST_ROWS:
        raise InputError(f"{len(rows):,} rows are more than a sheet holds. Write a .csv or .parquet file.")
    with Workbook(draft := io.BytesIO(), {"strings_to_formulas": False, "strings_to_urls": False}) as workbook:
        rows.head(_FIRST_ROWS).write_excel(workbook, autofit=True, float_precision=4)
    corners = (xl_rowcol_to_cell(min(len(rows), most), rows.width - 1) for most in (_FIRST_ROWS, _MOST_ROWS))
    first_rows, all_rows = (f' ref="A1:{corner}"' for corner in corners)
    with ZipFile(draft) as parts, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in parts.namelist():
            start, end_of_rows, end = parts.read(name).decode().partition("</sheetData>")
            with book.open(name, "w") as part:
                part.write((start if "sharedStrings" in name else start.replace(first_rows, all_rows)).encode())
                if end_of_rows:
                    _write_rows(rows[_FIRST_ROWS:], re.findall(r' s="\d+"', start.rpartition("<row ")[2]), part)
                part.write((end_of_rows + end).encode())


def _write_rows(rows: pl.DataFrame, styles: list[str], part: IO[bytes]) -> None:
    """`styles` are those of the cells in the row above."""
    if rows.is_empty():
        return
    cells = [_cell(pl.col(name), kind, style) for (name, kind), style in zip(rows.schema.items(), styles, strict=True)]
    for number, some in enumerate(rows.iter_slices(_ROWS_AT_ONCE)):
        line = pl.int_range(pl.len()) + (2 + _FIRST_ROWS + number * _ROWS_AT_ONCE)
        xml = pl.concat_str(pl.format('<row r="{}">', line), *cells, pl.lit("</row>"))
        part.write(some.select(xml.str.join().cast(pl.Binary)).item())


def _cell(value: pl.Expr, kind: pl.DataType, style: str) -> pl.Expr:
    form = "><v>{}</v></c>"
    if kind == pl.Boolean:
        form, value = ' t="b"' + form, value.cast(pl.UInt8)
    elif kind in (pl.Date, pl.Datetime):
        value = value.dt.epoch("ms") / (1000 * DAY) + _DAY_OF_1970
    elif kind.is_numeric():
        value = pl.when(value.is_finite()).then(value)
    else:
        text = value.cast(pl.String).str.head(_LONGEST_TEXT).str.replace_all("_x[[:xdigit:]]{4}_", "_x005F$0")
        form = ' t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>'
        value = pl.when(text != "").then(text.str.replace_many(_ESCAPES))
    return pl.format(f"<c{style}{form}", value).fill_null(f"<c{style}/>")
