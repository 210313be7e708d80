"""The reasons of many lists as one column, with each distinct sentence written once."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from coursewise.data.arrays import Ints
from coursewise.data.histories import Histories
from coursewise.data.states import State
from coursewise.explain.reasons import Explanations, explain_lists
from coursewise.explain.wording import Language, sentence
from coursewise.ranking.request import Request
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.favouring import Wanted
from coursewise.recommender.fitted import Fitted

_CELLS_AT_ONCE = 16_000_000  # of history entries by places in a list, which bounds the memory
_STATES = (*State, None)  # by code; the last is for evidence that cites no course


def reason_column(
    fitted: Fitted,
    histories: Histories,
    lists: Ints,
    request: Request,
    interests: str,
    language: Language | None,
    wanted: Sequence[Wanted | None],
) -> pl.Series:
    """The reason for each course of `lists`, row after row, as `recommend` words it."""
    language, facts = fitted.catalogue.checked_language(language), fitted.facts()
    cells_a_learner = lists.shape[1] * (1 + len(histories.courses) // max(len(histories), 1))
    size = 1 + _CELLS_AT_ONCE // max(cells_a_learner, 1)
    reasons = pl.Series("reason", dtype=pl.String)
    for start in range(0, len(histories), size):
        some, listed = histories.between(start, start + size), lists[start : start + size]
        found = explain_lists(fitted.scorer, facts, some, listed, request, interests)
        usual = _sentences(fitted.catalogue, some, listed, found, language)
        reasons.append(_with_programmes(usual, wanted[start : start + size], listed, found, language))
    return reasons


def _with_programmes(
    usual: pl.Series, wanted: Sequence[Wanted | None], lists: Ints, found: Explanations, language: Language
) -> pl.Series:
    if not any(wanted):
        return usual
    places = ((own, row) for own, listed in zip(wanted, lists.tolist(), strict=True) for row in listed if row >= 0)
    told = zip(places, found.in_order(), usual, strict=True)
    texts = [own.reason(row, evidence, text, language) if own else text for (own, row), evidence, text in told]
    return pl.Series(texts, dtype=pl.String)


def _sentences(
    catalogue: Catalogue, histories: Histories, lists: Ints, found: Explanations, language: Language
) -> pl.Series:
    """A sentence follows from the evidence, and from the learner's state in the course that it cites."""
    cited = np.array([catalogue.rows.get(one.course_id or "", -1) for one in found.evidence], np.int32)
    chosen, learners = found.chosen[lists.ravel() >= 0], np.nonzero(lists >= 0)[0]
    states = np.append(histories.states, _STATES.index(None))[histories.entries_of(learners, cited[chosen])]
    cases, alike = np.unique(chosen * len(_STATES) + states, return_inverse=True)
    texts = [
        sentence(found.evidence[number], _STATES[state], catalogue.title_of, language)
        for number, state in (divmod(case, len(_STATES)) for case in cases.tolist())
    ]
    return pl.Series(texts, dtype=pl.String).gather(alike)
