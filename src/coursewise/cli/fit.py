"""`coursewise fit`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from coursewise.cli import options
from coursewise.errors import InputError

logger = logging.getLogger(__name__)

_METHODS = "blend (the default), linear, popular, content, kgmrm, fusion, tfidf, word2vec or fasttext."


def fit(
    model: Annotated[Path, typer.Option(metavar="DIR", help="The folder to save the model in.")],
    source: options.Source = None,
    courses: options.Courses = None,
    enrolments: options.Enrolments = None,
    validation: options.Validation = None,
    triples: options.Triples = None,
    method: Annotated[str | None, typer.Option(metavar="NAME", help=_METHODS)] = None,
    encoder: Annotated[str | None, typer.Option(metavar="NAME", help="A sentence-transformers model to add.")] = None,
    seed: options.Seed = None,
    set_: options.Set = None,
    column: options.Columns = None,
    state: options.States = None,
    date_order: options.DateOrder = None,
    cluster: options.Cluster = None,
) -> None:
    """Fit a model to your courses and enrolments, and save it."""
    from coursewise.model import fit as fit_model
    from coursewise.progress import stage
    from coursewise.record.folder import check_destination
    from coursewise.settings import check_settings

    named = [*(set_ or []), *([f"text.encoder={encoder}"] if encoder else [])]
    settings = check_settings(options.settings_from(named), method=method, seed=seed)
    check_destination(model)
    tables = {"courses": courses, "enrolments": enrolments, "validation": validation, "triples": triples}
    if cluster is None:
        data = options.read_data(source, column, state, date_order, **tables)
        for line in data.report.short():
            logger.info(line)
        fitted = fit_model(data, settings=settings)
    else:
        from coursewise.cluster import fit_on_cluster

        log, courses = enrolments or source, courses or next(source.glob("courses.*") if source else iter(()), None)
        if log is None or courses is None or validation:
            raise InputError(
                "--cluster takes --courses F and --enrolments FOLDER, of Parquet files, and no --validation."
            )
        # A column is named for the log, unless it is written as courses.NAME=HEADER.
        for_courses = [text for text in column or [] if text.startswith("courses.")]
        catalogue = options.read_data(None, for_courses, None, date_order, courses=courses, triples=triples)
        fitted = fit_on_cluster(cluster, catalogue, log, settings, **options.reading_options(column, state, date_order))
    for line in fitted.graph.notes:
        logger.info(line)
    with stage("Saving"):
        fitted.save(model)
    logger.info("Saved a %s model in %s.", fitted.summary.method, model)
