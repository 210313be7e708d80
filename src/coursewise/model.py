"""`Model`: the requests that a fitted model answers, in the user's own ids."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from coursewise.data.aliases import Match
from coursewise.data.arrays import Floats
from coursewise.data.dataset import Dataset
from coursewise.data.states import State
from coursewise.errors import InputError
from coursewise.explain.wording import Language
from coursewise.graph.knowledge import KnowledgeGraph
from coursewise.planning.path import Path as LearningPath
from coursewise.planning.programmes.results import Audit, Plan
from coursewise.recommender import lists
from coursewise.recommender.arms import Arm, Experiment, uncounted_lists
from coursewise.recommender.audits import audit, audit_cohort, cohort_of
from coursewise.recommender.catalogue import Catalogue, several
from coursewise.recommender.fitted import Fitted, Summary
from coursewise.recommender.learners import states_in
from coursewise.recommender.paths import path
from coursewise.recommender.plans import PlanOptions, plan
from coursewise.recommender.questions import answer
from coursewise.recommender.results import Recommendation
from coursewise.recommender.rules import Rules, reusable
from coursewise.recommender.search import SearchResults, search
from coursewise.recommender.similar import similar, similar_all
from coursewise.recommender.stated import States, Taken, stated_history
from coursewise.record.export import Export
from coursewise.record.fitting import fit_record, with_course
from coursewise.record.identity import find_course, find_learner
from coursewise.record.ranking import predict, recommend_many
from coursewise.record.record import Record
from coursewise.record.roster import Roster
from coursewise.record.storage import journal_of, open_record, save_record

if TYPE_CHECKING:
    from coursewise.settings import Settings

logger = logging.getLogger(__name__)


class Model:
    """A fitted recommender. It never changes, so threads can share it."""

    def __init__(self, record: Record, fitted: Fitted, warns_of_arms: bool = False) -> None:
        self.record, self.fitted, self.roster = record, fitted, Roster(record, fitted)  # for the package's own use
        self._warns_of_arms = warns_of_arms  # the service and batches enter their learners, so they need no warning
        self.catalogue: Catalogue = fitted.catalogue
        self.summary: Summary = fitted.summary

    def __repr__(self) -> str:
        return f"<Model {self.summary.method}: {len(self.catalogue.ids):,} courses, {self.summary.learners:,} learners>"

    @cached_property
    def data(self) -> Dataset:
        """The checked tables, with any events, course changes and erasures. After a fit on a cluster: the catalogue."""
        return self.record.tables()

    @property
    def settings(self) -> "Settings":
        """The settings of the fit, including the values that it chose by searching."""
        from coursewise.settings import check_settings

        return check_settings(self.record.export.settings)

    @property
    def graph(self) -> KnowledgeGraph:
        """The knowledge graph: the links among courses, and to their teachers, subjects and concepts."""
        return self.fitted.knowledge.graph

    @property
    def learner_ids(self) -> pl.Series:
        """The id of every learner whom the model knows."""
        return self.roster.everyone[0]

    def history(self, learner: str) -> dict[str, State]:
        """The courses of a `learner` and their states, oldest first; empty for one that is not known."""
        return states_in(self.record.history(self.fitted, self.fitted.learners.spelling(learner)), self.catalogue.ids)

    def find_learner(self, **ids: object) -> Match:
        """The export's id for the learner whom a platform knows by these ids, as in `find_learner(username="ada")`.

        An id of the export's own kind decides, even if the learner is newer than the export. Otherwise all the ids
        that match must name one learner.

        Args:
            ids: Each under its kind: `platform_id`, `username`, `sis_id`, `external_id` or `email`; `id` for the
                export's own, and `alias` where the kind is not known. One that is None or empty is left out.
        """
        return find_learner(self.record, self.fitted.learners, ids)

    def find_course(self, **ids: object) -> Match:
        """As `find_learner`, for a course in the catalogue. An Open edX run's key finds its course.

        Args:
            ids: Each under its kind: `platform_id`, `code`, `sis_id`, `external_id`, `url`, `id` or `alias`.
        """
        return find_course(self.record, self.catalogue, ids)

    @property
    def programmes(self) -> list[str]:
        """The names of the degrees and job roles that `audit` and `plan` take."""
        return list(self.fitted.programmes.names)

    def programmes_of(self, learner: str | None) -> dict[str, date | None]:
        """The programmes of a `learner` and their due dates, from the table of learners' programmes."""
        return self.roster.programmes_of(learner)

    @property
    def experiment(self) -> Experiment | None:
        """The experiment that was running in the folder when the model was loaded, if its arms' methods were fitted."""
        return self.roster.experiment

    def arm_of(self, learner: str | None) -> Arm | None:
        """The `learner`'s arm of the running experiment, which `recommend` and `recommend_many` follow."""
        return self.roster.arm_of(learner)

    def without_experiment(self) -> "Model":
        """A model that gives everyone the usual lists, as for an adviser or a report."""
        return Model(replace(self.record, journal=replace(self.record.journal, experiment=None)), self.fitted)

    def keywords(self, course_id: str, k: int = 10) -> list[str]:
        """The `k` words and phrases that best say what the course with this `course_id` is about."""
        return self.fitted.knowledge.content.text.keywords(self.catalogue.row(course_id), k)

    def recommend(
        self,
        learner: str | None = None,
        *,
        taken: Taken = (),
        waived: Taken = (),
        states: States | None = None,
        interests: str = "",
        after: str | None = None,
        k: int = 10,
        offset: int = 0,
        language: Language | None = None,
        **rules: Unpack[Rules],
    ) -> list[Recommendation]:
        """What to take next, best first. With no history and no interests, it is a starter list.

        Args:
            learner: An id in the data, whose record starts the history.
            taken: Further courses, oldest first; an inner list is one term. A code that the catalogue lacks is set
                aside with a warning.
            waived: Courses that the learner has credit for without having taken them.
            states: What happened since, as in `{"BIO 101": "passed"}`. These come last in the history.
            interests: Free text, with commas between topics.
            after: List only what follows this course, which counts as taken. The list may be short, or empty.
            k, offset: How many courses to return, and how many to skip first.
            language: The language of the reasons, "en" or "zh". By default, that of most titles.
            rules: `only`, `exclude`, `where`, `boost`, `reserve`, `diversity`, `include_locked`, `any_level`,
                `other_versions`, `programme` and `programme_only`. "Getting started" in the manual explains each.
        """
        if self.arm_of(learner):
            self._warn_of_arms()
        stated = taken, waived, states
        return answer([self.roster.question(learner, stated, interests, after, k, offset, language, rules)])[0]

    def recommend_many(
        self,
        learners: Iterable[str] | None = None,
        k: int = 10,
        *,
        interests: str = "",
        reasons: bool = False,
        sent: pl.DataFrame | None = None,
        language: Language | None = None,
        **rules: Unpack[Rules],
    ) -> pl.DataFrame:
        """A frame of learner_id, course_id, rank and score, with the lists that `recommend` gives.

        Args:
            learners: Their ids. By default, everyone.
            reasons: Add a column with each reason.
            sent: A frame of learner_id and course_id, with what to leave out of each learner's list.
            k, interests, language, rules: As for `recommend`.
        """
        self._warn_of_arms()
        ids = self.roster.recipients(learners)
        return recommend_many(
            self.roster, ids, k, interests=interests, reasons=reasons, sent=sent, language=language, **rules
        )

    def rank_scores(self, learners: Iterable[str], scores: Floats, k: int = 10, **rules: Unpack[Rules]) -> pl.DataFrame:
        """As `recommend_many`, from another model's scores.

        Args:
            scores: A row for each of `learners`, and a column for each course in the order of `catalogue.ids`.
            k, rules: As for `recommend`.
        """
        ids, exposure = self.roster.ids(learners), self.record.journal.exposure
        return lists.rank_scores(self.fitted, ids, self.roster.histories(ids), scores, k, rules, exposure)

    def predict(self, pairs: Any) -> pl.DataFrame:
        """For `pairs`, a frame or file of learner_id and course_id: the probability that each is taken."""
        from coursewise.ingest import read_pairs

        return predict(self.roster, read_pairs(pairs))

    def similar(
        self, course_id: str, k: int = 10, *, offset: int = 0, language: Language | None = None, **rules: Unpack[Rules]
    ) -> list[Recommendation]:
        """The courses most like this one, by text and by who takes what.

        Args:
            course_id: The course to start from.
            k, offset, language: As for `recommend`.
            rules: `only`, `exclude` and `where`.
        """
        return similar(self.fitted, course_id, k, offset, language, rules)

    def similar_all(self, k: int = 10, **rules: Unpack[Rules]) -> pl.DataFrame:
        """A frame of course_id, similar_id, rank and score for the whole catalogue; `k` and `rules` as in `similar`."""
        return similar_all(self.fitted, k, rules)

    def search(
        self,
        text: str,
        k: int = 10,
        *,
        offset: int = 0,
        language: Language | None = None,
        ended: bool = True,
        **rules: Unpack[Rules],
    ) -> SearchResults:
        """The courses that match `text`. The list's `note` says why it is empty, or which word was corrected.

        Args:
            text: A topic, title, code, teacher or school, even one that is half typed.
            ended: Also list, and mark, courses that are no longer offered.
            k, offset, language, rules: As for `similar`.
        """
        return search(self.fitted, text, k, offset, language, ended, rules)

    def path(
        self,
        goal: str | Iterable[str],
        learner: str | None = None,
        *,
        taken: Taken = (),
        waived: Taken = (),
        states: States | None = None,
        interests: str = "",
        exclude: Iterable[str] = (),
        language: Language | None = None,
    ) -> LearningPath:
        """The fewest further courses that lead to a goal, in stages.

        Args:
            goal: A course's id, or up to 50.
            interests: Free text, which chooses among routes of equal length.
            exclude: Courses that may not be steps.
            learner, taken, waived, states, language: As for `recommend`.
        """
        history, unknown = stated_history(self.fitted, self.roster.history(learner), taken, waived, states)
        return path(self.fitted, history, goal, interests, exclude, language, unknown)

    def audit(
        self,
        programme: str | None = None,
        learner: str | None = None,
        *,
        taken: Taken = (),
        waived: Taken = (),
        states: States | None = None,
        language: Language | None = None,
    ) -> Audit:
        """Which requirements of a programme are met, in progress or open, and by what.

        Args:
            programme: Its name. By default, the learner's own.
            learner, taken, waived, states, language: As for `recommend`.
        """
        history, unknown = stated_history(self.fitted, self.roster.history(learner), taken, waived, states)
        return audit(self.fitted, history, programme, self.programmes_of(learner), language, unknown)

    def audit_many(self, programme: str | None = None, learners: Iterable[str] | None = None) -> pl.DataFrame:
        """A row for each learner and programme, those who are overdue first.

        Args:
            programme: Its name. By default, each learner's own.
            learners: Their ids. By default the programme's members, or everyone where no table names its members.
        """
        self.roster.require_learners()
        ids = None if learners is None else self.roster.recipients(learners)
        places = cohort_of(self.fitted, programme, ids, self.roster.due_dates, self.roster.everyone[0])
        return audit_cohort(self.fitted, places, self.roster.histories(places["learner_id"]))

    def plan(
        self,
        programme: str | Iterable[str] | None = None,
        learner: str | None = None,
        *,
        taken: Taken = (),
        waived: Taken = (),
        states: States | None = None,
        interests: str = "",
        language: Language | None = None,
        **options: Unpack[PlanOptions],
    ) -> Plan:
        """Term by term, the courses that complete some programmes, reach some goals, or both.

        It has the fewest terms, then the fewest credits, then the electives that suit the learner best. Where no plan
        meets everything, it meets the most that can be, and `unmet` says what is left and why.

        Args:
            programme: One name or several. By default, the learner's own.
            learner, taken, waived, states, interests, language: As for `recommend`.
            options: `goals`, `terms`, `credits_per_term`, `courses_per_term`, `pin`, `exclude`, `previous` and
                `seconds`. "Programmes" in the manual explains each.
        """
        history, unknown = stated_history(self.fitted, self.roster.history(learner), taken, waived, states)
        enrolled = self.programmes_of(learner)
        programmes = list(map(str, enrolled if programme is None else several(programme)))
        return plan(self.fitted, history, programmes, enrolled, interests, language, reusable(options), unknown)

    def with_course(self, course: Mapping[str, object]) -> "Model":
        """A model with a course added or changed. It needs no refit.

        Args:
            course: Its `course_id`, and the columns of the courses table to set. The others keep their values.
        """
        return Model(*with_course(self.record, self.fitted, course), self._warns_of_arms)

    def save(self, folder: str | os.PathLike[str], *, over: str | None = None, database: str | None = None) -> str:
        """Write the model, and return a name for this save. Erased learners are left out.

        Args:
            folder: A new or empty folder, or one that holds an earlier model. It will hold personal data.
            over: The name that an earlier save returned. This save then fails if the folder was saved to since.
            database: As for `load`.
        """
        return save_record(self.record, self.fitted, Path(folder), over, database)

    def _warn_of_arms(self) -> None:
        """Once. A program that was written before the experiment began knows nothing of it."""
        if self._warns_of_arms and self.experiment is not None:
            self._warns_of_arms = False
            logger.warning(uncounted_lists(self.experiment))


def fit(
    data: Dataset,
    method: str | None = None,
    seed: int | None = None,
    settings: "Settings | Mapping[str, Any] | None" = None,
) -> Model:
    """Fit a model.

    Args:
        data: What `read` returned.
        method: How to rank; by default "blend". It overrides `settings`.
        seed: For everything that is drawn at random; by default 0. It overrides `settings`.
        settings: `Settings`, or a mapping of its fields. Passing an earlier model's skips the search for them.
    """
    from coursewise.settings import check_settings

    if not isinstance(data, Dataset):
        raise InputError("fit takes what coursewise.read returns, as in fit(read(courses=..., enrolments=...)).")
    export, fitted = fit_record(
        Record(Export.of(data, check_settings(settings, method=method, seed=seed).model_dump()))
    )
    return Model(Record(export), fitted)


def load(folder: str | os.PathLike[str], database: str | None = None) -> Model:
    """Open a saved model. It needs none of the files that it was fitted from.

    Args:
        folder: Where it was saved. One that has been served comes with its events, course changes and erasures,
            and follows the arms of any experiment that is running there.
        database: The URL of the service's PostgreSQL database, if it has one. By default, COURSEWISE_DATABASE.
    """
    return Model(*open_record(Path(folder), journal_of(Path(folder), database)), warns_of_arms=True)
