"""Writes the graph as GraphML, for Gephi, Cytoscape, yEd and NetworkX."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import polars as pl

from coursewise.graph.knowledge import KnowledgeGraph

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_KEYS = (("kind", "node"), ("name", "node"), ("label", "node"), ("relation", "edge"))


def write_graphml(graph: KnowledgeGraph, titles: pl.Series, path: Path, around: int | None = None) -> None:
    """The whole graph, or the edges of the course in row `around`. A course is named by id and labelled by title."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in _lines(graph, titles, around))


def _lines(graph: KnowledgeGraph, titles: pl.Series, around: int | None) -> Iterator[str]:
    edges = graph.numbered()[0]
    nodes = graph.nodes.select("kind", "name", label=pl.concat([titles, graph.nodes["name"][graph.courses :]]))
    nodes = nodes.with_row_index()
    if around is not None:
        edges = edges[(edges[:, 0] == around) | (edges[:, 2] == around)]
        nodes = nodes[sorted({around, *edges[:, ::2].ravel().tolist()})]
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for key, owner in _KEYS:
        yield f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="string"/>'
    yield '<graph edgedefault="directed">'
    for node, kind, name, label in nodes.iter_rows():
        yield f'<node id="n{node}">{_data("kind", kind)}{_data("name", name)}{_data("label", label)}</node>'
    relations = [_data("relation", relation) for relation in graph.relations]
    for head, relation, tail in edges.tolist():
        yield f'<edge source="n{head}" target="n{tail}">{relations[relation]}</edge>'
    yield "</graph></graphml>"


def _data(key: str, text: str) -> str:
    return f'<data key="{key}">{escape(_NOT_IN_XML.sub("", text))}</data>'
