"""A refit, as a process of its own: `python -m coursewise.service.refit_job [erasures]`."""

import logging
import os
import sys
import traceback
from contextlib import closing
from threading import Thread

from coursewise.errors import CoursewiseError
from coursewise.record.journal import open_journal
from coursewise.service.config import Config
from coursewise.service.warming import model_store


def refit(config: Config, only_erasures: bool = False) -> None:
    """Fit the serving export with the journal. With `only_erasures`, only if the model holds an erased learner."""
    store = model_store(config)
    with closing(open_journal(config.folder, config.database)) as journal:
        store.take_up(journal)
        if only_erasures:
            store.finish_erasures(journal)
        elif store.open()[1].export.log is None:
            store.refit(journal)
        else:
            raise CoursewiseError("This model's log is on a cluster, so only `coursewise fit --cluster` can renew it.")


def _end_with_the_service() -> None:
    """The service holds the other end of stdin. Without it, nobody would report how this refit went."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    Thread(target=_end_with_the_service, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    logging.basicConfig(format="%(message)s")
    try:
        refit(Config.inherited(), only_erasures="erasures" in sys.argv)
    except Exception as error:
        # The text of an unforeseen error may quote a table's rows, so only its kind and its place are told.
        if isinstance(error, CoursewiseError | OSError):
            print(error)
        else:
            traceback.print_tb(error.__traceback__)
            print(f"The fit raised {type(error).__name__}.")
        sys.exit(1)
