"""The knowledge graph: courses, the things they share, and what links any two of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Ints, Offsets, owners_of, starts_of
from coursewise.data.links import Links
from coursewise.graph.curriculum import Curriculum
from coursewise.graph.entities import course_facts, distinct_entities, entity_key
from coursewise.graph.wording import counted
from coursewise.kernels import kernel

COURSE = "course"
REQUIRES = "requires"  # the tail is named in the head's firm requirement, perhaps as one alternative
SAME_AS = "same_as"
ADVISED = "advised"  # the head's text recommends the tail or names its subject
FOLLOWS = "follows"  # learners reliably take the head after the tail
BUILT_IN = (REQUIRES, SAME_AS, ADVISED, FOLLOWS)  # in the order in which they explain a link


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
    def _relations(self) -> list[str]:
        return self.relations.to_list()

    @cached_property
    def _telling(self) -> Bools:
        """The nodes that say something about two courses that share them: no hub, quantity or address."""
        most = min(max(20, self.courses // 20), max(2, self.courses // 2))
        dull = pl.col("key").str.contains(r"^(\W?[0-9]|https?:)") & ~pl.col("kind").is_in([COURSE, _ENTITY])
        telling: Bools = (np.diff(self.starts) <= most) & ~self.nodes.select(dull).to_series().to_numpy()
        return telling

    def numbered(self) -> tuple[Ints, int, int]:
        """Rows of (head, relation, tail), the number of nodes and the number of relations."""
        forward = self.codes % 2 == 0
        triples = np.column_stack([owners_of(self.starts), self.codes // 2, self.others])[forward]
        return triples, len(self.nodes), len(self.relations)

    def connect(self, sources: Ints, targets: Ints) -> list[Connection | None]:
        """For each pair of courses: an edge, or else two through the rarest node they share that is no hub."""
        found = _shortest(self.starts, self.others, self.codes, self._telling, sources, targets).tolist()
        name = self._names.item
        connections: list[Connection | None] = []
        for source, target, (between, first, second, shared_by) in zip(
            sources.tolist(), targets.tolist(), found, strict=True
        ):
            if between < 0:
                connections.append(None)
            elif between == target:
                connections.append(Connection((self._edge(name(source), first, name(target)),)))
            else:
                via = name(between)
                edges = self._edge(name(source), first, via), self._edge(name(target), second, via)
                connections.append(Connection(edges, via, between if between < self.courses else -1, shared_by))
        return connections

    def _edge(self, here: str, code: int, there: str) -> Edge:
        relation = self._relations[code // 2]
        return Edge(there, relation, here) if code % 2 else Edge(here, relation, there)

    def neighbourhood(self, row: int, limit: int = 50) -> pl.DataFrame:
        """Up to `limit` edges of a course, as in `to_frame`, and `shared_by`: the edges of the node at the other end.

        Each relation and direction gives its best edge in turn, so that a hundred concepts never crowd out a teacher.
        """
        span = slice(self.starts[row], self.starts[row + 1])
        others, codes = self.others[span], self.codes[span]
        heads, tails = np.where(codes % 2, others, row), np.where(codes % 2, row, others)
        degrees = self.starts[others + 1] - self.starts[others]
        edges = self._named(heads, codes // 2, tails).with_columns(shared_by=degrees, code=codes)
        edges = edges.sort("code", pl.col("shared_by") == 1, "shared_by", "head", "tail").with_row_index()
        best = edges.sort(pl.col("index").rank().over("code"), "index").head(max(limit, 0))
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
        new_courses = _course_nodes(courses[self.courses :])
        nodes = pl.concat(
            [self.nodes[: self.courses], new_courses, self.nodes[self.courses :], new[self.nodes.columns]]
        )
        relations = pl.concat([self.relations, facts["kind"]]).unique(maintain_order=True)

        owners, others = (
            ends + np.int32(added) * (ends >= self.courses) for ends in (owners_of(self.starts), self.others)
        )
        about_it = ((owners == row) & (others >= len(courses))) | ((others == row) & (owners >= len(courses)))
        kept = self.given | ~(about_it | (self.codes // 2 <= BUILT_IN.index(SAME_AS)))
        edges = np.concatenate([_fact_edges(facts, nodes, relations), _firm_edges(curriculum)])
        held = (owners[kept], others[kept], self.codes[kept], self.given[kept])
        starts, others, codes, given = _index(len(nodes), held, _both_ends(edges, given=False))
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


_ENTITY = "entity"  # the kind of a node that only the user's triples name
Halves = tuple[Ints, Ints, Ints, Bools]  # node, other end, code, given


def build_graph(
    courses: pl.DataFrame, triples: pl.DataFrame, curriculum: Curriculum, advice: Links, keywords: pl.Series
) -> KnowledgeGraph:
    """Extract facts from the catalogue and `triples`, merge the spellings of each entity and drop placeholders."""
    facts = course_facts(courses, keywords)
    ends = _triple_ends(triples, courses["course_id"], facts)
    mentions = pl.concat([facts.drop("row"), ends.filter(pl.col("kind") != COURSE)])
    entities = distinct_entities(mentions)
    nodes = pl.concat([_course_nodes(courses), entities.drop("spellings")], rechunk=True)
    stated = triples["relation"].str.strip_chars()
    relations = pl.concat([pl.Series("relation", BUILT_IN), facts["kind"].unique().sort(), stated.unique().sort()])
    relations = relations.unique(maintain_order=True)

    heads, tails = _node_numbers(ends, nodes).reshape(2, -1)
    given = np.column_stack([heads, _relation_numbers(stated, relations), tails])
    given = given[(heads >= 0) & (tails >= 0) & (heads != tails)]
    advised = _link_edges(advice, np.where(advice.weights >= 1, BUILT_IN.index(ADVISED), BUILT_IN.index(FOLLOWS)))
    derived = np.concatenate([_fact_edges(facts.drop_nulls("key"), nodes, relations), _firm_edges(curriculum), advised])
    starts, others, codes, kept = _index(len(nodes), _both_ends(given, given=True), _both_ends(derived, given=False))

    note = f"Graph: {counted(len(others) // 2, 'link')} among {counted(len(courses), 'course')}"
    note += f" and {counted(len(entities), 'other entity', 'other entities')}"
    if merged := int(entities["spellings"].sum()) - len(entities):
        note += f"; merged {counted(merged, 'spelling')}"
    if dropped := mentions["key"].null_count():
        note += f"; dropped {counted(dropped, 'placeholder')}"
    return KnowledgeGraph(nodes, len(courses), relations, starts, others, codes, kept, (note + ".",))


def _course_nodes(courses: pl.DataFrame) -> pl.DataFrame:
    return courses.with_columns(kind=pl.lit(COURSE)).select("kind", key="course_id", name="course_id")


def _triple_ends(triples: pl.DataFrame, ids: pl.Series, facts: pl.DataFrame) -> pl.DataFrame:
    """kind, name, key of all heads, then of all tails: a course, else an attribute's value so spelt, else new."""
    ends = pl.concat([triples.select("relation", name=end) for end in ("head", "tail")])
    ends = ends.with_columns(key=entity_key(pl.col("name")))
    kinds = facts.join(ends, on="key", how="semi").group_by("key").agg(kinds=pl.col("kind").unique().sort())
    ends = ends.join(kinds, on="key", how="left", maintain_order="left")
    is_course = pl.col("name").is_in(ids.implode())
    its_own = pl.when(pl.col("kinds").list.contains(pl.col("relation"))).then("relation")
    kind = pl.coalesce(pl.when(is_course).then(pl.lit(COURSE)), its_own, pl.col("kinds").list.first(), pl.lit(_ENTITY))
    return ends.select(kind=kind, name="name", key=pl.when(is_course).then("name").otherwise("key"))


def _node_numbers(named: pl.DataFrame, nodes: pl.DataFrame) -> Ints:
    """The node of each kind and key; -1 for a placeholder."""
    numbered = nodes.select("kind", "key").with_row_index("node")
    found = named.join(numbered, on=["kind", "key"], how="left", maintain_order="left")
    return found["node"].cast(pl.Int32).fill_null(-1).to_numpy()


def _relation_numbers(names: pl.Series, relations: pl.Series) -> Ints:
    return names.cast(pl.Enum(relations)).to_physical().cast(pl.Int32).to_numpy()


def _fact_edges(facts: pl.DataFrame, nodes: pl.DataFrame, relations: pl.Series) -> Ints:
    columns = facts["row"].to_numpy(), _relation_numbers(facts["kind"], relations), _node_numbers(facts, nodes)
    return np.column_stack(columns)


def _link_edges(links: Links, relations: Offsets | int) -> Ints:
    heads = owners_of(links.starts)
    return np.column_stack([heads, np.broadcast_to(relations, len(heads)), links.targets]).astype(np.int32)


def _firm_edges(curriculum: Curriculum) -> Ints:
    same = _link_edges(curriculum.members, BUILT_IN.index(SAME_AS))
    return np.concatenate([_link_edges(curriculum.requires, BUILT_IN.index(REQUIRES)), same[same[:, 0] != same[:, 2]]])


def _both_ends(edges: Ints, given: bool) -> Halves:
    heads, relations, tails = edges.T
    codes = np.concatenate([2 * relations, 2 * relations + 1])
    return np.concatenate([heads, tails]), np.concatenate([tails, heads]), codes, np.full(len(codes), given)


def _index(size: int, *parts: Halves) -> tuple[Offsets, Ints, Ints, Bools]:
    """Sort the ends by node, other end and code. Of an edge that is stated twice, the first stays."""
    owners, others, codes, given = (np.concatenate(column) for column in zip(*parts, strict=True))
    keys = (owners.astype(np.int64) * size + others) * (codes.max(initial=0) + 1) + codes
    order = np.argsort(keys, kind="stable")
    order = order[np.diff(keys[order], prepend=-1) != 0]
    return starts_of(np.bincount(owners[order], minlength=size)), others[order], codes[order], given[order]


@kernel
def _shortest(starts: Offsets, others: Ints, codes: Ints, telling: Bools, sources: Ints, targets: Ints) -> Offsets:
    """For each pair: the node after the source (-1: none), the code at each course, and that node's edge count."""
    found = np.full((len(sources), 4), -1, np.int64)
    for pair in range(len(sources)):
        source, target = sources[pair], targets[pair]
        theirs, best = starts[target], 2 * len(others) + 1
        for ours in range(starts[source], starts[source + 1] if source != target else 0):
            node = others[ours]
            if node == target:
                found[pair, 0], found[pair, 1] = node, codes[ours]
                break
            while theirs < starts[target + 1] and others[theirs] < node:
                theirs += 1
            if theirs < starts[target + 1] and others[theirs] == node and telling[node]:
                degree = starts[node + 1] - starts[node]
                if degree < best:
                    best = degree
                    found[pair, 0], found[pair, 1] = node, codes[ours]
                    found[pair, 2], found[pair, 3] = codes[theirs], degree
    return found
