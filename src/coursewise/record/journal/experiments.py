"""Experiments in the journal: their definitions, who entered them, and what those learners did."""

import time
from dataclasses import asdict
from functools import reduce
from typing import TYPE_CHECKING, Any

import polars as pl
from sqlalchemy import (
    BigInteger,
    Boolean,
    ColumnElement,
    Connection,
    Double,
    Integer,
    Select,
    Text,
    cast,
    delete,
    func,
    inspect,
    select,
    update,
)

from coursewise.data.times import end_of
from coursewise.errors import InputError, did_you_mean
from coursewise.recommender.arms import Arm, Experiment
from coursewise.record.journal.schema import actions, events, experiments, exposures, sightings

if TYPE_CHECKING:
    from coursewise.record.journal.journal import Journal

_ROWS_A_WRITE = 2000
_FIELD_END, _ROW_END = "\x1f", "\x1e"  # no id or name can hold them


class UnknownExperimentError(InputError):
    """No experiment has that name, or there is none at all."""


def all_experiments(journal: "Journal") -> list[Experiment]:
    """The latest first."""
    with journal.reading() as connection:
        return _stored(connection)


def running_experiment(connection: Connection) -> Experiment | None:
    if not inspect(connection).has_table(experiments.name):  # a reader does not migrate an earlier database
        return None
    return next((one for one in _stored(connection) if one.stopped is None), None)


def find_experiment(known: list[Experiment], name: str | None) -> Experiment:
    """By default, the latest."""
    if (found := next((one for one in known if name in (None, one.name)), None)) is not None:
        return found
    if name is None:
        raise UnknownExperimentError("No experiment has been started.")
    raise UnknownExperimentError(f"No experiment is named {name!r}.{did_you_mean(name, (one.name for one in known))}")


def check_can_start(connection: Connection, name: str) -> None:
    for other in _stored(connection):
        if other.stopped is None:
            raise InputError(f"The experiment {other.name!r} is running, and one runs at a time. Stop it first.")
        if other.name == name:
            raise InputError(f"There has been an experiment named {name!r}. Choose another name, or delete that one.")


def add_experiment(journal: "Journal", experiment: Experiment) -> None:
    with journal.writing() as (connection, _):
        check_can_start(connection, experiment.name)
        connection.execute(experiments.insert().values(asdict(experiment)))


def stop_experiment(journal: "Journal", name: str | None) -> None:
    """One that has stopped already keeps its time."""
    with journal.writing() as (connection, _):
        running = update(experiments).filter_by(name=find_experiment(_stored(connection), name).name, stopped=None)
        connection.execute(running.values(stopped=time.time()))


def delete_experiment(journal: "Journal", name: str) -> None:
    """With every row about a learner that was kept for its sake."""
    with journal.writing() as (connection, _):
        if (experiment := find_experiment(_stored(connection), name)).stopped is None:
            raise InputError(f"The experiment {name!r} is running. Stop it first.")
        connection.execute(delete(experiments).filter_by(name=name))
        connection.execute(delete(exposures).filter_by(experiment=experiment.tag))
        in_another = select(exposures).filter_by(learner_id=sightings.c.learner_id).exists()
        connection.execute(delete(sightings).where(~in_another))


def learners_in_experiments(journal: "Journal") -> pl.Series:
    return _frame(journal, select(exposures.c.learner_id))["learner_id"]


def add_sightings(journal: "Journal", found: pl.DataFrame) -> None:
    for some in found.iter_slices(_ROWS_A_WRITE):
        journal.add_personal_rows(sightings, some.to_dicts())


def entries_into(journal: "Journal", experiment: Experiment) -> pl.DataFrame:
    """A row for each learner: learner_id, arm, and when they `entered`."""
    query = select(exposures.c.learner_id, exposures.c.arm, exposures.c.happened)
    return _frame(journal, query.filter_by(experiment=experiment.tag)).rename({"happened": "entered"})


def clicks_in(journal: "Journal", experiment: Experiment) -> pl.DataFrame:
    """The learner_id of each click on one of the experiment's lists while it ran."""
    clicks = select(actions.c.learner_id).filter_by(experiment=experiment.tag, kind="click")
    return _frame(journal, clicks.where(actions.c.happened <= experiment.stopped) if experiment.stopped else clicks)


def outcomes(journal: "Journal") -> pl.DataFrame:
    """Every report of an enrolment or a completion, by an event or an export.

    Each has a learner_id, a course_id, the `earliest` and `latest` time, and whether it `enrols` and `completes`.
    """
    # `seen` is what the export held when the event came. An event that only repeats that is no news.
    kind, seen = events.c.kind, func.coalesce(events.c.seen, "")
    enrols = (seen == "") | seen.startswith("viewed") | seen.startswith("dismissed")  # as a lone completion does too
    completes = (kind == "complete") & ~seen.startswith("passed")
    columns = events.c.learner_id, events.c.course_id, events.c.happened.label("earliest"), events.c.received
    query = select(*columns, enrols.label("enrols"), completes.label("completes"))
    posted = _frame(journal, query.where(((kind == "enrol") & enrols) | completes))
    posted = posted.with_columns(latest=pl.min_horizontal(end_of(pl.col("earliest")), "received")).drop("received")
    exported = _frame(journal, select(sightings))
    exported = exported.with_columns(enrols=pl.col("kind") == "enrol", completes=pl.col("kind") == "complete")
    return pl.concat([posted, exported.select(posted.columns)])


def _stored(connection: Connection) -> list[Experiment]:
    rows = connection.execute(select(experiments).order_by(experiments.c.started.desc())).mappings()
    return [Experiment(**{**row, "arms": tuple(Arm(**arm) for arm in row["arms"])}) for row in rows]


def _frame(journal: "Journal", query: "Select[*tuple[Any, ...]]") -> pl.DataFrame:
    """The database joins the rows into one text for Polars, which is several times faster than fetching them."""
    columns = list(query.selected_columns)
    times, flags = ([one.name for one in columns if isinstance(one.type, kind)] for kind in (Double, Boolean))
    # Whole numbers are written alike by both databases, and quickly.
    numbers = {name: cast(query.selected_columns[name] * 1e6, BigInteger) for name in times}
    numbers |= {name: cast(query.selected_columns[name], Integer) for name in flags}
    texts: list[ColumnElement[str]] = [cast(numbers.get(one.name, one), Text) for one in columns]
    row = reduce(lambda start, text: start + _FIELD_END + text, texts)
    with journal.reading() as connection:
        text = connection.scalar(query.with_only_columns(func.aggregate_strings(row, _ROW_END))) or ""
    schema = {column.name: pl.Int64 if column.name in numbers else pl.String for column in columns}
    frame = pl.read_csv(
        text.encode(),
        has_header=False,
        separator=_FIELD_END,
        eol_char=_ROW_END,
        quote_char=None,
        schema=schema,
        raise_if_empty=False,
    )
    return frame.with_columns(pl.col(times) / 1e6, pl.col(flags) == 1)
