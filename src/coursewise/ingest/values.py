"""Ids, numbers, yes and no, lists and prose, as people write them."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from coursewise.data.markup import BLOCKS, without_html
from coursewise.errors import InputError
from coursewise.ingest.limits import MAX_HTML_TAGS, check_limit
from coursewise.ingest.reading import FILE, Reading
from coursewise.ingest.table import LIST_SEPARATOR, text

# Blank in a column of numbers, dates or keywords. Never in ids or titles, where NA may be sodium or North America.
BLANKS = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n", "-", "--", "—", "无")
_NO_IDS = ("NULL", "null", "\\N", "#N/A", "NaN")  # how databases, spreadsheets and pandas write a missing one
ROUNDED = r"^\d[.,]\d+[eE]\+\d\d$"  # a long id that a spreadsheet has taken for a number
EMAIL = r"<?[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}>?"
FLAGS = {
    **dict.fromkeys(("1", "1.0", "true", "t", "yes", "y", "x", "✓", "是"), True),
    **dict.fromkeys(("0", "0.0", "-1", "false", "f", "no", "n", "否"), False),
}
# Narrow on purpose: plain text about programming has List<T> and a<b in it.
_MARKUP = rf"(?i)</[a-z][a-z0-9]*>|<({BLOCKS}|img)(\s+[a-z-]+=[^<>]*)?\s*/?>|&(amp|lt|gt|quot|nbsp|#x?[0-9a-f]+);"


def keywords(cells: pl.Series) -> pl.Series:
    """One spelling of a word whatever its case, width and punctuation: `In-Progress.` is `in progress`."""
    cells = text(cells)
    distinct = cells.drop_nulls().unique()
    words = distinct.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".。 ")
    words = words.str.replace_all(r"(\pL)[\s_-]+(\pL)", "$1 $2").replace(BLANKS, None)
    return cells.replace_strict(distinct, words, default=None, return_dtype=pl.String)


def chosen_meanings(option: str, given: Mapping[str, str], allowed: Sequence[str]) -> dict[str, str]:
    """What the user says that each value means, with the values as `keywords` spells them."""
    values = keywords(pl.Series(list(map(str, given)), dtype=pl.String))
    chosen = {}
    for value, written in zip(values, given.values(), strict=True):
        meaning = re.sub("[ -]", "_", str(written).strip().lower())
        if meaning not in allowed:
            raise InputError(f"{option}: {written!r} is not one of {', '.join(allowed)}.")
        if value:
            chosen[value] = meaning
    return chosen


def ids(rows: pl.DataFrame, name: str, reading: Reading) -> pl.Series:
    cells = text(rows[name])
    if (missing := cells.is_in(_NO_IDS)).any():
        cells = cells.set(missing, None)
    if rows[name].dtype.is_float():
        rounded = rows[name].fill_nan(None).abs() >= (2**53 if rows[name].dtype == pl.Float64 else 2**24)
    else:
        rounded = cells.str.contains(ROUNDED)
    reading.refuse(rows, name, rounded, "has lost digits by being stored as a number. Export this column as text.")
    long = cells.filter(cells.str.len_bytes() > 15)
    if len(long) and long.str.contains(r"^\d{15}0+$").all():
        reading.notes.append(f"Each long {name} ends in zeros, as when Excel cuts a number to 15 digits. Check them.")
    return without_point_zero(cells)


def without_point_zero(cells: pl.Series) -> pl.Series:
    """pandas writes whole numbers as 7.0 once a column has a gap."""
    if cells.str.ends_with(".0").all() and cells.str.contains(r"^\d+\.0$").all():
        return cells.str.strip_suffix(".0")
    return cells


def with_ids(rows: pl.DataFrame, names: tuple[str, ...], reading: Reading) -> pl.DataFrame:
    """The rows that have all these ids, with the ids as text."""
    rows = rows.with_columns(ids(rows, name, reading) for name in names)
    for name in names:
        rows = reading.drop(rows, pl.col(name).is_null(), f"no {name}")
    return rows


def as_numbers(cells: pl.Series) -> pl.Series:
    """Null for what is no finite number. A comma is a decimal comma."""
    found = cells.cast(pl.Float64, strict=False) if cells.dtype.is_numeric() or cells.dtype == pl.String else None
    if found is None or found.null_count() > cells.null_count():
        found = text(cells).str.normalize("NFKC").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return found.set(~found.is_finite().fill_null(True), None)


def refuse_unread(rows: pl.DataFrame, name: str, read: pl.Series, reading: Reading, problem: str) -> pl.Series:
    """Returns `read`, the parsed column `name`. Stops at a cell that became null though it is not blank."""
    if read.null_count() > rows[name].null_count():
        unread = rows.filter(read.is_null())
        reading.refuse(unread, name, keywords(unread[name]).is_not_null(), problem)
    return read


def fix_or_omit(name: str) -> str:
    return f"Correct it, or leave the column out with --column {name}=''."


def numbers(rows: pl.DataFrame, name: str, reading: Reading) -> pl.Series:
    return refuse_unread(rows, name, as_numbers(rows[name]), reading, f"is not a number. {fix_or_omit(name)}")


def as_flags(cells: pl.Series) -> pl.Series:
    return keywords(cells).replace_strict(FLAGS, default=None, return_dtype=pl.Boolean)


def flags(rows: pl.DataFrame, name: str, reading: Reading, field: str = "") -> pl.Series:
    """`field` is what `--column` calls the column, if not `name`."""
    problem = f"is not 1 or 0, true or false, yes or no. {fix_or_omit(field or name)}"
    return refuse_unread(rows, name, as_flags(rows[name]), reading, problem)


def lists(cells: pl.Series, separators: str = LIST_SEPARATOR) -> pl.Series:
    """The values in each cell, in their order and without repeats."""
    split = pl.first().str.replace_all(f"[{separators}]", LIST_SEPARATOR).str.split(LIST_SEPARATOR)
    value = pl.element().str.replace_all(EMAIL, "").str.replace_all(r"\s+", " ").str.strip_chars()
    values = split.list.eval(value).list.filter(pl.element() != "").list.unique(maintain_order=True)
    return text(cells).to_frame().select(values.fill_null([])).to_series()


def prose(rows: pl.DataFrame, name: str) -> pl.Series:
    """Plain text, without markup or e-mail addresses, and "" where blank."""
    cells = text(rows[name])
    marked = cells.str.contains(_MARKUP).arg_true()
    if len(marked):
        check_limit(f"A {name} in {rows[FILE][0]}", cells.str.count_matches("<").sort()[-1], MAX_HTML_TAGS, "HTML tags")
        cells = cells.clone().scatter(marked, [without_html(cell) for cell in cells.gather(marked)])
    lines = pl.first().str.replace_all(EMAIL, "").str.replace_all(r"\s*\n\s*", "\n")
    spaced = lines.str.replace_all(r"[^\S\n]{2,}|[\t\xa0]", " ").str.strip_chars()
    return cells.to_frame().select(spaced.fill_null("")).to_series()
