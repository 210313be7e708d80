"""One model with the store's changes applied. A request holds one from start to end, so no answer is a mix."""

import json
import logging
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from coursewise.errors import InputError
from coursewise.model import Model
from coursewise.service.shelf import Label
from coursewise.service.store import Changes

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Snapshot:
    label: Label
    fitted: Model  # as it is on the shelf
    model: Model
    changes: Changes
    liked_from: float

    @classmethod
    def of(cls, label: Label, fitted: Model, changes: Changes) -> Self:
        return cls(label, fitted, fitted, Changes(), fitted.settings.liked_from).after(changes)

    @cached_property
    def checksums(self) -> dict[str, int]:
        """Of the fields given for each changed course."""
        changed = self.changes.courses.items()
        return {course: zlib.crc32(json.dumps(fields, sort_keys=True).encode()) for course, fields in changed}

    def after(self, changes: Changes) -> Self:
        following = replace(self, changes=changes)
        model, applied = self.model, self.label.applied | self.checksums
        if any(fields.keys() - changes.courses.get(course, {}) for course, fields in self.changes.courses.items()):
            model, applied = self.fitted, self.label.applied  # a change was forgotten, and none can be undone
        for course, checksum in following.checksums.items():
            if checksum != applied.get(course):
                try:
                    model = model.with_course({**changes.courses[course], "course_id": course})
                except InputError as error:
                    logger.warning("The change to the course %r does not suit this model: %s", course, error)
        return replace(following, model=model)
