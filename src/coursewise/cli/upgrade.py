"""`coursewise upgrade`."""

import logging
from typing import Annotated

import typer

from coursewise.cli import options

logger = logging.getLogger(__name__)


def upgrade(
    folder: options.ModelFolder,
    database: options.Database = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Accept a model that is held back for having lost a fifth of the enrolments."),
    ] = False,
) -> None:
    """Update a model folder after upgrading Coursewise. The model is refitted from the data stored in it."""
    from coursewise.record.storage import upgrade_folder

    changed = upgrade_folder(folder, database, force)
    logger.info("The model in %s is %s up to date.", folder, "now" if changed else "already")
