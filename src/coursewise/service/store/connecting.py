"""Engines for either database, its migrations, and the one error that an outage becomes."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Engine, create_engine, event, exc, make_url

from coursewise.errors import CoursewiseError, InputError, require_extra

VERSION_TABLE = "coursewise_version"
PATIENCE = 5  # seconds that a write waits for its turn
_DRIVERS = {"sqlite": "sqlite", "postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}
_POSTGRES_DEFAULTS = {"connect_timeout": "2", "tcp_user_timeout": "5000", "keepalives_idle": "5"}


class OutageError(CoursewiseError):
    """The database cannot be used at the moment."""


def checked_url(text: str) -> URL:
    try:
        url = make_url(text)
        url = url.set(drivername=_DRIVERS[url.get_backend_name()])
    except (exc.ArgumentError, KeyError, ValueError):
        raise InputError("--database takes postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE.") from None
    if url.drivername != "sqlite":
        require_extra("postgres", "psycopg", "PostgreSQL")
        return url.set(query=_POSTGRES_DEFAULTS | dict(url.query))
    if url.database in (None, "", ":memory:"):
        raise InputError("A SQLite database needs a file, as in sqlite:///events.db.")
    return url


def engine_for(url: URL, **options: Any) -> Engine:
    """Its errors never show a statement's values, which are learners' data."""
    embedded = url.drivername == "sqlite"
    engine = create_engine(url, hide_parameters=True, pool_pre_ping=not embedded, pool_timeout=PATIENCE, **options)
    if embedded:
        event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # Readers never wait for a writer, a commit is on disk before it returns, and what is deleted is overwritten.
    for pragma in (f"busy_timeout={PATIENCE * 1000}", "journal_mode=WAL", "synchronous=FULL", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def upgrade(engine: Engine) -> None:
    """Bring the schema up to date, whole or not at all, and in one process at a time."""
    embedded = engine.name == "sqlite"
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE" if embedded else f"SELECT pg_advisory_xact_lock(hashtext('{VERSION_TABLE}'))"
            )
            config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
            config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
            command.upgrade(config, "head")
    except CommandError:
        raise InputError("The database was made by a newer Coursewise. Upgrade Coursewise.") from None
    except exc.DBAPIError as error:
        why = str(error.orig).splitlines()[0]
        raise OutageError(f"The database {engine.url.set(query={})} cannot be opened: {why}") from None


@contextmanager
def outages() -> Iterator[None]:
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError, sqlite3.Error):
        raise OutageError("The database cannot be reached. Try again shortly.") from None
