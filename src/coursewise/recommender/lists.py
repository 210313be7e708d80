"""What to take next for many learners, as a frame. `questions` gives single lists."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats
from coursewise.data.dataset import PAIR_SCHEMA
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.data.rows import links_from
from coursewise.errors import InputError
from coursewise.explain.wording import Language
from coursewise.ranking.pipeline import rank
from coursewise.ranking.request import Request
from coursewise.recommender.audits import Enrolled
from coursewise.recommender.favouring import rank_favouring, wanted_by
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.reasons import reason_column
from coursewise.recommender.reserving import Exposure, labelled_rows, rank_steered
from coursewise.recommender.results import lists_frame, page_of
from coursewise.recommender.rules import (
    LONGEST_LIST,
    Rules,
    allowed_by,
    boost_of,
    check_length,
    diversity_of,
    guide_under,
)
from coursewise.recommender.search import interest_in


def list_length(
    fitted: Fitted, history: Histories, interests: str, rules: Rules, enrolled: Enrolled | None = None
) -> int:
    """How many courses a question's list has to offer in all."""
    request, most = request_for(fitted, interests, rules), min(len(fitted.catalogue.ids), LONGEST_LIST)
    wanted = wanted_by(fitted, history, [enrolled or {}], rules)
    return len(page_of(rank_favouring(fitted, history, request, most, wanted, rules), 0)[0])


def recommend_many(
    fitted: Fitted,
    ids: pl.Series,
    histories: Histories,
    enrolled: Sequence[Enrolled],
    interests: str,
    k: int,
    reasons: bool,
    language: Language | None,
    rules: Rules,
    exposure: Exposure,
    sent: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """No learner gets a course that `sent`, a frame of learner_id and course_id, pairs with them."""
    request, wanted = request_for(fitted, interests, rules), wanted_by(fitted, histories, enrolled, rules)
    withheld = None if sent is None else _withheld(fitted, ids, sent)
    ranking = partial(
        rank_favouring, fitted, histories, k=check_length(k), wanted=wanted, rules=rules, withheld=withheld
    )
    lists, labels = rank_steered(fitted, ranking, request, rules, exposure)
    rows = lists_frame(ids, lists, fitted.catalogue.courses["course_id"])
    if reasons:
        rows = rows.with_columns(reason_column(fitted, histories, lists.courses, request, interests, language, wanted))
    if not rules.get("reserve"):
        return rows
    return labelled_rows(rows, labels[lists.courses >= 0], fitted.catalogue.checked_language(language))


def rank_scores(
    fitted: Fitted, ids: pl.Series, histories: Histories, scores: Floats, k: int, rules: Rules, exposure: Exposure
) -> pl.DataFrame:
    count = len(fitted.catalogue.ids)
    if scores.shape != (len(ids), count):
        raise InputError(f"The scores have the shape {scores.shape}, and should have {(len(ids), count)}.")
    plain = replace(fitted.scorer, prior=np.zeros(count, np.float32), links=Links.empty(count), ranker=None)
    dense = np.require(scores, np.float32, ["C", "W"])
    request = replace(request_for(fitted, "", rules), rivals=None)
    ranking = partial(rank, plain, fitted.catalogue.curriculum, histories, k=check_length(k), dense=dense)
    lists, labels = rank_steered(fitted, ranking, request, rules, exposure)
    rows = lists_frame(ids, lists, fitted.catalogue.courses["course_id"])
    return labelled_rows(rows, labels[lists.courses >= 0], fitted.catalogue.language) if rules.get("reserve") else rows


def request_for(fitted: Fitted, interests: str, rules: Rules) -> Request:
    catalogue = fitted.catalogue
    allowed, diversity = allowed_by(catalogue, rules), diversity_of(rules)
    return Request(
        allowed,
        rules.get("include_locked"),
        interest_in(fitted, interests),
        boost_of(catalogue, rules),
        diversity,
        vectors=fitted.knowledge.content.text.vectors if diversity else None,
        starter=not interests.strip(),
        guide=guide_under(fitted.guide, catalogue, rules, allowed),
        repeats=catalogue.outline.repeats,
        rivals=fitted.rivals,
    )


def _withheld(fitted: Fitted, ids: pl.Series, sent: pl.DataFrame) -> Links:
    """For each learner, the courses sent. Their equivalents and namesakes would read as the same course again."""
    catalogue = fitted.catalogue
    courses = catalogue.courses.select("course_id", repeat=catalogue.outline.repeats).with_row_index("row")
    if not isinstance(sent, pl.DataFrame) or not set(PAIR_SCHEMA) <= set(sent.columns):
        raise InputError("sent takes a Polars frame with the columns learner_id and course_id.")
    sent = sent.select(pl.col(PAIR_SCHEMA.names()).cast(pl.String))
    pairs = sent.join(ids.to_frame().with_row_index("line"), on="learner_id").join(courses, on="course_id")
    pairs = pairs.select("line", "repeat").join(courses, on="repeat")
    lines, rows = (pairs[name].cast(pl.Int32).to_numpy() for name in ("line", "row"))
    return links_from(lines, rows, np.ones(len(rows), np.float32), len(ids))
