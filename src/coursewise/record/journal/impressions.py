"""Write what learners were shown, what they clicked and which experiments they met, and read what they were sent.

None of it is an event in a learner's history, so none of it reaches a fit.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple, TypeVar

import polars as pl
from sqlalchemy import Connection, Text, cast, insert, inspect, select

from coursewise.record.journal.credit import add_actions, outcome_events, update_credits
from coursewise.record.journal.journal import Journal
from coursewise.record.journal.list_ids import Listed, key_of
from coursewise.record.journal.schema import actions, exposures, lists
from coursewise.record.journal.totals import add_to_totals

CHUNK = 2000  # rows in one transaction, so that other writers get their turn

Item = TypeVar("Item")


class Report(NamedTuple):
    """That a learner saw or clicked one course of a list. A click shows that they saw it too."""

    listed: Listed
    learner_id: str
    kind: Literal["impression", "click"]
    course_id: str
    happened: float


class Sent(NamedTuple):
    """One list of a batch."""

    learner_id: str
    list_id: str
    courses: list[str]
    experiment: str | None


class Exposure(NamedTuple):
    learner_id: str
    experiment: str
    arm: str
    happened: float


def add_reports(journal: Journal, connection: Connection, reports: Sequence[Report]) -> list[bool | None]:
    """Store up to `CHUNK` reports. Says of each whether it was new, or None if its learner was erased."""
    if not reports:
        return []
    erased = journal.erased_among(connection, (report.learner_id for report in reports))
    rows, clicked = _logged(connection, reports)
    changed, shown, clicks = {}, [], []
    results: list[bool | None] = []
    for listed, learner, kind, course, happened in reports:
        if learner in erased:
            results.append(None)
            continue
        new = _about(learner, listed.key, listed.source, listed.experiment, happened)
        row = rows.setdefault((learner, listed.key), new | {"courses": []})
        if is_new := course not in row["courses"]:
            row["courses"].append(course)
            shown.append((course, listed.source, "impression"))
        if is_new or happened < row["happened"]:
            row["happened"], changed[learner, listed.key] = min(row["happened"], happened), row
        if kind == "click" and (is_new := (learner, listed.key, course) not in clicked):
            clicked.add((learner, listed.key, course))
            clicks.append(new | {"course_id": course, "kind": kind})
        results.append(is_new)
    if changed:
        adding = journal.insert(lists)
        fields = {name: adding.excluded[name] for name in ("courses", "happened")}
        connection.execute(
            adding.on_conflict_do_update(index_elements=lists.primary_key, set_=fields), [*changed.values()]
        )
    add_to_totals(connection, shown)
    add_actions(connection, clicks)
    _credit_later_events(connection, [report for report, is_new in zip(reports, results, strict=True) if is_new])
    return results


def add_exposures(journal: Journal, met: Iterable[Exposure]) -> None:
    """A learner's first exposure to an experiment stands. Erased learners are left out."""
    for chunk in chunks(met):
        journal.add_personal_rows(exposures, [one._asdict() for one in chunk])


def record_sent(journal: Journal, sent: Iterable[Sent]) -> None:
    """Log a batch's lists as shown."""
    for chunk in chunks(sent):
        rows: list[dict[str, Any]] = [
            _about(learner, key_of(list_id), "batch", experiment, time.time()) | {"courses": courses}
            for learner, list_id, courses, experiment in chunk
        ]
        with journal.writing(revising=False) as (connection, _):
            erased = journal.erased_among(connection, (row["learner_id"] for row in rows))
            if rows := [row for row in rows if row["learner_id"] not in erased]:
                connection.execute(insert(lists), rows)
                add_to_totals(connection, ((one, "batch", "impression") for row in rows for one in row["courses"]))


def has_log(journal: Journal) -> bool:
    """A database of an earlier version, which a reader leaves as it is, has none."""
    with journal.reading() as connection:
        return inspect(connection).has_table(lists.name)


def sent_since(journal: Journal, since: float, until: float, learners: Iterable[str]) -> pl.DataFrame:
    """Each `learner_id` and `course_id` that a batch has held between those times, for these learners."""
    query = select(lists.c.learner_id, cast(lists.c.courses, Text)).filter_by(source="batch")
    happened = lists.c.happened + 0  # or SQLite would read the whole period by its index, for each chunk of learners
    query = query.where(happened >= since, happened < until)
    queries = (query.where(lists.c.learner_id.in_(some)) for some in chunks(learners))
    with journal.reading() as connection:
        rows = [tuple(row) for one in queries for row in connection.execute(one)]
    sent = pl.DataFrame(rows, {"learner_id": pl.String, "course_id": pl.String}, orient="row")
    return sent.with_columns(pl.col("course_id").str.json_decode(pl.List(pl.String))).explode("course_id").unique()


def chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    rest = iter(items)
    while chunk := list(islice(rest, CHUNK)):
        yield chunk


def _about(learner: str, key: str, source: str, experiment: str | None, happened: float) -> dict[str, Any]:
    return {"learner_id": learner, "list_key": key, "source": source, "experiment": experiment, "happened": happened}


def _logged(
    connection: Connection, reports: Sequence[Report]
) -> tuple[dict[tuple[str, str], dict[str, Any]], set[tuple[str, str, str]]]:
    """The rows of the reported lists by learner and key, and the learner, key and course of each click on them."""
    learners, keys = {report.learner_id for report in reports}, {report.listed.key for report in reports}
    # Joining "" to the key stops SQLite from looking up every learner with every key.
    shown, acted = (
        connection.execute(
            select(table).where(table.c.learner_id.in_(learners), (table.c.list_key + "").in_(keys))
        ).all()
        for table in (lists, actions)
    )
    clicked = {(row.learner_id, row.list_key, row.course_id) for row in acted if row.kind == "click"}
    return {(row.learner_id, row.list_key): row._asdict() for row in shown}, clicked


def _credit_later_events(connection: Connection, reports: Sequence[Report]) -> None:
    """An enrolment may reach the database before the click that led to it."""
    oldest_last = sorted(reports, key=lambda report: -report.happened)
    first = {(report.learner_id, report.course_id): report.happened for report in oldest_last}
    found = ((event, (event.learner_id, event.course_id)) for event in outcome_events(connection, first))
    update_credits(connection, {pair for event, pair in found if event.received >= first[pair]})
