"""Dates in their usual spellings, as times in UTC. A time with no zone is taken to be in UTC."""

import polars as pl

from coursewise.data.dataset import TIME_TYPE
from coursewise.data.times import DAY
from coursewise.ingest.reading import Reading
from coursewise.ingest.table import text
from coursewise.ingest.terms import MONTHS, term_starts
from coursewise.ingest.values import as_numbers, fix_or_omit, refuse_unread

# These parse many times quicker than the pattern below, and cover what machines write.
_ISO_FORMATS = (
    "%Y-%m-%d",
    *(f"%Y-%m-%d{gap}%H:%M:%S{rest}" for gap in " T" for rest in ("", "Z", "%.f", "%.f%#z")),
)
MONTH_NAME = f"(?:{'|'.join(MONTHS)})[a-z]*"
_WRITTEN = rf"""(?x) ^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,\s]+)?
    (?<first>\d{{1,4}}|{MONTH_NAME}) (?:st|nd|rd|th)? (?<gap>[-/.,\s年]+)
    (?<second>\d{{1,2}}|{MONTH_NAME}) (?:st|nd|rd|th)? [-/.,\s月]+
    (?<third>\d{{1,4}}) 日?
    (?: (?:[t,\s]+|\sat\s|\b) (?<before>上午|下午)? \s* (?<hour>\d{{1,2}}) : (?<minute>\d\d)
        (?: : (?<seconds>\d\d (?:[.,]\d+)?) )? \s* (?<after>[ap]m)? )?
    \s* (?:z|utc|gmt)? (?: (?<sign>[+-]) (?<zone_hours>\d\d?) :? (?<zone_minutes>\d\d)? )? $"""
_MONTH_ALONE = r"^(\d{4})[-/年](\d\d?)月?$"
_NEVER = r"^(0(\.0+)?|0000-00-00.*)$"  # how databases say that there is no date
_EXCEL_NO_DAY = r"^1899-12-3[01] "  # what a workbook puts before a time that has no date
_EXCEL_DAYS = (20_000, 80_000)  # 1954 to 2119
_EXCEL_DAYS_TO_1970 = 25_569


def times(rows: pl.DataFrame, name: str, reading: Reading) -> pl.Series:
    cells = rows[name]
    if isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
        cells = cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if cells.dtype in (pl.Date, pl.Datetime):
        return cells.cast(TIME_TYPE)
    found = _from_numbers(as_numbers(cells)) if _are_numbers(cells.drop_nulls().head(1)) else _from_iso(text(cells))
    left = found.is_null() & cells.is_not_null()
    if not left.any():
        return found
    rest = rows.filter(left)
    rest = rest.with_columns(text(rest[name]).str.replace(_NEVER, ""))
    written = _from_writing(rest, name, reading)
    refuse_unread(
        rest, name, written, reading, f"is not a date like 2025-09-30 or 2025-09-30 14:00. {fix_or_omit(name)}"
    )
    return found.scatter(left.arg_true(), written)


def are_times_of_day(cells: pl.Series) -> bool:
    first = text(cells.drop_nulls().head(100)).drop_nulls().str.replace(_EXCEL_NO_DAY, "")
    return 2 * int(first.str.contains(r"^(上午|下午)?\s*\d\d?:\d\d").sum()) > len(first)


def at_times_of_day(days: pl.Series, rows: pl.DataFrame, name: str, reading: Reading) -> pl.Series:
    """`days`, each moved to the time in the column `name`, where that has one."""
    on_day_one = "1970-01-01 " + text(rows[name]).str.replace(_EXCEL_NO_DAY, "")
    found = _from_writing(rows.with_columns(on_day_one.alias(name)), name, reading)
    refuse_unread(rows, name, found, reading, "is not a time like 14:00 or 2:00 PM. Correct it, or rename the column.")
    return (days.dt.truncate("1d") + found.to_physical().cast(pl.Duration("us"))).fill_null(days)


def _are_numbers(cells: pl.Series) -> bool:
    return as_numbers(cells).null_count() == cells.null_count()


def are_positions(cells: pl.Series) -> bool:
    """Whether a column of times holds numbers like 1, 2, 3, which give an order but no date."""
    if not _are_numbers(cells.drop_nulls().head(1)) or not _are_numbers(cells):
        return False
    numbers = as_numbers(cells)
    return (numbers < 1e8).all() and (_from_numbers(numbers).is_null() & (numbers != 0)).any()


def _from_iso(cells: pl.Series) -> pl.Series:
    first = cells.drop_nulls().head(1)
    layout = next((one for one in _ISO_FORMATS if _parsed(first, one).is_not_null().all()), _ISO_FORMATS[0])
    return _parsed(cells, layout)


def _parsed(cells: pl.Series, layout: str) -> pl.Series:
    found = cells.str.to_datetime(layout, time_unit="us", strict=False, cache=False).dt.replace_time_zone(None)
    return found.set(found.dt.year().fill_null(0) < 1000, None)  # 01-02-03 is not in the year 1


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Seconds, milliseconds and finer since 1970, told apart by size; Excel's days; and 20250930."""
    number = pl.col(numbers.name)
    microseconds = (
        pl.when(number.is_between(*_EXCEL_DAYS))
        .then(((number - _EXCEL_DAYS_TO_1970) * DAY).round() * 1e6)
        .when(number.is_between(1e8, 1e11))
        .then(number * 1e6)
        .when(number.is_between(1e11, 1e13))
        .then(number * 1e3)
        .when(number.is_between(1e14, 1e16))
        .then(number)
        .when(number.is_between(1e17, 1e19))
        .then(number / 1e3)
    )
    found = numbers.to_frame().select(microseconds.round().cast(pl.Int64).cast(TIME_TYPE)).to_series()
    for scale, layout in ((1, "%Y%m%d"), (10**6, "%Y%m%d%H%M%S")):
        packed = numbers.is_between(19_000_101 * scale, 99_991_232 * scale).arg_true()
        found = found.scatter(packed, _parsed(numbers.gather(packed).cast(pl.Int64).cast(pl.String), layout))
    return found


def _from_writing(rows: pl.DataFrame, name: str, reading: Reading) -> pl.Series:
    cells = rows[name]
    distinct = cells.unique(maintain_order=True)
    plain = distinct.str.normalize("NFKC").str.to_lowercase()
    parts = plain.str.replace(_MONTH_ALONE, "${1}-${2}-1").str.extract_groups(_WRITTEN).struct.unnest()
    month_first = _is_month_first(parts, distinct, rows, reading)
    found = parts.select(_moment(month_first)).to_series().fill_null(_from_numbers(as_numbers(plain)))
    left = found.is_null().arg_true()
    found = found.scatter(left, term_starts(plain.gather(left)))
    return cells.replace_strict(distinct, found, return_dtype=TIME_TYPE)


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)


def _is_month_first(parts: pl.DataFrame, written: pl.Series, rows: pl.DataFrame, reading: Reading) -> bool:
    """One order holds for a whole column, so a single 31/01/2025 settles all the rest."""
    if reading.date_order:
        return reading.date_order == "mdy"
    first, second = _number("first"), _number("second")
    unsure = parts.with_columns(written.alias("written")).filter(pl.col("first").str.len_bytes() < 3, first != second)
    if unsure.filter(first > 12).height:
        return False
    if unsure.filter(second > 12).height:
        return True
    doubtful = unsure.filter(pl.col("gap") != ".")["written"]  # nobody puts the month first with dots
    problem = "could have the day or the month first. Say which with --date-order dmy or --date-order mdy."
    reading.refuse(rows, written.name, rows[written.name].is_in(doubtful.implode()), problem)
    return False


def _moment(month_first: bool) -> pl.Expr:
    year_first = pl.col("first").str.contains(r"^\d{4}$")
    swapped = _number("first").is_null() | (_number("second").is_not_null() & month_first)
    year = pl.when(year_first).then("first").otherwise("third")
    year = year.str.replace(r"^([0-6]\d)$", "20${1}").str.replace(r"^([7-9]\d)$", "19${1}").str.extract(r"^(\d{4})$")
    month = pl.when(swapped & ~year_first).then("first").otherwise("second").str.head(3)
    month = month.replace({name: str(number) for number, name in enumerate(MONTHS, 1)})
    day = pl.when(year_first).then("third").when(swapped).then("second").otherwise("first")
    half = pl.coalesce("after", "before").replace_strict({"am": 0, "上午": 0, "pm": 12, "下午": 12}, default=None)
    hour = pl.coalesce(_number("hour") % 12 + half, _number("hour"), 0)
    whole_minutes = pl.format("{}-{}-{} {}:{}", year, month, day, hour, pl.col("minute").fill_null("0"))
    seconds = pl.col("seconds").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    zone = (_number("zone_hours") * 60 + _number("zone_minutes").fill_null(0)).fill_null(0)
    east = pl.when(pl.col("sign") == "-").then(-zone).otherwise(zone)
    local = whole_minutes.str.to_datetime("%Y-%m-%d %H:%M", time_unit="us", strict=False)
    return local + pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64), minutes=-east)
