"""`coursewise graph`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coursewise.cli import options
from coursewise.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from coursewise.recommender.catalogue import Catalogue

logger = logging.getLogger(__name__)

_PRINTED_LINKS = 30


def graph(
    folder: options.ModelFolder,
    course: Annotated[str | None, typer.Argument(metavar="COURSE", help="Show only the links of this course.")] = None,
    k: Annotated[
        int | None,
        typer.Option(
            "-k", metavar="N", min=1, help=f"The most rows. A course's table has {_PRINTED_LINKS} by default."
        ),
    ] = None,
    as_json: options.Json = False,
    output: Annotated[
        Path | None,
        options.output_option(metavar="FILE", help="Write triples (.csv, .parquet, .xlsx) or a .graphml file."),
    ] = None,
    database: options.Database = None,
) -> None:
    """Show or export the knowledge graph, or one course's links."""
    from coursewise.cli.output import replacing, show
    from coursewise.graph.graphml import write_graphml
    from coursewise.model import load

    suffix = output.suffix.lower() if output else None
    if suffix not in (None, ".csv", ".parquet", ".xlsx", ".graphml"):
        raise InputError("--output should end in .csv, .parquet, .xlsx or .graphml.")
    model = load(folder, database)
    row = None if course is None else model.catalogue.row_named(course)
    printed = output is None and not as_json
    if output is not None and suffix == ".graphml":
        with replacing(output) as draft:
            write_graphml(model.graph, model.catalogue.courses["title"], draft, row)
        logger.info("Wrote %s.", output)
    elif row is not None:
        links = model.graph.neighbourhood(row, k or (_PRINTED_LINKS if printed else None))
        show(_with_titles(links, model.catalogue, row) if printed else links, as_json, output)
    elif printed:
        counts = model.graph.to_frame().group_by("relation").len("links")
        show(counts.sort("links", "relation", descending=[True, False])[:k], as_json, output)
        logger.info("Name a course to see its links, or export them all with --output FILE.")
    else:
        show(model.graph.to_frame()[:k], as_json, output)


def _with_titles(links: "pl.DataFrame", catalogue: "Catalogue", row: int) -> "pl.DataFrame":
    """For reading: the title of the course at the other end, in place of the kinds."""
    import polars as pl

    from coursewise.graph.entities import COURSE

    other = pl.when(pl.col("head") == catalogue.ids[row]).then("tail").otherwise("head")
    title = other.replace_strict(catalogue.ids, catalogue.titles, default="")
    between_courses = pl.when(head_kind=COURSE, tail_kind=COURSE)
    return links.select("head", "relation", "tail", "shared_by", title=between_courses.then(title))
