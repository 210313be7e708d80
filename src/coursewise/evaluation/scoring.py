"""From each method's results, case by case, to the figures that compare them."""

from collections.abc import Callable, Mapping
from itertools import permutations
from typing import TypeVar

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Doubles, Ints
from coursewise.evaluation.results import Chart, Scores, Standing
from coursewise.metrics import Estimate, coverage, interval

T = TypeVar("T")


def standing_of(values: Mapping[str, Doubles], groups: Ints | None = None) -> Standing:
    """Compare methods by their values on the same cases. `groups` marks cases that belong to one learner."""
    scores = {method: interval(cases, groups) for method, cases in values.items()}
    leads: dict[str, Scores] = {method: {} for method in values}
    for method, other in permutations(values, 2):
        leads[method][other] = interval(values[method] - values[other], groups)
    count = len(next(iter(values.values())) if groups is None else np.unique(groups))
    return Standing(count, dict(sorted(scores.items(), key=lambda item: -item[1].mean)), leads)


def means(measure: Callable[[T], Doubles], results: Mapping[str, T]) -> Scores:
    return {method: interval(measure(result)) for method, result in results.items()}


def coverages(ranked: Mapping[str, Ints], courses: pl.DataFrame) -> Scores:
    """Coverage grows with the number of lists, so it has no interval."""
    offered = int((~courses["hidden"]).sum())
    return {method: Estimate(coverage(table, offered), np.nan, np.nan) for method, table in ranked.items()}


def chart_at_k(name: str, measure: Callable[[Bools], Doubles], hits: Mapping[str, Bools]) -> Chart:
    """The mean of `measure` for every shorter list too."""
    lengths = range(1, next(iter(hits.values())).shape[1] + 1)
    lines = {
        method: ([float(k) for k in lengths], [float(measure(found[:, :k]).mean()) for k in lengths])
        for method, found in hits.items()
    }
    return Chart(f"{name} at K", "K, the length of the list", name, lines)
