"""Which model serves. The service keeps its own copy of the last good one, so that a restart changes nothing."""

import logging
import time
from contextlib import suppress

import polars as pl
from filelock import FileLock
from pydantic import BaseModel

from coursewise.errors import CoursewiseError, InputError, ModelError
from coursewise.model import Model, load
from coursewise.record.folder import MANIFEST, generation_of
from coursewise.service.config import Config
from coursewise.service.notes import read_note, write_note

logger = logging.getLogger(__name__)


class Label(BaseModel):
    """About the kept model. An import is a model that `coursewise fit` put in the folder, as opposed to a refit."""

    name: str
    source: str  # the folder's generation when this was kept
    fitted: float
    imported_enrolments: int
    exported: float  # when the import's log ends; 0 if it has no times
    report: list[str]
    applied: dict[str, int] = {}  # checksums of the changes to courses that a refit has put in the tables


class Shelf:
    def __init__(self, config: Config) -> None:
        self._folder = config.folder
        self._kept, self._label = config.home / "model", config.home / "model.json"
        self._lock = FileLock(config.home / "model.lock")
        self._refused: tuple[str, str] | None = None  # a generation, and why

    def label(self) -> Label | None:
        return read_note(self._label, Label)

    def open(self) -> tuple[Label, Model]:
        with self._lock:
            if (label := self.label()) is None:
                raise ModelError(f"{self._label} is missing. Start the service again.")
            return label, load(self._kept)

    def take_up(self, force: bool = False) -> str | None:
        """Keep the folder's model if it is a new one. Returns why not, if it is held back."""
        with self._lock:
            label, offered = self.label(), ""
            try:
                offered = generation_of(self._folder)
                if label is not None and label.source == offered:
                    return None
                if self._refused is not None and self._refused[0] == offered and not force:
                    return self._refused[1]
                self._import(offered, 0 if force or label is None else label.imported_enrolments)
            except CoursewiseError as error:
                if label is None:
                    raise
                if self._refused != (offered, str(error)):
                    logger.warning("The earlier model keeps serving. %s", error)
                self._refused = offered, str(error)
                return str(error)
        return None

    def open_or_mend(self) -> tuple[Label, Model]:
        """A copy that cannot be read, as after a fault of the disk, is made again from the folder."""
        with self._lock:
            try:
                return self.open()
            except ModelError:
                self._import(generation_of(self._folder), 0)
                return self.open()

    def replace(self, old: Label, refitted: Model, applied: dict[str, int], seen: str) -> None:
        """Keep a refit of `old`, and save it in the folder, which held the generation `seen` when the refit began."""
        with self._lock:
            if self.label() != old:
                raise ModelError("A new model came in the meantime, so the refit was dropped. Start another.")
            changes = {"source": refitted.save(self._folder, over=seen), "fitted": time.time(), "applied": applied}
            self._keep(refitted, old.model_copy(update=changes))

    def _import(self, source: str, earlier_enrolments: int) -> None:
        model = load(self._folder)
        enrolments, fitted = model.summary.enrolments, (self._folder / MANIFEST).stat().st_mtime
        if earlier_enrolments and 5 * enrolments <= 4 * earlier_enrolments:
            raise ModelError(
                f"The new model has {enrolments:,} enrolments, and the last one had {earlier_enrolments:,}. If that "
                "is right, accept it on the admin page, or start the service with --force."
            )
        warm(model)
        # A log may hold registrations for a term that is yet to begin.
        seconds = pl.col("timestamp").dt.epoch("us") / 1e6
        exported = model.data.enrolments.select(seconds.filter(seconds <= fitted).max()).item() or 0.0
        report = model.data.report.full()
        label = Label(
            name="", source=source, fitted=fitted, imported_enrolments=enrolments, exported=exported, report=report
        )
        self._keep(model, label)

    def _keep(self, model: Model, label: Label) -> None:
        name = model.save(self._kept).rpartition("-")[2]
        write_note(self._label, label.model_copy(update={"name": name}))


def warm(model: Model) -> None:
    """Prove that a model answers, and load all that it loads on first use, so that no request waits for it."""
    model.settings  # noqa: B018  (those of another version may not pass the check)
    course, title = model.catalogue.ids[0], model.catalogue.titles[0][:100]
    for learner in (None, *model.learner_ids.head(1)):
        model.recommend(learner)
        model.recommend(learner, taken=[course], interests=f"{title} 课程", diversity=0.5)
    model.similar(course)
    model.keywords(course)
    with suppress(InputError):
        model.path(course)
