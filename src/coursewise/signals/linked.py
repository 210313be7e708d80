"""The signals that are tables of course-to-course links."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coursewise.data.arrays import Floats, owners_of
from coursewise.data.links import Links
from coursewise.data.strongest import strongest, strongest_places
from coursewise.signals.base import Sources
from coursewise.signals.content import Content
from coursewise.signals.pairs import AFTER, BEFORE, TOGETHER, PairSums, diagonal
from coursewise.signals.trails import Candidates, Trails
from coursewise.signals.views import VIEWS, view_links

_WIDTH = 200


@dataclass(frozen=True)
class Linked:
    tables: dict[str, Links]

    @classmethod
    def fit(cls, sources: Sources) -> Self:
        pairs = sources.sums.pairs
        sizes = diagonal(pairs, TOGETHER) + 1
        after, before, together = (_strongest(pairs, channel) for channel in (AFTER, BEFORE, TOGETHER))
        return cls(
            {
                "linear": sources.linear,
                "sequence": strongest(sources.regressions.sequence, _WIDTH),
                "taken next": _normalised(after, sizes, 1, 0),
                "taken before": _normalised(before, sizes, 0.5, 0.5),
                "taken together": _normalised(together, sizes, 0.5, 0.5),
                "text": sources.content.text.neighbours,
                "resemblance": sources.content.resembles,
                "prerequisites": sources.leads_to,
            }
        )

    @property
    def names(self) -> list[str]:
        return [f"{table}: {view}" for table in self.tables for view in VIEWS]

    def features(self, trails: Trails, candidates: Candidates) -> Floats:
        return np.concatenate([view_links(links.rows, trails, candidates) for links in self.tables.values()])

    def with_course(self, row: int, content: Content) -> Self:
        tables = {name: links.padded(len(content.resembles)) for name, links in self.tables.items()}
        return type(self)(tables | {"text": content.text.neighbours, "resemblance": content.resembles})


def _strongest(pairs: PairSums, channel: int) -> Links:
    values = np.ascontiguousarray(pairs.values[:, channel])
    starts, places = strongest_places(pairs.starts, values, _WIDTH)
    return Links(starts, pairs.columns[places], values[places])


def _normalised(links: Links, sizes: Floats, source_power: float, target_power: float) -> Links:
    scale = (sizes**-source_power)[owners_of(links.starts)] * (sizes**-target_power)[links.targets]
    return Links(links.starts, links.targets, links.weights * scale)
