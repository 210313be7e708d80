"""Takes a registrar's corrections from the sheet that `inspect` wrote into the table of courses."""

import polars as pl

from coursewise.data.wording import counted, some_of
from coursewise.errors import InputError
from coursewise.ingest.layout import Source, tables_of
from coursewise.ingest.reading import Reading
from coursewise.ingest.table import Table, text
from coursewise.ingest.values import with_ids
from coursewise.requirements import CORRECTION_COLUMNS, Prerequisites, read_prerequisites
from coursewise.requirements.sheet import AS_READ, as_read, fault_in
from coursewise.requirements.sources import CORRECTED, same_words

_TEXTS = ("written", *AS_READ, *CORRECTED)


def with_corrections(courses: pl.DataFrame, sheet: Source, reading: Reading) -> pl.DataFrame:
    """`courses` with the sheet's corrections, each beside the text that it was made for."""
    rows = pl.concat(_rows(table, reading) for table in tables_of(sheet, "courses", reading, ("course_id",)))
    before = read_prerequisites(courses)
    rows = rows.with_columns(
        pl.Series("course_id", [before.names.resolve(one) for one in rows["course_id"]], pl.String)
    )
    corrected = pl.any_horizontal(pl.col(CORRECTED) != "")
    rows = reading.drop(
        rows, pl.col("course_id").is_null() & corrected, "a correction of a course not in the catalogue"
    )
    rows = rows.drop_nulls("course_id")
    _note_misplaced_edits(rows.filter(~corrected), before, reading)
    rows = rows.filter(corrected)
    reading.refuse(rows, "course_id", ~rows["course_id"].is_first_distinct(), "is corrected twice. Keep one row.")
    for name in CORRECTED:
        problems = [fault_in(before, course, cell) for course, cell in rows.select("course_id", name).iter_rows()]
        reading.refuse(rows, name, pl.Series(problems, dtype=pl.String) != "", next(filter(None, problems), ""))
    made_for = [
        written or before.written(course) for course, written in rows.select("course_id", "written").iter_rows()
    ]
    rows = rows.with_columns(corrected_from=pl.Series(made_for, dtype=pl.String))
    courses = courses.update(rows.select("course_id", *CORRECTION_COLUMNS), on="course_id").sort("course_id")
    outdated = sorted(read_prerequisites(courses).outdated)
    used = len(set(rows["course_id"]).difference(outdated))
    reading.notes.append(f"Corrections are used for {counted(used, 'course')}.")
    if outdated:
        reading.notes.append(
            f"The rules of {some_of(outdated)} have changed since they were corrected, so their "
            "corrections are not used. Check them on a new sheet: inspect --corrections OLD --sheet NEW."
        )
    return courses


def _rows(table: Table, reading: Reading) -> pl.DataFrame:
    places = {name: at for name in ("course_id", *_TEXTS) if (at := table.find(name)) is not None}
    if "course_id" not in places or places.keys().isdisjoint(CORRECTED):
        raise InputError(
            f"{table.name} is no sheet of corrections: it needs the column course_id and one of "
            f"{', '.join(CORRECTED)}. Write one with inspect --sheet FILE."
        )
    rows = with_ids(reading.pick(table, places), ("course_id",), reading)
    cells = {name: text(rows[name]).fill_null("") if name in places else pl.lit("") for name in _TEXTS}
    return rows.drop(_TEXTS, strict=False).with_columns(**cells)


def _note_misplaced_edits(rows: pl.DataFrame, prerequisites: Prerequisites, reading: Reading) -> None:
    """Warns of edits in the columns that show how a rule was read, since those have no effect."""
    edited = [
        course
        for course, written, *cells in rows.select("course_id", "written", *AS_READ).iter_rows()
        if same_words(written, prerequisites.written(course))
        and not all(map(same_words, cells[:2], as_read(prerequisites.requirement(course))))
    ]
    if edited:
        reading.notes.append(
            f"On the sheet, the reading of {some_of(edited)} differs from today's, and is not used. "
            "A correction goes in a column whose name begins with corrected_."
        )
