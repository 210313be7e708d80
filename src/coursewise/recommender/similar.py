"""The courses most like one course, or like each."""

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Ints
from coursewise.explain.evidence import similar_evidence
from coursewise.explain.wording import Language
from coursewise.ranking.lookup import Among, most_similar
from coursewise.ranking.shortlist import Lists
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.results import Recommendation, lists_frame, page_of, recommendations
from coursewise.recommender.rules import Rules, allowed_by, check_length


def similar(
    fitted: Fitted, course_id: str, k: int, offset: int, language: Language | None, rules: Rules
) -> list[Recommendation]:
    row = fitted.catalogue.row_named(course_id)
    catalogue, allowed = fitted.catalogue, allowed_by(fitted.catalogue, rules)
    rows, scores = page_of(_most_similar(fitted, np.array([row], np.int32), check_length(k, offset), allowed), offset)
    groups = catalogue.curriculum.groups
    listable = allowed & (groups != groups[row])
    evidence = similar_evidence(fitted.facts(), row, rows)
    return recommendations(catalogue, rows, scores, evidence, language, listable=listable)


def similar_all(fitted: Fitted, k: int, rules: Rules) -> pl.DataFrame:
    ids, allowed = fitted.catalogue.courses["course_id"], allowed_by(fitted.catalogue, rules)
    lists = _most_similar(fitted, np.arange(len(ids), dtype=np.int32), check_length(k), allowed)
    return lists_frame(ids, lists, ids.alias("similar_id"))


def _most_similar(fitted: Fitted, rows: Ints, k: int, allowed: Bools) -> Lists:
    curriculum, text = fitted.catalogue.curriculum, fitted.knowledge.content.text
    among = Among(fitted.scorer.first_order, allowed, fitted.catalogue.outline.repeats)
    return most_similar(fitted.similarities, text, rows, curriculum, among, k)
