"""How a fitted method scores courses. Every method is one `Scorer`, with some of its parts left out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from coursewise.data.arrays import Floats, Ints, owners_of
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.methods.kgmrm.model import Kgmrm
from coursewise.ranking.features import Features
from coursewise.ranking.network import Network
from coursewise.ranking.shortlist import NO_DENSE, Prior
from coursewise.signals.cold_start import borrow_for, with_neighbours_of
from coursewise.signals.content import Content
from coursewise.signals.recent import Candidates, RecentHistories
from coursewise.signals.views import RECENT, view_links, weights_table


@dataclass(frozen=True)
class Ranker:
    features: Features
    network: Network


@dataclass(frozen=True)
class Scorer:
    """The first stage is `prior`, plus `links` from the history, plus `graph_model`. `ranker` then ranks its best."""

    prior: Floats
    order: Ints  # by prior, and among equals by a hash of the id
    links: Links
    resemblance: float = 0  # the weight of `Content.resembles` within `links`; the rest is collaborative
    resembles: Links | None = None  # a further source of candidates
    graph_model: Kgmrm | None = None
    ranker: Ranker | None = None

    @cached_property
    def first_order(self) -> Prior:
        return Prior(self.prior, self.order, np.argsort(self.order).astype(np.int32))

    def dense(self, histories: Histories) -> Floats:
        """The part of the first stage that scores the whole catalogue."""
        return NO_DENSE if self.graph_model is None else self.graph_model.score(histories)

    def score(self, dense: Floats, recent: RecentHistories, candidates: Candidates) -> Floats:
        """The method's ordinary score of each candidate, before any rule."""
        if self.ranker is not None:
            log_odds = self.ranker.network.predict(self.ranker.features.of(recent, candidates))
            return np.asarray(np.exp(log_odds.clip(-60, 60)))
        scores: Floats = view_links(self.links.rows, recent, candidates)[RECENT] + self.prior[candidates.courses]
        return scores + dense[owners_of(candidates.starts), candidates.courses] if len(dense) else scores

    def pulls(self, sources: Ints, targets: Ints) -> Floats:
        """A row for each target: its first-stage weight from each source course."""
        if self.graph_model is not None:
            vectors = self.graph_model.course_vectors
            centre = vectors.mean(axis=0)
            return np.asarray((vectors[targets] - centre) @ (vectors[sources] - centre).T)
        return weights_table(self.links.rows, sources, targets)

    def with_course(self, row: int, content: Content) -> Self:
        """After a course was added or changed. One that nobody has taken borrows from those that it resembles."""
        count = len(content.resembles)
        added = (0, count - len(self.prior))
        prior, links = np.pad(self.prior, added), self.links.padded(count)
        if prior[row] == 0:
            cold_start = Links.empty(count)
            if self.resemblance < 1:
                cold_start = with_neighbours_of(row, cold_start, content, np.diff(links.starts) > 0)
            nearest, closeness = content.resembles.row(row)
            links = borrow_for(row, links, cold_start, np.bincount(nearest, closeness * self.resemblance, count))
        return replace(
            self,
            prior=prior,
            order=np.pad(self.order, added, constant_values=row),
            links=links,
            resembles=None if self.resembles is None else content.resembles,
            graph_model=self.graph_model and self.graph_model.with_course(row, content.resembles.row(row)[0]),
            ranker=self.ranker and replace(self.ranker, features=self.ranker.features.with_course(row, content)),
        )
