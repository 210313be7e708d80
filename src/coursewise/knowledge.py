"""What a model knows of its catalogue beyond what ranks it: for reasons, search, similar courses and paths."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from coursewise.curriculum.advice import STATED, with_stated_advice
from coursewise.curriculum.curriculum import Curriculum
from coursewise.data.arrays import Ints
from coursewise.data.deferred import Deferrable
from coursewise.data.links import Links
from coursewise.data.strongest import summed
from coursewise.graph.building import update_graph
from coursewise.graph.knowledge import KnowledgeGraph
from coursewise.search.index import SearchIndex
from coursewise.signals.base import CatalogueSources
from coursewise.signals.content import Content
from coursewise.signals.habits import Habits

_ADVICE_WEIGHT = 0.5  # against 1 for a requirement


@dataclass(frozen=True)
class Knowledge:
    """Lists without reasons read only the first four fields, so a fit leaves the others until they are needed."""

    takers: Ints  # of each course, counted over the same learners as `co_enrolments`
    co_enrolments: Links
    habits: Habits
    comes_after: Links  # the `advice`, or as much of it as bears on lists
    advice: Deferrable[Links] = Deferrable()  # noqa: RUF009
    content: Deferrable[Content] = Deferrable()  # noqa: RUF009
    search: Deferrable[SearchIndex] = Deferrable()  # noqa: RUF009
    graph: Deferrable[KnowledgeGraph] = Deferrable()  # noqa: RUF009

    def with_courses(self, rows: Ints, courses: pl.DataFrame, curriculum: Curriculum) -> Self:
        """After the ascending `rows` of `courses` were changed or added."""
        content, count = self.content.with_courses(rows, courses), len(courses)
        takers = np.pad(self.takers, (0, count - len(self.takers)))
        advice = with_stated_advice(self.advice, rows, courses, curriculum, takers)
        described = content.text.with_cross_listings(rows)
        keywords = content.text.keyword_lists(described)
        return replace(
            self,
            content=content,
            search=self.search.with_courses(rows, courses, content.text),
            comes_after=advice,
            advice=advice,
            graph=update_graph(self.graph, described, courses, curriculum, advice, keywords),
            takers=takers,
            co_enrolments=self.co_enrolments.padded(count),
        )

    def sources(self, curriculum: Curriculum, advice: Links | None = None) -> CatalogueSources:
        """`advice` stands in for the model's own."""
        advice = self.advice if advice is None else advice
        advised = advice.keep(advice.weights >= STATED).scaled(_ADVICE_WEIGHT)
        return CatalogueSources(self.content, summed(curriculum.requires, advised).reversed())
