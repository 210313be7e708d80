"""What to take next: for one history with reasons, or for many as a frame."""

from dataclasses import replace

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.errors import InputError
from coursewise.explain.reasons import explain_list
from coursewise.explain.wording import Language
from coursewise.ranking.pipeline import Request, rank
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.results import Recommendation, lists_frame, page_of, recommendations
from coursewise.recommender.rules import Rules, allowed_by, boost_of, check_length, diversity_of
from coursewise.recommender.search import interest_in
from coursewise.signals.recent import recent_histories


def recommend(
    fitted: Fitted, history: Histories, interests: str, k: int, offset: int, language: Language | None, rules: Rules
) -> list[Recommendation]:
    request = _request(fitted, interests, rules)
    lists = rank(fitted.scorer, fitted.catalogue.curriculum, history, request, check_length(k, offset))
    return _explained(fitted, history, page_of(lists, offset), request, language)


def recommend_many(
    fitted: Fitted,
    ids: pl.Series,
    histories: Histories,
    interests: str,
    k: int,
    reasons: bool,
    language: Language | None,
    rules: Rules,
) -> pl.DataFrame:
    request = _request(fitted, interests, rules)
    lists = rank(fitted.scorer, fitted.catalogue.curriculum, histories, request, check_length(k))
    rows = lists_frame(ids, lists, fitted.catalogue.courses["course_id"])
    if not reasons:
        return rows
    explained = (
        _explained(fitted, histories.between(line, line + 1), page_of(lists, 0, line), request, language)
        for line in range(len(ids))
    )
    return rows.with_columns(pl.Series("reason", [one.reason for some in explained for one in some], pl.String))


def rank_scores(
    fitted: Fitted, ids: pl.Series, histories: Histories, scores: Floats, k: int, rules: Rules
) -> pl.DataFrame:
    count = len(fitted.catalogue.ids)
    if scores.shape != (len(ids), count):
        raise InputError(f"The scores have the shape {scores.shape}, and should have {(len(ids), count)}.")
    plain = replace(fitted.scorer, prior=np.zeros(count, np.float32), links=Links.empty(count), ranker=None)
    dense = np.require(scores, np.float32, ["C", "W"])
    lists = rank(plain, fitted.catalogue.curriculum, histories, _request(fitted, "", rules), check_length(k), dense)
    return lists_frame(ids, lists, fitted.catalogue.courses["course_id"])


def _request(fitted: Fitted, interests: str, rules: Rules) -> Request:
    allowed, diversity = allowed_by(fitted.catalogue, rules), diversity_of(rules)
    vectors = fitted.knowledge.content.text.vectors if diversity else None
    locked, boost = rules.get("include_locked", False), boost_of(fitted.catalogue, rules)
    interest = interest_in(fitted, interests)
    starter = interest is not None or not interests.strip()
    return Request(allowed, locked, interest, boost, diversity, vectors, starter)


def _explained(
    fitted: Fitted, history: Histories, page: tuple[Ints, Floats], request: Request, language: Language | None
) -> list[Recommendation]:
    recent = recent_histories(history)
    evidence = explain_list(fitted.scorer, fitted.knowledge, fitted.catalogue.ids, recent, page[0], request.interest)
    return recommendations(fitted.catalogue, *page, evidence, language, history, request.include_locked)
