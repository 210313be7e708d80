"""What requests return."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from coursewise.explain.evidence import Evidence
from coursewise.ranking.shortlist import Lists


@dataclass(frozen=True)
class Recommendation:
    course_id: str
    title: str
    score: float  # higher is better; comparable within one list
    reason: str
    evidence: Evidence
    check_eligibility: str = ""  # conditions that are not courses, such as standing or consent
    missing: str = ""  # what a locked course still requires


def lists_frame(owners: pl.Series, lists: Lists, course_ids: pl.Series) -> pl.DataFrame:
    """A row for each entry: its owner and course, under those series' names, then rank and score."""
    lines, places = np.nonzero(lists.courses >= 0)
    columns = [owners.gather(lines), course_ids.gather(lists.courses[lines, places])]
    return pl.DataFrame(columns).with_columns(rank=places.astype(np.int32) + 1, score=lists.scores[lines, places])
