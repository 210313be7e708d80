"""Open, save and upgrade a model folder, with its journal if it has been served."""

import logging
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from coursewise.errors import ModelError
from coursewise.recommender.fitted import Fitted
from coursewise.record.export import UNSAVED
from coursewise.record.fitting import fit_record, holds_erased, with_courses, with_learners, with_other_methods
from coursewise.record.folder import check_destination, service_home
from coursewise.record.record import Entries, Record
from coursewise.record.saved import read_saved, write_saved

logger = logging.getLogger(__name__)


def journal_of(folder: Path, database: str | None) -> Entries:
    """Empty for a folder that has never been served, which needs no database code."""
    if not service_home(folder).is_dir():
        return Entries()
    from coursewise.record.journal import read_journal

    try:
        return read_journal(folder, database)
    except PermissionError:
        raise ModelError(
            f"{service_home(folder)} holds this model's events and erasures, and cannot be read."
        ) from None


def open_record(folder: Path, journal: Entries) -> tuple[Record, Fitted]:
    """The record, and arrays that are up to date with its courses."""
    if service_home(folder).is_dir():
        from coursewise.record.model_store import ModelStore

        saved = ModelStore(folder).serving()
    else:
        saved = read_saved(folder)
    if saved.needs_refit:
        logger.warning(
            "The model in %s was fitted by another version of Coursewise, so it is refitted from its own tables. "
            "To do that once and for all, run: coursewise upgrade %s",
            folder,
            folder,
        )
    export, fitted = saved.opened(journal)
    record = Record(export, journal)
    return record, with_courses(fitted, record.courses()) if journal.salt else fitted


def save_record(record: Record, fitted: Fitted, folder: Path, over: str | None, database: str | None) -> str:
    """Returns the new generation. No erased learner is ever written, in a table or in the weights."""
    check_destination(folder)
    export, journal = record.export, journal_of(folder, database)
    is_own = record.journal.salt == journal.salt
    if not is_own and record.journal.salt:
        # The journal stays behind, so the copy's tables take it in.
        if holds_erased(record, fitted):
            logger.warning("The model still holds erased learners, so it is refitted without them.")
            export, fitted = fit_record(record)
        data = record.tables()
        export = replace(export.with_tables(data), times=UNSAVED)
        fitted = with_courses(replace(fitted, others={}), data.courses)
        fitted = replace(with_learners(fitted, data, export.settings["liked_from"]), erasures=None)
    if export.times == UNSAVED:
        export = export.arriving_at(time.time())
    if holds_erased(Record(export, journal), fitted):
        logger.warning("The model holds learners who were erased from %s, so it is refitted without them.", folder)
        export, fitted = fit_record(Record(export, journal))
    # A new export's model has not learnt from the journal, so neither do the methods that it is compared with.
    fitted = with_other_methods(Record(export, Entries(experiment=journal.experiment)), fitted)
    generation = write_saved(folder, export, fitted, over)
    if service_home(folder).is_dir():
        from coursewise.record.model_store import ModelStore

        if why := ModelStore(folder).why_held_back(export):
            logger.warning("The model is saved, but the earlier one goes on answering. %s", why)
    return generation


def upgrade_folder(folder: Path, database: str | None, force: bool) -> bool:
    """Refit and save a folder whose cache is out of date, and finish its erasures. False if it needed no refit."""
    if not service_home(folder).is_dir():
        if (saved := read_saved(folder)).is_current:
            return False
        write_saved(folder, *saved.refitted(Entries()), over=saved.generation)
        return True
    from coursewise.record.journal import open_journal
    from coursewise.record.model_store import ModelStore

    store = ModelStore(folder)
    with closing(open_journal(folder, database)) as journal:
        before = store.info()
        store.prepare(journal, force)
        store.finish_erasures(journal)
        after = store.info()
    return before is None or after is None or before.name != after.name
