"""xAPI statements in the journal: which event each one made, or what it is still waiting for."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select

from coursewise.data.aliases import LEARNER_KINDS, spelling
from coursewise.data.times import DAY
from coursewise.errors import CoursewiseError
from coursewise.record.events import Event, Kind
from coursewise.record.journal.credit import update_credits
from coursewise.record.journal.journal import Journal
from coursewise.record.journal.schema import erased_aliases, events, statement_counts, statements, voided_statements
from coursewise.record.record import digest

MATCHED = "matched"
WAITING = ("unknown_learner", "ambiguous_learner", "foreign_learner", "unknown_course", "ambiguous_course")
WAITING_DAYS = 90
_CHUNK = 1000


class ConflictError(CoursewiseError):
    """A statement's id is already that of one which says something else."""


class StoredStatement(NamedTuple):
    statement_id: str
    learner_id: str  # until the learner is found, the kind of id and the id that was sent, as in `username:ada`
    course: str  # until both are found, the course's ids as they were sent and the actor's site, in JSON
    kind: Kind
    happened: float
    received: float
    fingerprint: str  # of the verb, the actor and the object
    status: str  # `MATCHED`, one of `WAITING`, or "erased_learner", which is never stored
    seen: str = ""  # for its event alone

    def actor(self) -> tuple[str, str] | None:
        """The kind of id and the id, if the learner is still to be found."""
        kind, _, value = self.learner_id.partition(":")
        return (kind, value) if self.status.endswith("_learner") else None

    def event(self) -> Event:
        event_id = f"xapi {self.statement_id}"
        return Event(self.learner_id, event_id, self.course, self.kind, None, self.happened, self.received, self.seen)


def add_statements(journal: Journal, rows: Sequence[StoredStatement], voided: Sequence[str], set_aside: int) -> None:
    """All or none. `voided` are the ids of statements to undo, now or when they come; `set_aside` is only counted."""
    with journal.writing(revising=False) as (connection, _):
        new = _new_among(connection, rows)
        counts = _insert(journal, connection, new)
        undone = _void(journal, connection, voided)
        repeated = len(rows) - len(new) + len(voided) - undone
        _add_to_counts(journal, connection, counts | {"repeated": repeated, "voided": undone, "set_aside": set_aside})


def retry_unmatched(journal: Journal, matched: Callable[[StoredStatement], StoredStatement]) -> None:
    """Store what can be `matched` by now. Delete what has waited too long, or belongs to an erased learner."""
    statement_id, is_waiting = statements.c.statement_id, statements.c.status.in_(WAITING)
    oldest, last = time.time() - WAITING_DAYS * DAY, ""
    while True:
        with journal.reading() as connection:
            query = select(statements).where(is_waiting, statement_id > last).order_by(statement_id).limit(_CHUNK)
            if not (rows := [StoredStatement(*row) for row in connection.execute(query)]):
                return
            erased = _of_erased(journal, connection, rows)
        last, expired = rows[-1].statement_id, {row.statement_id for row in rows if row.received < oldest}
        due = {
            row.statement_id: retried
            for row in rows
            if (retried := matched(row)) != row or row.statement_id in erased or row.statement_id in expired
        }
        if due:
            with journal.writing(revising=False) as (connection, _):
                # Another worker, a void or an erasure may have taken some in the meantime.
                deleting = delete(statements).where(is_waiting, statement_id.in_(due)).returning(statement_id)
                taken = set(connection.scalars(deleting))
                lost = {id_ for id_ in taken & expired if due[id_].status != MATCHED}
                kept = [due[id_] for id_ in sorted(taken - lost)]
                _add_to_counts(journal, connection, _insert(journal, connection, kept) | {"expired": len(lost)})


def waiting_under(journal: Journal, name: str) -> list[dict[str, Any]]:
    """The statements that wait for an unknown learner who was sent under this name, as `Journal.rows_of` gives rows."""
    columns = (column for column in statements.c if column is not statements.c.learner_id)
    query = select(*columns).where(statements.c.status == "unknown_learner", _sent_as([name]))
    with journal.reading() as connection:
        return list(map(dict, connection.execute(query.order_by(statements.c.happened)).mappings()))


def erase_aliases(journal: Journal, aliases: Collection[str]) -> None:
    """Delete what waits under them. A salted hash of each stays, so that later statements are ignored too."""
    if rows := [{"digest": digest(journal.salt, spelt)} for spelt in _spellings(aliases)]:
        with journal.writing(revising=False) as (connection, _):
            connection.execute(delete(statements).where(statements.c.status.in_(WAITING), _sent_as(aliases)))
            connection.execute(journal.insert(erased_aliases).on_conflict_do_nothing(), rows)


def carry_erased_aliases(journal: Journal, later: Journal) -> None:
    """Erase from a backup's `journal` the aliases that are erased in `later`. Another salt's hashes are of no use."""
    with later.reading() as connection:
        rows = list(map(dict, connection.execute(select(erased_aliases)).mappings()))
    if rows and later.salt == journal.salt:
        with journal.writing(revising=False) as (connection, _):
            connection.execute(journal.insert(erased_aliases).on_conflict_do_nothing(), rows)
        retry_unmatched(journal, lambda row: row)


def count_statements(journal: Journal) -> dict[str, int]:
    """How many have had each result so far, and how many are waiting for each reason."""
    status = statements.c.status
    waiting = select(status, func.count()).where(status.in_(WAITING)).group_by(status)
    with journal.reading() as connection:
        return dict(connection.execute(waiting.union_all(select(statement_counts))).all())


def commonest_waiting(journal: Journal, statuses: Collection[str], most: int) -> Sequence[str]:
    """The commonest values of `StoredStatement.course` among the statements with one of these statuses."""
    course, has_status = statements.c.course, statements.c.status.in_(statuses)
    query = select(course).where(has_status).group_by(course).order_by(func.count().desc(), course).limit(most)
    with journal.reading() as connection:
        return connection.scalars(query).all()


def _spellings(names: Collection[str]) -> set[str]:
    """In lower case. An e-mail address also has its hash, and a UUID its form with hyphens."""
    return {spelt.lower() for name in names for spelt in (name, spelling("email", name))}


def _sent_as(names: Collection[str]) -> ColumnElement[bool]:
    """Whether a statement's actor has one of these ids, of any kind and in any case."""
    actors = [f"{kind}:{name}" for kind in LEARNER_KINDS for name in {*names, *_spellings(names)}]
    return statements.c.learner_id.in_(actors) | func.lower(statements.c.learner_id).in_(actors)


def _new_among(connection: Connection, rows: Sequence[StoredStatement]) -> list[StoredStatement]:
    """Without the repeated and the voided. A second view of a course changes nothing, so it is a repeat too."""
    if not rows:
        return []
    ids, own = [row.statement_id for row in rows], statements.c
    known = dict(connection.execute(select(own.statement_id, own.fingerprint).where(own.statement_id.in_(ids))).all())
    voided = set(connection.scalars(select(voided_statements).where(voided_statements.c.statement_id.in_(ids))))
    views = {row.fingerprint for row in rows if row.kind == "view"}
    viewed = set(connection.scalars(select(own.fingerprint).where(own.fingerprint.in_(views)))) if views else set()
    new = []
    for row in rows:
        if known.get(row.statement_id, row.fingerprint) != row.fingerprint:
            raise ConflictError(f"Another statement has the id {row.statement_id} already. Nothing was stored.")
        if not (row.statement_id in known or row.statement_id in voided or row.fingerprint in viewed):
            new.append(row)
            known[row.statement_id] = row.fingerprint
            viewed |= {row.fingerprint} & views
    return new


def _insert(journal: Journal, connection: Connection, rows: Sequence[StoredStatement]) -> dict[str, int]:
    erased = _of_erased(journal, connection, rows)
    rows = [row for row in rows if row.statement_id not in erased]
    if rows:
        connection.execute(insert(statements), [row._asdict() for row in rows])
    if matched := [row.event() for row in rows if row.status == MATCHED]:
        journal.insert_events(connection, matched)
    return {"stored": len(matched), "ignored": len(erased)}


def _of_erased(journal: Journal, connection: Connection, rows: Sequence[StoredStatement]) -> set[str]:
    """The ids of the statements of erased learners."""
    if not rows:
        return set()
    learners = journal.erased_among(connection, (row.learner_id for row in rows))
    actors = {row.statement_id: digest(journal.salt, spelling(*id_).lower()) for row in rows if (id_ := row.actor())}
    query = select(erased_aliases).where(erased_aliases.c.digest.in_(set(actors.values())))
    aliases = set(connection.scalars(query)) if actors else set()
    return {
        row.statement_id
        for row in rows
        if row.status == "erased_learner" or row.learner_id in learners or actors.get(row.statement_id) in aliases
    }


def _void(journal: Journal, connection: Connection, ids: Iterable[str]) -> int:
    """Returns how many were not void already."""
    if not (ids := set(ids)):
        return 0
    adding = journal.insert(voided_statements).on_conflict_do_nothing().returning(voided_statements.c.statement_id)
    new = len(connection.execute(adding, [{"statement_id": id_} for id_ in ids]).all())
    deleted = connection.execute(delete(statements).where(statements.c.statement_id.in_(ids)).returning(statements))
    if undone := [StoredStatement(*row).event() for row in deleted if row.status == MATCHED]:
        each = delete(events).filter_by(learner_id=bindparam("learner_id"), event_id=bindparam("event_id"))
        connection.execute(each, [event._asdict() for event in undone])
        update_credits(connection, {(event.learner_id, event.course_id) for event in undone})
    return new


def _add_to_counts(journal: Journal, connection: Connection, counts: Mapping[str, int]) -> None:
    if rows := [{"result": result, "count": count} for result, count in counts.items() if count]:
        adding = journal.insert(statement_counts)
        total = statement_counts.c["count"] + adding.excluded["count"]
        connection.execute(adding.on_conflict_do_update(index_elements=["result"], set_={"count": total}), rows)
