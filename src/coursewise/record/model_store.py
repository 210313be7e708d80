"""Which model of a served folder answers. A copy of the last good one is kept, so that a restart changes nothing."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from coursewise.data.report import ReadReport
from coursewise.errors import CoursewiseError, ModelError
from coursewise.recommender.arms import Experiment
from coursewise.recommender.fitted import Fitted
from coursewise.record.export import Export
from coursewise.record.fitting import holds_erased
from coursewise.record.folder import DamagedError, current_generation, file_stamps, service_home
from coursewise.record.journal import Journal, scrub_unused
from coursewise.record.journal.experiments import add_sightings, learners_in_experiments
from coursewise.record.journal.export_credit import credit_sightings, learners_in_log
from coursewise.record.notes import read_note, write_note
from coursewise.record.record import Entries, Record
from coursewise.record.replay import outdated_sightings
from coursewise.record.saved import Saved, read_saved, write_saved
from coursewise.record.sightings import sightings_in

logger = logging.getLogger(__name__)

_REFITTING = "The model was fitted by another version of Coursewise, so it is refitted from its own tables, once."

Check = Callable[[Export, Fitted], object]  # raises unless the model can answer


class ModelInfo(BaseModel):
    """About the copy that serves."""

    name: str
    source: str  # the folder's generation that it is a copy of
    fitted: float
    imported_enrolments: int  # in the export when it arrived, which erasures do not lower
    read: ReadReport = ReadReport()  # how the export was read; a note from before this field gets it at its refit
    erasures: int = 0  # how many of the journal's erasures are complete


class ModelStore:
    def __init__(self, folder: Path, check: Check = lambda export, fitted: None) -> None:
        self._folder, self._check, home = folder, check, service_home(folder)
        self.copy, self.note, self.lock = home / "model", home / "model.json", FileLock(home / "model.lock")
        self._refused: tuple[object, str] | None = None  # a generation with its files as they stood, and why

    def info(self) -> ModelInfo | None:
        return read_note(self.note, ModelInfo)

    def serving(self) -> Saved:
        """The model that the service answers from, or will once it has looked at the folder. It changes nothing."""
        if (info := self.info()) is None:
            return read_saved(self._folder)
        try:
            if current_generation(self._folder) == info.source:
                return read_saved(self._folder, info.fitted)
            offered = read_saved(self._folder)
            if why := self.why_held_back(offered.export):
                raise ModelError(why)
        except ModelError as error:
            logger.warning("The earlier model answers. %s", error)
            return read_saved(self.copy, info.fitted)
        return offered

    def why_held_back(self, offered: Export) -> str | None:
        last = info.imported_enrolments if (info := self.info()) else 0
        if not last or 5 * offered.enrolments > 4 * last:
            return None
        return (
            f"The new model has {offered.enrolments:,} enrolments, and the last one had {last:,}. If that is right, "
            "accept it on the admin page, or give --force to coursewise serve or coursewise upgrade."
        )

    def open(self) -> tuple[ModelInfo, Saved]:
        """The copy that serves."""
        with self.lock:
            if (info := self.info()) is None:
                raise ModelError(f"{self.note} is missing. Start the service again.")
            return info, read_saved(self.copy, info.fitted)

    def prepare(self, journal: Journal, force: bool = False) -> str | None:
        """As `take_up`, then mend a copy that is damaged, and refit one that is out of date."""
        with self.lock:
            held_back = self.take_up(journal, force)
            try:
                saved = self.open()[1]
            except ModelError:
                self._import(read_saved(self._folder), journal)
                return None
            if saved.needs_refit:
                logger.warning(_REFITTING)
            if not saved.is_current:
                self.refit(journal)
            return held_back

    def take_up(self, journal: Journal, force: bool = False) -> str | None:
        """Serve the folder's model if it is a new one. Returns why not, if it is held back."""
        with self.lock:
            info, generation = self.info(), current_generation(self._folder)
            if info is not None and info.source == generation:
                return None
            offer = generation, file_stamps(self._folder, generation)
            if generation and self._refused is not None and self._refused[0] == offer and not force:
                return self._refused[1]
            try:
                offered = read_saved(self._folder)
                if info is not None and Record(offered.export, journal.changes()).names_erased():
                    write_note(self.note, info.model_copy(update={"erasures": 0}))
                if not force and (why := self.why_held_back(offered.export)):
                    raise ModelError(why)
                self._import(offered, journal)
            except ModelError as error:
                if info is None:
                    raise
                if self._refused != (offer, str(error)):
                    logger.warning("The earlier model keeps serving. %s", error)
                self._refused = offer, str(error)
                return str(error)
        return None

    def refit(self, journal: Journal, coming: Experiment | None = None) -> None:
        """Fit the serving export with the journal, and finish every erasure. A held-back export stays held back.

        The methods of the running experiment are fitted too, or those of one that is `coming`.
        """
        info, saved = self.open()
        entries = journal.entries()
        export, fitted = saved.refitted(replace(entries, experiment=coming or entries.experiment))
        self._check(export, fitted)
        with self.lock:
            if (now := self.info()) is None or now.name != info.name:
                raise ModelError("A new model came in the meantime, so the refit was dropped. Start another.")
            if current_generation(self._folder) == info.source:
                now.source = write_saved(self._folder, export, fitted, over=info.source)
            self._keep(export, fitted, now.model_copy(update={"fitted": time.time()}))
        self._scrub(journal, entries)

    def finish_erasures(self, journal: Journal) -> None:
        """Remove every erased learner from the files, by a refit only if the model holds one."""
        saved, entries = self.open()[1], journal.changes()
        if saved.is_current and not holds_erased(Record(saved.export, entries), saved.opened(entries)[1]):
            self._scrub(journal, entries)
        else:
            self.refit(journal)

    def _import(self, offered: Saved, journal: Journal) -> None:
        if offered.needs_refit:
            logger.warning(_REFITTING)
        entries = journal.entries()
        export, fitted = offered.opened(entries)
        self._check(export, fitted)
        journal.update_seen(outdated_sightings(fitted, entries.events, export.times.arrived))
        self._note_sightings(export, journal)
        source = offered.generation
        if not offered.is_current:
            source = write_saved(self._folder, export, fitted, over=source)
        earlier = self.info()
        is_clean = earlier is not None and not holds_erased(Record(export, entries), fitted)
        info = ModelInfo(
            name="",
            source=source,
            fitted=export.times.arrived if offered.is_current else time.time(),
            imported_enrolments=export.enrolments,
            erasures=earlier.erasures if earlier and is_clean else 0,
        )
        self._keep(export, fitted, info)

    def _note_sightings(self, export: Export, journal: Journal) -> None:
        """For experiments and credit: what is new in this export. Undated rows cannot tell once the last is gone."""
        entered, logged = learners_in_experiments(journal), learners_in_log(journal)
        if entered.is_empty() and logged.is_empty():
            return
        with suppress(ModelError):  # a damaged copy is being mended
            before = self.open()[1].export
            add_sightings(journal, sightings_in(export, before, entered))
            credit_sightings(journal, sightings_in(export, before, logged))

    def _keep(self, export: Export, fitted: Fitted, info: ModelInfo) -> None:
        name = write_saved(self.copy, export, fitted).rpartition("-")[2]
        write_note(self.note, info.model_copy(update={"name": name, "read": export.tables().report}))

    def _scrub(self, journal: Journal, entries: Entries) -> None:
        """The rest of an erasure, once the serving model is clean: a held-back export, and the database's files."""
        with self.lock:
            if (info := self.info()) is None or info.erasures >= len(entries.erased):
                return
            if (generation := current_generation(self._folder)) != info.source:
                info.source = self._purge_offered(entries, generation) or info.source
            if not (journal.scrub() and scrub_unused(self._folder, journal, entries)):
                raise CoursewiseError("The database was too busy to scrub. The erasure will be tried again.")
            write_note(self.note, info.model_copy(update={"erasures": len(entries.erased)}))

    def _purge_offered(self, entries: Entries, generation: str) -> str | None:
        """A damaged model cannot be cleaned, so the serving one takes its place. Returns the generation of that."""
        try:
            offered = read_saved(self._folder)
        except DamagedError:
            return write_saved(self._folder, *self.open()[1].opened(entries), over=generation)
        if Record(offered.export, entries).names_erased():
            export = offered.export.with_tables(entries.without_erased(offered.export.tables()))
            write_saved(self._folder, export, None, over=offered.generation)
        return None
