"""A fitted KGMRM, which scores any history by solving for the learner's vector with all else frozen."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from coursewise.data.arrays import Doubles, Floats, Ints
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.kernels import allocating_kernel, kernel, map_slices

MOST_NEWTON_STEPS = 20
CLOSE_ENOUGH = 1e-2  # in nats: what another step could still gain


@dataclass(frozen=True)
class Kgmrm:
    """A learner's vector is the likeliest one under the training loss, given a normal prior from the trained learners.

    It is solved for after the dense layers, where the problem is convex. The history supplies the positives, and a
    small weighted sample of the catalogue stands for the negatives.
    """

    course_vectors: Floats
    prior_mean: Floats
    prior_precision: Floats
    background: Ints  # ascending rows of the catalogue
    background_shares: Floats
    negatives: int  # for each positive

    def score(self, histories: Histories) -> Floats:
        """The logit of each learner taking each course. An empty history scores as the average learner."""
        scores = np.empty((len(histories), len(self.course_vectors)), np.float32)

        def fill(start: int, stop: int) -> None:
            # One product a learner, since BLAS rounds a row differently in batches of different sizes.
            for row, vector in enumerate(self.learner_vectors(histories.between(start, stop)), start):
                np.dot(self.course_vectors, vector, out=scores[row])

        map_slices(fill, len(histories), 128)
        return scores

    def learner_vectors(self, histories: Histories) -> Floats:
        count = len(self.background)
        places = np.searchsorted(self.background, histories.courses).clip(max=count - 1)
        taken = self.background[places] == histories.courses
        shares = np.tile(self.background_shares, (len(histories), 1))
        shares[histories.owners[taken], places[taken]] = 0
        evidence = np.bincount(histories.owners, histories.evidence, len(histories))
        shares *= (self.negatives * evidence / np.maximum(shares.sum(axis=1), 1e-9))[:, None]
        # A negative is a positive with its vector reversed.
        positives, negatives = self.course_vectors[histories.courses], -self.course_vectors[self.background]
        solved = np.tile(self.prior_mean, (len(histories), 1))
        for row in np.flatnonzero(evidence):
            span = slice(histories.starts[row], histories.starts[row + 1])
            examples = np.concatenate([positives[span], negatives]).T.copy()
            weights = np.concatenate([histories.evidence[span], shares[row]])
            _solve(solved[row], examples, weights, self.prior_precision.copy())
        return solved

    def with_added(self, neighbours: Links) -> Self:
        """With a course for each row of `neighbours`. It starts from the mean of its known neighbours, or of all."""
        known = self.course_vectors
        alike = (neighbours.row(row)[0] for row in range(len(neighbours)))
        alike = (courses[courses < len(known)] for courses in alike)
        means = [(known[courses] if len(courses) else known).mean(axis=0) for courses in alike]
        return replace(self, course_vectors=np.vstack([known, *means]))


@allocating_kernel
def _solve(vector: Floats, examples: Floats, weights: Floats, precision: Floats) -> None:
    """Newton's method for logistic regression on the columns of `examples`, from `vector`, the prior's mean."""
    size, count = examples.shape
    moved, logits = np.zeros(size, np.float32), np.zeros(count, np.float32)
    misses, curves, changes = np.empty_like(logits), np.empty_like(logits), np.empty_like(logits)
    hessian, step = np.empty((size, size)), np.empty(size)
    for a in range(size):
        for i in range(count):
            logits[i] += vector[a] * examples[a, i]
    for _ in range(MOST_NEWTON_STEPS):
        for i in range(count):
            miss = np.float32(1) / (np.float32(1) + np.exp(logits[i]))
            misses[i], curves[i] = weights[i] * miss, weights[i] * miss * (np.float32(1) - miss)
        for a in range(size):
            step[a] = _dot(examples[a], misses) - _dot(precision[a], moved)
            for i in range(count):
                changes[i] = examples[a, i] * curves[i]
            for b in range(a, size):
                hessian[a, b] = precision[a, b] + _dot(changes, examples[b])
        gain = _eliminate(hessian, step)
        for i in range(count):
            changes[i] = 0
        for a in range(size):
            for i in range(count):
                changes[i] += np.float32(step[a]) * examples[a, i]
        # This damping never raises a logistic loss (Bach, 2010), so no line search is needed.
        largest = 1e-9
        for change in changes:
            largest = max(largest, abs(float(change)))
        length = np.float32(np.log1p(largest) / largest)
        for a in range(size):
            moved[a] += length * step[a]
            vector[a] += length * step[a]
        for i in range(count):
            logits[i] += length * changes[i]
        if gain < CLOSE_ENOUGH:
            break


@kernel
def _dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def _eliminate(upper: Doubles, values: Doubles) -> float:
    """Solve a symmetric system in place, and return `values · solution / 2`. Numba's own solver would load SciPy."""
    gain = 0.0
    for a in range(len(values)):
        gain += values[a] ** 2 / upper[a, a] / 2
        for b in range(a + 1, len(values)):
            factor = upper[a, b] / upper[a, a]
            values[b] -= factor * values[a]
            for c in range(b, len(values)):
                upper[b, c] -= factor * upper[a, c]
    for a in range(len(values) - 1, -1, -1):
        for b in range(a + 1, len(values)):
            values[a] -= upper[a, b] * values[b]
        values[a] /= upper[a, a]
    return gain
