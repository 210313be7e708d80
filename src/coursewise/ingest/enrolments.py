"""Checks the rows that tie learners to courses: enrolments, staff and labelled pairs."""

import polars as pl

from coursewise.data.dataset import ENROLMENT_SCHEMA, LABELLED_SCHEMA, TIME_TYPE
from coursewise.data.states import State
from coursewise.errors import InputError
from coursewise.ingest.dates import at_times_of_day, only_orders, times
from coursewise.ingest.merge import PAIR, is_repeated, merge_marked
from coursewise.ingest.outcomes import with_states
from coursewise.ingest.reading import FILE, ORIGIN, Reading
from coursewise.ingest.table import text
from coursewise.ingest.terms import term_positions, term_starts
from coursewise.ingest.values import flags, keywords, numbers, with_ids

STAFF_ROLE = "teacher"
# Any other role is a learner's: in a training portal the column may well hold job titles.
_STAFF = (
    r"^((non )?editing ?)?teacher$|^(instructor|lecturer|professor|tutor|trainer|ta|teaching assistant|grader|"
    r"course designer|course staff|教师|老师|讲师|助教)$"
)
_ONLOOKERS = ("observer", "guest", "parent", "guardian")
_REPEAT = "the same learner and course as another row"
_TOP_RATING = 5


def typed_enrolments(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """One file's rows in `ENROLMENT_SCHEMA`, with their origin and the marks `staff` and `label`."""
    rows = with_ids(rows, PAIR, reading)
    staff, label, rating = pl.lit(False), pl.lit(True), pl.lit(None)
    if "role" in rows.columns:
        rows = rows.with_columns(keywords(rows["role"]))
        rows = reading.drop(rows, pl.col("role").is_in(_ONLOOKERS), "neither a learner nor staff")
        staff = pl.col("role").str.contains(_STAFF).fill_null(False)
    rows = _with_order(with_states(rows, reading), reading)
    if "label" in rows.columns:
        label = pl.lit(flags(rows, "label", reading)).fill_null(True)
    if "rating" in rows.columns:
        ratings = numbers(rows, "rating", reading)
        rating = pl.lit(ratings)
        if (ratings > _TOP_RATING).any() or (ratings.count() and (ratings <= 1).all()):
            reading.notes.append(
                f"Ratings do not seem to be out of {_TOP_RATING}. Say what is liked with --set liked_from=N."
            )
    rows = rows.with_columns(
        staff=staff, label=label, rating=rating.cast(pl.Float32), completed=pl.col("state") == State.PASSED.value
    )
    state_at = times(rows, "state_at", reading) if "state_at" in rows.columns else pl.lit(None, TIME_TYPE)
    rows = rows.with_columns(state_at=state_at)
    return rows.select(*ENROLMENT_SCHEMA, *ORIGIN, "staff", "label")


def split_enrolments(rows: pl.DataFrame, reading: Reading) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """A `Dataset`'s enrolments, staff and pairs not taken, from typed rows."""
    staff, not_taken = rows.filter("staff"), rows.filter(~pl.col("staff"), ~pl.col("label"))
    if len(staff) or len(not_taken):
        rows = rows.filter(~pl.col("staff"), "label")
    if len(not_taken):
        reading.record(not_taken.join(rows, on=PAIR, how="semi"), "merged", _REPEAT)
        not_taken = not_taken.join(rows, on=PAIR, how="anti")
    repeated = is_repeated(rows)
    for table in (rows.filter(repeated), staff, not_taken):
        reading.record(table.filter(~pl.struct(PAIR).is_first_distinct()), "merged", _REPEAT)
    return (
        merge_marked(rows, repeated),
        staff.select(PAIR).unique().sort(PAIR),
        not_taken.select(PAIR).unique().sort(PAIR),
    )


def typed_labels(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    rows = with_ids(rows, PAIR, reading)
    rows = reading.drop(rows.with_columns(flags(rows, "label", reading)), pl.col("label").is_null(), "no label")
    return rows.select(*LABELLED_SCHEMA, *ORIGIN)


def merge_labels(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """One row a pair. As among the enrolments, a 1 outweighs a 0."""
    reading.record(rows.filter(~pl.struct(PAIR).is_first_distinct()), "merged", _REPEAT)
    return rows.group_by(PAIR).agg(pl.col("label").any()).sort(PAIR)


def in_catalogue(rows: pl.DataFrame, courses: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The rows whose course is known. A table may name all its courses by code or by title instead of by id."""
    known = rows["course_id"].is_in(courses["course_id"].implode())
    if 2 * known.sum() >= len(rows):
        return reading.drop(rows, ~known, "the course is not in the catalogue")
    for name in [name for name in ("code", "title") if name in courses.columns]:
        named = courses.filter(pl.col(name).is_unique())
        ids = rows["course_id"].replace_strict(named[name], named["course_id"], default=None, return_dtype=pl.String)
        if 2 * ids.count() >= len(rows):
            reading.notes.append(f"{rows[FILE][0]} names courses by their {name}.")
            return in_catalogue(rows.with_columns(ids.fill_null(rows["course_id"])), courses, reading)
    unknown = rows.filter(~known)
    raise InputError(
        f"{len(unknown):,} of {len(rows):,} rows match no course. {unknown[FILE][0]} has course ids like "
        f"{_examples(unknown)}, but the catalogue has {_examples(courses)}. Use the same ids in both, or name the "
        "right columns with --column enrolments.course_id=HEADER and --column courses.course_id=HEADER."
    )


def _examples(rows: pl.DataFrame) -> str:
    ids = rows["course_id"].head(1000).unique(maintain_order=True)
    return ", ".join(repr(one[:40]) for one in ids.filter(~ids.str.contains("@")).head(3)) or "none to show"


def _with_order(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Sets `timestamp` and `position`, each from the best column that has a value."""
    moments: list[pl.Series] = []
    positions = [numbers(rows, "position", reading)] if "position" in rows.columns else []
    if "timestamp" in rows.columns and only_orders(rows["timestamp"]):
        reading.notes.append(f"The times in {rows[FILE][0]} are small numbers: they give an order, but no dates.")
        positions.insert(0, numbers(rows, "timestamp", reading))
    elif "timestamp" in rows.columns:
        days = times(rows, "timestamp", reading)
        moments.append(at_times_of_day(days, rows, "time of day", reading) if "time of day" in rows.columns else days)
    if parts := [text(rows[name]) for name in ("year", "term") if name in rows.columns]:
        terms = _whole_terms(parts)
        starts = term_starts(terms)
        if 2 * starts.count() > terms.count():
            moments.append(starts)
        elif (order := term_positions(terms)) is not None:
            positions.append(order)
        undated = terms.filter(starts.is_null()).drop_nulls()
        if len(undated) and not positions:
            reading.notes.append(f"Terms like {undated[0][:40]!r} name no date or number, so they give no order.")
    if "completed_at" in rows.columns and not positions:
        moments.append(rows["completed_at"])
    rows = rows.with_columns(timestamp=pl.coalesce(*moments, pl.lit(None, TIME_TYPE)))
    position = pl.coalesce(*positions, pl.lit(None, pl.Float64))
    return rows.with_columns(position=pl.when(pl.col("timestamp").is_null()).then(position))


def _whole_terms(parts: list[pl.Series]) -> pl.Series:
    """Transcripts often keep "2025" and "Fall" in two columns."""
    term = parts[-1]
    if len(parts) == 1 or term.str.contains(r"\d{4}").any():
        return term
    return (parts[0] + " " + term).fill_null(term)
