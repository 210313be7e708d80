"""Build the knowledge graph from a catalogue, and keep it in step when courses change."""

from dataclasses import replace

import numpy as np
import polars as pl

from coursewise.curriculum.curriculum import Curriculum
from coursewise.data.arrays import Ints, owners_of
from coursewise.data.histories import places_in
from coursewise.data.links import Links
from coursewise.data.rows import all_rows
from coursewise.data.wording import counted
from coursewise.graph.edges import BUILT_IN, Halves, both_ends, course_edges, fact_edges, index_ends
from coursewise.graph.entities import (
    COURSE,
    ENTITY,
    course_facts,
    course_nodes,
    distinct_entities,
    node_numbers,
    triple_ends,
)
from coursewise.graph.knowledge import KnowledgeGraph


def build_graph(
    courses: pl.DataFrame, triples: pl.DataFrame, curriculum: Curriculum, advice: Links, keywords: pl.Series
) -> KnowledgeGraph:
    """Extract facts from the catalogue and `triples`, merge the spellings of each entity and drop placeholders."""
    facts = course_facts(all_rows(len(courses)), courses, keywords)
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
    graph = _linked(nodes, relations, both_ends(given, given=True), facts.drop_nulls("key"), curriculum, advice)

    note = f"Graph: {counted(len(graph.others) // 2, 'link')} among {counted(len(courses), 'course')}"
    note += f" and {counted(len(entities), 'other entity', 'other entities')}"
    if merged := int(entities["spellings"].sum()) - len(entities):
        note += f"; merged {counted(merged, 'spelling')}"
    if dropped := mentions["key"].null_count():
        note += f"; dropped {counted(dropped, 'placeholder')}"
    return replace(graph, notes=(note + ".",))


def update_graph(
    graph: KnowledgeGraph, rows: Ints, courses: pl.DataFrame, curriculum: Curriculum, advice: Links, keywords: pl.Series
) -> KnowledgeGraph:
    """After these rows of `courses`, which have these `keywords`, were changed or added. The user's triples stay."""
    facts = course_facts(rows, courses, keywords).drop_nulls("key")
    known = graph.nodes[graph.courses :]
    new = facts.filter(node_numbers(facts, known) < 0)
    entities = known if new.is_empty() else known.vstack(distinct_entities(new).drop("spellings"))
    nodes = course_nodes(courses).vstack(entities).rechunk()
    relations = pl.concat([graph.relations, facts["kind"].unique().sort()]).unique(maintain_order=True)

    # Entities move up to make room for the new courses. One that a triple named by a new course's id is that course.
    moved = all_rows(len(graph.nodes))
    moved[graph.courses :] += len(courses) - graph.courses
    if graph.given.any():
        awaited = known.with_row_index("node", graph.courses).filter(kind=ENTITY)
        awaited = awaited.join(courses.select(name="course_id").with_row_index("row"), on="name")
        moved[awaited["node"].to_numpy()] = awaited["row"].to_numpy()

    owners, others = moved[owners_of(graph.starts)], moved[graph.others]
    is_fact = np.maximum(owners, others) >= len(courses)
    kept = graph.given | (is_fact & ~np.isin(np.minimum(owners, others), rows))
    held = owners[kept], others[kept], graph.codes[kept], graph.given[kept]
    return replace(_linked(nodes, relations, held, facts, curriculum, advice), notes=graph.notes)


def _linked(
    nodes: pl.DataFrame, relations: pl.Series, held: Halves, facts: pl.DataFrame, curriculum: Curriculum, advice: Links
) -> KnowledgeGraph:
    """The graph of the edges already `held`, the `facts`, and all edges from course to course."""
    derived = np.concatenate([fact_edges(facts, nodes, relations), course_edges(curriculum, advice)])
    return KnowledgeGraph(nodes, len(advice), relations, *index_ends(len(nodes), held, both_ends(derived, given=False)))
