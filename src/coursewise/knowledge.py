"""What a model knows of its catalogue beyond what ranks it: for reasons, search, similar courses and paths."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from coursewise.curriculum.curriculum import Curriculum
from coursewise.data.arrays import Ints
from coursewise.data.links import Links
from coursewise.graph.knowledge import KnowledgeGraph
from coursewise.search.index import SearchIndex
from coursewise.signals.content import Content


@dataclass(frozen=True)
class Knowledge:
    content: Content
    search: SearchIndex
    advice: Links
    graph: KnowledgeGraph
    takers: Ints  # of each course, counted over the same learners as `co_enrolments`
    co_enrolments: Links

    def with_course(self, row: int, courses: pl.DataFrame, curriculum: Curriculum) -> Self:
        content, count = self.content.with_course(row, courses), len(courses)
        return replace(
            self,
            content=content,
            search=self.search.with_courses(np.array([row], np.int32), courses, content.text),
            advice=self.advice.padded(count),
            graph=self.graph.with_course(row, courses, curriculum, content.text.keywords(row, 10)),
            takers=np.pad(self.takers, (0, count - len(self.takers))),
            co_enrolments=self.co_enrolments.padded(count),
        )
