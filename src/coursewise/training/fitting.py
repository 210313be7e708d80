"""`fit`: choose the method that the data can carry, train it, and assemble the model."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from coursewise import splits
from coursewise.data.dataset import Dataset
from coursewise.errors import InputError
from coursewise.graph.curriculum import build_curriculum
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.learners import Learners
from coursewise.recommender.model import Model
from coursewise.recommender.parts import Core, Parts, Summary
from coursewise.settings import Method, Settings, check_settings
from coursewise.training.blend import train_blend
from coursewise.training.calibrating import calibrate
from coursewise.training.folds import end_of
from coursewise.training.job import Job
from coursewise.training.log import index_log, local_log
from coursewise.training.methods import (
    Trained,
    train_content,
    train_kgmrm,
    train_linear,
    train_popular,
    train_published_text,
)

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


def fit(
    data: Dataset,
    method: str | None = None,
    seed: int | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
) -> Model:
    """Fit a model to what `read` returned. `method` (by default "blend") and `seed` (0) override `settings`.

    Passing an earlier model's `settings` skips the search for them.
    """
    if not isinstance(data, Dataset):
        raise InputError("fit takes what coursewise.read returns, as in fit(read(courses=..., enrolments=...)).")
    return Model(run_job(plan_job(data, check_settings(settings, method=method, seed=seed))))


def plan_job(data: Dataset, settings: Settings) -> Job:
    ids, histories = index_log(data, settings.liked_from)
    log = local_log(ids, histories, len(data.courses))
    liked = log.sample.shown_interest()
    ordered, now = not len(liked.courses) or splits.has_order(liked), end_of(liked)
    learners = Learners(ids, histories, ordered, None if np.isnan(now) else now)
    return Job(data, settings, Catalogue(data.courses, build_curriculum(data.courses)), learners, log)


def run_job(job: Job) -> Parts:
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
    core = Core(job.catalogue, job.learners, trained.scorer, summary, settings.model_dump())
    return Parts(core, lambda: job.knowledge, cache(lambda: calibrate(job, trained)), lambda: job.data)
