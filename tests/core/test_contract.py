"""What every method promises. Each case is a kind of fault that other recommenders have shipped."""

import math
import shutil

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coursewise
from coursewise.requirements.logic import courses_in
from coursewise.training.fitting import METHODS

QUICK = {"fusion": {"dimensions": 16, "epochs": 3}, "kgmrm": {"epochs": 3}}
HIDDEN, ENDED = "CS 490", "CS 125"
NEW_COURSE = {
    "course_id": "NEW 1",
    "title": "Python Programming for Beekeepers",
    "description": "Write Python programs with variables, loops and functions to watch over an apiary.",
}


def ids(results):
    return [result.course_id for result in results]


def fit(method, **tables):
    return coursewise.fit(coursewise.read(**tables), method, settings=QUICK)


def catalogue(*course_ids):
    return pl.DataFrame({"course_id": course_ids, "title": [f"Basic gardening {name}" for name in course_ids]})


def log(*rows, columns=("learner_id", "course_id")):
    return pl.DataFrame(rows, list(columns), orient="row")


@pytest.fixture(scope="module", params=list(METHODS))
def method(request):
    return request.param


@pytest.fixture(scope="module")
def model(method, sample, blend):
    return blend if method == "blend" else coursewise.fit(sample, method, settings=QUICK)


def test_the_method_asked_for_is_the_one_used(model, method):
    assert model.summary.method == method


def test_a_list_is_full_sorted_and_explained(model):
    results = model.recommend("L7")
    scores = [result.score for result in results]
    assert len(set(ids(results))) == 10
    assert scores == sorted(scores, reverse=True)
    assert all(math.isfinite(result.score) and result.reason and result.title for result in results)


def test_a_list_is_short_only_when_few_are_eligible(model):
    three = ["BIO 101", "BUS 100", "CS 105"]
    assert sorted(ids(model.recommend(taken=["CS 101"], only=three))) == three
    assert model.recommend(taken=["CS 101"], only=[]) == []


def test_a_learner_who_took_everything_gets_nothing(method):
    enrolments = log(*[(learner, course) for learner in "XY" for course in "ABC"])
    assert fit(method, courses=catalogue("A", "B", "C"), enrolments=enrolments).recommend("X") == []


def test_no_rule_brings_back_a_taken_hidden_or_ended_course(model):
    barred = ["CS 101", HIDDEN, ENDED]
    rules = {"only": [*barred, "BIO 101"], "boost": dict.fromkeys(barred, 1000), "include_locked": True}
    assert ids(model.recommend(taken=["CS 101"], interests="programming websites", **rules)) == ["BIO 101"]
    assert not {HIDDEN, ENDED} & {*model.similar_all(50)["similar_id"]}
    assert HIDDEN not in ids(model.search("quantum computing", k=50))


def test_nobody_is_offered_a_course_that_is_closed_or_locked_to_them(model, sample):
    lists = model.recommend_many(k=20)
    credited = sample.enrolments.filter(pl.col("state").is_in(["passed", "in_progress"]))
    assert lists.join(credited, on=["learner_id", "course_id"]).is_empty()
    held = dict(credited.group_by("learner_id").agg("course_id").iter_rows())
    for learner, course in lists.head(2000).select("learner_id", "course_id").iter_rows():
        requirement = sample.requirement(course)
        alongside = {one.key for one in courses_in(requirement.logic) if one.concurrent}
        assert requirement.met_by({*held.get(learner, ()), *alongside})


def test_a_teacher_is_not_offered_their_course(method):
    rows = [("T", "A", "teacher"), ("T", "B", "student"), ("X", "A", "student"), ("X", "B", "student")]
    enrolments = log(*rows, columns=("learner_id", "course_id", "role"))
    assert ids(fit(method, courses=catalogue("A", "B", "C"), enrolments=enrolments).recommend("T")) == ["C"]


@settings(max_examples=12, deadline=None, derandomize=True)
@given(learner=st.integers(1, 1500), size=st.integers(3, 40), diversity=st.sampled_from([0, 0.5]))
def test_pages_have_no_repeats_and_no_gaps(model, learner, size, diversity):
    rules = {"include_locked": True, "diversity": diversity}
    pages = [model.recommend(f"L{learner}", k=size, offset=offset, **rules) for offset in range(0, 120, size)]
    whole = model.recommend(f"L{learner}", k=200, **rules)
    assert [result for page in pages for result in page] == whole
    assert len(set(ids(whole))) == len(whole) > 70


def test_a_batch_equals_single_requests(model):
    learners = ["L3", "nobody", "L700", "L41"]
    batch = model.recommend_many(learners, k=15, reasons=True)
    single = [(name, one.course_id, one.score, one.reason) for name in learners for one in model.recommend(name, k=15)]
    assert batch.select("learner_id", "course_id", "score", "reason").rows() == single
    assert batch["rank"].to_list() == list(range(1, 16)) * 4


@pytest.mark.parametrize("course_ids", [("A",), ("A", "B", "C", "D", "E")])
def test_a_catalogue_alone_is_enough(method, course_ids, tmp_path):
    fit(method, courses=catalogue(*course_ids)).save(tmp_path)
    model = coursewise.load(tmp_path)
    assert sorted(ids(model.recommend())) == list(course_ids)
    assert sorted(ids(model.recommend(taken=["A"]))) == list(course_ids[1:])
    grown = model.with_course({"course_id": "Z", "title": "Advanced gardening", "level": "high"})
    assert "Z" in ids(grown.recommend(taken=["A"], where={"level": "high"}))
    assert model.predict(log(("X", "A")))["probability"].is_between(0, 1).all()


def test_an_unknown_learner_gets_a_starter_list_that_says_so(model):
    results = model.recommend("nobody")
    assert results == model.recommend()
    assert len(results) == 10
    assert all(result.evidence.kind == "starter" and "starter" in result.reason for result in results)


def test_an_unseen_history_changes_the_list(model, method):
    programmer, historian = (ids(model.recommend(taken=[course], k=20)) for course in ("CS 105", "HUM 140"))
    assert "CS 105" not in programmer
    assert (programmer != historian and "HUM 140" not in historian) or method == "popular"


def test_an_added_course_is_found_and_offered_at_once(model, tmp_path):
    model.with_course(NEW_COURSE).save(tmp_path)
    for grown in (model.with_course(NEW_COURSE), coursewise.load(tmp_path)):
        assert ids(grown.search("beekeepers")) == ["NEW 1"]
        assert ids(grown.recommend(interests="beekeepers", k=1)) == ["NEW 1"]
        assert "NEW 1" in ids(grown.recommend(taken=["CS 101"], k=200))
        assert len(grown.recommend(taken=["NEW 1"])) == 10
        assert "NEW 1" in grown.data.courses["course_id"]
    assert model.search("beekeepers") == []


def test_a_huge_history_and_a_course_that_everyone_takes(method):
    rows = [("X", f"C{number}") for number in range(700)]
    rows += [(f"L{number}", course) for number in range(40) for course in ("C0", f"C{690 + number % 20}")]
    results = fit(method, enrolments=log(*rows)).recommend("X", k=20)
    assert sorted(ids(results)) == [f"C{number}" for number in range(700, 710)]


def test_ids_stay_the_users_own(method):
    enrolments = pl.DataFrame({"learner_id": [1, 1, 2], "course_id": [7, 900, 7]})
    model = fit(method, courses=catalogue("007", "7", "900", "课/+ 1"), enrolments=enrolments)
    assert sorted(ids(model.recommend(1))) == ["007", "课/+ 1"]
    assert sorted(model.recommend_many([2])["course_id"]) == ["007", "900", "课/+ 1"]


def test_row_order_and_repeats_change_nothing(model, method, sample):
    rows = sample.enrolments.select("learner_id", "course_id", "timestamp", status="state")
    shuffled = pl.concat([rows, rows.head(500)]).sample(fraction=1, shuffle=True, seed=1)
    again = fit(method, courses=sample.courses.reverse(), enrolments=shuffled)
    assert again.recommend_many().equals(model.recommend_many())


def test_a_blank_rating_is_harmless_and_a_low_one_closes_the_course(method):
    rows = [("X", "A", None), ("X", "B", 1.0), ("Y", "A", 5.0), ("Y", "C", None), ("Y", "B", 4.0)]
    enrolments = log(*rows, columns=("learner_id", "course_id", "rating"))
    results = fit(method, courses=catalogue("A", "B", "C", "D"), enrolments=enrolments).recommend("X")
    assert sorted(ids(results)) == ["C", "D"]
    assert all(math.isfinite(result.score) and result.evidence.course_id != "B" for result in results)


def test_equal_scores_fall_in_a_fixed_order_that_is_not_that_of_the_ids(method):
    names = [f"{number:03}" for number in range(60)]
    first, second = (
        ids(fit(method, courses=pl.DataFrame({"course_id": n})).recommend(k=60)) for n in (names, names[::-1])
    )
    assert first == second
    assert abs(np.corrcoef(list(map(int, first)), range(60))[0, 1]) < 0.4


def test_a_saved_model_answers_the_same_from_anywhere(model, tmp_path):
    model.save(tmp_path / "here")
    loaded = coursewise.load(shutil.move(tmp_path / "here", tmp_path / "there"))
    pairs = log(("L7", "CS 101"), ("nobody", "BIO 101"))
    assert loaded.recommend("L7", interests="biology") == model.recommend("L7", interests="biology")
    assert loaded.recommend_many().equals(model.recommend_many())
    assert loaded.similar("CS 201") == model.similar("CS 201")
    assert loaded.predict(pairs).equals(model.predict(pairs))
    assert loaded.data.enrolments.equals(model.data.enrolments)
    assert (loaded.settings, loaded.summary) == (model.settings, model.summary)


def test_probabilities_follow_the_ordinary_scores(model, sample):
    learner = sample.enrolments.filter(pl.len().over("learner_id") == 1, state="passed")["learner_id"][0]
    listed = ids(model.recommend(learner, k=20, any_level=True))
    probabilities = model.predict(log(*[(learner, course) for course in listed]))["probability"].to_numpy()
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert (np.diff(probabilities) <= 1e-6).all()
