"""What requests return."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

import numpy as np
import polars as pl

from coursewise.curriculum.conditions import check_eligibility
from coursewise.data.arrays import Bools, Floats, Ints
from coursewise.data.histories import Histories
from coursewise.explain.evidence import Evidence
from coursewise.explain.wording import Language, Standing, sentence
from coursewise.ranking.shortlist import Lists
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.learners import states_in

MOST_VERSIONS = 20
Label = Literal["", "new", "promoted"]


@dataclass(frozen=True)
class Recommendation:
    """One course in a list of recommendations, similar courses or search results, with the reason for it."""

    course_id: str
    title: str
    score: float  # higher is better; comparable within one list
    reason: str
    evidence: Evidence
    check_eligibility: str = ""  # conditions that are not courses, such as standing or consent
    missing: str = ""  # what a locked course still requires
    ended: bool = False  # only a search lists such a course, so that a learner can say that they took it
    way: tuple[str, ...] = ()  # for a locked course that matches the interests: the courses to take first, in order
    versions: tuple[str, ...] = ()  # other courses with this title, which the same rules allow
    counts_for: str = ""  # an open requirement of the learner's programme
    reserved: Label = ""  # "new" or "promoted" in a place that `reserve` kept
    url: str = ""  # the course's page: http or https, or else empty
    attributes: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)  # such as teacher, price or image


def lists_frame(owners: pl.Series, lists: Lists, course_ids: pl.Series) -> pl.DataFrame:
    """A row for each entry: its owner and course, under those series' names, then rank and score."""
    lines, places = np.nonzero(lists.courses >= 0)
    columns = [owners.gather(lines), course_ids.gather(lists.courses[lines, places])]
    return pl.DataFrame(columns).with_columns(rank=places.astype(np.int32) + 1, score=lists.scores[lines, places])


def page_of(lists: Lists, offset: int, line: int = 0) -> tuple[Ints, Floats]:
    """The courses and scores of one list, from `offset` on."""
    rows, scores = lists.courses[line, offset:], lists.scores[line, offset:]
    return rows[rows >= 0], scores[rows >= 0]


def recommendations(
    catalogue: Catalogue,
    rows: Ints,
    scores: Floats,
    evidence: list[Evidence],
    language: Language | None,
    history: Histories | None = None,
    include_locked: bool = False,
    listable: Bools | None = None,
    assumed: str | None = None,
) -> list[Recommendation]:
    """`listable` marks the courses that may be named as other versions.

    `assumed` is in the history only for this request, so no reason says that the learner took it.
    """
    curriculum, titled = catalogue.curriculum, catalogue.outline.versions
    language = catalogue.checked_language(language)
    states: dict[str, Standing] = {} if history is None else {**states_in(history, catalogue.ids)}
    if assumed is not None:
        states[assumed] = "assumed"
    needs_known = include_locked or curriculum.has_corequisites[rows].any()
    known = curriculum.known(history) if history and needs_known else ()

    def result(row: int, score: float, facts: Evidence) -> Recommendation:
        missing = curriculum.missing(row, known, language) if include_locked else ""
        alongside = curriculum.corequisites_left(row, known, language)
        return Recommendation(
            catalogue.ids[row],
            catalogue.titles[row],
            score,
            sentence(facts, states.get(facts.course_id or ""), catalogue.title_of, language),
            facts,
            check_eligibility(curriculum, row, language, locked=bool(missing), corequisites=alongside),
            missing,
            versions=_versions(catalogue, row, listable) if listable is not None and row in titled else (),
            url=catalogue.urls[row],
            attributes=catalogue.attributes(row),
        )

    return list(map(result, rows.tolist(), scores.tolist(), evidence))


def _versions(catalogue: Catalogue, row: int, listable: Bools) -> tuple[str, ...]:
    others = (other for other in catalogue.outline.versions[row] if other != row and listable[other])
    return tuple(catalogue.ids[other] for other in islice(others, MOST_VERSIONS))
