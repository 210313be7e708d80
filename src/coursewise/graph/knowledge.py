"""The knowledge graph: courses, the things they share, and what links any two of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Ints, Offsets, owners_of
from coursewise.graph.edges import ADVISED, FOLLOWS, REQUIRES, SAME_AS, shortest_links
from coursewise.graph.entities import CONCEPTS, COURSE, ENTITY

__all__ = ["ADVISED", "FOLLOWS", "REQUIRES", "SAME_AS", "Connection", "Edge", "KnowledgeGraph"]

_NO_LINK = ("level", "language")


class Edge(NamedTuple):
    """A course is given by its id, anything else by its name."""

    head: str
    relation: str
    tail: str


class Connection(NamedTuple):
    edges: tuple[Edge, ...]  # one or two, in order from the source to the target; each points its own way
    via: str = ""  # what lies between two edges
    via_row: int = -1  # its row, where that is a course
    shared_by: int = 0  # its number of edges


@dataclass(frozen=True)
class KnowledgeGraph:
    """Node `i` is course row `i`, and the entities follow. Each edge is held at both ends, sorted by the other end."""

    nodes: pl.DataFrame  # kind, key, name
    courses: int
    relations: pl.Series
    starts: Offsets
    others: Ints
    codes: Ints  # twice the relation's number, plus 1 at the edge's tail
    given: Bools  # from the user's triples, so kept when a course changes
    notes: tuple[str, ...] = ()

    @cached_property
    def _names(self) -> pl.Series:
        return self.nodes["name"].rechunk()

    @cached_property
    def _ids(self) -> list[str]:
        return self._names[: self.courses].to_list()

    @cached_property
    def _relations(self) -> list[str]:
        return self.relations.to_list()

    @cached_property
    def _informative(self) -> Bools:
        """The nodes that can explain a link between two courses: not a hub, quantity, address or level."""
        most = min(max(20, self.courses // 20), max(2, self.courses // 2))
        kinds = self.nodes["kind"]
        informative: Bools = (np.diff(self.starts) <= most) & ~kinds.is_in(_NO_LINK).to_numpy()
        values = np.flatnonzero(informative & ~kinds.is_in([COURSE, ENTITY, CONCEPTS]).to_numpy())
        informative[values] = ~self.nodes["key"][values].str.contains(r"^(\W?[0-9]|https?:)").to_numpy()
        return informative

    def numbered(self) -> tuple[Ints, int, int]:
        """Rows of (head, relation, tail), the number of nodes and the number of relations."""
        forward = self.codes % 2 == 0
        triples = np.column_stack([owners_of(self.starts), self.codes // 2, self.others])[forward]
        return triples, len(self.nodes), len(self.relations)

    def connect(self, sources: Ints, targets: Ints) -> list[Connection | None]:
        """For each pair of courses: an edge, or else two through the rarest node they share that is no hub."""
        found, ids = self._shortest_links(sources, targets).tolist(), self._ids
        connections: list[Connection | None] = []
        for source, target, (between, first, second, shared_by) in zip(
            sources.tolist(), targets.tolist(), found, strict=True
        ):
            if between < 0:
                connections.append(None)
            elif between == target:
                connections.append(Connection((self._edge(ids[source], first, ids[target]),)))
            else:
                via = self._names.item(between)
                edges = self._edge(ids[source], first, via), self._edge(ids[target], second, via)
                connections.append(Connection(edges, via, between if between < self.courses else -1, shared_by))
        return connections

    def courses_between(self, sources: Ints, targets: Ints) -> Offsets:
        """For each pair: the third course that `connect` goes through, or -1."""
        between = self._shortest_links(sources, targets)[:, 0]
        return np.where((between < self.courses) & (between != targets), between, -1)

    def _shortest_links(self, sources: Ints, targets: Ints) -> Offsets:
        return shortest_links(self.starts, self.others, self.codes, self._informative, sources, targets)

    def _edge(self, here: str, code: int, there: str) -> Edge:
        relation = self._relations[code // 2]
        return Edge(there, relation, here) if code % 2 else Edge(here, relation, there)

    def neighbourhood(self, row: int, limit: int | None = None) -> pl.DataFrame:
        """Up to `limit` edges of a course, as in `to_frame`, and `shared_by`: the edges of the node at the other end.

        Each relation and direction gives its best edge in turn, so that a hundred concepts never crowd out a teacher.
        """
        span = slice(self.starts[row], self.starts[row + 1])
        others, codes = self.others[span], self.codes[span]
        heads, tails = np.where(codes % 2, others, row), np.where(codes % 2, row, others)
        degrees = self.starts[others + 1] - self.starts[others]
        edges = self._named(heads, codes // 2, tails).with_columns(shared_by=degrees, code=codes)
        edges = edges.sort("code", pl.col("shared_by") == 1, "shared_by", "head", "tail").with_row_index()
        best = edges.sort(pl.col("index").rank().over("code"), "index")[:limit]
        return best.sort("index").drop("index", "code")

    def to_frame(self) -> pl.DataFrame:
        """head, relation, tail, head_kind, tail_kind: every edge. A course is given by its id."""
        return self._named(*self.numbered()[0].T)

    def _named(self, heads: Ints, relations: Ints, tails: Ints) -> pl.DataFrame:
        kinds = self.nodes["kind"]
        named = {"head": self._names[heads], "relation": self.relations[relations], "tail": self._names[tails]}
        return pl.DataFrame({**named, "head_kind": kinds[heads], "tail_kind": kinds[tails]})
