"""One model with the journal's changes applied. A request holds one from start to end, so no answer is a mix."""

from dataclasses import dataclass, replace
from typing import Self

from coursewise.model import Model
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.fitted import Fitted
from coursewise.record.export import Export
from coursewise.record.fitting import with_courses
from coursewise.record.model_store import ModelInfo
from coursewise.record.record import Entries, Record
from coursewise.service.concealing import Concealed, conceal

_FEW_CHANGES = 50  # applying this many takes hardly longer than applying one


@dataclass(frozen=True)
class Snapshot:
    info: ModelInfo
    saved: Fitted  # before the journal's changes
    model: Model
    concealed: Concealed  # for callers without a key
    gone: frozenset[str]  # added, refitted and then discarded: the arrays hold them until the next refit
    settled: bool  # its scores are exactly those that `load` gives

    @classmethod
    def of(cls, info: ModelInfo, export: Export, saved: Fitted, changes: Entries) -> Self:
        """With all the changes applied at once, as `load` does."""
        return cls._applying(info, saved, Record(export, changes), saved)

    @classmethod
    def _applying(
        cls, info: ModelInfo, saved: Fitted, record: Record, earlier: Fitted, latest: Catalogue | None = None
    ) -> Self:
        courses = record.courses()
        fitted = with_courses(earlier, courses, latest)
        gone = frozenset(earlier.catalogue.ids).difference(courses["course_id"])
        return cls(info, saved, Model(record, fitted), conceal(fitted), gone, settled=earlier is saved)

    @property
    def changes(self) -> Entries:
        return self.model.record.journal

    def after(self, changes: Entries) -> Self:
        """Among many changes only the new ones are applied, which is quick but leaves scores a little off."""
        record, earlier = replace(self.model.record, journal=changes), self.changes.courses
        if changes.courses == earlier:
            return replace(self, model=Model(record, self.model.fitted))
        start = self.saved if len(changes.courses) <= _FEW_CHANGES else self.model.fitted
        return self._applying(self.info, self.saved, record, start, self.model.catalogue)

    def settle(self) -> Self:
        return self.of(self.info, self.model.record.export, self.saved, self.changes)
