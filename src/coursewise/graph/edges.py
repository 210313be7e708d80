"""The edges of the graph as arrays: rows of (head, relation, tail), and an index that holds each at both ends."""

import numpy as np
import polars as pl

from coursewise.curriculum.advice import STATED
from coursewise.curriculum.curriculum import Curriculum
from coursewise.data.arrays import Bools, Ints, Offsets, OffsetTable, owners_of, starts_of
from coursewise.data.histories import places_in
from coursewise.data.links import Links
from coursewise.graph.entities import node_numbers
from coursewise.kernels import kernel

REQUIRES = "requires"  # the tail is named in the head's firm requirement, perhaps as one alternative
SAME_AS = "same_as"
ADVISED = "advised"  # the head's text recommends the tail or names its subject
FOLLOWS = "follows"  # learners reliably take the head after the tail
BUILT_IN = (REQUIRES, SAME_AS, ADVISED, FOLLOWS)  # in the order in which they explain a link

Halves = tuple[Ints, Ints, Ints, Bools]  # node, other end, code, given


def fact_edges(facts: pl.DataFrame, nodes: pl.DataFrame, relations: pl.Series) -> Ints:
    columns = facts["row"].to_numpy(), places_in(facts["kind"], relations), node_numbers(facts, nodes)
    return np.column_stack(columns)


def link_edges(links: Links, relations: Offsets | int) -> Ints:
    heads = owners_of(links.starts)
    return np.column_stack([heads, np.broadcast_to(relations, len(heads)), links.targets]).astype(np.int32)


def course_edges(curriculum: Curriculum, advice: Links) -> Ints:
    """The edges from course to course."""
    requires, same_as, advised, follows = range(len(BUILT_IN))
    same = link_edges(curriculum.members, same_as)
    advisory = link_edges(advice, np.where(advice.weights >= STATED, advised, follows))
    return np.concatenate([link_edges(curriculum.requires, requires), same[same[:, 0] != same[:, 2]], advisory])


def both_ends(edges: Ints, given: bool) -> Halves:
    heads, relations, tails = edges.T
    codes = np.concatenate([2 * relations, 2 * relations + 1])
    return np.concatenate([heads, tails]), np.concatenate([tails, heads]), codes, np.full(len(codes), given)


def index_ends(size: int, *parts: Halves) -> tuple[Offsets, Ints, Ints, Bools]:
    """Sort the ends by node, other end and code. Of an edge that is stated twice, the first stays."""
    owners, others, codes, given = (np.concatenate(column) for column in zip(*parts, strict=True))
    keys = (owners.astype(np.int64) * size + others) * (codes.max(initial=0) + 1) + codes
    order = np.argsort(keys, kind="stable")
    order = order[np.diff(keys[order], prepend=-1) != 0]
    return starts_of(np.bincount(owners[order], minlength=size)), others[order], codes[order], given[order]


def shortest_links(starts: Offsets, others: Ints, codes: Ints, usable: Bools, sources: Ints, targets: Ints) -> Offsets:
    """For each pair: the node after the source (-1: none), the code at each course, and that node's edge count."""
    found = np.full((len(sources), 4), -1, np.int64)
    _find_shortest(starts, others, codes, usable, sources, targets, found)
    return found


@kernel
def _find_shortest(
    starts: Offsets, others: Ints, codes: Ints, usable: Bools, sources: Ints, targets: Ints, found: OffsetTable
) -> None:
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
            if theirs < starts[target + 1] and others[theirs] == node and usable[node]:
                degree = starts[node + 1] - starts[node]
                if degree < best:
                    best = degree
                    found[pair, 0], found[pair, 1] = node, codes[ours]
                    found[pair, 2], found[pair, 3] = codes[theirs], degree
