"""`coursewise fit`."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from coursewise.cli import options
from coursewise.errors import InputError

logger = logging.getLogger(__name__)

_METHODS = "The algorithm: blend (the default), linear, popular, content, kgmrm, fusion, tfidf, word2vec or fasttext."


@options.reads
def fit(
    model: Annotated[Path, typer.Option(metavar="DIR", help="The folder to save the model in.")],
    source: options.Source = None,
    courses: options.Courses = None,
    enrolments: options.Enrolments = None,
    validation: options.Validation = None,
    triples: options.Triples = None,
    method: Annotated[str | None, typer.Option(metavar="NAME", help=_METHODS)] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A sentence-transformers model for similar courses and search. Needs the neural extra."
        ),
    ] = None,
    seed: options.Seed = None,
    set_: options.Set = None,
    cluster: options.Cluster = None,
    database: options.Database = None,
    *,
    reading: dict[str, Any],
) -> None:
    """Fit a model to your courses and enrolments, and save it.

    \b
    coursewise fit export.zip --model model
    coursewise fit --courses courses.csv --enrolments log.csv --model model
    """
    from coursewise.ingest import read
    from coursewise.model import fit as fit_model
    from coursewise.progress import stage
    from coursewise.record.folder import check_destination
    from coursewise.record.storage import journal_of
    from coursewise.settings import check_settings

    named = [*(set_ or []), *([f"text.encoder={encoder}"] if encoder else [])]
    settings = check_settings(options.settings_from(named), method=method, seed=seed)
    check_destination(model)
    journal = journal_of(model, database)
    if cluster is None:
        data = read(source, courses=courses, enrolments=enrolments, validation=validation, triples=triples, **reading)
        for line in data.report.short():
            logger.info(line)
        fitted = fit_model(journal.without_erased(data), settings=settings)
    else:
        from coursewise.cluster import fit_on_cluster

        log = enrolments or source
        if courses is None and source is not None:
            courses = next(source.glob("courses.*"), None)
        if log is None or courses is None or validation:
            raise InputError(
                "--cluster takes --courses FILE and --enrolments FOLDER, of Parquet files, and no --validation."
            )
        # A column is named for the log, unless it is written as courses.NAME=HEADER.
        columns = {name: header for name, header in reading["columns"].items() if name.startswith("courses.")}
        for_courses: dict[str, Any] = reading | {"columns": columns}
        catalogue = read(courses=courses, triples=triples, **for_courses)
        for name in ("corrections", "programmes", "learner_programmes", "learner_aliases", "course_aliases"):
            del reading[name]  # it was read with the catalogue
        fitted = fit_on_cluster(cluster, catalogue, log, settings, **reading)
    with stage("Building the knowledge graph"):
        for line in fitted.graph.notes:
            logger.info(line)
    with stage("Saving"):
        fitted.save(model, database=database)
    logger.info("Saved a %s model in %s.", fitted.summary.method, model)
