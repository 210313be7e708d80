"""The models that the two papers compare themselves with: CKE, DKN and an LSTM. They are never saved or served."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from coursewise.data.arrays import Floats, Ints
from coursewise.data.dataset import Dataset
from coursewise.data.histories import index_enrolments
from coursewise.errors import InputError, did_you_mean, require_extra

BASELINES = ("cke", "dkn", "lstm")


@dataclass(frozen=True)
class Baseline:
    learner_ids: pl.Series
    score_rows: Callable[[Ints], Floats]  # of `learner_ids`; -1 is a learner with no history
    vectors: Floats | None = None  # lstm alone: one of unit length for each course

    def score(self, learner_ids: pl.Series) -> Floats:
        """A score for each learner and course: a logit from cke and dkn, a mean cosine from lstm."""
        from coursewise.evaluation.baselines.inputs import learner_rows

        return self.score_rows(learner_rows(learner_ids, self.learner_ids))


def fit_baseline(name: str, data: Dataset, seed: int = 0) -> Baseline:
    """Train on a GPU where there is one. Only on a CPU does a seed repeat a fit to the last digit."""
    if name not in BASELINES:
        raise InputError(f"There is no baseline called {name!r}.{did_you_mean(name, BASELINES)}")
    require_extra("neural", "torch", f"The method {name}")
    from coursewise.evaluation.baselines import cke, dkn, inputs, lstm

    if name == "lstm":
        learner_ids, histories = index_enrolments(data.enrolments, data.courses["course_id"])
        vectors = lstm.fit_lstm(data.courses, lstm.LstmSettings(), seed)
        return Baseline(learner_ids, lstm.history_scorer(vectors, histories), vectors)
    task = inputs.task_of(data, seed)
    if name == "cke":
        return Baseline(task.learner_ids, cke.fit_cke(task, cke.CkeSettings(), seed))
    return Baseline(task.learner_ids, dkn.fit_dkn(task, dkn.DknSettings(), seed))
