"""How a fitted method scores courses. Every method is one `Scorer`, with some of its parts left out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from coursewise.data.arrays import Floats, Ints, owners_of
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.ranking.forest import Forest
from coursewise.ranking.shortlist import NO_DENSE, Prior
from coursewise.signals.base import Signal
from coursewise.signals.borrowing import borrow_for
from coursewise.signals.content import Content
from coursewise.signals.kgmrm.model import Kgmrm
from coursewise.signals.trails import Candidates, Trails
from coursewise.signals.views import RECENT, view_links, weights_table


@dataclass(frozen=True)
class Scorer:
    """The first stage is `prior`, plus `links` from the history, plus `graph_model`. `forest` then ranks its best."""

    prior: Floats
    order: Ints  # by prior, and among equals by a hash of the id
    links: Links
    resembles: Links | None = None  # a further source of candidates
    graph_model: Kgmrm | None = None
    signals: tuple[Signal, ...] = ()
    forest: Forest | None = None

    @cached_property
    def first_order(self) -> Prior:
        return Prior(self.prior, self.order, np.argsort(self.order).astype(np.int32))

    def dense(self, histories: Histories) -> Floats:
        """The part of the first stage that scores the whole catalogue."""
        return NO_DENSE if self.graph_model is None else self.graph_model.score(histories)

    def features(self, trails: Trails, candidates: Candidates) -> Floats:
        return np.concatenate([signal.features(trails, candidates) for signal in self.signals])

    def score(self, dense: Floats, trails: Trails, candidates: Candidates) -> Floats:
        """The method's ordinary score of each candidate, before any rule."""
        if self.forest is not None:
            return np.exp(self.forest.predict(self.features(trails, candidates)))
        scores: Floats = view_links(self.links.rows, trails, candidates)[RECENT] + self.prior[candidates.courses]
        return scores + dense[owners_of(candidates.starts), candidates.courses] if len(dense) else scores

    def pulls(self, sources: Ints, targets: Ints) -> Floats:
        """A row for each target: its first-stage weight from each source course."""
        if self.graph_model is not None:
            vectors = self.graph_model.course_vectors
            centre = vectors.mean(axis=0)
            return np.asarray((vectors[targets] - centre) @ (vectors[sources] - centre).T)
        return weights_table(self.links.rows, sources, targets)

    def with_course(self, row: int, content: Content, taken: bool) -> Self:
        """After a course was added or changed. One that nobody has `taken` borrows from those that it resembles."""
        added = len(content.resembles) - len(self.prior)
        links = self.links.padded(len(content.resembles))
        graph_model = self.graph_model and self.graph_model.with_course(row, content.resembles.row(row)[0])
        return replace(
            self,
            prior=np.pad(self.prior, (0, added)),
            order=np.pad(self.order, (0, added), constant_values=row),
            links=links if taken or not len(links.targets) else borrow_for(row, links, content.resembles),
            resembles=None if self.resembles is None else content.resembles,
            graph_model=graph_model,
            signals=tuple(signal.with_course(row, content) for signal in self.signals),
        )
