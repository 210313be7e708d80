import json

import polars as pl
import pytest

import coursewise
from coursewise.cli.graph import graph
from coursewise.cli.path import path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    courses = {
        "course_id": ["A1", "B1", "B2", "G1"],
        "title": ["Counting", "Garden birds", "Deep sea fish", "Field ecology"],
        "prerequisites": ["", "A1", "A1", "B1 or B2; junior standing"],
        "teacher": ["Ada", "Ada", "Bo", "Bo"],
    }
    folder = tmp_path_factory.mktemp("commands") / "model"
    coursewise.fit(coursewise.read(courses=pl.DataFrame(courses)), method="content").save(folder)
    return folder


@pytest.mark.parametrize(("interests", "chosen"), [("birds", "B1"), ("fish", "B2")])
def test_path_follows_interests_from_a_waiver(folder, capsys, interests, chosen):
    path(folder, ["G1"], waived=["A1"], interests=interests, as_json=True)
    steps = [(one["course_id"], one["stage"], one["check_eligibility"]) for one in json.loads(capsys.readouterr().out)]
    assert steps == [(chosen, 1, ""), ("G1", 2, "junior standing")]


def test_path_to_a_taken_goal_prints_only_a_note(folder, capsys, caplog):
    path(folder, ["G1"], taken=["G1"])
    assert capsys.readouterr().out == ""
    assert "taken already" in caplog.text


def test_graph_shows_the_titles_of_linked_courses(folder, capsys):
    graph(folder, "B1")
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [row[-1] for row in rows if "requires" in row] == ["Counting", "ecology"]


def test_exported_triples_can_be_read_back(folder, tmp_path):
    graph(folder, output=tmp_path / "triples.csv")
    data = coursewise.read(courses=coursewise.load(folder).data.courses[:, :2], triples=tmp_path / "triples.csv")
    assert {("B1", "requires", "A1"), ("G1", "teacher", "Bo")} <= set(data.triples.rows())


@pytest.mark.parametrize("name", ["graph.txt", "missing/graph.graphml"])
def test_an_output_that_cannot_be_written_is_an_input_error(folder, tmp_path, name):
    with pytest.raises(coursewise.InputError, match="graphml"):
        graph(folder, output=tmp_path / name)


def test_path_takes_several_goals_an_exclusion_and_an_unknown_course(folder, capsys, caplog):
    path(folder, ["g1", "A1"], taken=["A1", "TRANSFER 1"], exclude=["B1"], language="zh", as_json=True)
    assert [one["course_id"] for one in json.loads(capsys.readouterr().out)] == ["B2", "G1"]
    assert caplog.messages[-2:] == ["已修完 A1。", "课程目录中没有 'TRANSFER 1'，已略过。"]
