from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from coursewise.curriculum.advice import stated_advice
from coursewise.curriculum.build import build_curriculum
from coursewise.data.dataset import TRIPLE_SCHEMA
from coursewise.graph.building import build_graph, update_graph
from coursewise.graph.graphml import write_graphml

CELLS = {
    "C0": {"teacher": ["Ada Lin"], "school": ["North"], "category": ["Maths"], "credits": ["3 hours"]},
    "C1": {"teacher": ["ＡＤＡ  lin", "none"], "school": ["North"], "category": ["Maths"], "concepts": ["sets"]},
    "C2": {"teacher": ["Ada Lin", "无"], "school": ["North"], "prerequisites": "C0"},
    "C3": {"teacher": ["Bo <&>\x01"], "school": ["North"], "credits": ["3 hours"]},
    "C4": {"school": ["North"], "same_as": ["C5"]},
    "C5": {"school": ["North"], "prerequisites": "C3 is recommended"},
}


@pytest.fixture
def graph_of(catalogue):
    def build(cells=CELLS, triples=(), keywords=None):
        courses = catalogue(cells)
        words = pl.Series([(keywords or {}).get(course, []) for course in cells], dtype=pl.List(pl.String))
        stated = pl.DataFrame(list(triples), TRIPLE_SCHEMA, orient="row")
        return build_graph(
            courses,
            stated,
            build_curriculum(courses),
            stated_advice(courses, build_curriculum(courses), np.zeros(len(courses), np.int32)),
            words,
        )

    return build


def edges(graph):
    return set(graph.to_frame().select("head", "relation", "tail").iter_rows())


def link(graph, source, target):
    [connection] = graph.connect(np.array([source], np.int32), np.array([target], np.int32))
    return connection and list(connection.edges)


def test_spellings_merge_and_placeholders_go_and_the_note_says_so(graph_of):
    graph = graph_of()
    teachers = {(head, tail) for head, relation, tail in edges(graph) if relation == "teacher" and head != "C3"}
    assert teachers == {("C0", "Ada Lin"), ("C1", "Ada Lin"), ("C2", "Ada Lin")}
    assert "merged 1 spelling; dropped 2 placeholders" in graph.notes[0]


def test_keywords_are_the_concepts_of_a_course_that_has_none(graph_of):
    graph = graph_of(keywords={"C0": ["sets"], "C1": ["proofs"]})
    assert {edge for edge in edges(graph) if edge[1] == "concepts"} == {
        (one, "concepts", "sets") for one in ("C0", "C1")
    }


def test_triples_join_courses_and_known_entities(graph_of):
    triples = [("ada lin", "works_at", "Lab"), ("C3", "sequel", "C1"), ("C3", "sequel", "C1"), ("C3", "tool", "N/A")]
    added = edges(graph_of(triples=triples)) - edges(graph_of())
    assert added == {("Ada Lin", "works_at", "Lab"), ("C3", "sequel", "C1")}


def test_numbered_triples_keep_courses_at_their_rows(graph_of):
    graph = graph_of()
    triples, entities, relations = graph.numbered()
    assert (triples.dtype, len(triples)) == (np.int32, len(edges(graph)))
    assert (triples.max(axis=0) < [entities, relations, entities]).all()
    assert [2, 0] in triples[:, ::2].tolist()


@pytest.mark.parametrize(
    ("source", "target", "path"),
    [
        (0, 2, [("C2", "requires", "C0")]),
        (2, 0, [("C2", "requires", "C0")]),
        (3, 5, [("C5", "advised", "C3")]),
        (0, 1, [("C0", "category", "Maths"), ("C1", "category", "Maths")]),
        (1, 2, [("C1", "teacher", "Ada Lin"), ("C2", "teacher", "Ada Lin")]),
        (1, 4, None),
        (0, 3, None),
        (1, 1, None),
    ],
    ids=["direct", "backwards", "advised", "rarest", "shared", "only a hub", "only a quantity", "itself"],
)
def test_the_best_shortest_path(graph_of, source, target, path):
    assert link(graph_of(), source, target) == path


def test_a_neighbourhood_shows_every_relation_before_more_of_one(graph_of):
    graph = graph_of({**CELLS, "C6": {"concepts": [f"idea {letter}" for letter in "abcdef"], "teacher": ["Cy"]}})
    assert graph.neighbourhood(6, 3)["relation"].to_list() == ["concepts", "concepts", "teacher"]


@pytest.mark.parametrize("changed", [["C1"], ["C2"], ["C6"], ["C2", "C5", "C6", "C7"]])
def test_changing_or_adding_courses_equals_a_rebuild(graph_of, catalogue, changed):
    triples = [("C1", "tool", "Chalk"), ("Ada Lin", "works_at", "Lab"), ("C6", "tool", "Ink")]
    cells = CELLS | {key: {"teacher": ["Ada Lin", "Di"], "level": ["easy"], "prerequisites": "C3"} for key in changed}
    courses, rows = catalogue(cells), np.int32([list(cells).index(course) for course in changed])
    curriculum = build_curriculum(courses)
    rules = curriculum, stated_advice(courses, curriculum, np.zeros(len(courses), np.int32))
    graph = update_graph(graph_of(triples=triples), rows, courses, *rules, pl.Series([["chalk dust"]] * len(rows)))
    assert edges(graph) == edges(graph_of(cells, triples, {key: ["chalk dust"] for key in changed}))
    assert link(graph, 3, rows[0]) == [(changed[0], "requires", "C3")]


def test_a_catalogue_of_bare_ids_has_an_empty_graph(graph_of):
    graph = graph_of({"1": "", "2": ""})
    assert (edges(graph), link(graph, 0, 1), len(graph.neighbourhood(0, 5))) == (set(), None, 0)


@pytest.mark.parametrize("around", [None, 3])
def test_graphml_is_well_formed_whatever_the_names(graph_of, catalogue, tmp_path, around):
    graph = graph_of()
    write_graphml(graph, catalogue(CELLS)["title"], tmp_path / "graph.graphml", around)
    root = ElementTree.parse(tmp_path / "graph.graphml")
    names = {node.get("id"): node.find("{*}data[@key='name']").text for node in root.findall(".//{*}node")}
    written = {
        (names[edge.get("source")], edge[0].text, names[edge.get("target")]) for edge in root.findall(".//{*}edge")
    }
    assert ("C3", "teacher", "Bo <&>") in written
    assert len(written) == len(graph.to_frame() if around is None else graph.neighbourhood(around))
