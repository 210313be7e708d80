"""The result of `evaluate`, as a frame, as plain data and as a page."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import polars as pl

from coursewise.errors import InputError
from coursewise.evaluation.results import Comparison, Review
from coursewise.evaluation.verdict import verdict_of

_NO_ACCURACY = (
    "Accuracy was not measured: that takes learners with more than one course, or a column to judge similar courses by."
)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """One comparison for each question that the data can answer, the main one first."""

    courses: int
    learners: int
    enrolments: int
    k: int
    seed: int
    comparisons: tuple[Comparison, ...]
    review: Review

    def __repr__(self) -> str:
        return f"<Evaluation: {self.verdict}>"

    @property
    def verdict(self) -> str:
        """A few sentences that say which method did best, and whether its lead is clear."""
        return " ".join(line for comparison in self.comparisons for line in verdict_of(comparison)) or _NO_ACCURACY

    def table(self) -> pl.DataFrame:
        """One row for each question, method and measure: the mean, and its 95% interval where it has one."""
        rows = [
            (comparison.question, method, measure, scores[method])
            for comparison in self.comparisons
            for method in comparison.standing.scores
            for measure, scores in comparison.measures.items()
        ]
        rows += [("Faults", method, one.name, rate) for one in self.review.faults for method, rate in one.rates.items()]
        return pl.DataFrame(
            {"question": question, "method": method, "measure": measure, **asdict(estimate)}
            for question, method, measure, estimate in rows
        ).fill_nan(None)

    def to_dict(self) -> dict[str, Any]:
        """Everything, ready for JSON. What could not be estimated is None."""
        return {"verdict": self.verdict, **_without_nan(asdict(self))}

    def save_report(self, path: str | Path) -> None:
        """Write one self-contained HTML page to `path`."""
        from coursewise.evaluation.report import render

        try:
            Path(path).write_text(render(self), encoding="utf-8")
        except OSError as error:
            raise InputError(f"{path} could not be written: {error.strerror or error}.") from None


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value
