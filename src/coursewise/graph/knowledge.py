"""The knowledge graph: courses, the things they share, and what links any two of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from coursewise.curriculum.advice import STATED
from coursewise.curriculum.curriculum import Curriculum
from coursewise.data.arrays import Bools, Ints, Offsets, owners_of
from coursewise.data.histories import places_in
from coursewise.data.links import Links
from coursewise.data.wording import counted
from coursewise.graph.edges import (
    ADVISED,
    BUILT_IN,
    FOLLOWS,
    REQUIRES,
    SAME_AS,
    both_ends,
    fact_edges,
    firm_edges,
    index_ends,
    link_edges,
    shortest_links,
)
from coursewise.graph.entities import (
    CONCEPTS,
    COURSE,
    ENTITY,
    course_facts,
    course_nodes,
    distinct_entities,
    node_numbers,
    triple_ends,
)

__all__ = ["ADVISED", "FOLLOWS", "REQUIRES", "SAME_AS", "Connection", "Edge", "KnowledgeGraph", "build_graph"]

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
    def _telling(self) -> Bools:
        """The nodes that say something about two courses that share them: no hub, quantity, address or level."""
        most = min(max(20, self.courses // 20), max(2, self.courses // 2))
        dull = pl.col("key").str.contains(r"^(\W?[0-9]|https?:)") & ~pl.col("kind").is_in([COURSE, ENTITY, CONCEPTS])
        dull |= pl.col("kind").is_in(_NO_LINK)
        telling: Bools = (np.diff(self.starts) <= most) & ~self.nodes.select(dull).to_series().to_numpy()
        return telling

    def numbered(self) -> tuple[Ints, int, int]:
        """Rows of (head, relation, tail), the number of nodes and the number of relations."""
        forward = self.codes % 2 == 0
        triples = np.column_stack([owners_of(self.starts), self.codes // 2, self.others])[forward]
        return triples, len(self.nodes), len(self.relations)

    def connect(self, sources: Ints, targets: Ints) -> list[Connection | None]:
        """For each pair of courses: an edge, or else two through the rarest node they share that is no hub."""
        found = shortest_links(self.starts, self.others, self.codes, self._telling, sources, targets).tolist()
        ids = self._ids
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

    def with_course(self, row: int, courses: pl.DataFrame, curriculum: Curriculum, keywords: list[str]) -> Self:
        """After a change to this row of `courses`, or its addition. Advice and the user's triples stay as they are."""
        added = len(courses) - self.courses
        facts = course_facts(courses[row], pl.Series([keywords], dtype=pl.List(pl.String)), row).drop_nulls("key")
        known = self.nodes.filter(pl.col("key").is_in(facts["key"].implode()))
        new = distinct_entities(facts).join(known, on=["kind", "key"], how="anti", maintain_order="left")
        new_courses = course_nodes(courses[self.courses :])
        nodes = pl.concat(
            [self.nodes[: self.courses], new_courses, self.nodes[self.courses :], new[self.nodes.columns]]
        )
        relations = pl.concat([self.relations, facts["kind"]]).unique(maintain_order=True)

        owners, others = (
            ends + np.int32(added) * (ends >= self.courses) for ends in (owners_of(self.starts), self.others)
        )
        about_it = ((owners == row) & (others >= len(courses))) | ((others == row) & (owners >= len(courses)))
        firm = (self.codes // 2 <= BUILT_IN.index(SAME_AS)) & (np.maximum(owners, others) < len(courses))
        kept = self.given | ~(about_it | firm)
        edges = np.concatenate([fact_edges(facts, nodes, relations), firm_edges(curriculum)])
        held = (owners[kept], others[kept], self.codes[kept], self.given[kept])
        starts, others, codes, given = index_ends(len(nodes), held, both_ends(edges, given=False))
        return replace(
            self,
            nodes=nodes,
            courses=len(courses),
            relations=relations,
            starts=starts,
            others=others,
            codes=codes,
            given=given,
        )


def build_graph(
    courses: pl.DataFrame, triples: pl.DataFrame, curriculum: Curriculum, advice: Links, keywords: pl.Series
) -> KnowledgeGraph:
    """Extract facts from the catalogue and `triples`, merge the spellings of each entity and drop placeholders."""
    facts = course_facts(courses, keywords)
    ends = triple_ends(triples, courses["course_id"], facts)
    mentions = pl.concat([facts.drop("row"), ends.filter(pl.col("kind") != COURSE)])
    entities = distinct_entities(mentions)
    nodes = pl.concat([course_nodes(courses), entities.drop("spellings")], rechunk=True)
    stated = triples["relation"].str.strip_chars()
    relations = pl.concat([pl.Series("relation", BUILT_IN), facts["kind"].unique().sort(), stated.unique().sort()])
    relations = relations.unique(maintain_order=True)

    heads, tails = node_numbers(ends, nodes).reshape(2, -1)
    given = np.column_stack([heads, places_in(stated, relations), tails])
    given = given[(heads >= 0) & (tails >= 0) & (heads != tails)]
    advised = link_edges(advice, np.where(advice.weights >= STATED, BUILT_IN.index(ADVISED), BUILT_IN.index(FOLLOWS)))
    derived = np.concatenate([fact_edges(facts.drop_nulls("key"), nodes, relations), firm_edges(curriculum), advised])
    starts, others, codes, kept = index_ends(len(nodes), both_ends(given, given=True), both_ends(derived, given=False))

    note = f"Graph: {counted(len(others) // 2, 'link')} among {counted(len(courses), 'course')}"
    note += f" and {counted(len(entities), 'other entity', 'other entities')}"
    if merged := int(entities["spellings"].sum()) - len(entities):
        note += f"; merged {counted(merged, 'spelling')}"
    if dropped := mentions["key"].null_count():
        note += f"; dropped {counted(dropped, 'placeholder')}"
    return KnowledgeGraph(nodes, len(courses), relations, starts, others, codes, kept, (note + ".",))
