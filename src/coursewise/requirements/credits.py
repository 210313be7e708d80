"""The credits that a catalogue states for its courses."""

import polars as pl

from coursewise.requirements.incremental import incremental

CREDIT_COLUMNS = (
    "credits",
    "credit",
    "units",
    "credit_hours",
    "credit_points",
    "units_of_credit",
    "uoc",
    "ects",
    "学分",
)
_NUMBER = r"[0-9]{1,4}(?:\.[0-9]+)?"
_CHOICE = rf"(?i){_NUMBER}(?:\s*(?:or|to|[-–—~/或至到])\s*{_NUMBER})*"


def credit_column(courses: pl.DataFrame) -> str | None:
    return next((name for name in CREDIT_COLUMNS if name in courses.columns), None)


def stated_credits(courses: pl.DataFrame) -> pl.Series:
    """Null where a course states none. "3 OR 4 hours" and "1–4" count at their lowest."""
    if (column := credit_column(courses)) is None:
        return pl.repeat(None, len(courses), dtype=pl.Float64, eager=True)
    return _lowest(courses[column].list.join("/").to_frame("credits")).to_series()


@incremental("credits")
def _lowest(cells: pl.DataFrame) -> pl.DataFrame:
    figures = pl.col("credits").str.normalize("NFKC").str.extract(_CHOICE, 0).str.extract_all(_NUMBER)
    return cells.select(figures.cast(pl.List(pl.Float64)).list.min())
