"""What follows a course: the courses that build on it, and those that its learners go on to."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from coursewise.data.arrays import Floats, Ints
from coursewise.data.histories import Histories
from coursewise.data.states import State
from coursewise.explain.evidence import Evidence, link_evidence
from coursewise.graph.knowledge import ADVISED, FOLLOWS, REQUIRES
from coursewise.ranking.pipeline import rank
from coursewise.ranking.request import Request
from coursewise.ranking.suitability import LAST_RESORT
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.learners import states_in
from coursewise.recommender.results import page_of
from coursewise.recommender.stated import stated_history

CANDIDATES = 20  # from the list of someone who has taken nothing else
FAVOUR = 4.0  # the factor on the score of a course that is known to come next
LIFT = 3  # a course that all take is no follower: this one's learners must be that many times as likely to


@dataclass(frozen=True)
class After:
    """The course that a list goes on from."""

    row: int
    is_assumed: bool  # the learner has not taken it, so no reason may say that they have

    @classmethod
    def of(cls, fitted: Fitted, typed: str, history: Histories) -> Self:
        catalogue, row = fitted.catalogue, fitted.catalogue.row_named(typed)
        state = states_in(history, catalogue.ids).get(catalogue.ids[row])
        return cls(row, state not in (State.IN_PROGRESS, State.PASSED, State.WAIVED))

    def added_to(self, fitted: Fitted, history: Histories) -> Histories:
        return _with_course(fitted, history, self.row) if self.is_assumed else history

    def narrowed(self, fitted: Fitted, request: Request) -> Request:
        """A learner's best course may have nothing to do with this one, so theirs are chosen among its followers."""
        curriculum = fitted.catalogue.curriculum
        request = replace(request, guide=request.guide and request.guide._replace(other_versions=False))
        listings = np.array(curriculum.members_of(curriculum.groups[self.row]))
        weights = np.where(curriculum.requires.into(listings).lengths > 0, FAVOUR, 0).astype(np.float32)
        for row, link in self._linked(fitted, request):
            weights[row] = max(weights[row], self._weight(fitted, row, link))
        boost = weights.clip(1) if request.boost is None else weights.clip(1) * request.boost
        return replace(request, allowed=request.allowed & (weights > 0), boost=boost)

    def _linked(self, fitted: Fitted, request: Request) -> list[tuple[int, Evidence]]:
        """The best courses for someone who has taken only this one, where a reason links the two."""
        alone = _with_course(fitted, fitted.learners.history(None), self.row)
        plain = replace(request, interest=None, vectors=None)
        rows, _ = page_of(rank(fitted.scorer, fitted.catalogue.curriculum, alone, plain, CANDIDATES), 0)
        links = link_evidence(fitted.facts(), np.full_like(rows, self.row), rows, np.zeros(len(rows), bool))
        return [(row, link) for row, link in zip(rows.tolist(), links, strict=True) if link]

    def _weight(self, fitted: Fitted, row: int, link: Evidence) -> float:
        """`FAVOUR` for a course that is known to come next, 1 for one that may, and 0 for one that does not."""
        if len(link.path) == 1 and link.path[0].relation in (REQUIRES, ADVISED, FOLLOWS):
            return FAVOUR if link.path[0].tail == link.course_id else 0
        if link.kind == "later_part":
            return FAVOUR
        if link.kind in ("version", "earlier_part") or fitted.guide.levels[row] <= fitted.guide.levels[self.row] - 1:
            return 0
        if link.kind == "learners" and link.learners and link.share:
            takers = fitted.knowledge.takers
            among_others = (takers[row] - link.learners) / max(fitted.summary.learners - takers[self.row], 1)
            return float(link.share >= LIFT * among_others)
        return 1


def suitable(rows: Ints, scores: Floats) -> tuple[Ints, Floats]:
    """An ordinary list ends with the courses that are held back. They are no next step."""
    kept = np.logical_and.accumulate(scores > LAST_RESORT)
    return rows[kept], scores[kept]


def _with_course(fitted: Fitted, history: Histories, row: int) -> Histories:
    return stated_history(fitted, history, (), (), {fitted.catalogue.ids[row]: State.IN_PROGRESS})[0]
