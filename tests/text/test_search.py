import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("machine learning", "Machine Learning"),
        ("xy101", "Applied Machine Learning"),
        ("c00008", "Baking Bread"),
        ("高等数学(下)", "高等数学（下）"),
        ("programming in c#", "Programming in C#"),
    ],
)
def test_an_exact_name_alone_scores_one(index, row_of, query, title):
    assert (index.match(query) == 1).nonzero()[0].tolist() == [row_of(title)]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("oven", "Baking Bread"),
        ("I want to learn baking", "Baking Bread"),
        ("C++", "Programming in C++"),
        (".net", "Programming in C#"),
        ("pyhton", "Applied Machine Learning"),
        ("machine lerning", "Machine Learning"),
        ("integr", "Calculus II"),
        ("神经网络", "机器学习"),
        ("中国茶意", "中国茶艺"),
        ("茶", "中国茶艺"),
    ],
)
def test_words_slips_and_beginnings_find_the_course(index, row_of, query, title):
    assert index.match(query).argmax() == row_of(title)


@pytest.mark.parametrize(
    "query", ["", " ", "?!", "the of", "qwzx vbnmk", "macaroni", "learn knitting", "啊哦额鱼吧学", "\ud800"]
)
def test_nonsense_and_absent_subjects_match_nothing(index, query):
    assert not index.match(query).any()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text())
@example("<p>\x00</p>&#0;")
def test_any_text_scores_between_zero_and_one(index, query):
    scores = index.match(query)
    assert ((scores >= 0) & (scores <= 1)).all()


def test_keywords_are_written_in_the_catalogue(index, courses):
    text = " ".join([*courses["title"], *courses["description"]])
    lists = index.keyword_lists(k=4).to_list()
    assert lists == [index.keywords(row, 4) for row in range(len(courses))]
    for keywords in lists:
        assert 0 < len(keywords) <= 4
        for keyword in keywords:
            at = text.index(keyword) + len(keyword)
            assert not (text[at].isascii() and text[at].isalpha()) or f"{keyword} " in text


def test_shared_keywords_prefer_a_phrase_to_its_halves(index, row_of):
    shared = index.shared_keywords(row_of("Machine Learning"), row_of("Applied Machine Learning"))
    assert [keyword.lower() for keyword in shared] == ["machine learning", "classification"]


def test_unrelated_courses_and_bland_words_give_no_shared_keywords(fit, table):
    index = fit(table("Introduction to Jazz", "Introduction to Tax", {"course_id": "x"}))
    assert index.shared_keywords(0, 1) == index.shared_keywords(0, 2) == index.shared_keywords(2, 0) == []


def test_the_words_of_asking_count_only_in_a_phrase_that_a_title_has(fit, table):
    titles = ["How Computers Work", "Data Analysis", "Social Work", "Social Media", "Machine Learning", "Machine Tools"]
    index = fit(table(*titles))
    assert index.match("working with data").nonzero()[0].tolist() == [1]
    assert index.match("work").nonzero()[0].tolist() == [0, 2]
    social, machine = index.match("a job in social work"), index.match("I like machine learning")
    assert social[2] > 3 * social[3] > 0
    assert machine[4] > 3 * machine[5] > 0
