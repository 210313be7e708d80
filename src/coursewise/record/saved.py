"""One saved model: the export, which is kept for good, and the cache, which is used only by the code that made it."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from coursewise.errors import CoursewiseError, ModelError
from coursewise.recommender.fitted import Fitted
from coursewise.record import codec, format1
from coursewise.record.cluster_weights import encode_weights, rebuilt
from coursewise.record.export import Export, decode_export, encode_export
from coursewise.record.fitting import fit_record
from coursewise.record.folder import MANIFEST, Contents, damaged, read_folder, write_folder
from coursewise.record.record import Entries, Record

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Saved:
    folder: Path
    export: Export
    contents: Contents

    @property
    def generation(self) -> str:
        return str(self.contents.body["generation"])

    @property
    def is_current(self) -> bool:
        cache = self.contents.body["cache"]
        return cache is not None and cache["stamp"] == codec.stamp()

    @property
    def needs_refit(self) -> bool:
        """An outdated model from a cluster has no log to refit from. It keeps its weights, with a notice of its own."""
        return not self.is_current and self.export.log is None

    def opened(self, journal: Entries) -> tuple[Export, Fitted]:
        """With the cached arrays, or with new ones if those are out of date."""
        if not self.is_current:
            return self.refitted(journal)
        try:
            return self.export, codec.decode(self.contents.body["cache"]["fitted"], self.contents.files)
        except (KeyError, TypeError, ImportError):
            raise damaged(self.folder, "its cache is not as this version writes one") from None

    def refitted(self, journal: Entries) -> tuple[Export, Fitted]:
        try:
            return self._fitted_with(self.export, journal)
        except CoursewiseError as error:
            plain = _without_outside_vectors(self.export)
            if self.is_current or plain.settings == self.export.settings:
                raise ModelError(f"The model in {self.folder} could not be refitted. {error}") from None
            # A folder from another version has to open on a machine that lacks what its settings name.
            logger.warning("The model is refitted without its pretrained vectors. %s", error)
            export, fitted = self._fitted_with(plain, journal)
            return replace(export, settings=self.export.settings), fitted

    def _fitted_with(self, export: Export, journal: Entries) -> tuple[Export, Fitted]:
        if export.log is None:
            return fit_record(Record(export, journal))
        fitted = rebuilt(export, self.contents.body["weights"], self.contents.files)
        logger.warning("%s", fitted.summary.notes[-1])
        return export, fitted


def read_saved(folder: Path, arrived: float | None = None) -> Saved:
    """Format 1 does not say when its export `arrived`. By default, it is when the manifest was written."""
    contents = read_folder(folder)
    if contents.format > 1:
        return Saved(folder, decode_export(contents.body["export"], contents.files), contents)
    contents = format1.migrated(contents)
    export = decode_export(contents.body["export"], contents.files)
    return Saved(folder, export.arriving_at(arrived or (folder / MANIFEST).stat().st_mtime), contents)


def write_saved(folder: Path, export: Export, fitted: Fitted | None, over: str | None = None) -> str:
    """Returns the new generation. Without `fitted`, the folder is refitted when it is opened."""
    entries = dict.fromkeys(("export", "weights", "cache"))
    entries["export"], files = encode_export(export)
    if fitted is not None:
        arrays, cached = codec.encode(fitted)
        entries["cache"], files = {"stamp": codec.stamp(), "fitted": arrays}, files | cached
        if export.log is not None:
            entries["weights"], stored = encode_weights(fitted)
            files |= stored
    return write_folder(folder, entries, files, over)


def _without_outside_vectors(export: Export) -> Export:
    text, fusion = export.settings["text"] | {"encoder": None}, export.settings["fusion"] | {"vector_file": None}
    return replace(export, settings=export.settings | {"text": text, "fusion": fusion})
