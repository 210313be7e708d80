"""A table as its file has it, and the plain text of its cells."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from coursewise.data.ids import INVISIBLE
from coursewise.errors import InputError
from coursewise.ingest.headers import key_of
from coursewise.ingest.limits import MAX_COLUMNS, MAX_NESTING, check_limit

LIST_SEPARATOR = "|"
_NO_CAST = (pl.Object, pl.Binary, pl.Duration)


@dataclass(frozen=True)
class Table:
    name: str
    form: str
    headers: Sequence[str]  # as written, so they may be blank or repeat
    columns: Sequence[pl.Series]
    first_row: int = 1  # the number that a spreadsheet shows beside the first row of data
    sheet: str = ""

    def __post_init__(self) -> None:
        check_limit(self.name, len(self.headers), MAX_COLUMNS, "columns")

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def _places(self) -> dict[str, int]:
        return {key_of(header): at for at, header in reversed(list(enumerate(self.headers)))}

    def find(self, *headers: str) -> int | None:
        """The column with the first of these headers that the table has, however it is spelt."""
        return next((self._places[key] for key in map(key_of, headers) if key in self._places), None)

    def has(self, *headers: str) -> bool:
        return all(self.find(header) is not None for header in headers)


def text(cells: pl.Series) -> pl.Series:
    """Cells of any type as trimmed text, null where blank."""
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    elif cells.dtype != pl.List(pl.String) and (cells.dtype.is_nested() or cells.dtype in _NO_CAST):
        cells = text_column(cells.to_list(), cells.name)
    if cells.dtype == pl.List:
        cells = cells.list.join(LIST_SEPARATOR)
    cells = cells.cast(pl.String)
    if not cells.str.contains(r"^$|^ | $|[^ -~]").any():  # as in most columns of a long log
        return cells
    visible = pl.first().str.replace_all(INVISIBLE, "").str.replace_all("\xa0", " ", literal=True)
    cells = cells.to_frame().select(visible.str.normalize("NFC").str.strip_chars()).to_series()
    return cells.set(blank, None) if (blank := cells.eq_missing("")).any() else cells


def text_column(values: Sequence[Any], name: str) -> pl.Series:
    """From Python values of mixed types, where 7, 7.0 and "7" must agree. If any is a list, all become lists."""
    try:
        cells = pl.Series(name, [_cell(value, name, 0) for value in values], pl.String)
    except UnicodeError:
        raise InputError(f"{name} holds text that is not valid Unicode. Export it again as UTF-8.") from None
    has_lists = any(issubclass(kind, Iterable) for kind in set(map(type, values)) - {str, bytes})
    return cells.str.split(LIST_SEPARATOR) if has_lists else cells


def _cell(value: Any, name: str, depth: int) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0")
    if not isinstance(value, Iterable):
        return str(value)
    check_limit(name, depth + 1, MAX_NESTING, "levels of nesting")
    items = value.values() if isinstance(value, Mapping) else value
    return LIST_SEPARATOR.join(filter(None, (_cell(item, name, depth + 1) for item in items)))
