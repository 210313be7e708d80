"""`recommend --all --cluster`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import polars as pl

from coursewise.cluster.shards import connected, shard_log, task
from coursewise.data.dataset import Dataset
from coursewise.errors import InputError
from coursewise.model import load
from coursewise.progress import stage
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.rules import Rules
from coursewise.record.fitting import with_learners
from coursewise.record.ranking import recommend_many
from coursewise.record.record import Entries
from coursewise.record.roster import Roster
from coursewise.record.storage import open_record


def recommend_on_cluster(
    address: str,
    model: str | os.PathLike[str],
    log: str | os.PathLike[str] | None = None,
    output: str | os.PathLike[str] | None = None,
    k: int = 10,
    *,
    interests: str = "",
    database: str | None = None,
    no_experiment: bool = False,
    **rules: Unpack[Rules],
) -> pl.LazyFrame:
    """`recommend_many` on a Dask cluster, for every learner in a log.

    Args:
        address: That of the scheduler.
        model: The folder of a saved model.
        log: A folder of Parquet files. By default, the one that the model was fitted on.
        output: A new or empty folder. The workers then write Parquet files there, and no rows pass through the client.
        database: As for `load`.
        no_experiment: Give the usual lists, and not those of each learner's arm in a running experiment.
        k, interests, rules: As for `recommend`.
    """
    folder, target = Path(model).resolve(), None if output is None else Path(output).resolve()
    loaded = load(folder, database).without_experiment() if no_experiment else load(folder, database)
    fitted_log = loaded.summary.log
    if (log := log or (fitted_log.folder if fitted_log else None)) is None:
        raise InputError("This model was not fitted on a cluster. Name the folder of Parquet files with --enrolments.")
    loaded.recommend_many([], k, **rules)  # a bad rule fails here, before any long work
    if target is not None and target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{output} is not a new or empty folder, so it was left alone.")
    with connected(address) as client, stage("Ranking on the cluster"):
        shards, _ = shard_log(client, Path(log), loaded.catalogue.courses, fitted_log.options if fitted_log else {})
        journal = task(replace, loaded.record.journal)
        ranked = [task(_rank_shard, folder, journal, shard, k, interests, rules) for shard in shards]
        if target is None:
            frames: list[pl.DataFrame] = client.compute(ranked, sync=True)
            return pl.concat(frames).lazy().sort("learner_id", "rank")
        target.mkdir(parents=True, exist_ok=True)
        written = [task(_write, rows, target / f"part-{number:05}.parquet") for number, rows in enumerate(ranked)]
        client.compute(written, sync=True)
        return pl.scan_parquet(target)


def _rank_shard(folder: Path, journal: Entries, shard: Dataset, k: int, interests: str, rules: Rules) -> pl.DataFrame:
    """The shard's learners take the place of the model's own, in the fit of every arm."""
    record, fitted = open_record(folder, journal)

    def with_shard(one: Fitted) -> Fitted:
        data = replace(shard, learner_programmes=one.learners.programmes)
        one = with_learners(one, data, record.export.settings["liked_from"])
        return replace(one, summary=replace(one.summary, log=None))

    fitted = with_shard(fitted).with_others(with_shard)
    events = {learner: own for learner, own in journal.events.items() if fitted.learners.row_of(learner) >= 0}
    roster = Roster(replace(record, journal=replace(journal, events=events)), fitted)
    return recommend_many(roster, roster.everyone[0].alias("learner_id"), k, interests=interests, **rules)


def _write(rows: pl.DataFrame, path: Path) -> None:
    """A worker that dies midway leaves no half of a file under the final name."""
    partial = path.with_suffix(".partial")
    rows.write_parquet(partial)
    partial.replace(path)
