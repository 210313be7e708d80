"""A trained method, calibrated and measured on the pairs that were set aside."""

from dataclasses import dataclass, field

import numpy as np

from coursewise.data.links import Links
from coursewise.methods.linear import Penalty
from coursewise.ranking.calibration import Calibration
from coursewise.ranking.scorer import Scorer
from coursewise.training.calibrating import CalibrationSet, calibrate
from coursewise.training.job import Job


@dataclass(frozen=True)
class Trained:
    method: str
    scorer: Scorer
    calibration: Calibration
    validation: dict[str, float]
    penalty: Penalty | None = None
    notes: tuple[str, ...] = ()
    importance: dict[str, float] = field(default_factory=dict)


def assessed(job: Job, method: str, scorer: Scorer, held_out: Scorer, aside: CalibrationSet) -> Trained:
    """`held_out` is the same method as `scorer`, fitted without the pairs in `aside`."""
    return Trained(method, scorer, calibrate(held_out, aside), _hit_rates(job, held_out, aside))


def _hit_rates(job: Job, scorer: Scorer, aside: CalibrationSet) -> dict[str, float]:
    """The share of learners with a held-out course in their top ten, beside the same for popularity alone."""
    learners, courses, _ = aside.positives.T
    if aside.from_labels or not len(learners):
        return {}
    popular, checked = Scorer(scorer.prior, scorer.order, Links.empty(job.course_count)), len(np.unique(learners))
    rates = {
        name: float(job.top_ten_hits(one, aside.histories, learners, courses).any(axis=1).sum() / checked)
        for name, one in (("hit_rate", scorer), ("popular_hit_rate", popular))
    }
    return rates | {"learners": checked}
