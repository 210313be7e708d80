"""`coursewise experiment`."""

import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from coursewise.cli import options
from coursewise.cli.command import Command
from coursewise.errors import InputError

if TYPE_CHECKING:
    from coursewise.experiments import Experiments, Results

logger = logging.getLogger(__name__)

experiment = typer.Typer(no_args_is_help=True, help="Give groups of learners different lists, and compare them.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The experiment's name.")]
Latest = Annotated[str | None, typer.Argument(metavar="[NAME]", help="The experiment's name. By default, the latest.")]


@experiment.command(cls=Command)
def start(
    folder: options.ModelFolder,
    name: Name,
    arm: Annotated[
        list[str] | None,
        typer.Option(
            metavar="METHOD[=SHARE]",
            help="A group's lists (nothing, popular, current or a method of fit) and its share, as in "
            "popular=10. Repeat it for each group, starting with the control.",
        ),
    ] = None,
    arms: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Instead of --arm, a JSON list of arms with name, share, method and rules."),
    ] = None,
    smallest_lift: Annotated[
        float, typer.Option(metavar="N", help="The smallest change in enrolments that matters; 0.1 is 10%.")
    ] = 0.1,
    database: options.Database = None,
) -> None:
    """Start an experiment. It splits the learners into groups, called arms, that get different lists."""
    if bool(arm) == (arms is not None):
        raise InputError("Give the arms with --arm, as in --arm popular=50 --arm current=50, or in a file with --arms.")
    _of(folder, database).start(name, _read_arms(arms) if arms else list(map(_typed_arm, arm or ())), smallest_lift)
    logger.info("The experiment %r is running. A learner enters it with their next list.", name)


@experiment.command(cls=Command)
def results(
    folder: options.ModelFolder,
    name: Latest = None,
    chart: Annotated[
        Path | None, options.output_option(metavar="FILE", help="Also draw the lifts in this .svg file.")
    ] = None,
    language: Annotated[
        Literal["en", "zh"], options.output_option(help="The language of the sentences and the chart.")
    ] = "en",
    as_json: options.Json = False,
    database: options.Database = None,
) -> None:
    """Show an experiment's results. They compare each arm's enrolments, completions and clicks with the control's."""
    if chart is not None and chart.suffix.lower() != ".svg":
        raise InputError("The chart is SVG, so its file's name should end in .svg.")
    found = _of(folder, database).results(name, language)
    if chart is not None:
        try:
            chart.write_text(found.chart(), encoding="utf-8")
        except OSError as error:
            raise InputError(f"{chart} cannot be written: {error.strerror}.") from None
    if as_json:
        print(json.dumps(asdict(found), ensure_ascii=False, default=lambda moment: moment.isoformat()))
    else:
        print_results(found)


@experiment.command(cls=Command)
def stop(folder: options.ModelFolder, name: Latest = None, database: options.Database = None) -> None:
    """Stop an experiment, and show its results. Everyone gets the usual lists again."""
    _of(folder, database).stop(name)
    print_results(_of(folder, database).results(name))


@experiment.command("list", cls=Command)
def names(folder: options.ModelFolder, database: options.Database = None) -> None:
    """List all experiments, the latest first."""
    for name in _of(folder, database).names():
        print(name)


@experiment.command(cls=Command)
def delete(folder: options.ModelFolder, name: Name, database: options.Database = None) -> None:
    """Delete a stopped experiment. The record of who was in it goes too."""
    _of(folder, database).delete(name)
    logger.info("Deleted the experiment %r.", name)


def print_results(found: "Results") -> None:
    import polars as pl

    from coursewise.cli.output import print_table
    from coursewise.experiments.chart import ORDER, text_bars

    print(f"{found.name}: {found.state}, started {found.started:%Y-%m-%d}, {found.learners:,} learners")
    print(*found.warnings, *found.sentences(), "", sep="\n")
    rows = [
        (measure, arm.name, arm.learners, getattr(arm, measure).per_learner, lift, bar)
        for measure in ORDER
        for arm, lift, bar in zip(
            found.arms, ["", *found.lifts_in_words(measure)], ["", *text_bars(found, measure)], strict=True
        )
    ]
    print_table(pl.DataFrame(rows, ["measure", "arm", "learners", "per learner", "lift (95%)", "chart"], orient="row"))


def _of(folder: Path, database: str | None) -> "Experiments":
    from coursewise.experiments import Experiments

    return Experiments(folder, database)


def _typed_arm(text: str) -> dict[str, Any]:
    method, _, share = text.partition("=")
    return {"method": method.strip(), "share": share.strip().removesuffix("%") or None}


def _read_arms(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
