"""`coursewise fit`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from coursewise.cli import options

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
    seed: options.Seed = 0,
    set_: options.Set = None,
    column: options.Columns = None,
    state: options.States = None,
    date_order: options.DateOrder = None,
) -> None:
    """Fit a model to your courses and enrolments, and save it."""
    from coursewise.progress import stage
    from coursewise.recommender.folder import check_destination
    from coursewise.settings import check_settings
    from coursewise.training import fitting

    named = [*(set_ or []), *([f"text.encoder={encoder}"] if encoder else [])]
    settings = check_settings(options.settings_from(named), method=method, seed=seed or None)
    check_destination(model)
    tables = {"courses": courses, "enrolments": enrolments, "validation": validation, "triples": triples}
    data = options.read_data(source, column, state, date_order, **tables)
    for line in data.report.short():
        logger.info(line)
    fitted = fitting.fit(data, settings=settings)
    for line in fitted.graph.notes:
        logger.info(line)
    with stage("Saving"):
        fitted.save(model)
    logger.info("Saved a %s model in %s.", fitted.summary.method, model)
