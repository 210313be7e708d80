"""Finding the course that someone means."""

from random import Random

import polars as pl
import pytest

import coursewise


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("machine learning", "Machine Learning"),
        ("xy101", "Applied Machine Learning"),
        ("c00007", "Baking Bread"),
        ("高等数学(上)", "高等数学（上）"),
        ("programming in c#", "Programming in C#"),
        ("diseno de jardines", "Diseño de Jardines"),
    ],
)
def test_an_exact_name_alone_scores_one(model, query, title):
    assert [one.title for one in model.search(query) if one.score == 1] == [title]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("ba", "Baking Bread"),
        ("neural de", "Deep Neural Networks"),
        ("app mach learn", "Applied Machine Learning"),
        ("machine lerning", "Machine Learning"),
        ("aking bread", "Baking Bread"),
        ("calculs", "Calculus I"),
        ("jardines diseno", "Diseño de Jardines"),
        ("C++", "Programming in C++"),
        ("calc 2", "Calculus II"),
        ("107", "Baking Bread"),
        ("线代", "线性代数"),
        ("高数", "高等数学（上）"),
        ("线性代", "线性代数"),
        ("中国茶意", "中国茶艺"),
        ("茶", "中国茶艺"),
    ],
)
def test_beginnings_slips_and_short_forms_find_the_course(model, query, title):
    assert model.search(query)[0].title == title


def test_a_title_fits_a_slip_as_it_fits_the_word_that_was_meant(fit, titles):
    model = fit("Water and Society", "Society and Water", "On Water and Land", "Introduction to Law", "Introduction")
    assert titles(model.search("wtaer and soc"))[0] == "Water and Society"
    assert titles(model.search("introducion"))[0] == "Introduction"


def test_a_compound_is_found_when_typed_apart(fit, titles):
    model = fit("Blockchain Basics", "Blockchain in Banks", "Supply Chain Planning", "Block and Chain Hoists")
    assert set(titles(model.search("block chain"))[:3]) == set(model.catalogue.titles) - {"Supply Chain Planning"}
    assert titles(model.search("block chain basics"))[0] == "Blockchain Basics"


def test_a_title_in_abbreviations_is_found_by_its_full_words(fit, titles):
    model = fit("Intro Psych", "Psychology of Aging", "Intro Physics", "Java Basics", "Basics of JavaScript")
    assert titles(model.search("introduction to psychology"))[0] == "Intro Psych"
    assert titles(model.search("javascript basics"))[0] == "Basics of JavaScript"


def test_a_chinese_short_form_takes_the_first_character_of_each_word(fit, titles):
    assert titles(fit("高等代数", "高等数学（一）").search("高数")) == ["高等数学（一）", "高等代数"]


def test_a_placeholder_follows_the_courses_of_a_topic_but_keeps_its_place_among_codes(fit, titles):
    named = ["Topics in Art History", "Art History of the Early Renaissance", "Opera"]
    model = fit(*({"title": title, "code": f"ART {101 + 9 * at}"} for at, title in enumerate(named)))
    assert titles(model.search("art history"))[:2] == [named[1], named[0]]
    assert titles(model.search("art 1")) == named


def test_a_course_stays_in_view_while_its_title_is_typed(model, titles):
    for title in model.catalogue.titles:
        for length in range(2, len(title) + 1):
            assert title in titles(model.search(title[:length], 3)), title[:length]


def test_any_one_slip_in_a_title_is_forgiven(model, titles):
    random, title = Random(0), "Deep Neural Networks"
    for at in (at for at, letter in enumerate(title) if letter != " "):
        for wrong in ("", 2 * title[at], random.choice("qxz")):
            assert titles(model.search(typed := title[:at] + wrong + title[at + 1 :], 1)) == [title], typed


def test_codes_come_in_their_order_and_before_titles_with_those_words(fit):
    named = {"HIST 172": "Empires", "HIST 170": "Colonies", "HIST 270": "Hist since 1789", "ART 170": "Clay"}
    model = fit(*({"course_id": code, "title": title} for code, title in named.items()))
    assert [one.course_id for one in model.search("hist 17")] == ["HIST 170", "HIST 172", "HIST 270"]
    assert [one.course_id for one in model.search("hist")] == ["HIST 170", "HIST 172", "HIST 270"]
    assert {one.course_id for one in model.search("170")} == {"HIST 170", "ART 170"}


def test_a_database_key_is_no_code(fit, titles):
    assert titles(fit("Pottery", "Programming in C").search("c")) == ["Programming in C"]


@pytest.fixture(scope="module")
def taught(fit):
    return fit(
        {"title": "Statistics", "teacher": "Ada Law|Bo Finch", "school": "Northgate University"},
        {"title": "Statistics", "teacher": "Cy Moss", "school": "Southbank College"},
        {"title": "Contract Law", "teacher": "Di Reed", "description": "Cases argued by Finch."},
        {"title": "线性代数", "teacher": "王小明", "school": "清华大学"},
        {"title": "线性代数", "teacher": "李大伟", "school": "南开大学"},
    )


@pytest.mark.parametrize(
    ("query", "row", "shown"),
    [
        ("finch", 0, "Bo Finch"),
        ("cy mo", 1, "Cy Moss"),
        ("southbank statistics", 1, "Southbank College"),
        ("statistcs northgate", 0, "Northgate University"),
        ("李大伟", 4, "李大伟"),
        ("南开线性代数", 4, "南开大学"),
        ("南大 线代", 4, "南开大学"),
        ("清华线代", 3, "清华大学"),
    ],
)
def test_a_teacher_or_school_finds_the_course_and_is_named(taught, query, row, shown):
    first = taught.search(query)[0]
    assert (first.course_id, first.evidence.keywords) == (f"c{row:05}", (shown,))
    assert shown in first.reason


def test_a_subject_comes_before_a_teacher_of_that_name(taught, titles):
    assert titles(taught.search("law", 2)) == ["Contract Law", "Statistics"]


def test_courses_with_one_title_are_told_apart(taught):
    assert {one.reason for one in taught.search("statistics")} == {
        "Matches your search (Northgate University, Ada Law).",
        "Matches your search (Southbank College, Cy Moss).",
    }


def test_a_title_is_found_in_its_other_languages(fit, titles):
    model = fit({"title": "Cooking", "translations": "Cocina\n\nSalsas y sopas"}, "Pottery")
    assert titles(model.search("coci")) == titles(model.search("sopas")) == ["Cooking"]


def test_of_titles_that_fit_alike_the_popular_comes_first(titles):
    courses = pl.DataFrame({"course_id": ["a", "b"], "title": ["Pottery", "Politics"]})
    enrolments = pl.DataFrame({"learner_id": [f"L{n}" for n in range(30)], "course_id": "b"})
    model = coursewise.fit(coursewise.read(courses=courses, enrolments=enrolments), "popular")
    assert titles(model.search("po")) == ["Politics", "Pottery"]
