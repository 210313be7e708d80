"""Everything that a fit computes. It is a cache of the record, so its layout may change freely."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from coursewise.curriculum.programmes import Programmes
from coursewise.data.links import Links
from coursewise.explain.evidence import Evidence, Facts
from coursewise.knowledge import Knowledge
from coursewise.ranking.calibration import Calibration
from coursewise.ranking.lookup import of_like_level, similarity_links
from coursewise.ranking.next_steps import find_rivals
from coursewise.ranking.scorer import Scorer
from coursewise.ranking.suitability import Guide, build_guide
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.learners import Learners
from coursewise.recommender.newness import Newness

PUBLISHED_TEXT_METHODS = ("fusion", "tfidf", "word2vec", "fasttext")  # as in the paper, they use no enrolments


@dataclass(frozen=True)
class RemoteLog:
    """After a fit on a cluster: the enrolments, which the model does not hold, and the options to read them with."""

    folder: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Summary:
    """What the fit did."""

    method: str  # the one in use, which is simpler than the one asked for where there was too little data
    courses: int
    learners: int
    enrolments: int
    notes: tuple[str, ...] = ()
    validation: dict[str, float] = field(default_factory=dict)  # figures on enrolments held out of the training data
    importance: dict[str, float] = field(default_factory=dict)  # each signal's share in the ranker's scores
    log: RemoteLog | None = None


@dataclass(frozen=True, eq=False)
class Fitted:
    catalogue: Catalogue
    learners: Learners
    scorer: Scorer
    knowledge: Knowledge
    calibration: Calibration
    summary: Summary
    programmes: Programmes
    erasures: int | None = None  # if the weights learnt from events: how many learners the journal had erased by then
    added: tuple[str, ...] = ()  # the courses that came after the export
    others: dict[str, "Fitted"] = field(default_factory=dict)  # the further methods of an experiment's arms

    def with_others(self, change: Callable[["Fitted"], "Fitted"]) -> "Fitted":
        """With `change` applied to the fit of each further method."""
        return replace(self, others={name: change(one) for name, one in self.others.items()}) if self.others else self

    @cached_property
    def popular(self) -> "Fitted":
        """The method `popular`, which needs no fit: every method's first stage starts from its scores."""
        prior = self.scorer.prior / max(self.scorer.prior.max(), 1e-12)
        scorer = Scorer(prior, self.scorer.order, Links.empty(len(prior)))
        return replace(self, scorer=scorer, summary=replace(self.summary, method="popular"), others={})

    def facts(self) -> Facts:
        """What reasons are drawn from at this moment."""
        catalogue = self.catalogue
        return Facts(
            self.knowledge, catalogue.outline, catalogue.ids, catalogue.titles, catalogue.offered(), self._told
        )

    @cached_property
    def _told(self) -> dict[int, Evidence | None]:
        return {}

    @cached_property
    def guide(self) -> Guide:
        catalogue, known = self.catalogue, self.knowledge
        enrolments = known.takers, known.co_enrolments, known.comes_after, known.habits
        return build_guide(catalogue.outline, catalogue.curriculum, *enrolments)

    @cached_property
    def newness(self) -> Newness:
        return Newness(self.catalogue, self.learners, self.knowledge.takers, self.added)

    @cached_property
    def rivals(self) -> Links | None:
        """Only `content` needs them: the other methods learn from the log what goes together."""
        if self.summary.method != "content":
            return None
        return find_rivals(self.knowledge.content.text.listed_neighbours, self.catalogue.curriculum)

    @cached_property
    def similarities(self) -> Links:
        knowledge, by_text = self.knowledge, self.knowledge.content.text.listed_neighbours
        if self.summary.method in PUBLISHED_TEXT_METHODS:
            return similarity_links(by_text, Links.empty(len(knowledge.takers)), knowledge.takers)
        by_text = of_like_level(by_text, self.catalogue.outline)
        return similarity_links(by_text, knowledge.co_enrolments, knowledge.takers)
