"""Search follows the catalogue: ended, hidden, added and changed courses."""

import pytest

import coursewise

ENDED = {"available_until": "2001-01-01"}


def test_an_ended_course_is_marked_and_follows_those_that_match_as_well(fit, titles):
    model = fit({"title": "Jazz Piano"} | ENDED, "Jazz Piano Chords", {"title": "Blues", "description": "Jazz piano."})
    assert titles(model.search("jazz pi")) == ["Jazz Piano Chords", "Jazz Piano", "Blues"]
    first = model.search("jazz piano")[0]
    assert (first.title, first.ended, first.reason) == ("Jazz Piano", True, "Ended. Matches your search.")
    assert "Jazz Piano" not in titles(model.search("jazz piano", ended=False))
    assert "Jazz Piano" not in titles(model.recommend(interests="jazz piano"))


def test_a_hidden_course_leaves_no_trace(fit):
    shown = ["Tax Law", "Piano Chords"]
    model = fit(*shown, {"title": "Secret Piano Merger", "teacher": "Ada Finch", "code": "ZZ 1", "hidden": True})
    without = fit(*shown)
    for query in ("secret piano merger", "merger", "mergre", "tax mergre", "sec", "finch", "zz 1", "c00002"):
        found, expected = model.search(query), without.search(query)
        assert [one.course_id for one in found] == [one.course_id for one in expected]
        assert "merger" not in found.note or "merger" in query


@pytest.mark.parametrize("method", ["content", "tfidf", "popular"])
def test_a_saved_model_finds_the_same(method, tmp_path):
    model = coursewise.fit(coursewise.sample_data(), method)
    model.save(tmp_path)
    for query in ("calculs", "ma", "数据"):
        assert coursewise.load(tmp_path).search(query) == model.search(query) != []


def test_an_added_course_is_found_at_once(model, titles):
    added = model.with_course({"course_id": "new", "title": "Zymurgy", "description": "Malting.", "teacher": "Bo Oak"})
    for query in ("zy", "zymrugy", "new", "oak", "maltign"):
        assert titles(added.search(query, 1)) == ["Zymurgy"]
    assert titles(added.search("baking", 1)) == ["Baking Bread"]
    assert model.search("zymurgy") == []


def test_a_changed_course_loses_its_old_words(model, titles):
    changed = model.with_course({"course_id": "c00007", "title": "Pottery", "description": "Clay."})
    assert changed.search("baking bread") == changed.search("yeast") == []
    assert titles(changed.search("pot")) == titles(changed.search("clay")) == ["Pottery"]


def test_courses_without_text_are_found_by_id(fit):
    model = fit(*({"course_id": f"MATH {number}"} for number in (1, 2)))
    assert [one.course_id for one in model.search("math 2")] == ["MATH 2"]
    assert model.search("jazz") == []
