"""`Model`: the requests that a fitted model answers, in the user's own ids."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints
from coursewise.data.dataset import Dataset
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.data.states import CLOSES, CREDITS, State
from coursewise.errors import InputError
from coursewise.explain.evidence import Evidence, similar_evidence
from coursewise.explain.reasons import explain_list
from coursewise.explain.wording import LANGUAGES, Language, sentence
from coursewise.graph.knowledge import KnowledgeGraph
from coursewise.paths.planning import Path as LearningPath
from coursewise.paths.planning import plan_path
from coursewise.ranking.lookup import best_matches, most_similar, similarity_links
from coursewise.ranking.pipeline import Request, rank, score_pairs
from coursewise.ranking.shortlist import Lists
from coursewise.recommender.catalogue import Catalogue, several
from coursewise.recommender.changes import with_course
from coursewise.recommender.learners import Learners
from coursewise.recommender.parts import PUBLISHED_TEXT_METHODS, Parts, Summary, load_parts, save_parts
from coursewise.recommender.results import Recommendation, lists_frame
from coursewise.recommender.rules import Rules, allowed_by, boost_of, check_length, check_text, diversity_of
from coursewise.signals.trails import trails_of

if TYPE_CHECKING:
    from coursewise.settings import Settings

logger = logging.getLogger(__name__)
_STATES = list(State)


class Model:
    """A fitted recommender. It never changes, so threads can share it."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._learners, self._scorer = parts.core.learners, parts.core.scorer
        self.catalogue: Catalogue = parts.core.catalogue
        self.summary: Summary = parts.core.summary

    def __repr__(self) -> str:
        return f"<Model {self.summary.method}: {len(self.catalogue.ids):,} courses, {self.summary.learners:,} learners>"

    @cached_property
    def data(self) -> Dataset:
        """The checked tables, from which the model can be fitted again. After a fit on a cluster: the catalogue."""
        return replace(self._parts.tables(), courses=self.catalogue.courses.sort("course_id"))

    @property
    def settings(self) -> "Settings":
        """Those of the fit, with what it searched for filled in."""
        from coursewise.settings import check_settings

        return check_settings(self._parts.core.settings)

    @property
    def graph(self) -> KnowledgeGraph:
        return self._parts.knowledge().graph

    @property
    def learner_ids(self) -> pl.Series:
        return self._learners.ids

    def history(self, learner: str) -> dict[str, State]:
        """A learner's courses and states, oldest first; empty for a learner that is not known."""
        return self._states(self._learners.history(learner, {}))

    def keywords(self, course_id: str, k: int = 10) -> list[str]:
        return self._parts.knowledge().content.text.keywords(self.catalogue.row(course_id), k)

    def recommend(
        self,
        learner: str | None = None,
        *,
        taken: Iterable[str] = (),
        waived: Iterable[str] = (),
        states: Mapping[str, State | str] | None = None,
        interests: str = "",
        k: int = 10,
        offset: int = 0,
        language: Language | None = None,
        **rules: Unpack[Rules],
    ) -> list[Recommendation]:
        """What to take next, best first, from place `offset` on.

        The history is the known `learner`'s, then `taken` (oldest first), `waived` and `states`. With no history
        and no interests, the result is a starter list.
        """
        history = self._history(learner, taken, waived, states)
        request = self._request(interests, rules)
        lists = rank(self._scorer, self.catalogue.curriculum, history, request, check_length(k, offset))
        return self._explained(history, _page(lists, offset), request, language)

    def recommend_many(
        self,
        learners: Iterable[str] | None = None,
        k: int = 10,
        *,
        interests: str = "",
        reasons: bool = False,
        language: Language | None = None,
        **rules: Unpack[Rules],
    ) -> pl.DataFrame:
        """A frame of learner_id, course_id, rank and score, and a reason if asked for; by default for everyone."""
        ids = self._learners.ids if learners is None else _learner_ids(learners).unique(maintain_order=True)
        histories = self._known(True).histories if learners is None else self._histories_of(ids)
        request = self._request(interests, rules)
        lists = rank(self._scorer, self.catalogue.curriculum, histories, request, check_length(k))
        rows = lists_frame(ids, lists, self.catalogue.courses["course_id"])
        if not reasons:
            return rows
        explained = (
            self._explained(histories.between(line, line + 1), _page(lists, 0, line), request, language)
            for line in range(len(ids))
        )
        return rows.with_columns(pl.Series("reason", [one.reason for some in explained for one in some], pl.String))

    def rank_scores(self, learners: Iterable[str], scores: Floats, k: int = 10, **rules: Unpack[Rules]) -> pl.DataFrame:
        """As `recommend_many`, from another model's scores: a row for each learner and a column for each course."""
        ids, count = _learner_ids(learners), len(self.catalogue.ids)
        if scores.shape != (len(ids), count):
            raise InputError(f"The scores have the shape {scores.shape}, and should have {(len(ids), count)}.")
        plain = replace(self._scorer, prior=np.zeros(count, np.float32), links=Links.empty(count), ranker=None)
        histories, dense = self._histories_of(ids), np.require(scores, np.float32, ["C", "W"])
        lists = rank(plain, self.catalogue.curriculum, histories, self._request("", rules), check_length(k), dense)
        return lists_frame(ids, lists, self.catalogue.courses["course_id"])

    def predict(self, pairs: Any) -> pl.DataFrame:
        """For a frame or file of learner_id and course_id: those, and the probability that the course is taken."""
        from coursewise.ingest import read_pairs

        table = read_pairs(pairs)
        rows = self._known(True).rows_of(table["learner_id"]), self.catalogue.rows_of(table["course_id"].to_list())
        calibration = self._parts.calibration()
        if not calibration.from_labels:
            logger.warning("The fit had no validation labels, so probabilities assume one sampled negative a positive.")
        probabilities = calibration.probability(score_pairs(self._scorer, self._learners.histories, *rows))
        return table.with_columns(probability=probabilities)

    def similar(
        self, course_id: str, k: int = 10, *, offset: int = 0, language: Language | None = None, **rules: Unpack[Rules]
    ) -> list[Recommendation]:
        """The courses most like this one, by text and by who takes what."""
        row = self.catalogue.row(course_id)
        rows, scores = _page(self._most_similar(np.array([row], np.int32), check_length(k, offset), rules), offset)
        evidence = similar_evidence(self._parts.knowledge(), self.catalogue.ids, row, rows)
        return self._results(rows, scores, evidence, language)

    def similar_all(self, k: int = 10, **rules: Unpack[Rules]) -> pl.DataFrame:
        """A frame of course_id, similar_id, rank and score, for the whole catalogue."""
        ids = self.catalogue.courses["course_id"]
        lists = self._most_similar(np.arange(len(ids), dtype=np.int32), check_length(k), rules)
        return lists_frame(ids, lists, ids.alias("similar_id"))

    def search(
        self, text: str, k: int = 10, *, offset: int = 0, language: Language | None = None, **rules: Unpack[Rules]
    ) -> list[Recommendation]:
        """The courses on offer that match free text, a title or a code."""
        matches = self._parts.knowledge().content.text.match(check_text(text))
        allowed, groups = allowed_by(self.catalogue, rules), self.catalogue.curriculum.groups
        lists = best_matches(matches, self._scorer.first_order, allowed, groups, check_length(k, offset))
        rows, scores = _page(lists, offset)
        return self._results(rows, scores, [Evidence("search")] * len(rows), language)

    def path(
        self,
        goal: str,
        learner: str | None = None,
        *,
        taken: Iterable[str] = (),
        waived: Iterable[str] = (),
        states: Mapping[str, State | str] | None = None,
        interests: str = "",
    ) -> LearningPath:
        """The fewest further courses that lead to `goal`, in stages, with the goal last."""
        catalogue, history = self.catalogue, self._history(learner, taken, waived, states)
        everything = np.arange(len(catalogue.ids), dtype=np.int32)
        scores = score_pairs(replace(self._scorer, ranker=None), history, np.zeros_like(everything), everything)
        interest = (scores - scores.min()) / max(np.ptp(scores), 1e-12)
        if (matches := self._interest(interests)) is not None:
            interest = interest / 10 + matches / matches.max()
        interest[history.courses[CLOSES[history.states]]] = 0
        advice, credited = self._parts.knowledge().advice, history.courses[CREDITS[history.states]].tolist()
        row, offered = catalogue.row(goal), catalogue.offered()
        return plan_path(catalogue.curriculum, advice, catalogue.courses, row, credited, interest, offered)

    def with_course(self, course: Mapping[str, object]) -> "Model":
        """A model with this course added, or changed in the fields given. It needs no refit."""
        return Model(with_course(self._parts, course))

    def save(self, folder: str | os.PathLike[str], *, over: str | None = None) -> str:
        """Write the model into a new or empty folder, or over an earlier model. The folder is personal data.

        Returns a name for this save. Pass it as `over` to a later one, which then fails if another came between.
        """
        return save_parts(self._parts, Path(folder), over)

    def _history(
        self, learner: str | None, taken: Iterable[str], waived: Iterable[str], states: Mapping[str, State | str] | None
    ) -> Histories:
        later = {self.catalogue.row(course): State.WAIVED for course in several(waived)}
        later |= {self.catalogue.row(course): State.PASSED for course in several(taken)}
        for course, state in (states or {}).items():
            if state not in _STATES:
                raise InputError(f"{state!r} is not a state. Use one of: {', '.join(State)}.")
            later[self.catalogue.row(course)] = State(state)
        return self._known(learner is not None).history(learner, later)

    def _known(self, asked_by_id: bool) -> Learners:
        """A model without its learners must not pass off a starter list as theirs."""
        if asked_by_id and self.summary.log is not None:
            raise InputError(
                "This model was fitted on a cluster and holds no learners. Give the history (--taken), "
                "or rank everyone with --all --cluster ADDRESS."
            )
        return self._learners

    def _histories_of(self, ids: pl.Series) -> Histories:
        return self._known(len(ids) > 0).histories.select(self._learners.rows_of(ids))

    def _states(self, history: Histories) -> dict[str, State]:
        entries = zip(history.courses.tolist(), history.states.tolist(), strict=True)
        return {self.catalogue.ids[row]: _STATES[code] for row, code in entries}

    def _interest(self, interests: str) -> Floats | None:
        if not interests.strip():
            return None
        matches = self._parts.knowledge().content.text.match(check_text(interests))
        return matches if matches.any() else None

    def _request(self, interests: str, rules: Rules) -> Request:
        allowed, diversity = allowed_by(self.catalogue, rules), diversity_of(rules)
        vectors = self._parts.knowledge().content.text.vectors if diversity else None
        locked, boost = rules.get("include_locked", False), boost_of(self.catalogue, rules)
        interest = self._interest(interests)
        starter = interest is not None or not interests.strip()
        return Request(allowed, locked, interest, boost, diversity, vectors, starter)

    @cached_property
    def _similarities(self) -> Links:
        knowledge = self._parts.knowledge()
        published = self.summary.method in PUBLISHED_TEXT_METHODS
        companions = Links.empty(len(knowledge.takers)) if published else knowledge.companions
        return similarity_links(knowledge.content.text.listed_neighbours, companions, knowledge.takers)

    def _most_similar(self, rows: Ints, k: int, rules: Rules) -> Lists:
        allowed, groups = allowed_by(self.catalogue, rules), self.catalogue.curriculum.groups
        return most_similar(self._similarities, rows, self._scorer.first_order, allowed, groups, k)

    def _explained(
        self, history: Histories, page: tuple[Ints, Floats], request: Request, language: Language | None
    ) -> list[Recommendation]:
        knowledge, trail = self._parts.knowledge(), trails_of(history)
        evidence = explain_list(self._scorer, knowledge, self.catalogue.ids, trail, page[0], request.interest)
        return self._results(*page, evidence, language, history, request.include_locked)

    def _results(
        self,
        rows: Ints,
        scores: Floats,
        evidence: list[Evidence],
        language: Language | None,
        history: Histories | None = None,
        include_locked: bool = False,
    ) -> list[Recommendation]:
        catalogue, curriculum = self.catalogue, self.catalogue.curriculum
        if (language := language or catalogue.language) not in LANGUAGES:
            raise InputError(f"Reasons come in {' or '.join(LANGUAGES)}, not in {language!r}.")
        states = {} if history is None else self._states(history)
        credited = history.courses[CREDITS[history.states]].tolist() if history and include_locked else []
        return [
            Recommendation(
                catalogue.ids[row],
                catalogue.titles[row],
                score,
                sentence(facts, states.get(facts.course_id or ""), catalogue.title_of, language),
                facts,
                curriculum.conditions(row),
                curriculum.missing(row, credited) if include_locked else "",
            )
            for row, score, facts in zip(rows.tolist(), scores.tolist(), evidence, strict=True)
        ]


def load(folder: str | os.PathLike[str]) -> Model:
    """Open a saved model. It needs none of the files that it was fitted from."""
    return Model(load_parts(Path(folder)))


def _page(lists: Lists, offset: int, line: int = 0) -> tuple[Ints, Floats]:
    rows, scores = lists.courses[line, offset:], lists.scores[line, offset:]
    return rows[rows >= 0], scores[rows >= 0]


def _learner_ids(learners: Iterable[object]) -> pl.Series:
    ids = learners if isinstance(learners, pl.Series) else pl.Series(list(map(str, several(learners))), dtype=pl.String)
    return ids.cast(pl.String).str.strip_chars().alias("learner_id")
