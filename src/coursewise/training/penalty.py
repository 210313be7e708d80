"""Choose the regressions' penalty from a small fixed list, on enrolments held out of the training data."""

import numpy as np

from coursewise import metrics
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.data.strongest import summed
from coursewise.methods.linear import Penalty, solve_regressions
from coursewise.ranking.scorer import Scorer
from coursewise.signals.sums import LogSums
from coursewise.training.folds import Fold
from coursewise.training.job import Job

PENALTIES = (Penalty(3, 1, 10, 0.3), Penalty(20, 1, 75, 0.3), Penalty(100, 1, 300, 0.3))
MOST_VALIDATED = 8000  # learners


def choose_penalty(job: Job, fold: Fold, sums: LogSums) -> tuple[Penalty, Links, dict[str, float]]:
    """The best penalty (or the one in the settings), its weights for the fold's `sums`, and what was measured."""
    choices = PENALTIES if job.settings.penalty is None else (Penalty(*job.settings.penalty),)
    solutions = [summed(*solution) for solution in solve_regressions(sums.pairs, choices)]
    past, future = _validation_sample(job, fold)
    if not len(past):
        return choices[0], solutions[0], {}
    gains = [_mean_ndcg(job, job.scorer(sums.courses, solution), past, future) for solution in solutions]
    best = int(np.argmax(gains))
    return choices[best], solutions[best], {"NDCG@10 of linear": gains[best]}


def _validation_sample(job: Job, fold: Fold) -> tuple[Histories, Histories]:
    """The past and the future of some learners who have both."""
    past, future = job.log.split(fold)
    rows = np.flatnonzero((future.lengths > 0) & (past.lengths > 0))
    rows = rows[:: len(rows) // MOST_VALIDATED + 1]
    return fold.visible(past.select(rows)), future.select(rows)


def _mean_ndcg(job: Job, scorer: Scorer, past: Histories, future: Histories) -> float:
    return float(metrics.ndcg(job.top_ten_hits(scorer, past, future.owners, future.courses), future.lengths).mean())
