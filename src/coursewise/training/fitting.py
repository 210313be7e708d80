"""`fit`: choose the method that the data can carry, train it, and assemble the model."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from coursewise import splits
from coursewise.data.dataset import ENROLMENT_ORDER, ENROLMENT_SCHEMA, Dataset
from coursewise.data.histories import index_enrolments
from coursewise.data.states import STATE_TYPE, State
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
from coursewise.training.log import local_log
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
    chosen = check_settings(settings, method=method, seed=seed)
    learners = index_learners(data, chosen)
    catalogue = Catalogue(data.courses, build_curriculum(data.courses))
    log = local_log(learners.ids, learners.histories, len(data.courses))
    return run_job(Job(data, chosen, catalogue, learners, log), len(data.enrolments))


def index_learners(data: Dataset, settings: Settings) -> Learners:
    ids, histories = index_enrolments(_with_staff(data), data.courses["course_id"], settings.liked_from)
    liked = histories if histories.evidence.all() else histories.keep(histories.evidence > 0)
    now = end_of(liked)
    return Learners(ids, histories, not len(liked.courses) or splits.has_order(liked), None if np.isnan(now) else now)


def run_job(job: Job, enrolments: int) -> Model:
    sample, settings = job.log.sample, job.settings
    if settings.method in _COLLABORATIVE and np.bincount(sample.owners, sample.evidence > 0, 1).max() < 2:
        why = "No learner has two courses" if enrolments else "There are no enrolments"
        trained = replace(train_content(job), notes=(f"{why}, so this model uses course content alone.",))
    else:
        trained = METHODS[settings.method](job)
    notes = (*job.catalogue.curriculum.notes, *trained.notes)
    for note in notes:
        logger.warning(note)
    if trained.penalty is not None:
        settings = settings.model_copy(update={"penalty": tuple(map(float, trained.penalty))})
    learners = len(job.learners.ids)
    summary = Summary(
        trained.method, job.course_count, learners, enrolments, notes, trained.validation, trained.importance
    )
    core = Core(job.catalogue, job.learners, trained.scorer, summary, settings.model_dump())
    return Model(Parts(core, lambda: job.knowledge, cache(lambda: calibrate(job, trained)), lambda: job.data))


def _with_staff(data: Dataset) -> pl.DataFrame:
    """The enrolments, with a row for each course that someone teaches, so that it is never offered to them."""
    if data.staff.is_empty():
        return data.enrolments
    pair = ["learner_id", "course_id"]
    teaching = data.staff.join(data.enrolments, on=pair, how="anti").with_columns(
        state=pl.lit(State.TEACHING, STATE_TYPE)
    )
    # A teacher who once took the course keeps any credit for it.
    also_enrolled = pl.struct(pair).is_in(data.staff.to_struct().implode())
    open_again = pl.col("state").is_in([State.VIEWED, State.FAILED, State.DROPPED])
    state = pl.when(also_enrolled & open_again).then(pl.lit(State.TEACHING, STATE_TYPE)).otherwise("state")
    rows = pl.concat([data.enrolments.with_columns(state=state), teaching], how="diagonal")
    return rows.select(ENROLMENT_SCHEMA.names()).sort(ENROLMENT_ORDER)
