"""Checks the table of programmes, and the one that gives each learner's programme and due date."""

import re

import polars as pl

from coursewise.curriculum.entries import EntryReader
from coursewise.curriculum.offerings import usual_credits
from coursewise.data.dataset import LEARNER_PROGRAMME_SCHEMA, PROGRAMME_SCHEMA
from coursewise.data.report import MOODLE_UPLOAD
from coursewise.data.wording import counted, some_of
from coursewise.errors import InputError
from coursewise.ingest.dates import times
from coursewise.ingest.folder import Picked
from coursewise.ingest.reading import ORIGIN, Reading
from coursewise.ingest.table import text
from coursewise.ingest.values import with_ids
from coursewise.requirements.credits import credit_column, stated_credits
from coursewise.requirements.names import half_width

_NUMBERS = dict(
    zip(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], range(1, 11), strict=True)
)
_ALL = re.compile(r"(?:all|each|every|required|mandatory|compulsory)(?: of| courses?| entries)?|全部|所有|必修")
_AT_MOST = r"at most|up to|no more than|max(?:imum)?\.?(?: of)?|<=|≤|最多|至多|不超过"
_AT_LEAST = r"at least|min(?:imum)?\.?(?: of)?|any|>=|≥|至少|任?选修?"
_CREDITS = r"credits?(?: hours?| points?)?|units?(?: of credit)?|uoc|hours?|points?|ects|cp|cr|个?学分"
_NEED = re.compile(
    rf"(?:(?:choose|select|take|complete) )?(?:(?P<cap>{_AT_MOST})|{_AT_LEAST})?\s*"
    rf"(?P<amount>[0-9]{{1,4}}(?:\.[0-9]+)?|{'|'.join(_NUMBERS)})(?:\+|\s*(?:[-–~至]|to)\s*[0-9.]+)?\s*"
    rf"(?:(?P<credits>{_CREDITS})|courses?|modules?|entries|门课?程?)?(?: of| from)?"
)
_NOT_A_NEED = "is not a need. Write all, a number of courses, '30 credits', or a cap such as 'at most 12 credits'."
_KEY = ("programme", "requirement", "cap")
_UNKNOWN_NAMED, _ROWS_NOTED = 50, 3


def read_programmes(picked: Picked, courses: pl.DataFrame, reading: Reading) -> dict[str, pl.DataFrame]:
    """A `Dataset`'s `programmes` and `learner_programmes`, each if it was given."""
    tables = {}
    if parts := picked.get("programmes"):
        rows = pl.concat((_typed_programmes(rows, reading) for rows in parts), how="diagonal")
        tables["programmes"] = _checked_programmes(rows, courses, reading)
    if parts := picked.get("learner_programmes"):
        rows = pl.concat(_typed_members(rows, reading) for rows in parts)
        tables["learner_programmes"] = _checked_members(
            rows, tables.get("programmes", PROGRAMME_SCHEMA.to_frame()), reading
        )
    return tables


def _typed_programmes(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """A blank name repeats the one above it, as under a spreadsheet's merged cell."""
    if rows.is_empty():
        raise InputError("The table of programmes has no rows. Add one for each requirement, or leave the table out.")
    names = ("programme", "requirement", "need", "courses")
    rows = rows.with_columns(
        text(rows[name]) if name in rows else pl.lit(None, pl.String).alias(name) for name in names
    )
    rows = rows.with_columns(pl.col("programme").forward_fill())
    reading.refuse(rows, "programme", rows["programme"].is_null(), "is blank. Name the programme.")
    requirement = pl.col("requirement").forward_fill().over("programme")
    rows = rows.with_columns(requirement.fill_null(pl.col("programme")))
    rows = rows.with_columns(pl.col("need").forward_fill().over("programme", "requirement"))
    if blank := rows["need"].null_count():
        reading.notes.append(f"A blank need counts as 'all', in {counted(blank, 'row')} of the programmes.")
    needs = [_need(cell or "all") for cell in rows["need"]]
    reading.refuse(rows, "need", pl.Series([need is None for need in needs]), _NOT_A_NEED)
    reading.refuse(rows, "courses", rows["courses"].is_null(), "is blank. List the courses, or write * for any.")
    return rows.hstack(
        pl.DataFrame(needs, {name: PROGRAMME_SCHEMA[name] for name in ("unit", "amount", "cap")}, orient="row")
    )


def _checked_programmes(rows: pl.DataFrame, courses: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """A `Dataset`'s programmes. Rows for one requirement, such as one a course, are joined."""
    need = pl.struct("unit", "amount")
    rows = rows.with_columns(cap_size=pl.when("cap").then(need))  # one requirement may have several caps
    differs = rows.select(need.ne_missing(need.first().over(*_KEY, "cap_size"))).to_series()
    reading.refuse(rows, "need", differs, "differs from an earlier row's for this requirement. Give each its own name.")
    _note_credits(rows, courses, reading)
    reader = EntryReader(courses)
    _note_unknown(rows, reader, reading)
    merged = rows.group_by(*_KEY, "cap_size", maintain_order=True).agg(
        pl.col("unit", "amount").first(), pl.col("courses").str.join("|")
    )
    return merged.select(PROGRAMME_SCHEMA.names())


def _typed_members(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    rows = with_ids(rows, ("learner_id", "programme"), reading)
    if reading.layout == MOODLE_UPLOAD:
        rows = rows.with_columns(pl.col("learner_id").str.to_lowercase())
    due = times(rows, "due", reading).dt.date() if "due" in rows else pl.lit(None, pl.Date)
    return rows.select("learner_id", "programme", *ORIGIN, due=due)


def _checked_members(rows: pl.DataFrame, programmes: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """A row for each learner and known programme, with the earliest due date."""
    names = programmes["programme"].unique(maintain_order=True).to_list()
    spellings = {name.lower(): name for name in names}
    loosely = pl.col("programme").str.to_lowercase().replace_strict(spellings, default=None, return_dtype=pl.String)
    rows = rows.with_columns(pl.when(pl.col("programme").is_in(names)).then("programme").otherwise(loosely))
    rows = reading.drop(rows, pl.col("programme").is_null(), "the programme is not in the table of programmes")
    pair = ("learner_id", "programme")
    reading.record(rows.filter(~pl.struct(pair).is_first_distinct()), "merged", "the same learner and programme")
    return rows.group_by(pair).agg(pl.col("due").min()).sort(pair).cast(LEARNER_PROGRAMME_SCHEMA)


def _need(cell: str) -> tuple[str, float | None, bool] | None:
    """Its unit, its amount and whether it is a cap. Of "12 to 18 credits", 12 are needed."""
    plain = " ".join(half_width(cell).casefold().split()).rstrip(".:")
    if _ALL.fullmatch(plain):
        return "all", None, False
    if not (need := _NEED.fullmatch("1" if plain == "any" else plain)):
        return None
    amount = float(_NUMBERS.get(need["amount"], need["amount"]))
    if not need["credits"] and not amount.is_integer():
        return None
    return "credits" if need["credits"] else "courses", amount, bool(need["cap"])


def _note_unknown(rows: pl.DataFrame, reader: EntryReader, reading: Reading) -> None:
    notes = []
    for at, (file, row, cell) in enumerate(rows.select(*ORIGIN, "courses").iter_rows()):
        try:
            unknown = [name[:40] for entry in reader.entries(cell) for name in entry.unknown]
        except InputError as error:
            reading.refuse(rows[at], "courses", pl.Series([True]), str(error))
            raise
        if unknown:
            notes.append(f"{file}, row {row}: not in the catalogue, so set aside: {some_of(unknown, _UNKNOWN_NAMED)}.")
    reading.notes += notes[:_ROWS_NOTED]
    if rest := notes[_ROWS_NOTED:]:
        reading.notes.append(f"The same goes for {counted(len(rest), 'more row')}.")
        reading.details += rest


def _note_credits(rows: pl.DataFrame, courses: pl.DataFrame, reading: Reading) -> None:
    stated = stated_credits(courses)
    if not (usual := usual_credits(stated)):
        if (rows["unit"] == "credits").any():
            reading.notes.append("Programmes ask for credits, but the courses state none: each counts as 1.")
        return
    if blank := stated.null_count():
        reading.notes.append(f"{counted(blank, 'course has', 'courses have')} no credits: the usual {usual:g} count.")
    cells = courses[credit_column(courses) or ""].list.join("/")
    if ranges := int((cells.str.count_matches(r"[0-9.]*[0-9]") > 1).sum()):
        reading.notes.append(f"{counted(ranges, 'course has', 'courses have')} a range of credits: the lowest counts.")
