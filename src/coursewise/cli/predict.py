"""`coursewise predict`."""

from pathlib import Path
from typing import Annotated

import typer

from coursewise.cli import options


def predict(
    folder: options.ModelFolder,
    pairs: Annotated[Path, typer.Argument(metavar="PAIRS", help="A table with learner_id and course_id columns.")],
    as_json: options.Json = False,
    output: options.Output = None,
    encoding: options.Encoding = None,
    database: options.Database = None,
) -> None:
    """Estimate how likely learners are to take given courses."""
    from coursewise.cli.output import check_output, show
    from coursewise.ingest import read_pairs
    from coursewise.model import load

    check_output(output)
    show(load(folder, database).predict(read_pairs(pairs, encoding)), as_json, output)
