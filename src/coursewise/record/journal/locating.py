"""Find the journal of a served folder. The folder records which one is its own, so that none can stand in for it."""

import logging
import os
from contextlib import ExitStack, closing
from pathlib import Path

import polars as pl
from pydantic import BaseModel
from sqlalchemy import URL

from coursewise.errors import ModelError
from coursewise.record.folder import generation_of, make_service_home, service_home
from coursewise.record.journal.connecting import checked_url
from coursewise.record.journal.journal import Journal
from coursewise.record.journal.totals import TOTALS_SCHEMA, read_totals
from coursewise.record.notes import read_note, write_note
from coursewise.record.record import Entries, digest

logger = logging.getLogger(__name__)

_VARIABLE = "COURSEWISE_DATABASE"
_NOTE, OWN_FILE = "database.json", "coursewise.db"


class _Location(BaseModel):
    journal: str  # a hash of its salt
    file: str | None = None  # of SQLite, from the note's folder
    server: str | None = None  # of PostgreSQL, for messages; never with a password


def read_journal(folder: Path, database: str | None) -> Entries:
    """Everything in the folder's journal, which is left as it is."""
    if (journal := existing_journal(folder, database)) is None:
        return Entries()
    with closing(journal):
        return journal.entries()


def list_totals(folder: str | os.PathLike[str], database: str | None = None) -> pl.DataFrame:
    """How often each course was `shown`, `clicked`, `enrolled` in and `completed`, for each `source` of lists.

    Args:
        folder: A saved model.
        database: As for `load`.
    """
    generation_of(Path(folder))  # refuses a folder that holds no model
    if (journal := existing_journal(Path(folder), database)) is None:
        return TOTALS_SCHEMA.to_frame()
    with closing(journal), journal.reading() as connection:
        return read_totals(connection)


def existing_journal(folder: Path, database: str | None) -> Journal | None:
    """For reading only. None if the folder has none yet."""
    home = service_home(folder)
    location = read_note(home / _NOTE, _Location)
    if location is not None and location.file is not None and database is None:
        url = _recorded_file(home, location.file)
    elif (url := _url(home, location, database)) == sqlite_url(home / OWN_FILE) and not (home / OWN_FILE).exists():
        return None
    with ExitStack() as undo:
        journal = undo.enter_context(closing(Journal(url, writable=False)))
        _check_identity(home, location, journal)
        undo.pop_all()
    return journal


def open_journal(folder: Path, database: str | None) -> Journal:
    """For writing, made or migrated as needed. A SQLite journal moves into a new, empty database."""
    home = make_service_home(folder)
    location = read_note(home / _NOTE, _Location)
    url = _url(home, location, database)
    earlier = _sqlite_file(home, location)
    is_on_sqlite = (location is None or location.file is not None) and earlier.is_file()
    if (home / "model.json").exists() and not is_on_sqlite:
        Journal(url, writable=False).close()  # a folder that was served needs a journal that exists already
    with ExitStack() as undo:
        journal = undo.enter_context(closing(Journal(url)))
        moving = is_on_sqlite and sqlite_url(earlier) != url and journal.is_empty()
        if moving:
            _copy(home, location, earlier, journal)
        _check_identity(home, location, journal)
        note_journal(folder, journal)
        if moving and earlier == home / OWN_FILE:  # it would keep the events of learners who are erased later
            earlier.unlink()
        undo.pop_all()
    return journal


def note_journal(folder: Path, journal: Journal) -> None:
    """Record that this is the folder's journal."""
    home = service_home(folder)
    if (now := _location_of(home, journal)) != read_note(home / _NOTE, _Location):
        write_note(home / _NOTE, now)


def is_journal_of(folder: Path, journal: Journal) -> bool:
    location = read_note(service_home(folder) / _NOTE, _Location)
    return location is not None and location.journal == _identity(journal)


def journal_places(folder: Path, database: str | None) -> tuple[URL, Path]:
    """Where the folder's journal is to be, and the SQLite file where it may be now. Neither need exist."""
    home = service_home(folder)
    location = read_note(home / _NOTE, _Location)
    file = _sqlite_file(home, location)
    is_elsewhere = database or os.environ.get(_VARIABLE) or (location is not None and location.file is None)
    return _url(home, location, database) if is_elsewhere else sqlite_url(file), file


def scrub_unused(folder: Path, journal: Journal, entries: Entries) -> bool:
    """Release 1.0.0 left a folder's SQLite file behind when it moved to another database. As `Journal.scrub`."""
    path = service_home(folder) / OWN_FILE
    if journal.url == sqlite_url(path) or not path.exists():
        return True
    with closing(Journal(sqlite_url(path))) as unused:
        for learner in entries.erased_among(unused.entries().events):
            unused.erase(learner)
        return unused.scrub()


def require_unused(file: Path) -> None:
    # SQLite removes its log when the last connection closes.
    Journal(sqlite_url(file)).close()
    if Path(f"{file}-wal").exists():
        raise ModelError(f"{file} is in use. Stop the service that runs on it first.")


def _copy(home: Path, location: _Location | None, earlier: Path, journal: Journal) -> None:
    require_unused(earlier)
    with closing(Journal(sqlite_url(earlier))) as source:
        _check_identity(home, location, source)
        journal.copy_from(source)
    logger.info("Moved the events, course changes and erasures from %s into the new database.", earlier)


def _url(home: Path, location: _Location | None, database: str | None) -> URL:
    if database := database or os.environ.get(_VARIABLE):
        url = checked_url(database)
        return sqlite_url(Path(url.database or "")) if url.drivername == "sqlite" else url
    if location is not None and location.file is not None:
        return _recorded_file(home, location.file)
    # Before folders recorded it, one that had been served without a file of its own had a database elsewhere.
    if location is not None or ((home / "model.json").exists() and not (home / OWN_FILE).exists()):
        where = f"the PostgreSQL database {location.server}" if location else "a database outside it"
        raise ModelError(
            f"The events, course changes and erasures of {home.parent} are in {where}. "
            f"Give its URL with --database, or in {_VARIABLE}."
        )
    return sqlite_url(home / OWN_FILE)


def _sqlite_file(home: Path, location: _Location | None) -> Path:
    """The one that the folder records, or else its own."""
    return home / ((location and location.file) or OWN_FILE)


def _recorded_file(home: Path, file: str) -> URL:
    if not (home / file).is_file():
        raise ModelError(
            f"{home / file} is missing, and holds the events, course changes and erasures of {home.parent}. "
            f"Restore it, or give its new place with --database. "
            f"To go on without them, which undoes every erasure, delete {home / _NOTE} and {home / 'model.json'}."
        )
    return sqlite_url(home / file)


def sqlite_url(path: Path) -> URL:
    """Built, not parsed, so that ? and % in a folder's name are ordinary characters."""
    return URL.create("sqlite", database=str(path.resolve()))


def _location_of(home: Path, journal: Journal) -> _Location:
    url, identity = journal.url, _identity(journal)
    if not journal.embedded:
        server = URL.create("postgresql", host=url.host, port=url.port, database=url.database)
        return _Location(journal=identity, server=str(server))
    # The folder's own file is named from within, so that the folder can be moved or copied.
    return _Location(journal=identity, file=OWN_FILE if url == sqlite_url(home / OWN_FILE) else url.database)


def _identity(journal: Journal) -> str:
    return digest(journal.salt, "")


def _check_identity(home: Path, location: _Location | None, journal: Journal) -> None:
    if location is not None and location.journal != _identity(journal):
        raise ModelError(
            f"That database does not hold the events, course changes and erasures of {home.parent}, "
            f"which are in {location.server or home / str(location.file)}. "
            f"If it is the right one after all, delete {home / _NOTE} and give it again."
        )
