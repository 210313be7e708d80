"""Choose the method that the data can carry, train it, and assemble the fitted arrays."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from coursewise import splits
from coursewise.curriculum.build import build_curriculum
from coursewise.curriculum.programmes import compile_programmes
from coursewise.data.dataset import Dataset
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.fitted import Fitted, Summary
from coursewise.recommender.learners import index_learners
from coursewise.settings import Method, Settings
from coursewise.training.blend import train_blend
from coursewise.training.folds import end_of
from coursewise.training.job import Job
from coursewise.training.log import local_log
from coursewise.training.methods import (
    train_content,
    train_kgmrm,
    train_linear,
    train_popular,
    train_published_text,
)
from coursewise.training.trained import Trained

logger = logging.getLogger(__name__)

METHODS: dict[Method, Callable[[Job], Trained]] = {
    "blend": train_blend,
    "linear": train_linear,
    "popular": train_popular,
    "content": train_content,
    "fusion": train_published_text,
    "tfidf": train_published_text,
    "word2vec": train_published_text,
    "fasttext": train_published_text,
    "kgmrm": train_kgmrm,
}
_COLLABORATIVE = ("blend", "linear", "kgmrm")


def plan_job(data: Dataset, settings: Settings) -> Job:
    learners = index_learners(data, settings.liked_from)
    log = local_log(learners.ids, learners.histories, len(data.courses))
    liked = log.sample.shown_interest()
    ordered, now = not len(liked.courses) or splits.has_order(liked), end_of(liked)
    learners = replace(learners, ordered=ordered, now=None if np.isnan(now) else now)
    return Job(data, settings, Catalogue.of(data.courses, build_curriculum(data.courses)), learners, log)


def run_job(job: Job) -> tuple[Fitted, Settings]:
    """The settings come back with what the fit searched for filled in."""
    enrolments = len(job.data.enrolments)
    sample, settings = job.log.sample, job.settings
    if settings.method in _COLLABORATIVE and np.bincount(sample.owners, sample.evidence > 0, 1).max() < 2:
        why = "No learner has two courses" if enrolments else "There are no enrolments"
        trained = replace(train_content(job), notes=(f"{why}, so this model uses course content alone.",))
    else:
        trained = METHODS[settings.method](job)
    for note in job.catalogue.curriculum.notes:
        logger.info(note)
    for note in trained.notes:
        logger.warning(note)
    notes = (*job.catalogue.curriculum.notes, *trained.notes)
    if trained.penalty is not None:
        settings = settings.model_copy(update={"penalty": tuple(map(float, trained.penalty))})
    learners = len(job.learners.ids)
    summary = Summary(
        trained.method, job.course_count, learners, enrolments, notes, trained.validation, trained.importance
    )
    programmes = compile_programmes(job.data.programmes, job.data.courses)
    parts = trained.scorer, job.knowledge, trained.calibration, summary, programmes
    return Fitted(job.catalogue, job.learners, *parts), settings
