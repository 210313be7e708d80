"""`coursewise serve`."""

from typing import Annotated

import typer

from coursewise.cli import options
from coursewise.errors import InputError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8000
Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to serve on; 0 is any free one.")]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines connect.")]
Public = Annotated[bool, typer.Option("--public", help="The catalogue and anonymous recommendations need no key.")]


def serve(
    folder: options.ModelFolder,
    port: Port = USUAL_PORT,
    host: Host = LOOPBACK,
    database: Annotated[
        str | None,
        typer.Option(metavar="URL", envvar="COURSEWISE_DATABASE", help="PostgreSQL, instead of SQLite in DIR/service."),
    ] = None,
    workers: Annotated[int, typer.Option(metavar="N", min=1, help="Processes that answer requests.")] = 1,
    public: Public = False,
    refit_every: Annotated[
        float | None, typer.Option(metavar="HOURS", help="Refit when the model is this old.")
    ] = None,
    course_url: Annotated[
        str, typer.Option(metavar="TEMPLATE", help="For courses with no url, as in https://example.edu/{course_id}.")
    ] = "",
    force: Annotated[
        bool, typer.Option("--force", help="Start on DIR's model even if it has lost a fifth of the enrolments.")
    ] = False,
) -> None:
    """Serve a model: a web app, and an API that takes live events."""
    if refit_every is not None and not refit_every > 0:
        raise InputError("--refit-every takes a number of hours above 0.")
    if course_url and not (course_url.startswith(("http://", "https://")) and "{course_id}" in course_url):
        raise InputError("--course-url must start with https:// or http://, and hold {course_id}.")
    from coursewise.service.config import Config
    from coursewise.service.server import run

    config = Config(folder=folder, database=database, public=public, refit_hours=refit_every, course_url=course_url)
    run(config, host, port, workers, force)
