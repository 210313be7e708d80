"""Options that several commands share, and how their text becomes arguments of the library."""

import json
from collections.abc import Callable
from functools import partial, wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from coursewise.errors import InputError

if TYPE_CHECKING:
    from coursewise.recommender.rules import Rules

# Each of these makes an option that `--help` shows under a heading.
table_option = partial(typer.Option, rich_help_panel="Tables, in addition to DATA or instead of it")
reading_option = partial(typer.Option, rich_help_panel="How files are read")
learner_option = partial(typer.Option, rich_help_panel="The learner")
batch_option = partial(typer.Option, rich_help_panel="Lists for many learners")
rule_option = partial(typer.Option, rich_help_panel="Which courses are listed")
output_option = partial(typer.Option, rich_help_panel="Output")

ModelFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a fitted model.")]

Source = Annotated[Path | None, typer.Argument(metavar="DATA", help="A folder, zip or workbook of exported tables.")]
Courses = Annotated[
    Path | None, table_option(metavar="FILE", help="The table of courses: CSV, xlsx, Parquet or JSON Lines.")
]
Enrolments = Annotated[
    Path | None, table_option(metavar="FILE", help="The table of enrolments, with a row for each learner and course.")
]
Validation = Annotated[
    Path | None,
    table_option(
        metavar="FILE", help="Pairs of learner and course, labelled 0 or 1, to learn from and to calibrate predict."
    ),
]
Triples = Annotated[
    Path | None,
    table_option(metavar="FILE", help="Further links for the knowledge graph, in the columns head, relation and tail."),
]
Encoding = Annotated[
    str | None, reading_option(metavar="NAME", help="The encoding of any input file that is not UTF-8, such as gbk.")
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="The same seed and data give the same result. Default: 0.")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, as in liked_from=3. Repeat it for several."),
]

Database = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="Needed only if DIR is served on PostgreSQL: that database's URL. Or set COURSEWISE_DATABASE.",
    ),
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster whose scheduler has this address.")
]

Learner = Annotated[str | None, learner_option(metavar="ID", help="The id of a learner in the fitted data.")]
Taken = Annotated[
    list[str] | None,
    learner_option(
        metavar="ID...",
        help='The courses taken, oldest first and separated by spaces. Write "A|B" for two in the same term.',
    ),
]
Waived = Annotated[
    list[str] | None,
    learner_option(metavar="ID...", help="Courses that count as taken, through placement or transfer credit."),
]
Programmes = Annotated[
    list[str] | None,
    learner_option(
        metavar="NAME",
        help="A degree or job role to work toward. Repeat it for several. By default, the learner's own.",
    ),
]
Interests = Annotated[
    str, learner_option(metavar="TEXT", help="Interests, in the learner's own words.", show_default=False)
]

Only = Annotated[
    Path | None, rule_option(metavar="FILE", help="List only the courses in this file's course_id column.")
]
Exclude = Annotated[list[str] | None, rule_option(metavar="ID...", help="Leave out these courses.")]
Where = Annotated[
    list[str] | None,
    rule_option(
        metavar="FILTER",
        help="List only courses that match, as in level=Beginner or 'price<100'. Repeat it for several.",
    ),
]
Reserve = Annotated[
    list[str] | None,
    rule_option(
        metavar="WHAT=PLACES",
        help="Keep places in each ten for new or promoted courses, as in new=1 or category=Design=2.",
    ),
]
CourseUrl = Annotated[
    str,
    typer.Option(
        metavar="TEMPLATE", help="The link for courses that have no url, as in https://example.edu/{course_id}."
    ),
]
Language = Annotated[
    Literal["en", "zh"] | None,
    output_option(help="The language of reasons and notes. By default, that of most titles."),
]

K = Annotated[int, output_option("-k", metavar="N", help="The number of courses in each list.")]
Json = Annotated[bool, output_option("--json", help="Print JSON instead of a table.")]
Output = Annotated[
    Path | None, output_option(metavar="FILE", help="Write a .csv, .parquet or .xlsx file instead of printing.")
]


def assignments(option: str, texts: list[str] | None, last_sign: bool = False) -> list[tuple[str, str]]:
    """Each NAME=VALUE, split at its first sign or its last."""
    parts = [text.rpartition("=") if last_sign else text.partition("=") for text in texts or []]
    for name, sign, value in parts:
        if not (name and sign):
            raise InputError(f"{option} takes NAME=VALUE, not {name + sign + value!r}.")
    return [(name.strip(), value.strip()) for name, _, value in parts]


def _reading_options(
    programmes: Annotated[
        Path | None, table_option(metavar="FILE", help="The table of what each degree or job role requires.")
    ] = None,
    learner_programmes: Annotated[
        Path | None, table_option(metavar="FILE", help="The table of each learner's programme and due date.")
    ] = None,
    learner_aliases: Annotated[
        Path | None, table_option(metavar="FILE", help="The table of learners' other ids, for LTI and xAPI.")
    ] = None,
    course_aliases: Annotated[
        Path | None, table_option(metavar="FILE", help="The table of courses' other ids, for LTI and xAPI.")
    ] = None,
    corrections: Annotated[
        Path | None,
        table_option(metavar="FILE", help="The sheet from inspect --sheet, with your corrections of prerequisites."),
    ] = None,
    column: Annotated[
        list[str] | None,
        reading_option(metavar="NAME=HEADER", help="Take a field from this column, as in learner_id=member."),
    ] = None,
    state: Annotated[
        list[str] | None,
        reading_option(
            metavar="VALUE=STATE", help="Say what a status or grade means, as in bestanden=passed or 50+=passed."
        ),
    ] = None,
    role: Annotated[
        list[str] | None,
        reading_option(metavar="NAME=KIND", help="Treat a role as learner or staff, or ignore it, as in Coach=staff."),
    ] = None,
    course_status: Annotated[
        list[str] | None,
        reading_option(
            metavar="VALUE=KIND", help="Treat courses with this status as offered or hidden, as in internal=hidden."
        ),
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None,
        reading_option(help="Whether the day or the month comes first in a date such as 01/02/2025."),
    ] = None,
    term_order: Annotated[
        str | None,
        reading_option(
            metavar="TERM,...", help="The order of the terms, earliest first: all of them, or those of one year."
        ),
    ] = None,
    encoding: Encoding = None,
    language: Annotated[
        str | None,
        reading_option(
            metavar="CODE", help="The language to show, such as de, where a course has its text in several."
        ),
    ] = None,
    drop_unknown_courses: Annotated[
        bool,
        reading_option(
            "--drop-unknown-courses", help="Go on even if many enrolments are in courses that the catalogue lacks."
        ),
    ] = False,
) -> dict[str, Any]:
    """The arguments of `read` that these options give."""
    return {
        "programmes": programmes,
        "learner_programmes": learner_programmes,
        "learner_aliases": learner_aliases,
        "course_aliases": course_aliases,
        "corrections": corrections,
        "columns": dict(assignments("--column", column)),
        "states": dict(assignments("--state", state, last_sign=True)),
        "roles": dict(assignments("--role", role, last_sign=True)),
        "course_statuses": dict(assignments("--course-status", course_status, last_sign=True)),
        "date_order": date_order,
        "term_order": term_order.split(",") if term_order else None,
        "encoding": encoding,
        "language": language,
        "drop_unknown_courses": drop_unknown_courses,
    }


def reads(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command all the options for reading data, which reach it as the keyword argument `reading`."""
    shared = signature(_reading_options).parameters
    own = [parameter for name, parameter in signature(command).parameters.items() if name != "reading"]

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        reading = _reading_options(**{name: arguments.pop(name) for name in shared})
        command(**arguments, reading=reading)

    with_options.__signature__ = Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return with_options


def settings_from(texts: list[str] | None) -> dict[str, Any]:
    """A value is JSON where it can be, as in `["a", "b"]` or `0.6`, and otherwise text."""
    settings: dict[str, Any] = {}
    for name, value in assignments("--set", texts):
        group, _, field = name.rpartition(".")
        holder = settings.setdefault(group, {}) if group else settings
        if not isinstance(holder, dict):
            raise InputError(f"--set gives {group} both a value and parts.")
        try:
            holder[field] = json.loads(value)
        except ValueError:
            holder[field] = value
    return settings


def filters_from(
    only: Path | None, exclude: list[str] | None, where: list[str] | None, encoding: str | None
) -> "Rules":
    if only is None:
        return {"exclude": exclude, "where": where}
    from coursewise.ingest import read_ids

    return {"only": read_ids(only, "course_id", encoding), "exclude": exclude, "where": where}
