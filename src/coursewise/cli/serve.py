"""`coursewise serve`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from coursewise.cli import options
from coursewise.errors import InputError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8000
_platform_option = partial(typer.Option, rich_help_panel="Connecting your platform")
_look_option = partial(typer.Option, rich_help_panel="The web app's look")

Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to serve on; 0 is any free one.")]
Host = Annotated[
    str, typer.Option(metavar="ADDRESS", help="The address to listen on; 0.0.0.0 lets other machines connect.")
]
Public = Annotated[
    bool, typer.Option("--public", help="Let anyone see the catalogue and anonymous recommendations, with no key.")
]


def serve(
    folder: options.ModelFolder,
    port: Port = USUAL_PORT,
    host: Host = LOOPBACK,
    database: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="COURSEWISE_DATABASE",
            help="Keep events in this PostgreSQL database, and not in SQLite in DIR/service.",
        ),
    ] = None,
    workers: Annotated[int, typer.Option(metavar="N", min=1, help="The number of processes that answer requests.")] = 1,
    public: Public = False,
    refit_every: Annotated[
        float | None, typer.Option(metavar="HOURS", help="Refit with the new events whenever the model is this old.")
    ] = None,
    keep_days: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=3650,
            help="Keep the log of impressions and clicks for N days. By default, as last set, or 90.",
        ),
    ] = None,
    credit_days: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="Credit an enrolment to a list shown up to N days before. By default, as last set, or 14.",
        ),
    ] = None,
    course_url: options.CourseUrl = "",
    public_url: Annotated[
        str, _platform_option(metavar="URL", help="The service's public address, as in https://advice.example.edu.")
    ] = "",
    allow_origin: Annotated[
        list[str] | None,
        _platform_option(
            metavar="ORIGIN",
            help="A site that may show the widget, as in https://lms.example.edu. Repeat it for several.",
        ),
    ] = None,
    name: Annotated[str, _look_option(metavar="TEXT", help="The name that the web app shows.")] = "Coursewise",
    logo: Annotated[Path | None, _look_option(metavar="FILE", help="The logo: an SVG, PNG, JPEG or WebP file.")] = None,
    colour: Annotated[
        str,
        _look_option("--colour", "--color", metavar="HEX", help="The colour of links and buttons, as in '#13294b'."),
    ] = "",
    xapi_actor: Annotated[
        Literal["id", "platform_id", "username", "sis_id", "external_id"] | None,
        _platform_option(help="The kind of id by which xAPI statements name a learner; id is the export's own."),
    ] = None,
    xapi_site: Annotated[
        list[str] | None,
        _platform_option(
            metavar="URL",
            help="Accept xAPI ids from this site. Repeat it for several. By default, the first site that matches.",
        ),
    ] = None,
    reserve: options.Reserve = None,
    force: Annotated[
        bool, typer.Option("--force", help="Start on DIR's model even if it has lost a fifth of the enrolments.")
    ] = False,
) -> None:
    """Start the web app and the API."""
    if refit_every is not None and not refit_every > 0:
        raise InputError("--refit-every takes a number of hours above 0.")
    from coursewise.data.urls import check_template
    from coursewise.recommender.filters import reserve_in
    from coursewise.recommender.reserving import check_reserve
    from coursewise.service.brand import checked_brand
    from coursewise.service.config import Config
    from coursewise.service.origins import checked_origin, checked_public_url
    from coursewise.service.server import run

    check_template(course_url)
    config = Config(
        folder=folder,
        database=database,
        public=public,
        refit_hours=refit_every,
        keep_days=keep_days,
        credit_days=credit_days,
        course_url=course_url,
        reserve=dict(check_reserve(reserve_in(reserve))),
        public_url=public_url and checked_public_url(public_url),
        origins=tuple(map(checked_origin, allow_origin or ())),
        xapi_actor=xapi_actor,
        xapi_sites=tuple(xapi_site or ()),
        brand=checked_brand(name, logo, colour),
    )
    run(config, host, port, workers, force)
