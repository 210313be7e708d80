"""`Model`: the requests that a fitted model answers, in the user's own ids."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from coursewise.data.arrays import Floats
from coursewise.data.dataset import Dataset
from coursewise.data.histories import Histories
from coursewise.data.states import State
from coursewise.errors import InputError
from coursewise.explain.wording import Language
from coursewise.graph.knowledge import KnowledgeGraph
from coursewise.planning.path import Path as LearningPath
from coursewise.ranking.pipeline import score_pairs
from coursewise.recommender import lists
from coursewise.recommender.catalogue import Catalogue, several
from coursewise.recommender.changes import changed_courses, with_catalogue
from coursewise.recommender.fitted import Fitted, Summary
from coursewise.recommender.learners import Learners, states_in
from coursewise.recommender.paths import path
from coursewise.recommender.results import Recommendation
from coursewise.recommender.rules import Rules
from coursewise.recommender.search import search
from coursewise.recommender.similar import similar, similar_all
from coursewise.recommender.stated import States, Taken, stated_history, warn_of_unknown
from coursewise.record.folder import open_folder, write_folder
from coursewise.signals.registry import SIGNALS

if TYPE_CHECKING:
    from coursewise.settings import Settings

logger = logging.getLogger(__name__)


class Model:
    """A fitted recommender. It never changes, so threads can share it."""

    def __init__(self, fitted: Fitted, settings: dict[str, Any], tables: Callable[[], Dataset]) -> None:
        self._fitted, self._settings, self._tables = fitted, settings, tables
        self._learners = fitted.learners
        self.catalogue: Catalogue = fitted.catalogue
        self.summary: Summary = fitted.summary

    def __repr__(self) -> str:
        return f"<Model {self.summary.method}: {len(self.catalogue.ids):,} courses, {self.summary.learners:,} learners>"

    @cached_property
    def data(self) -> Dataset:
        """The checked tables, from which the model can be fitted again. After a fit on a cluster: the catalogue."""
        return replace(self._tables(), courses=self.catalogue.courses.sort("course_id"))

    @property
    def settings(self) -> "Settings":
        """Those of the fit, with what it searched for filled in."""
        from coursewise.settings import check_settings

        return check_settings(self._settings)

    @property
    def graph(self) -> KnowledgeGraph:
        return self._fitted.knowledge.graph

    @property
    def learner_ids(self) -> pl.Series:
        return self._learners.ids

    def history(self, learner: str) -> dict[str, State]:
        """A learner's courses and states, oldest first; empty for a learner that is not known."""
        return states_in(self._learners.history(learner), self.catalogue.ids)

    def keywords(self, course_id: str, k: int = 10) -> list[str]:
        return self._fitted.knowledge.content.text.keywords(self.catalogue.row(course_id), k)

    def recommend(
        self,
        learner: str | None = None,
        *,
        taken: Taken = (),
        waived: Taken = (),
        states: States | None = None,
        interests: str = "",
        k: int = 10,
        offset: int = 0,
        language: Language | None = None,
        **rules: Unpack[Rules],
    ) -> list[Recommendation]:
        """What to take next, best first, from place `offset` on.

        The history is the known `learner`'s, then `waived`, `taken` (oldest first; an inner list is one term) and
        `states`. A code that the catalogue lacks is set aside with a warning. With no history and no interests, the
        result is a starter list.
        """
        history, unknown = stated_history(self._fitted, self._history(learner), taken, waived, states)
        warn_of_unknown(unknown)
        return lists.recommend(self._fitted, history, interests, k, offset, language, rules)

    def recommend_many(
        self,
        learners: Iterable[str] | None = None,
        k: int = 10,
        *,
        interests: str = "",
        reasons: bool = False,
        language: Language | None = None,
        **rules: Unpack[Rules],
    ) -> pl.DataFrame:
        """A frame of learner_id, course_id, rank and score, and a reason if asked for; by default for everyone."""
        ids = self._learners.ids if learners is None else _learner_ids(learners).unique(maintain_order=True)
        histories = self._known(True).histories if learners is None else self._histories_of(ids)
        return lists.recommend_many(self._fitted, ids, histories, interests, k, reasons, language, rules)

    def rank_scores(self, learners: Iterable[str], scores: Floats, k: int = 10, **rules: Unpack[Rules]) -> pl.DataFrame:
        """As `recommend_many`, from another model's scores: a row for each learner and a column for each course."""
        ids = _learner_ids(learners)
        return lists.rank_scores(self._fitted, ids, self._histories_of(ids), scores, k, rules)

    def predict(self, pairs: Any) -> pl.DataFrame:
        """For a frame or file of learner_id and course_id: those, and the probability that the course is taken."""
        from coursewise.ingest import read_pairs

        table = read_pairs(pairs)
        rows = self._known(True).rows_of(table["learner_id"]), self.catalogue.rows_of(table["course_id"].to_list())
        calibration = self._fitted.calibration
        if not calibration.from_labels:
            logger.warning("The fit had no validation labels, so probabilities assume one sampled negative a positive.")
        probabilities = calibration.probability(score_pairs(self._fitted.scorer, self._learners.histories, *rows))
        return table.with_columns(probability=probabilities)

    def similar(
        self, course_id: str, k: int = 10, *, offset: int = 0, language: Language | None = None, **rules: Unpack[Rules]
    ) -> list[Recommendation]:
        """The courses most like this one, by text and by who takes what."""
        return similar(self._fitted, course_id, k, offset, language, rules)

    def similar_all(self, k: int = 10, **rules: Unpack[Rules]) -> pl.DataFrame:
        """A frame of course_id, similar_id, rank and score, for the whole catalogue."""
        return similar_all(self._fitted, k, rules)

    def search(
        self, text: str, k: int = 10, *, offset: int = 0, language: Language | None = None, **rules: Unpack[Rules]
    ) -> list[Recommendation]:
        """The courses on offer that match free text, a title or a code."""
        return search(self._fitted, text, k, offset, language, rules)

    def path(
        self,
        goal: str,
        learner: str | None = None,
        *,
        taken: Taken = (),
        waived: Taken = (),
        states: States | None = None,
        interests: str = "",
    ) -> LearningPath:
        """The fewest further courses that lead to `goal`, in stages, with the goal last."""
        history, unknown = stated_history(self._fitted, self._history(learner), taken, waived, states)
        warn_of_unknown(unknown)
        return path(self._fitted, history, goal, interests)

    def with_course(self, course: Mapping[str, object]) -> "Model":
        """A model with this course added, or changed in the fields given. It needs no refit."""
        courses = changed_courses(self.catalogue.courses, [course])
        return Model(with_catalogue(self._fitted, courses), self._settings, self._tables)

    def save(self, folder: str | os.PathLike[str], *, over: str | None = None) -> str:
        """Write the model into a new or empty folder, or over an earlier model. The folder is personal data.

        Returns a name for this save. Pass it as `over` to a later one, which then fails if another came between.
        """
        parts = {"fitted": self._fitted, "settings": self._settings, "tables": self._tables()}
        return write_folder(Path(folder), parts, over)

    def _history(self, learner: str | None) -> Histories:
        return self._known(learner is not None).history(learner)

    def _known(self, asked_by_id: bool) -> Learners:
        """A model without its learners must not pass off a starter list as theirs."""
        if asked_by_id and self.summary.log is not None:
            raise InputError(
                "This model was fitted on a cluster and holds no learners. Give the history (--taken), "
                "or rank everyone with --all --cluster ADDRESS."
            )
        return self._learners

    def _histories_of(self, ids: pl.Series) -> Histories:
        return self._known(len(ids) > 0).histories.select(self._learners.rows_of(ids))


def fit(
    data: Dataset,
    method: str | None = None,
    seed: int | None = None,
    settings: "Settings | Mapping[str, Any] | None" = None,
) -> Model:
    """Fit a model to what `read` returned. `method` (by default "blend") and `seed` (0) override `settings`.

    Passing an earlier model's `settings` skips the search for them.
    """
    from coursewise.settings import check_settings
    from coursewise.training.fitting import plan_job, run_job

    if not isinstance(data, Dataset):
        raise InputError("fit takes what coursewise.read returns, as in fit(read(courses=..., enrolments=...)).")
    fitted, used = run_job(plan_job(data, check_settings(settings, method=method, seed=seed)))
    return Model(fitted, used.model_dump(), lambda: data)


def load(folder: str | os.PathLike[str]) -> Model:
    """Open a saved model. It needs none of the files that it was fitted from."""
    part = cache(open_folder(Path(folder), (Fitted, Dataset, *SIGNALS)))
    return Model(part("fitted"), part("settings"), lambda: part("tables"))


def _learner_ids(learners: Iterable[object]) -> pl.Series:
    ids = learners if isinstance(learners, pl.Series) else pl.Series(list(map(str, several(learners))), dtype=pl.String)
    return ids.cast(pl.String).str.strip_chars().alias("learner_id")
