"""Fit the curve from scores to probabilities, on pairs that are set aside before a method learns anything."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import isotonic_regression

from coursewise.data.arrays import Bools, Doubles, Floats, Ints, Offsets
from coursewise.data.histories import Histories
from coursewise.metrics import share_below
from coursewise.ranking.calibration import Calibration
from coursewise.ranking.pipeline import score_pairs
from coursewise.ranking.scorer import Scorer
from coursewise.training.folds import Fold, holds
from coursewise.training.job import Job

SPARED_SHARE = 0.2  # of the pairs or learners, for a method that must then do without them
MOST_LEARNERS = 2000  # whose enrolments are set aside
_POINTS = 200  # that are kept of the curve
_TILT = 0.001  # the share of a straight line in the curve, which keeps the order of scores where it would be level


@dataclass(frozen=True)
class CalibrationSet:
    """Pairs are rows of learner, course and label."""

    histories: Histories  # which the learners of `pairs` are rows of
    pairs: Ints
    from_labels: bool
    fold: Fold  # the log without these pairs
    other_pairs: Ints  # the validation pairs that a method may learn from or stop on

    @property
    def positives(self) -> Ints:
        return self.pairs[self.pairs[:, 2] > 0]


def set_aside(job: Job, share: float) -> CalibrationSet:
    """A `share` of the validation pairs if they hold both labels, else of the learners' held-out enrolments."""
    random, histories = np.random.default_rng(job.settings.seed), job.learners.histories
    pairs = job.pair_rows(job.data.validation)
    if len(pairs):
        # A pair that is also an enrolment would find its answer in the signals.
        pairs = pairs[~holds(histories.keep(histories.evidence == 1), pairs[:, 0], pairs[:, 1])]
    by_label = [np.flatnonzero(pairs[:, 2] == label) for label in (0, 1)]
    if all(map(len, by_label)):
        chosen = np.concatenate([_some(rows, share, random) for rows in by_label])
        return CalibrationSet(histories, pairs[chosen], True, job.whole, np.delete(pairs, chosen, axis=0))

    rows = np.sort(_some(np.flatnonzero(job.log.sample.lengths > 1), share, random)[:MOST_LEARNERS])
    ids, whole = job.log.ids.gather(rows), job.log.sample.select(rows)
    fold = replace(job.folds(1)[0], learners=ids)
    past, future = fold.split(ids, whole)
    drawn = random.integers(job.course_count, size=len(future.courses), dtype=np.int32)
    positives = np.column_stack([future.owners, future.courses, np.ones_like(drawn)])
    negatives = np.column_stack([future.owners, drawn, np.zeros_like(drawn)])[~holds(whole, future.owners, drawn)]
    return CalibrationSet(past, np.vstack([positives, negatives]), False, fold, pairs)


def calibrate(scorer: Scorer, aside: CalibrationSet) -> Calibration:
    """`scorer` must not have learned from the pairs."""
    learners, courses, labels = aside.pairs.T
    if not len(labels):
        return Calibration(np.zeros(1), np.full(1, 0.5), aside.from_labels)
    scores = score_pairs(scorer, aside.histories, learners, courses)
    return Calibration(*_fit_curve(scores, labels > 0), aside.from_labels)


def _some(rows: Offsets, share: float, random: np.random.Generator) -> Offsets:
    return random.permutation(rows)[: int(np.ceil(share * len(rows)))]


def _fit_curve(scores: Floats, labels: Bools) -> tuple[Doubles, Doubles]:
    """Isotonic regression over bins of equal size, joined by straight lines.

    It works on the scores' percentiles, so that the scale of a method's scores does not matter.
    """
    percentiles = share_below(scores, scores)
    count = max(int(len(scores) ** (1 / 3)), 2)
    bins = np.unique((percentiles * count).astype(int), return_inverse=True)[1]
    sizes = np.bincount(bins)
    fitted = isotonic_regression(_shrunk((np.bincount(bins, labels) + 0.5) / (sizes + 1), sizes), weights=sizes)
    # One point for each level run, so that the curve always rises.
    runs = fitted.blocks[:-1]
    centres = np.add.reduceat(np.bincount(bins, percentiles), runs) / np.add.reduceat(sizes, runs)
    rates = fitted.x[runs]
    points = np.unique(np.quantile(scores, np.linspace(0, 1, _POINTS), method="nearest"))
    at = share_below(points, scores)
    curve = (1 - _TILT) * np.interp(at, centres, rates) + _TILT * np.interp(at, (0, 1), rates[[0, -1]])
    return points.astype(np.float64), curve


def _shrunk(rates: Doubles, sizes: Offsets) -> Doubles:
    """The bins' rates, drawn towards their mean by the share of their spread that chance would explain."""
    mean = np.average(rates, weights=sizes)
    spread, chance = sizes @ (rates - mean) ** 2, (rates * (1 - rates)).sum()
    shrunk: Doubles = mean + (rates - mean) * max(1 - chance / max(spread, 1e-12), _TILT)
    return shrunk
