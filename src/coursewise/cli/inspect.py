"""`coursewise inspect`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from coursewise.cli import options


def inspect(
    source: options.Source = None,
    courses: options.Courses = None,
    enrolments: options.Enrolments = None,
    validation: options.Validation = None,
    triples: options.Triples = None,
    column: options.Columns = None,
    state: options.States = None,
    date_order: options.DateOrder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Show how your data is read. It tells which column became what, and which rows were kept, merged or dropped."""
    report = options.read_data(
        source,
        column,
        state,
        date_order,
        courses=courses,
        enrolments=enrolments,
        validation=validation,
        triples=triples,
    ).report
    print(json.dumps(asdict(report), ensure_ascii=False) if as_json else "\n".join(report.full()))
