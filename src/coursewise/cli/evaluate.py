"""`coursewise evaluate`."""

import json
import logging
import math
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from coursewise.cli import options
from coursewise.errors import InputError

if TYPE_CHECKING:
    from coursewise.evaluation.results import Comparison, Review
    from coursewise.metrics import Estimate

logger = logging.getLogger(__name__)

_METHODS = "The methods to compare with popular: any of fit's, or cke, dkn or lstm. By default, linear and blend."


@options.reads
def evaluate(
    source: options.Source = None,
    courses: options.Courses = None,
    enrolments: options.Enrolments = None,
    validation: options.Validation = None,
    triples: options.Triples = None,
    methods: Annotated[list[str] | None, typer.Option(metavar="NAME,...", help=_METHODS)] = None,
    k: options.K = 10,
    split: Annotated[
        Literal["time", "last", "random"] | None,
        typer.Option(
            help="Which enrolments to hold out for the test. By default, the first of these that fits the data."
        ),
    ] = None,
    cut: Annotated[
        datetime | None, typer.Option(metavar="DATE", help="Test on everything from this date (UTC) on.")
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Test similar courses instead, counting those that share this attribute as right."
        ),
    ] = None,
    report: Annotated[
        Path | None, options.output_option(metavar="FILE", help="Also write a page with charts and examples.")
    ] = None,
    as_json: options.Json = False,
    output: options.Output = None,
    seed: options.Seed = None,
    set_: options.Set = None,
    *,
    reading: dict[str, Any],
) -> None:
    """Measure how well each method works on your own data."""
    from coursewise import evaluation
    from coursewise.cli.output import check_output, show
    from coursewise.ingest import read

    check_output(output)
    if report is not None and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise InputError(f"The report {report} should end in .html, and be in a folder that exists.")
    data = read(source, courses=courses, enrolments=enrolments, validation=validation, triples=triples, **reading)
    for line in data.report.short():
        logger.info(line)
    names = [name for text in methods or [] for name in text.replace(",", " ").split()]
    settings = options.settings_from(set_)
    found = evaluation.evaluate(data, names, k, split, seed, cut=cut, against=against, settings=settings)

    if output is not None:
        show(found.table(), as_json, output)
    elif as_json:
        print(json.dumps(found.to_dict(), ensure_ascii=False))
    else:
        for comparison in found.comparisons:
            _print(comparison)
        if not found.comparisons:
            print(found.verdict)
        _print_review(found.review)
    if report is not None:
        found.save_report(report)
        logger.info("Wrote the report to %s.", report)


def _print(comparison: "Comparison") -> None:
    import polars as pl

    from coursewise.cli.output import print_table
    from coursewise.evaluation.verdict import verdict_of

    methods = list(comparison.standing.scores)
    print(f"\n{comparison.question}. {comparison.design}\n")
    rows: list[dict[str, object]] = [
        {"measure": measure} | {name: _cell(scores[name]) for name in methods}
        for measure, scores in comparison.measures.items()
    ]
    print_table(pl.DataFrame(rows))
    if comparison.slices:
        print()
        rows = [
            {f"{comparison.headline} for": part.name, comparison.cases: part.standing.count}
            | {name: _cell(part.standing.scores[name]) for name in methods}
            for part in comparison.slices
        ]
        print_table(pl.DataFrame(rows))
    for lines in filter(None, (comparison.notes, verdict_of(comparison))):
        print("", *lines, sep="\n")


def _print_review(review: "Review") -> None:
    import polars as pl

    from coursewise.cli.output import print_table

    print(f"\nWhat an adviser would strike out. {review.design}\n")
    rows = [
        {"fault": fault.name, "lists": fault.lists} | {name: f"{rate.mean:.1%}" for name, rate in fault.rates.items()}
        for fault in review.faults
    ]
    print_table(pl.DataFrame(rows))


def _cell(estimate: "Estimate") -> str:
    return " ±".join(f"{value:.3f}" for value in (estimate.mean, estimate.margin) if not math.isnan(value))
