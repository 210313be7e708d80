"""The parts of `Knowledge` that come from the course text, which is read when the first of them is asked for."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from coursewise.curriculum.advice import with_orders
from coursewise.data.arrays import Bools
from coursewise.data.links import Links
from coursewise.graph.building import build_graph
from coursewise.graph.knowledge import KnowledgeGraph
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.fitted import PUBLISHED_TEXT_METHODS
from coursewise.search.index import SearchIndex, build_search
from coursewise.settings import Settings
from coursewise.signals.content import Content, build_content
from coursewise.text.fitting import fit_text
from coursewise.text.index import TextIndex


@dataclass(frozen=True)
class FromText:
    catalogue: Catalogue
    triples: pl.DataFrame
    settings: Settings
    stated_advice: Links
    orders: pl.DataFrame  # those that learners follow

    def is_needed_for_lists(self, may_be_lowered: Bools) -> bool:
        """`linear` and `popular` score no text. It bears on their lists only by confirming an order of learners, and
        only if the course that comes first in it `may_be_lowered`. An encoder is always run, since it can fail.
        """
        if self.settings.method not in ("linear", "popular") or self.settings.text.encoder:
            return True
        return bool(may_be_lowered[self.orders["earlier"].to_numpy()].any())

    def advice(self) -> Links:
        return self._advice

    def content(self) -> Content:
        return build_content(self.catalogue.courses, self._text, self.settings.id_order)

    def search(self) -> SearchIndex:
        return build_search(self.catalogue.courses, self._text)

    def graph(self) -> KnowledgeGraph:
        courses, curriculum = self.catalogue.courses, self.catalogue.curriculum
        return build_graph(courses, self.triples, curriculum, self._advice, self._text.keyword_lists())

    @cached_property
    def _advice(self) -> Links:
        return with_orders(self.stated_advice, self.orders, self.catalogue.courses["title"], self._text.neighbours)

    @cached_property
    def _text(self) -> TextIndex:
        settings = self.settings
        method = settings.method if settings.method in PUBLISHED_TEXT_METHODS else "content"
        return fit_text(self.catalogue.courses, method, settings.text, settings.fusion, settings.seed)  # type: ignore[arg-type]
