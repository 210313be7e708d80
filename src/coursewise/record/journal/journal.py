"""Reading and writing events, changed courses and erasures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from threading import Lock
from typing import Any

from sqlalchemy import URL, Connection, Table, any_, bindparam, delete, func, insert, select, text, update
from sqlalchemy.dialects import sqlite

from coursewise.data.ids import clean_id
from coursewise.errors import ModelError
from coursewise.record.events import Event
from coursewise.record.journal.connecting import INSERTS, PATIENCE, OutageError, check_version, engine_for, outages
from coursewise.record.journal.credit import OUTCOMES, credit_events
from coursewise.record.journal.experiments import running_experiment
from coursewise.record.journal.schema import courses, erasures, events, metadata, personal_tables, state
from coursewise.record.journal.totals import read_exposure
from coursewise.record.record import Entries, digest, digests

_IN_ORDER = events.c.happened, events.c.number
_LOOK_UP = select(state.c.revision, *(events.c[name] for name in Event._fields)).order_by(*_IN_ORDER)
_LOOK_UP_ONE = _LOOK_UP.outerjoin_from(state, events, events.c.learner_id == bindparam("learner"))
_SQLITE_LOOK_UP = str(_LOOK_UP_ONE.compile(dialect=sqlite.dialect()))
_POSTGRES_LOOK_UP = _LOOK_UP.outerjoin_from(state, events, events.c.learner_id == any_(bindparam("learners")))
_CANNOT_WRITE = "The database cannot be written: it is away or busy, or its disk is full. Try again shortly."


class Journal:
    """Threads can share it. Every method raises `OutageError` while the database is away."""

    def __init__(self, url: URL, writable: bool = True) -> None:
        self.embedded = url.drivername == "sqlite"
        self.url = url
        self.failing = False  # whether the last write failed
        # Writes take turns in any case, and a pool of one is a fairer queue than the database's lock.
        self._writer = engine_for(url, writable, pool_size=1, max_overflow=0)
        self._reader = engine_for(url, writable, isolation_level="AUTOCOMMIT", max_overflow=-1 if self.embedded else 10)
        self.insert = INSERTS[url.get_backend_name()]
        check_version(self._writer, writable)
        with self.reading() as connection:
            self.salt: str = connection.execute(select(state.c.salt)).scalar_one()
        # On SQLite, the pool and SQLAlchemy would cost ten times as much as the look-up itself.
        self._kept_open = self._reader.raw_connection() if self.embedded else None
        self._one_thread = Lock()

    def close(self) -> None:
        if self._kept_open is not None:
            self._kept_open.close()
        self._writer.dispose()
        self._reader.dispose()

    def look_up(self, learner: str | None) -> tuple[int, list[Event]]:
        """The revision and a learner's events, oldest first. It is the one query that a request makes."""
        if self._kept_open is None:
            return self.look_up_together([learner])[0]
        with outages(), self._one_thread:
            return _found(self._kept_open.execute(_SQLITE_LOOK_UP, [learner]).fetchall(), learner)

    def look_up_together(self, learners: list[str | None]) -> list[tuple[int, list[Event]]]:
        """`look_up` for a few learners in one query, on PostgreSQL."""
        with self.reading() as connection:
            rows = connection.execute(_POSTGRES_LOOK_UP, {"learners": [one for one in learners if one]}).all()
        return [_found(rows, learner) for learner in learners]

    def entries(self) -> Entries:
        """Everything, events included."""
        changes, grouped = replace(self.changes(), exposure=self.exposure()), defaultdict(list)
        with self.reading() as connection:
            # A reader does not migrate a database of version 1, which lacks the last column and has ids as typed.
            rows: Iterable[Any] = connection.execute(select(text("*")).select_from(events).order_by(*_IN_ORDER))
            for row in rows:
                learner = clean_id(row[1])
                grouped[learner].append(Event(learner, *row[2:]))
        erased = set(changes.erased_among(grouped))
        return replace(changes, events={learner: own for learner, own in grouped.items() if learner not in erased})

    def exposure(self) -> dict[str, tuple[int, int, int]]:
        with self.reading() as connection:
            return read_exposure(connection)

    def count_events(self) -> int:
        with self.reading() as connection:
            return connection.execute(select(func.count()).select_from(events)).scalar_one()

    def is_empty(self) -> bool:
        filled = (select(table).limit(1) for table in metadata.sorted_tables if table is not state)
        with self.reading() as connection:
            return not any(connection.execute(query).first() for query in filled)

    def changes(self, known: Entries | None = None) -> Entries:
        """Everything but events: `known`, brought up to date."""
        known = known or Entries(self.salt)
        with self.reading() as connection:
            revision = connection.execute(select(state.c.revision)).scalar_one()
            if revision == known.revision:
                return known
            rows = connection.execute(select(courses).order_by(courses.c.first_revision))
            changed = {row.course_id: row.fields for row in rows}
            erased = connection.scalars(select(erasures.c.digest).where(erasures.c.revision > known.revision))
            changes = replace(known, revision=revision, courses=changed, erased=known.erased.union(erased))
            return replace(changes, experiment=running_experiment(connection))

    def add_events(self, batch: Sequence[Event]) -> tuple[int, int]:
        """All or none. Returns how many were new, and how many were left out because their learner was erased."""
        with self.writing(revising=False) as (connection, _):
            return self.insert_events(connection, batch)

    def insert_events(self, connection: Connection, batch: Sequence[Event]) -> tuple[int, int]:
        """`add_events`, as part of a larger write."""
        erased = self.erased_among(connection, (event.learner_id for event in batch))
        kept = [event for event in batch if event.learner_id not in erased]
        adding = self.insert(events).on_conflict_do_nothing().returning(events.c.number)
        stored = len(connection.execute(adding, [event._asdict() for event in kept]).all()) if kept else 0
        credit_events(connection, {(event.learner_id, event.course_id) for event in kept if event.kind in OUTCOMES})
        return stored, len(batch) - len(kept)

    def update_seen(self, batch: Sequence[Event]) -> None:
        if batch:
            rows = [{"learner": event.learner_id, "event": event.event_id, "seen": event.seen} for event in batch]
            with self.writing(revising=False) as (connection, _):
                connection.execute(
                    update(events).filter_by(learner_id=bindparam("learner"), event_id=bindparam("event")), rows
                )

    def undo_dismissal(self, learner: str, course_id: str) -> None:
        with self.writing(revising=False) as (connection, _):
            connection.execute(delete(events).filter_by(learner_id=learner, course_id=course_id, kind="not_interested"))

    def change_course(self, course_id: str, fields: Mapping[str, Any] | None) -> int:
        """None discards the course's edits. Returns the new revision."""
        with self.writing() as (connection, revision):
            earlier = connection.scalar(select(courses.c.fields).filter_by(course_id=course_id))
            if fields is None:
                connection.execute(delete(courses).filter_by(course_id=course_id))
            elif earlier is None:
                connection.execute(insert(courses).values(course_id=course_id, fields=fields, first_revision=revision))
            else:
                connection.execute(update(courses).filter_by(course_id=course_id).values(fields={**earlier, **fields}))
        return revision

    def erased_among(self, connection: Connection, learners: Iterable[str]) -> set[str]:
        """Of a few thousand at most. Whatever writes rows about learners asks this first, in the same transaction."""
        known_as = {one: learner for learner in set(learners) for one in digests(self.salt, learner)}
        erased = connection.scalars(select(erasures.c.digest).where(erasures.c.digest.in_(known_as)))
        return {known_as[one] for one in erased}

    def add_personal_rows(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """A few thousand at most, in one write. Rows that exist already, or are of erased learners, are left out."""
        with self.writing(revising=False) as (connection, _):
            erased = self.erased_among(connection, (row["learner_id"] for row in rows))
            if kept := [row for row in rows if row["learner_id"] not in erased]:
                connection.execute(self.insert(table).on_conflict_do_nothing(), kept)

    def rows_of(self, learner: str) -> dict[str, list[dict[str, Any]]]:
        """A learner's rows in each table that can hold some, by the table's name without `coursewise_`."""
        found = {}
        with self.reading() as connection:
            for table in personal_tables():
                columns = (column for column in table.c if column.name != "learner_id")
                query = select(*columns).where(table.c.learner_id == learner)
                by_time = (column for column in table.c if column.name == "happened")
                rows = connection.execute(query.order_by(*by_time, *table.primary_key)).mappings()
                found[table.name.removeprefix("coursewise_")] = list(map(dict, rows))
        return found

    def erase(self, learner: str) -> None:
        with self.writing() as (connection, revision):
            for table in personal_tables():
                connection.execute(delete(table).filter_by(learner_id=learner))
            erasure = self.insert(erasures).values(digest=digest(self.salt, learner), revision=revision)
            connection.execute(erasure.on_conflict_do_nothing())

    def copy_from(self, source: "Journal", over: int | None = None) -> None:
        """Replace every row, and the salt, with the source's. With `over`, only if that is still the revision."""
        with source._at_one_moment() as reading, self.writing(revising=False) as (connection, revision):
            if over not in (None, revision):
                raise ModelError("A service changed the database in the meantime, so it was left alone. Stop it first.")
            for table in reversed(metadata.sorted_tables):
                connection.execute(delete(table))
            for table in metadata.sorted_tables:
                # The new database numbers rows itself, in the same order.
                query = select(*(column for column in table.c if column is not table.autoincrement_column))
                query = query.order_by(*table.primary_key).execution_options(yield_per=10_000)
                for rows in reading.execute(query).mappings().partitions():
                    connection.execute(insert(table), list(map(dict, rows)))
        self.salt = source.salt

    def probe(self) -> None:
        """A write that changes no answer, to learn whether writes work again."""
        with self.writing():
            pass

    def scrub(self) -> bool:
        """Rewrite SQLite's files without any trace of deleted rows. False if a long read stood in the way."""
        if not self.embedded:
            return True
        with self.reading() as connection:
            connection.exec_driver_sql("VACUUM")
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with outages(), self._reader.connect() as connection:
            yield connection

    @contextmanager
    def _at_one_moment(self) -> Iterator[Connection]:
        """As `reading`, but no query sees what is written after the first."""
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN" if self.embedded else "BEGIN ISOLATION LEVEL REPEATABLE READ")
            try:
                yield connection
            finally:
                connection.exec_driver_sql("ROLLBACK")

    @contextmanager
    def writing(self, revising: bool = True) -> Iterator[tuple[Connection, int]]:
        """A transaction, and the revision. Writers take turns, so nothing that it reads changes before it ends."""
        try:
            with outages(_CANNOT_WRITE), self._writer.begin() as connection:
                if not self.embedded:
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{PATIENCE}s'")
                turn = update(state).values(revision=state.c.revision + int(revising)).returning(state.c.revision)
                yield connection, connection.execute(turn).scalar_one()
        except OutageError:
            self.failing = True
            raise
        self.failing = False


def _found(rows: Sequence[Any], learner: str | None) -> tuple[int, list[Event]]:
    """Each row is the revision and an event. Where there is no event, one row holds the revision and nulls."""
    return rows[0][0], [Event._make(row[1:]) for row in rows if learner is not None and row[1] == learner]
