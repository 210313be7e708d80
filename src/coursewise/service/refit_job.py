"""The refit itself, which runs as a process of its own: `python -m coursewise.service.refit_job`."""

import os
import sys
import traceback
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import polars as pl

from coursewise.data.dataset import Dataset
from coursewise.errors import CoursewiseError
from coursewise.ingest.merge import PAIR
from coursewise.model import fit
from coursewise.record.folder import current_generation
from coursewise.service.config import Config
from coursewise.service.events import enrolments_after, learner_tables
from coursewise.service.shelf import Shelf, warm
from coursewise.service.snapshot import Snapshot
from coursewise.service.store import Store


def refit(config: Config) -> None:
    """Fit the serving model's tables with the events and changed courses, and without the erased learners."""
    shelf = Shelf(config)
    seen = current_generation(config.folder)
    shelf.take_up()
    with closing(Store(config.database_url)) as store:
        snapshot = Snapshot.of(*shelf.open(), store.changes())
        model, label, erased = snapshot.model, snapshot.label, snapshot.changes.erased
        if model.summary.log is not None:
            store.scrub()
            raise CoursewiseError("This model's log is on a cluster, so only `coursewise fit --cluster` can renew it.")
        enrolments = enrolments_after(model.data.enrolments, store.all_events(), model.catalogue.rows, label.exported)
        not_taken = model.data.not_taken.join(enrolments, on=PAIR, how="anti", maintain_order="left")
        data = replace(model.data, enrolments=enrolments, not_taken=not_taken)
        if erased:
            data = _without(data, lambda learner: store.digest(learner) in erased)
        refitted = fit(data, settings=model.settings)
        warm(refitted)
        shelf.replace(label, refitted, snapshot.checksums, seen)
        if erased and not store.scrub():
            raise CoursewiseError("The new model serves, but the database was too busy to scrub. Refit again.")


def _without(data: Dataset, is_erased: Callable[[str], bool]) -> Dataset:
    for name, table in learner_tables(data).items():
        erased = list(filter(is_erased, table["learner_id"].unique()))
        data = replace(data, **{name: table.filter(~pl.col("learner_id").is_in(erased))})  # type: ignore[arg-type]
    return data


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        refit(Config.inherited())
    except Exception as error:
        # The text of an unforeseen error may quote a table's rows, so only its kind and its place are told.
        if not isinstance(error, CoursewiseError):
            traceback.print_tb(error.__traceback__)
        print(error if isinstance(error, CoursewiseError) else f"The fit raised {type(error).__name__}.")
        sys.exit(1)
