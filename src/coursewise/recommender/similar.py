"""The courses most like one course, or like each."""

import numpy as np
import polars as pl

from coursewise.data.arrays import Ints
from coursewise.explain.evidence import similar_evidence
from coursewise.explain.wording import Language
from coursewise.ranking.lookup import most_similar
from coursewise.ranking.shortlist import Lists
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.results import Recommendation, lists_frame, page_of, recommendations
from coursewise.recommender.rules import Rules, allowed_by, check_length


def similar(
    fitted: Fitted, course_id: str, k: int, offset: int, language: Language | None, rules: Rules
) -> list[Recommendation]:
    row = fitted.catalogue.row(course_id)
    rows, scores = page_of(_most_similar(fitted, np.array([row], np.int32), check_length(k, offset), rules), offset)
    evidence = similar_evidence(fitted.knowledge, fitted.catalogue.ids, row, rows)
    return recommendations(fitted.catalogue, rows, scores, evidence, language)


def similar_all(fitted: Fitted, k: int, rules: Rules) -> pl.DataFrame:
    ids = fitted.catalogue.courses["course_id"]
    lists = _most_similar(fitted, np.arange(len(ids), dtype=np.int32), check_length(k), rules)
    return lists_frame(ids, lists, ids.alias("similar_id"))


def _most_similar(fitted: Fitted, rows: Ints, k: int, rules: Rules) -> Lists:
    allowed, groups = allowed_by(fitted.catalogue, rules), fitted.catalogue.curriculum.groups
    return most_similar(fitted.similarities, rows, fitted.scorer.first_order, allowed, groups, k)
