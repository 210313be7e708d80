"""Fit the curve from scores to probabilities."""

import numpy as np
from scipy.optimize import isotonic_regression

from coursewise.data.arrays import Bools, Floats, pair_keys
from coursewise.progress import stage
from coursewise.ranking.calibration import Calibration
from coursewise.ranking.pipeline import score_pairs
from coursewise.training.job import Job
from coursewise.training.methods import Trained
from coursewise.training.penalty import validation_sample

MOST_POINTS = 30
_PAIRS_A_POINT = 100


def calibrate(job: Job, trained: Trained) -> Calibration:
    """On the validation pairs if they hold both labels, else on held-out enrolments and as many sampled negatives."""
    with stage("Calibrating probabilities"):
        pairs = job.pair_rows(job.data.validation)
        if len(np.unique(pairs[:, 2])) == 2:
            scores = score_pairs(trained.scorer, job.learners.histories, pairs[:, 0], pairs[:, 1])
            return _fit_curve(scores, pairs[:, 2] > 0, from_labels=True)
        past, future = validation_sample(job, job.folds(1)[0])
        if not len(past):
            return _fit_curve(np.empty(0, np.float32), np.empty(0, bool), from_labels=False)
        drawn = np.random.default_rng(job.settings.seed).integers(job.course_count, size=len(future.courses))
        known = np.concatenate([pair_keys(one.owners, one.courses) for one in (past, future)])
        free = ~np.isin(pair_keys(future.owners, drawn), known)
        learners = np.concatenate([future.owners, future.owners[free]])
        courses = np.concatenate([future.courses, drawn[free]], dtype=np.int32)
        scores = score_pairs(trained.held_out(), past, learners, courses)
        return _fit_curve(scores, np.arange(len(scores)) < len(future.courses), from_labels=False)


def _fit_curve(scores: Floats, labels: Bools, from_labels: bool) -> Calibration:
    """Isotonic regression over bins of equal size, joined by straight lines."""
    if not len(scores):
        return Calibration(np.zeros(1), np.full(1, 0.5), from_labels)
    points = int(np.clip(len(scores) // _PAIRS_A_POINT, 2, MOST_POINTS))
    edges = np.quantile(scores, np.arange(1, points) / points)
    bins = np.unique(np.searchsorted(edges, scores), return_inverse=True)[1]
    sizes = np.bincount(bins)
    fitted = isotonic_regression((np.bincount(bins, labels) + 0.5) / (sizes + 1), weights=sizes)
    # One point for each flat run, so that the curve always rises.
    runs = fitted.blocks[:-1]
    centres = np.add.reduceat(np.bincount(bins, scores), runs) / np.add.reduceat(sizes, runs)
    return Calibration(centres, fitted.x[runs], from_labels)
