"""`coursewise similar` and `coursewise search`."""

import logging
from typing import Annotated

import typer

from coursewise.cli import options
from coursewise.errors import InputError

logger = logging.getLogger(__name__)


def similar(
    folder: options.ModelFolder,
    course: Annotated[str | None, typer.Argument(metavar="COURSE", help="The id or code of a course.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="List the similar courses of every course.")] = False,
    only: options.Only = None,
    exclude: options.Exclude = None,
    where: options.Where = None,
    language: options.Language = None,
    k: options.K = 10,
    as_json: options.Json = False,
    output: options.Output = None,
    encoding: options.Encoding = None,
    database: options.Database = None,
) -> None:
    """List the courses that are most like a given one."""
    from coursewise.cli.output import check_output, show, show_list
    from coursewise.model import load

    if everything == (course is not None):
        raise InputError("Name one course, or use --all.")
    check_output(output)
    model, rules = load(folder, database), options.filters_from(only, exclude, where, encoding)
    if course is None:
        show(model.similar_all(k, **rules), as_json, output)
    else:
        course = model.catalogue.find(course) or course
        show_list(model.similar(course, k, language=language, **rules), as_json, output, course_id=course)


def search(
    folder: options.ModelFolder,
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="A topic, title, code, teacher or school.")],
    ended: Annotated[bool, options.rule_option(help="Whether to list courses that have ended.")] = True,
    only: options.Only = None,
    exclude: options.Exclude = None,
    where: options.Where = None,
    language: options.Language = None,
    k: options.K = 10,
    as_json: options.Json = False,
    output: options.Output = None,
    encoding: options.Encoding = None,
    database: options.Database = None,
) -> None:
    """Search the catalogue by topic, title, code or teacher."""
    from coursewise.cli.output import show_list
    from coursewise.model import load

    rules = options.filters_from(only, exclude, where, encoding)
    results = load(folder, database).search(" ".join(text), k, language=language, ended=ended, **rules)
    if results.note:
        logger.info(results.note)
    show_list(results, as_json, output)
