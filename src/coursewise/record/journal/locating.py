"""Find the journal of a served folder. The folder records which one is its own, so that none can stand in for it."""

import logging
import os
from contextlib import ExitStack, closing
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy import URL

from coursewise.errors import ModelError
from coursewise.record.folder import service_home
from coursewise.record.journal.connecting import checked_url
from coursewise.record.journal.journal import Journal
from coursewise.record.notes import read_note, write_note
from coursewise.record.record import Entries, digest

logger = logging.getLogger(__name__)

_VARIABLE = "COURSEWISE_DATABASE"
_NOTE, _OWN_FILE = "database.json", "coursewise.db"


class _Location(BaseModel):
    journal: str  # a hash of its salt
    file: str | None = None  # of SQLite, from the note's folder
    server: str | None = None  # of PostgreSQL, for messages; never with a password


def read_journal(folder: Path, database: str | None) -> Entries:
    """Everything in the folder's journal, which is left as it is."""
    home = service_home(folder)
    location = read_note(home / _NOTE, _Location)
    if location is not None and location.file is not None and database is None:
        url = _recorded_file(home, location.file)
    elif (url := _url(home, location, database)) == _sqlite(home / _OWN_FILE) and not (home / _OWN_FILE).exists():
        return Entries()
    with closing(Journal(url, writable=False)) as journal:
        _check_identity(home, location, journal)
        return journal.entries()


def open_journal(folder: Path, database: str | None) -> Journal:
    """For writing, made or migrated as needed. A SQLite journal moves into a new, empty database."""
    home = service_home(folder)
    location = read_note(home / _NOTE, _Location)
    url = _url(home, location, database)
    earlier = home / (location.file or "" if location else _OWN_FILE)
    if (home / "model.json").exists() and not earlier.is_file():
        Journal(url, writable=False).close()  # a folder that was served needs a journal that exists already
    with ExitStack() as undo:
        journal = undo.enter_context(closing(Journal(url)))
        moving = earlier.is_file() and _sqlite(earlier) != url and journal.is_empty()
        if moving:
            _copy(home, location, earlier, journal)
        _check_identity(home, location, journal)
        if (now := _location_of(home, url, journal)) != location:
            write_note(home / _NOTE, now)
        if moving and earlier == home / _OWN_FILE:  # it would keep the events of learners who are erased later
            earlier.unlink()
        undo.pop_all()
    return journal


def scrub_unused(folder: Path, journal: Journal, entries: Entries) -> bool:
    """Release 1.0.0 left a folder's SQLite file behind when it moved to another database. As `Journal.scrub`."""
    path = service_home(folder) / _OWN_FILE
    if journal.url == _sqlite(path) or not path.exists():
        return True
    with closing(Journal(_sqlite(path))) as unused:
        for learner in entries.erased_among(unused.entries().events):
            unused.erase(learner)
        return unused.scrub()


def _copy(home: Path, location: _Location | None, earlier: Path, journal: Journal) -> None:
    # SQLite removes its log when the last connection closes.
    Journal(_sqlite(earlier)).close()
    if Path(f"{earlier}-wal").exists():
        raise ModelError(f"{earlier} is in use. Stop the service that runs on it before moving to another database.")
    with closing(Journal(_sqlite(earlier))) as source:
        _check_identity(home, location, source)
        journal.copy_from(source)
    logger.info("Moved the events, course changes and erasures from %s into the new database.", earlier)


def _url(home: Path, location: _Location | None, database: str | None) -> URL:
    if database := database or os.environ.get(_VARIABLE):
        url = checked_url(database)
        return _sqlite(Path(url.database or "")) if url.drivername == "sqlite" else url
    if location is not None and location.file is not None:
        return _recorded_file(home, location.file)
    # Before folders recorded it, one that had been served without a file of its own had a database elsewhere.
    if location is not None or ((home / "model.json").exists() and not (home / _OWN_FILE).exists()):
        where = f"the PostgreSQL database {location.server}" if location else "a database outside it"
        raise ModelError(
            f"The events, course changes and erasures of {home.parent} are in {where}. "
            f"Give its URL with --database, or in {_VARIABLE}."
        )
    return _sqlite(home / _OWN_FILE)


def _recorded_file(home: Path, file: str) -> URL:
    if not (home / file).is_file():
        raise ModelError(
            f"{home / file} is missing, and holds the events, course changes and erasures of {home.parent}. "
            f"Restore it, or give its new place with --database. "
            f"To go on without them, which undoes every erasure, delete {home / _NOTE} and {home / 'model.json'}."
        )
    return _sqlite(home / file)


def _sqlite(path: Path) -> URL:
    """Built, not parsed, so that ? and % in a folder's name are ordinary characters."""
    return URL.create("sqlite", database=str(path.resolve()))


def _location_of(home: Path, url: URL, journal: Journal) -> _Location:
    if url.drivername != "sqlite":
        server = URL.create("postgresql", host=url.host, port=url.port, database=url.database)
        return _Location(journal=digest(journal.salt, ""), server=str(server))
    # The folder's own file is named from within, so that the folder can be moved or copied.
    return _Location(
        journal=digest(journal.salt, ""), file=_OWN_FILE if url == _sqlite(home / _OWN_FILE) else url.database
    )


def _check_identity(home: Path, location: _Location | None, journal: Journal) -> None:
    if location is not None and location.journal != digest(journal.salt, ""):
        raise ModelError(
            f"That database does not hold the events, course changes and erasures of {home.parent}, "
            f"which are in {location.server or home / str(location.file)}. "
            f"If it is the right one after all, delete {home / _NOTE} and give it again."
        )
