"""Measures of lists and of predictions, and their intervals.

`ranked` is a table of catalogue rows, one list a line, padded with -1. `hits` marks its wanted entries, and `wanted`
counts each line's wanted courses. K is the table's width: pass `hits[:, :k]` for a smaller one.
"""

from dataclasses import dataclass

import numpy as np

from coursewise.data.arrays import Bools, Doubles, Floats, Ints, Offsets, pair_keys, unit_rows

_LISTS_AT_ONCE = 4096


def hits_of(ranked: Ints, lines: Ints | Offsets, courses: Ints) -> Bools:
    """Which entries of `ranked` are wanted, when line `lines[i]` wants `courses[i]`."""
    return np.isin(pair_keys(np.arange(len(ranked))[:, None], ranked), pair_keys(lines, courses))


def precision(hits: Bools) -> Doubles:
    share: Doubles = hits.mean(axis=1)
    return share


def recall(hits: Bools, wanted: Ints | Offsets) -> Doubles:
    share: Doubles = hits.sum(axis=1) / np.maximum(wanted, 1)
    return share


def ndcg(hits: Bools, wanted: Ints | Offsets) -> Doubles:
    discounts = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    gain: Doubles = hits @ discounts / np.cumsum(discounts)[np.clip(wanted, 1, len(discounts)).astype(int) - 1]
    return gain


def coverage(ranked: Ints, courses: int) -> float:
    """The share of `courses` that appear in some list."""
    return np.count_nonzero(np.bincount(ranked[ranked >= 0])) / max(courses, 1)


def diversity(ranked: Ints, vectors: Floats) -> Doubles:
    """Each list's mean cosine distance between two of its courses; NaN where it has fewer than two."""
    units = unit_rows(vectors)
    units = np.vstack([units, np.zeros_like(units[:1])])  # padding reads this last row
    # The square of a sum holds every pair's product, and each vector's own square.
    alike = -np.square(units).sum(axis=1)[ranked].sum(axis=1, dtype=np.float64)
    for start in range(0, len(ranked), _LISTS_AT_ONCE):
        block = slice(start, start + _LISTS_AT_ONCE)
        alike[block] += np.square(sum(units[column] for column in ranked[block].T)).sum(axis=1)
    lengths = (ranked >= 0).sum(axis=1)
    return 1 - _ratio(alike, lengths * (lengths - 1))


def popularity_bias(ranked: Ints, enrolments: Ints | Offsets) -> Doubles:
    """Each list's mean percentile of popularity: 0.5 at random, near 1 for the most taken; NaN for an empty list."""
    percentiles = np.append(share_below(enrolments, enrolments), 0)
    return _ratio(percentiles[ranked].sum(axis=1), (ranked >= 0).sum(axis=1))


def auc(labels: Bools, scores: Floats | Doubles) -> float:
    """The chance that a positive outscores a negative, a tie counting half; NaN without both kinds."""
    return float(auc_parts(labels, scores).mean()) if len(labels) else np.nan


def auc_parts(labels: Bools, scores: Floats | Doubles) -> Doubles:
    """A value a pair, whose mean is the AUC and whose `interval` is that of DeLong et al. (1988)."""
    positive = labels.astype(bool)
    if positive.all() or not positive.any():
        return np.full(len(labels), np.nan)
    wins = np.empty(len(labels))
    wins[positive] = share_below(scores[positive], scores[~positive])
    wins[~positive] = 1 - share_below(scores[~positive], scores[positive])
    area, share = wins[positive].mean(), positive.mean()
    parts: Doubles = area + (wins - area) / np.where(positive, share, 1 - share)
    return parts


def accuracy(labels: Bools, probabilities: Floats | Doubles, threshold: float = 0.5) -> float:
    return float(np.mean((probabilities >= threshold) == labels))


def best_threshold(labels: Bools, scores: Floats | Doubles) -> float:
    """The threshold with the highest accuracy: halfway between two scores, or infinite if one answer suits all."""
    values, places = np.unique(scores.astype(np.float64), return_inverse=True)
    thresholds = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
    gains = np.append(0, np.cumsum(np.bincount(places, np.where(labels, -1, 1))))
    return float(thresholds[gains.argmax()])


def roc(labels: Bools, scores: Floats | Doubles) -> tuple[Doubles, Doubles]:
    """The false and the true positive rate at every threshold, from (0, 0) to (1, 1)."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    true = np.append(0, np.cumsum(labels[order])[ends])
    false = np.append(0, ends + 1) - true
    return false / max(false[-1], 1), true / max(true[-1], 1)


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval. What the data cannot give is NaN."""

    mean: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


def interval(values: Doubles, groups: Ints | Offsets | None = None) -> Estimate:
    """Student's interval for the mean of `values`, leaving out NaN. Pass a difference for a paired comparison.

    Values of one group, such as one learner's, are not taken to be independent.
    """
    from scipy.special import stdtrit

    known = ~np.isnan(values)
    if not known.any():
        return Estimate(np.nan, np.nan, np.nan)
    mean = float(values[known].mean())
    errors = values[known] - mean
    if groups is not None:
        errors = np.bincount(np.unique(groups[known], return_inverse=True)[1], errors).astype(float)
    free = len(errors) - 1
    margin = stdtrit(free, 0.975) * np.sqrt(errors @ errors * (free + 1) / free) / known.sum() if free else np.nan
    return Estimate(mean, mean - float(margin), mean + float(margin))


def share_below(values: Floats | Doubles | Ints | Offsets, among: Floats | Doubles | Ints | Offsets) -> Doubles:
    """The share of `among` that is below each value, a tie counting half."""
    ordered = np.sort(among)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / (2 * len(among))


def _ratio(sums: Doubles, counts: Offsets) -> Doubles:
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)
