"""The models that the two papers compare themselves with: CKE, DKN and an LSTM. They are never saved or served."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from coursewise.data.arrays import Floats, Ints
from coursewise.data.dataset import Dataset
from coursewise.errors import InputError, did_you_mean, require_extra
from coursewise.recommender.learners import Learners
from coursewise.settings import Settings, check_settings
from coursewise.training.fitting import plan_job

BASELINES = ("cke", "dkn", "lstm")


@dataclass(frozen=True)
class Baseline:
    learners: Learners
    score_rows: Callable[[Ints], Floats]  # of `learners`; -1 is a learner with no history
    vectors: Floats | None = None  # lstm alone: one of unit length for each course

    def score(self, learner_ids: pl.Series) -> Floats:
        """A score for each learner and course: a logit from cke and dkn, a mean cosine from lstm."""
        return self.score_rows(self.learners.rows_of(learner_ids))


def fit_baseline(name: str, data: Dataset, settings: Settings | None = None) -> Baseline:
    """Train on a GPU where there is one. Only on a CPU does a seed repeat a fit to the last digit."""
    if name not in BASELINES:
        raise InputError(f"There is no baseline called {name!r}.{did_you_mean(name, BASELINES)}")
    require_extra("neural", "torch", f"The method {name}")
    from coursewise.evaluation.baselines import cke, dkn, inputs, lstm

    job = plan_job(data, check_settings(settings))
    seed = job.settings.seed
    if name == "lstm":
        vectors = lstm.fit_lstm(data.courses, lstm.LstmSettings(), seed)
        return Baseline(job.learners, lstm.history_scorer(vectors, job.learners.histories), vectors)
    if name == "cke":
        return Baseline(job.learners, cke.fit_cke(inputs.task_of(job), cke.CkeSettings(), seed))
    return Baseline(job.learners, dkn.fit_dkn(inputs.task_of(job), dkn.DknSettings(), seed))
