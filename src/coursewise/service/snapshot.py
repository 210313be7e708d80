"""One model with the store's changes applied. A request holds one from start to end, so no answer is a mix."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from coursewise.errors import InputError
from coursewise.recommender.model import Model
from coursewise.service.shelf import Label
from coursewise.service.store import Changes, CourseChange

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

    def after(self, changes: Changes) -> Self:
        applied, wanted = self.changes.courses, changes.courses
        forgotten = any(
            course not in wanted or change.fields.keys() - wanted[course].fields.keys()
            for course, change in applied.items()
        )
        model, applied = (self.fitted, {}) if forgotten else (self.model, applied)
        return replace(self, model=self._with_courses(model, wanted, applied), changes=changes)

    def _with_courses(
        self, model: Model, wanted: Mapping[str, CourseChange], applied: Mapping[str, CourseChange]
    ) -> Model:
        for course, change in wanted.items():
            if change.revision > self.label.revision and change != applied.get(course):
                try:
                    model = model.with_course({**change.fields, "course_id": course})
                except InputError as error:
                    logger.warning("The change to the course %r does not suit this model: %s", course, error)
        return model


def warm(model: Model) -> None:
    """Load all that a model loads on first use, so that no request waits for it."""
    course, title = model.catalogue.ids[0], model.catalogue.titles[0][:100]
    for learner in (None, *model.learner_ids.head(1)):
        model.recommend(learner)
        model.recommend(learner, taken=[course], interests=f"{title} 课程", diversity=0.5)
    model.similar(course)
    model.keywords(course)
    with suppress(InputError):
        model.path(course)
