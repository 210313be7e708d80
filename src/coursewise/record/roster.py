"""The learners of a record as one fit sees them: their ids, histories, programmes and arms."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import polars as pl

from coursewise.data.histories import Histories
from coursewise.errors import InputError
from coursewise.explain.wording import Language
from coursewise.recommender.arms import Arm, Experiment, fitted_for, rules_for
from coursewise.recommender.catalogue import several
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.following import After
from coursewise.recommender.learners import rows_among
from coursewise.recommender.questions import Criteria, Question
from coursewise.recommender.rules import Rules, reusable
from coursewise.recommender.stated import States, Taken, stated_history, warn_of_unknown
from coursewise.record.fitting import methods_lacking
from coursewise.record.record import Record

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Roster:
    record: Record
    fitted: Fitted

    @cached_property
    def everyone(self) -> tuple[pl.Series, Histories]:
        return self.record.learners(self.fitted)

    @cached_property
    def due_dates(self) -> dict[str, dict[str, date | None]]:
        """The `programmes_of` each learner who has any."""
        return {one: own for one in self.fitted.learners.due_dates if (own := self.programmes_of(one))}

    @cached_property
    def experiment(self) -> Experiment | None:
        """The one that is running, once the method of each of its arms has been fitted."""
        running = self.record.journal.experiment
        return None if running is None or self.lacks_methods(running) else running

    def lacks_methods(self, experiment: Experiment) -> list[str]:
        return methods_lacking(experiment, self.record.export, self.fitted)

    def arm_of(self, learner: str | None) -> Arm | None:
        if learner is None or self.experiment is None:
            return None
        journal, spelt = self.record.journal, self.fitted.learners.spelling(learner)
        return None if journal.is_erased(spelt) else self.experiment.arm_of(spelt, journal.salt)

    def in_arm(self, arm: Arm | None) -> "Roster":
        """The same learners, as the fit of the arm's method sees them."""
        fitted = fitted_for(arm, self.fitted)
        return self if fitted is self.fitted else Roster(self.record, fitted)

    def programmes_of(self, learner: str | None) -> dict[str, date | None]:
        learners = self.fitted.learners
        if learner is None or not (own := learners.due_dates.get(spelt := learners.spelling(learner))):
            return {}
        return {} if self.record.journal.is_erased(spelt) else dict(own)

    def history(self, learner: str | None) -> Histories:
        if learner is None:
            return self.record.history(self.fitted, None)
        self.require_learners()
        return self.record.history(self.fitted, self.fitted.learners.spelling(learner))

    def question(
        self,
        learner: str | None,
        stated: tuple[Taken, Taken, States | None],
        interests: str,
        after: str | None,
        k: int,
        offset: int,
        language: Language | None,
        rules: Rules,
    ) -> Question:
        """What `Model.recommend` asks: for the learner's record with the `stated` courses, and as their arm has it."""
        arm = self.arm_of(learner)
        own = self.in_arm(arm)
        history, unknown = stated_history(own.fitted, own.history(learner), *stated)
        warn_of_unknown(unknown)
        start = None if after is None else After.of(own.fitted, after, history)
        rules, exposure = rules_for(arm, self.fitted, reusable(rules)), self.record.journal.exposure
        criteria = Criteria(own.fitted, rules, k, offset, interests, language, start, exposure)
        return Question(criteria, history, self.programmes_of(learner))

    def histories(self, ids: pl.Series) -> Histories:
        if len(ids):
            self.require_learners()
        if "everyone" not in vars(self):
            return self.record.histories(self.fitted, ids)
        known, histories = self.everyone
        return histories if ids is known else histories.select(rows_among(known, ids))

    def ids(self, learners: Iterable[object]) -> pl.Series:
        """As the export spells them."""
        if not isinstance(learners, pl.Series):
            learners = pl.Series(list(map(str, several(learners))), dtype=pl.String)
        return self.fitted.learners.spellings(learners.cast(pl.String).alias("learner_id"))

    def recipients(self, learners: Iterable[str] | None) -> pl.Series:
        """Each of `learners` once, or by default everyone."""
        if learners is not None:
            return self.ids(learners).unique(maintain_order=True)
        self.require_learners()
        known = self.everyone[0]
        # A newcomer may have a programme before any course.
        return pl.concat([known, self.ids(self.due_dates)]).unique().sort() if self.due_dates else known

    def warn_of_new(self, ids: pl.Series) -> None:
        without_courses = ids.filter(self.histories(ids).lengths == 0)
        if new := sum(not self.programmes_of(learner) for learner in without_courses):
            logger.warning("Learners not in the fitted data are treated as new: %d of %d.", new, len(ids))

    def require_learners(self) -> None:
        """A model without its learners must not pass off a starter list as theirs."""
        if self.fitted.summary.log is not None:
            raise InputError(
                "This model was fitted on a cluster and holds no learners. Give the history (--taken), "
                "or rank everyone with --all --cluster ADDRESS."
            )
