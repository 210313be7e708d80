"""What every method starts from. Each costly part is built once."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import polars as pl

from coursewise.curriculum.advice import stated_advice
from coursewise.curriculum.levels import ENTRY
from coursewise.curriculum.orders import followed_orders
from coursewise.curriculum.titles import find_selective
from coursewise.data.arrays import Bools, Floats, Ints
from coursewise.data.dataset import Dataset
from coursewise.data.histories import Histories, places_in
from coursewise.data.links import Links
from coursewise.knowledge import Knowledge
from coursewise.metrics import hits_of
from coursewise.progress import stage
from coursewise.ranking.pipeline import rank
from coursewise.ranking.request import Request
from coursewise.ranking.scorer import Scorer, order_of
from coursewise.ranking.suitability import build_guide, may_be_lowered
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.learners import Learners
from coursewise.settings import Settings
from coursewise.signals.base import CatalogueSources
from coursewise.signals.co_enrolments import count_co_enrolments
from coursewise.signals.habits import find_habits
from coursewise.signals.popularity import popular_now
from coursewise.signals.sums import CourseSums
from coursewise.training.folds import Fold, plan_folds
from coursewise.training.from_text import FromText
from coursewise.training.log import Log

T = TypeVar("T")

PRIOR_WEIGHT = 1e-4  # small enough that popularity only orders what the history says nothing about
_SELECTIVE = 0.1  # requirements name an honours track beside the usual course, so it only seems as central


@dataclass(frozen=True)
class Job:
    data: Dataset
    settings: Settings
    catalogue: Catalogue
    learners: Learners
    log: Log

    @property
    def course_count(self) -> int:
        return len(self.data.courses)

    @property
    def whole(self) -> Fold:
        """The fold that holds nothing out."""
        return Fold(np.nan if self.learners.now is None else self.learners.now)

    def folds(self, count: int) -> list[Fold]:
        return plan_folds(self.log.sample, self.whole.now, self.settings.seed, count)

    @cached_property
    def knowledge(self) -> Knowledge:
        """This thread runs the parts that are mostly Python, and a helper those that release the GIL."""
        courses, curriculum, outline = self.data.courses, self.catalogue.curriculum, self.catalogue.outline
        taken = self.log.sample.taken()
        taken = taken.keep(np.bincount(taken.courses)[taken.courses] > 1)  # for privacy, one taker counts as none
        takers = np.bincount(taken.courses, minlength=len(courses)).astype(np.int32)
        with ThreadPoolExecutor(1) as helper:
            orders = helper.submit(followed_orders, taken, takers)
            co_enrolments = helper.submit(count_co_enrolments, taken, len(courses))
            stated, habits = stated_advice(courses, curriculum, takers), find_habits(taken, outline)
            text = FromText(self.catalogue, self.data.triples, self.settings, stated, orders.result())
            lowered = may_be_lowered(build_guide(outline, curriculum, takers, stated, stated, habits))
            comes_after = stated
            if text.is_needed_for_lists(lowered):
                with stage("Reading the course text"):
                    comes_after = text.advice()
        later = partial(text.advice), partial(text.content), partial(text.search), partial(text.graph)
        return Knowledge(takers, co_enrolments.result(), habits, comes_after, *later)

    @cached_property
    def sources(self) -> CatalogueSources:
        return self.knowledge.sources(self.catalogue.curriculum)

    def sources_given(self, takers: Ints) -> CatalogueSources:
        """For a fold, with its own counts: where a text names a title that courses share, the most taken are meant."""
        curriculum = self.catalogue.curriculum
        return self.knowledge.sources(curriculum, stated_advice(self.data.courses, curriculum, takers))

    def beside_knowledge(self, work: Callable[[], T]) -> T:
        """Run `work`, which must not read `knowledge`, on another core while that is built."""
        with stage("Learning from the enrolments"), ThreadPoolExecutor(1) as helper:
            result = helper.submit(copy_context().run, work)  # the context holds the progress display
            self.knowledge  # noqa: B018
            return result.result()

    def scorer(self, sums: CourseSums, links: Links, weight: float = PRIOR_WEIGHT, resemblance: float = 0) -> Scorer:
        """A first stage of `links`, over a prior: what is popular now or, without enrolments, foundations."""
        popular = popular_now(sums)
        founding = self.catalogue.outline.dependants + (self.catalogue.outline.levels == ENTRY) / 2
        founding[find_selective(self.catalogue.courses["title"]).to_numpy()] *= _SELECTIVE
        prior: Floats = (popular if popular.any() else founding).astype(np.float32)
        prior *= weight / max(prior.max(), 1e-9)
        return Scorer(prior, order_of(prior, self.catalogue.ids), links, resemblance)

    def top_ten_hits(self, scorer: Scorer, past: Histories, learners: Ints, courses: Ints) -> Bools:
        """Which places of each history's list hold a held-out course, when `learners[i]` took `courses[i]`."""
        anything = Request(np.ones(self.course_count, bool), include_locked=True)
        return hits_of(rank(scorer, self.catalogue.curriculum, past, anything, 10).courses, learners, courses)

    def pair_rows(self, pairs: pl.DataFrame) -> Ints:
        """A row for each pair: the learner (-1 if unknown), the course, and the label if the table has one."""
        learners = self.learners.rows_of(pairs["learner_id"])
        courses = places_in(pairs["course_id"], self.data.courses["course_id"])
        labels = [pairs["label"].to_numpy()] if "label" in pairs.columns else []
        return np.column_stack([learners, courses, *labels]).astype(np.int32)
