"""`coursewise inspect`."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import typer

from coursewise.cli import options


@options.reads
def inspect(
    source: options.Source = None,
    courses: options.Courses = None,
    enrolments: options.Enrolments = None,
    validation: options.Validation = None,
    triples: options.Triples = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Show how your data is read. It tells which column became what, and which rows were kept, merged or dropped."""
    from coursewise.ingest import read

    data = read(source, courses=courses, enrolments=enrolments, validation=validation, triples=triples, **reading)
    report = data.report
    print(json.dumps(asdict(report), ensure_ascii=False) if as_json else "\n".join(report.full()))
