"""`coursewise inspect`."""

import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from coursewise.cli import options
from coursewise.errors import InputError

logger = logging.getLogger(__name__)


@options.reads
def inspect(
    source: options.Source = None,
    courses: options.Courses = None,
    enrolments: options.Enrolments = None,
    validation: options.Validation = None,
    triples: options.Triples = None,
    sheet: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write how the prerequisites were read to a .csv or .xlsx file, to check and correct."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Show how your data is read. It tells which column became what, and which rows were kept, merged or dropped."""
    from coursewise.cli.output import check_output, write_table
    from coursewise.data.wording import counted
    from coursewise.ingest import read

    check_output(sheet)
    if sheet and sheet.exists():
        raise InputError(f"{sheet} exists, and may hold corrections. Give --sheet a new name.")
    data = read(source, courses=courses, enrolments=enrolments, validation=validation, triples=triples, **reading)
    report = data.report
    print(json.dumps(asdict(report), ensure_ascii=False) if as_json else "\n".join(report.full()))
    if sheet:
        rules = data.rule_sheet()
        write_table(rules, sheet)
        courses_listed, doubtful = counted(len(rules), "course"), (rules["doubts"] != "").sum()
        logger.info("Wrote the rules of %s to %s. Doubtful, and listed first: %s.", courses_listed, sheet, doubtful)
