"""What to take next: for one history with reasons, or for many as a frame."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Floats, Ints
from coursewise.data.dataset import PAIR_SCHEMA
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.data.rows import links_from
from coursewise.errors import InputError
from coursewise.explain.reasons import explain_lists
from coursewise.explain.wording import Language
from coursewise.ranking.eligibility import eligibility
from coursewise.ranking.pipeline import rank
from coursewise.ranking.request import Request
from coursewise.recommender.audits import Enrolled
from coursewise.recommender.favouring import Wanted, rank_favouring, wanted_by
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.following import After, suitable
from coursewise.recommender.paths import path
from coursewise.recommender.reasons import reason_column
from coursewise.recommender.reserving import Exposure, labelled, labelled_rows, rank_steered
from coursewise.recommender.results import Recommendation, lists_frame, page_of, recommendations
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


def recommend(
    fitted: Fitted,
    history: Histories,
    enrolled: Enrolled,
    interests: str,
    k: int,
    offset: int,
    language: Language | None,
    rules: Rules,
    exposure: Exposure,
    after: After | None = None,
) -> list[Recommendation]:
    request = request_for(fitted, interests, rules)
    if after:
        request, history = after.narrowed(fitted, request), after.added_to(fitted, history)
    wanted = wanted_by(fitted, history, [enrolled], rules)
    ranking = partial(rank_favouring, fitted, history, k=check_length(k, offset), wanted=wanted, rules=rules)
    lists, labels = rank_steered(fitted, ranking, request, rules, exposure)
    page = suitable(*page_of(lists, offset)) if after else page_of(lists, offset)
    results = _explained(fitted, history, page, request, interests, language, wanted[0], after)
    results = labelled(results, labels[0, offset:], fitted.catalogue.checked_language(language))
    if request.interest is None:
        return results
    return [_with_way(fitted, history, one, rules) for one in results]


def list_length(
    fitted: Fitted, history: Histories, interests: str, rules: Rules, enrolled: Enrolled | None = None
) -> int:
    """How many courses `recommend` has to offer in all."""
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
        guide=guide_under(fitted.guide, catalogue, rules),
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


def _explained(
    fitted: Fitted,
    history: Histories,
    page: tuple[Ints, Floats],
    request: Request,
    interests: str,
    language: Language | None,
    wanted: Wanted | None,
    after: After | None,
) -> list[Recommendation]:
    catalogue, cited = fitted.catalogue, after.row if after else None
    found = explain_lists(fitted.scorer, fitted.facts(), history, page[0][None], request, interests, cited)
    locked = bool(request.include_locked) or request.interest is not None
    repeated = not catalogue.outline.versions.keys().isdisjoint(page[0].tolist())
    listable = _open_to(fitted, history, request) if repeated else None
    assumed = catalogue.ids[after.row] if after and after.is_assumed else None
    results = recommendations(catalogue, *page, found.in_order(), language, history, locked, listable, assumed)
    return [wanted.noted(one, catalogue, language) for one in results] if wanted else results


def _open_to(fitted: Fitted, history: Histories, request: Request) -> Bools:
    eligible = eligibility(fitted.catalogue.curriculum, request.allowed, history, bool(request.include_locked))
    unlocked = ~eligible.gated
    unlocked[eligible.opened.targets] = True
    unlocked[eligible.closed.targets] = unlocked[eligible.implied.targets] = False
    return unlocked & request.allowed


def _with_way(fitted: Fitted, history: Histories, result: Recommendation, rules: Rules) -> Recommendation:
    if not result.missing or result.evidence.kind != "interests":
        return result
    try:
        steps = path(fitted, history, result.course_id, "", rules.get("exclude") or ())
    except InputError:  # no path leads there, and `missing` says what stands in the way
        return result
    return replace(result, way=tuple(step.course_id for step in steps if step.course_id != result.course_id))
