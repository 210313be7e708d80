"""The signals that are tables of course-to-course links."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from coursewise.data.arrays import Floats
from coursewise.data.links import Links
from coursewise.signals.base import CatalogueSignal, CatalogueSources, Change, Sources
from coursewise.signals.pairs import AFTER, strongest_pairs
from coursewise.signals.recent import Candidates, RecentHistories
from coursewise.signals.views import VIEWS, view_links


@dataclass(frozen=True)
class _Tables:
    tables: dict[str, Links]

    @property
    def names(self) -> list[str]:
        return [f"{table}: {view}" for table in self.tables for view in VIEWS]

    def features(self, recent: RecentHistories, candidates: Candidates) -> Floats:
        return np.concatenate([view_links(links.rows, recent, candidates) for links in self.tables.values()])


@dataclass(frozen=True)
class EnrolmentLinks(_Tables):
    needs_enrolments: ClassVar[bool] = True

    @classmethod
    def fit(cls, sources: Sources) -> Self:
        pairs = sources.sums.pairs
        return cls(
            {
                "course weights": sources.linear,
                "taken next": strongest_pairs(pairs, AFTER, source_power=1, target_power=0),
                "taken together": sources.together,
            }
        )

    def with_courses(self, change: Change) -> Self:
        return type(self)({name: links.padded(change.course_count) for name, links in self.tables.items()})


@dataclass(frozen=True)
class CatalogueLinks(_Tables, CatalogueSignal):
    @classmethod
    def fit(cls, sources: CatalogueSources) -> Self:
        by_text, by_content = sources.content.text.neighbours, sources.content.resembles
        return cls({"prerequisites": sources.leads_to, "similar text": by_text, "similar content": by_content})
