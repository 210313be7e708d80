"""`coursewise backup` and `coursewise restore`."""

import logging
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from coursewise.cli import options

logger = logging.getLogger(__name__)


def backup(
    folder: options.ModelFolder,
    file: Annotated[Path, typer.Argument(metavar="TO", help="A new file, or a folder in which to make a dated one.")],
    database: options.Database = None,
) -> None:
    """Back up a folder's model, keys and events to one file. The service can go on running."""
    from coursewise.record import backups

    if file.is_dir():
        file /= f"coursewise-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.zip"
    backups.backup(folder, file, database)
    logger.info("Wrote %s. Keep it private: it holds the keys and learners' data.", file)


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file that coursewise backup made.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to restore it into.")],
    database: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="A PostgreSQL database: an empty one, or the one that was backed up. Or set COURSEWISE_DATABASE.",
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard DIR's model, and every event since the backup.")
    ] = False,
) -> None:
    """Restore a backup. Learners who were erased from DIR or the database after the backup stay erased."""
    from coursewise.record import restoring

    restoring.restore(file, folder, database, replace)
    logger.info("Restored %s into %s.", file, folder)
