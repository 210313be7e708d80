"""What holds for every text method."""

import numpy as np
import polars as pl
import pytest

METHODS = ["content", "fusion", "tfidf", "word2vec", "fasttext"]
pytestmark = pytest.mark.parametrize("method", METHODS)


def check_neighbours(index, exact):
    assert np.isin(np.linalg.norm(index.vectors, axis=1).round(3), [0, 1]).all()
    for row in range(len(index.neighbours)):
        others, similarities = index.neighbours.row(row)
        assert row not in others
        assert len(set(others)) == len(others)
        assert (np.diff(similarities) <= 0).all()
        assert ((similarities > 0) & (similarities <= 1)).all()
        assert similarities == pytest.approx(exact[row, others], abs=1e-4)


def test_neighbours_are_other_courses_best_first(fit, courses, method, similarities):
    index = fit(courses, method)
    assert len(index.neighbours.targets) > 0
    check_neighbours(index, similarities(index))


def test_a_fit_repeats_from_its_seed(fit, courses, method):
    first, second = fit(courses, method, seed=3), fit(courses, method, seed=3)
    assert np.array_equal(first.vectors, second.vectors)
    assert np.array_equal(first.neighbours.targets, second.neighbours.targets)


def test_one_course_has_no_neighbours_and_has_keywords(fit, table, method):
    index = fit(table({"title": "Robotics", "description": "Robots, robots."}), method)
    assert len(index.neighbours.targets) == 0
    assert index.keywords(0)


def test_courses_without_text_have_no_neighbours(fit, table, method):
    index = fit(table(*({"course_id": f"MATH {number}"} for number in (1, 2, 3))), method)
    assert len(index.neighbours.targets) == 0
    assert not index.vectors.any()
    assert index.keyword_lists().to_list() == [[], [], []]


def test_titles_alone_are_enough(fit, table, method):
    index = fit(table("Jazz piano", "Jazz piano chords", "Tax law", "Tax law reform"), method)
    assert [index.neighbours.row(row)[0][0] for row in range(4)] == [1, 0, 3, 2]


def test_an_added_course_is_found_and_listed_at_once(fit, table, courses, row_of, method, change, similarities):
    before, added, bread = fit(courses, method), len(courses), row_of("Baking Bread")
    twin = row_of("Deep Neural Networks")
    course = {"course_id": "new", "title": "Zymurgy Networks", "description": courses["description"][twin]}
    index = change(before, courses, added, table(course))
    assert "Zymurgy" in index.keywords(added)
    assert twin in index.neighbours.row(added)[0][:3]
    assert added in index.neighbours.row(twin)[0][:3]
    assert index.keywords(bread) == before.keywords(bread)
    assert len(before.neighbours) == added
    check_neighbours(index, similarities(index))


def test_a_changed_course_loses_its_old_words_and_neighbours(fit, table, courses, row_of, method, change, similarities):
    row = row_of("Deep Neural Networks")
    index = change(fit(courses, method), courses, row, table({"title": "Pottery", "description": "Clay and kilns."}))
    assert "Pottery" in index.keywords(row)
    assert np.delete(similarities(index, [row]), row).max() < 0.05
    check_neighbours(index, similarities(index))


def test_a_change_that_leaves_the_text_alone_keeps_the_similarities(fit, courses, method, change, similarities):
    index = fit(courses, method)
    assert similarities(change(index, courses, 1, courses[1])) == pytest.approx(similarities(index), abs=1e-5)


def test_courses_added_to_a_catalogue_without_text_find_each_other(fit, table, method, change):
    course = {"title": "Jazz", "description": "Jazz piano"}
    bare = table({"course_id": "1"})
    index = change(fit(bare, method), bare, 1, table(course, course))
    assert index.keyword_lists().dtype == pl.List(pl.String)
    if index.mix.terms:  # word vectors alone know nothing of words that came after them
        assert index.neighbours.row(1)[0].tolist() == [2]
