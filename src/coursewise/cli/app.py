"""The list of commands, and how their errors reach the user."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from coursewise.cli.backup import backup, restore
from coursewise.cli.command import Command
from coursewise.cli.console import reporting
from coursewise.cli.demo import demo
from coursewise.cli.evaluate import evaluate
from coursewise.cli.experiment import experiment
from coursewise.cli.fit import fit
from coursewise.cli.graph import graph
from coursewise.cli.inspect import inspect
from coursewise.cli.lookup import search, similar
from coursewise.cli.lti import lti
from coursewise.cli.path import path
from coursewise.cli.predict import predict
from coursewise.cli.programmes import audit, plan
from coursewise.cli.recommend import recommend
from coursewise.cli.serve import serve
from coursewise.cli.totals import totals
from coursewise.cli.upgrade import upgrade
from coursewise.errors import CoursewiseError, UnknownCourseError

# Plain help loads several times faster than Rich's, and a traceback must never show local variables: they hold data.
app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

_ASKING = (recommend, similar, search, path, audit, plan, predict, graph)
for command in (demo, inspect, fit, *_ASKING, evaluate, serve, totals, upgrade, backup, restore):
    app.command(cls=Command)(command)
app.add_typer(lti, name="lti")
app.add_typer(experiment, name="experiment")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(version("coursewise"))
        raise typer.Exit


@app.callback()
def coursewise(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Recommend courses: what to take next and why, similar courses, paths through prerequisites, and term plans.

    To try it, run `coursewise demo`. With your own data, run `inspect`, then `fit`, and then `recommend` or `serve`.
    """


def main(arguments: list[str] | None = None) -> None:
    # Imports make many objects that are never garbage. Scanning them, then and at exit, is a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Windows gives a pipe its own code page, which cannot hold most of the world's names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        with reporting():
            app(arguments, prog_name="coursewise")
    except CoursewiseError as error:
        hint = " Look one up with: coursewise search DIR WORDS" if isinstance(error, UnknownCourseError) else ""
        typer.echo(f"Error: {error}{hint}", err=True)
        sys.exit(1)
