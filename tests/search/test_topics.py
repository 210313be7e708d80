"""Finding courses by what they are about, and saying so when there are none."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("ovens flour", "Baking Bread"),
        ("oven", "Baking Bread"),
        ("I want to learn baking", "Baking Bread"),
        (".net", "Programming in C#"),
        ("pyhton", "Applied Machine Learning"),
        ("integr", "Calculus II"),
        ("arboles", "Diseño de Jardines"),
        ("神经网络", "机器学习"),
        ("我想学矩阵", "线性代数"),
        ("我想了解矩阵", "线性代数"),
    ],
)
def test_the_words_of_a_description_find_the_course(model, query, title):
    assert model.search(query)[0].title == title


def test_a_topic_widens_to_its_neighbours_which_are_marked_as_related(fit):
    jazz = ["Jazz piano chords", "Jazz guitar chords", "Jazz piano scales", "Piano chords and scales"]
    model = fit(*jazz, "Tax law", "Tax law reform", "Company tax")
    found = {one.title: one.evidence.kind for one in model.search("jazz")}
    assert list(found.values()) == ["search"] * 3 + ["search_related"]
    assert set(found) == set(jazz)


def test_the_words_of_asking_count_only_as_part_of_a_subject(fit, titles):
    model = fit("How Computers Work", "Data Analysis", "Social Work", "Social Media", "Machine Tools")
    assert titles(model.search("working with data")) == ["Data Analysis"]
    assert titles(model.search("a job in social work"))[0] == "Social Work"
    assert [one.evidence.kind for one in model.search("machine learning")] == ["search_related"]


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ("", "Type at least two"),
        ("?!", "Type at least two"),
        ("\ud800", "Type at least two"),
        ("z", "Type at least two"),
        ("qwzx vbnmk", "No course mentions “qwzx”, “vbnmk”."),
        ("learn knitting", "No course mentions “knitting”."),
        ("making", "No course mentions “making”."),  # not "baking"
        ("冲泡绿茶分析", "No course matches in this language."),
        ("xy 999", "No course matches that."),
        ("yeast templates", "No course matches that."),
        ("yeast infection", "No course mentions “infection”."),
        ("数据分析", "No course matches in this language."),
    ],
)
def test_what_the_catalogue_cannot_answer_gives_nothing_and_says_why(model, query, note):
    found = model.search(query)
    assert found == []
    assert found.note.startswith(note)


def test_a_note_tells_of_corrections_and_of_words_left_out(model):
    assert model.search("calculus").note == ""
    assert model.search("pyhton").note == "Searched for “python”."
    assert model.search("calculus for zookeepers").note == "No course mentions “zookeepers”."
    assert model.search("zookeepers", language="zh").note == "没有课程提到“zookeepers”。"
    assert "filters" in model.search("calculus", only=["c00007"]).note


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text() | st.text("calus 1+#线代数学,", max_size=8))
@example("<p>\x00</p>&#0;")
@example("calculus 线性 " * 800)
def test_any_text_gives_ordered_scores_or_a_note(model, query):
    found = model.search(query)
    scores = [one.score for one in found]
    assert scores == sorted(scores, reverse=True)
    assert all(0 < score <= 1 for score in scores)
    assert found or found.note
    model.recommend(interests=query)


def test_a_cross_listing_gives_way_to_its_home_unless_it_is_named(fit):
    model = fit(
        {"course_id": "ECON 3", "title": "Auctions", "description": "Same as MATH 4. See MATH 4."},
        {"course_id": "MATH 4", "title": "Auctions", "description": "Bids and prices. Same as ECON 3."},
    )
    for query, shown in {"auctions": "MATH 4", "auct": "MATH 4", "bids": "MATH 4", "econ 3": "ECON 3"}.items():
        assert [one.course_id for one in model.search(query)] == [shown]
