"""Reading and writing events, changed courses and erasures."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update
from sqlalchemy.dialects import postgresql, sqlite

from coursewise.service.events import Event
from coursewise.service.store.connecting import PATIENCE, checked_url, engine_for, outages, upgrade
from coursewise.service.store.schema import courses, erasures, events, state

_EVENT = [events.c[name] for name in Event._fields]
_IN_ORDER = events.c.happened, events.c.number
_LOOK_UP = (
    select(state.c.revision, *_EVENT)
    .select_from(state.outerjoin(events, events.c.learner_id == bindparam("learner")))
    .order_by(*_IN_ORDER)
)
_SQLITE_LOOK_UP = str(_LOOK_UP.compile(dialect=sqlite.dialect()))


@dataclass(frozen=True)
class Changes:
    """Everything in the store besides events, as of one revision."""

    revision: int = 0
    courses: Mapping[str, dict[str, Any]] = field(default_factory=dict)  # the latest of each field ever given
    erased: frozenset[str] = frozenset()  # digests


class Store:
    """Threads can share it. Every method raises `OutageError` while the database is away."""

    def __init__(self, url: str) -> None:
        address = checked_url(url)
        self.embedded = address.drivername == "sqlite"
        # Writes take turns in any case, and a pool of one is a fairer queue than the database's lock.
        self._writer = engine_for(address, pool_size=1, max_overflow=0)
        self._reader = engine_for(address, isolation_level="AUTOCOMMIT", max_overflow=-1 if self.embedded else 10)
        self._insert = sqlite.insert if self.embedded else postgresql.insert
        upgrade(self._writer)
        with self._reading() as connection:
            self._salt: str = connection.execute(select(state.c.salt)).scalar_one()
        # On SQLite, the pool and SQLAlchemy would cost ten times as much as the look-up itself.
        self._kept_open = self._reader.raw_connection() if self.embedded else None
        self._one_thread = Lock()

    def close(self) -> None:
        if self._kept_open is not None:
            self._kept_open.close()
        self._writer.dispose()
        self._reader.dispose()

    def digest(self, learner: str) -> str:
        """All that is kept of an erased learner: enough to know the id again, and no more."""
        return hashlib.sha256(f"{self._salt}{learner}".encode()).hexdigest()

    def look_up(self, learner: str | None) -> tuple[int, list[Event]]:
        """The revision and a learner's events, oldest first. It is the one query that a request makes."""
        if self._kept_open is None:
            with self._reading() as connection:
                rows: Sequence[Any] = connection.execute(_LOOK_UP, {"learner": learner}).all()
        else:
            with outages(), self._one_thread:
                rows = self._kept_open.execute(_SQLITE_LOOK_UP, [learner]).fetchall()
        return rows[0][0], [Event._make(row[1:]) for row in rows if row[1] is not None]

    def all_events(self) -> Iterator[Event]:
        """Learner by learner, oldest first."""
        with self._reading() as connection:
            yield from map(Event._make, connection.execute(select(*_EVENT).order_by(events.c.learner_id, *_IN_ORDER)))

    def count_events(self) -> int:
        with self._reading() as connection:
            return connection.execute(select(func.count()).select_from(events)).scalar_one()

    def changes(self, known: Changes | None = None) -> Changes:
        """`known`, brought up to date."""
        known = known or Changes()
        with self._reading() as connection:
            revision = connection.execute(select(state.c.revision)).scalar_one()
            if revision == known.revision:
                return known
            rows = connection.execute(select(courses).order_by(courses.c.first_revision))
            changed = {row.course_id: row.fields for row in rows}
            erased = connection.scalars(select(erasures.c.digest).where(erasures.c.revision > known.revision))
            return Changes(revision, changed, known.erased.union(erased))

    def add_events(self, batch: Sequence[Event]) -> tuple[int, int]:
        """All or none. Returns how many were new, and how many were left out because their learner was erased."""
        digests = [self.digest(event.learner_id) for event in batch]
        with self._writing(revising=False) as (connection, _):
            erased = set(connection.scalars(select(erasures.c.digest).where(erasures.c.digest.in_(digests))))
            rows = [event._asdict() for event, digest in zip(batch, digests, strict=True) if digest not in erased]
            adding = self._insert(events).on_conflict_do_nothing().returning(events.c.number)
            return len(connection.execute(adding, rows).all()) if rows else 0, len(batch) - len(rows)

    def withdraw_event(self, learner: str, event_id: str) -> None:
        with self._writing(revising=False) as (connection, _):
            connection.execute(delete(events).filter_by(learner_id=learner, event_id=event_id))

    def change_course(self, course_id: str, fields: Mapping[str, Any]) -> None:
        with self._writing() as (connection, revision):
            earlier = connection.scalar(select(courses.c.fields).filter_by(course_id=course_id))
            merged = {**(earlier or {}), **fields}
            if earlier is None:
                connection.execute(insert(courses).values(course_id=course_id, fields=merged, first_revision=revision))
            else:
                connection.execute(update(courses).filter_by(course_id=course_id).values(fields=merged))

    def forget_course_changes(self, course_id: str) -> None:
        with self._writing() as (connection, _):
            connection.execute(delete(courses).filter_by(course_id=course_id))

    def erase(self, learner: str) -> None:
        with self._writing() as (connection, revision):
            connection.execute(delete(events).filter_by(learner_id=learner))
            erasure = self._insert(erasures).values(digest=self.digest(learner), revision=revision)
            connection.execute(erasure.on_conflict_do_nothing())

    def scrub(self) -> bool:
        """Rewrite SQLite's files without any trace of deleted rows. False if a long read stood in the way."""
        if not self.embedded:
            return True
        with self._reading() as connection:
            connection.exec_driver_sql("VACUUM")
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with outages(), self._reader.connect() as connection:
            yield connection

    @contextmanager
    def _writing(self, revising: bool = True) -> Iterator[tuple[Connection, int]]:
        with outages(), self._writer.begin() as connection:
            if not self.embedded:
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{PATIENCE}s'")
            turn = update(state).values(revision=state.c.revision + int(revising)).returning(state.c.revision)
            yield connection, connection.execute(turn).scalar_one()
