"""Courses that are added or changed after a fit get what a fit would have given them."""

from dataclasses import replace
from functools import cache, reduce

import numpy as np
import polars as pl
import pytest

import coursewise
from coursewise.curriculum import update
from coursewise.data.dataset import PAIR_SCHEMA
from coursewise.data.histories import Histories
from coursewise.data.states import CODES, State
from coursewise.recommender.changes import changed_courses, with_catalogue
from coursewise.settings import check_settings
from coursewise.signals.recent import Candidates, recent_histories
from coursewise.training.fitting import METHODS, plan_job, run_job

ADDED = [  # their ids sort last, so that they have the same rows in a fit
    {
        "course_id": "ZOO 101",
        "title": "Python Programming for Beekeepers",
        "description": "Write Python programs with variables, loops and functions to watch over an apiary.",
        "prerequisites": "CS 101",
        "teacher": "A. Keeper",
    },
    {
        "course_id": "ZOO 201",
        "title": "Apiary Sensors",
        "description": "Sensors watch over the hives of an apiary, for beekeepers.",
        "prerequisites": "ZOO 101. CS 105 is recommended.",
        "teacher": "a. keeper",
    },
    {"course_id": "ZOO 202", "title": "Hive Instruments", "same_as": "ZOO 201"},
]
BY_TEXT = ("similar text", "similar content", "topics", "enrolments of lookalikes")
QUICK = {"fusion": {"dimensions": 16, "epochs": 3}, "kgmrm": {"epochs": 1}}


@pytest.fixture(scope="module")
def fitted_by(sample):
    @cache
    def fit(method, with_added=False):
        data = replace(sample, courses=changed_courses(sample.courses, ADDED)) if with_added else sample
        return run_job(plan_job(data, check_settings(QUICK, method=method)))[0]

    return fit


def apply(fitted, *changes):
    return with_catalogue(fitted, changed_courses(fitted.catalogue.courses, changes))


def test_changes_that_are_applied_again_reuse_the_rules_compiled_for_them(fitted_by, monkeypatch):
    saved, choice = fitted_by("linear"), {"course_id": "ZOO 100", "prerequisites": "CS 101 or CS 105"}
    courses = changed_courses(saved.catalogue.courses, [choice, ADDED[0]])
    latest, afresh = apply(saved, choice).catalogue, with_catalogue(saved, courses).catalogue.curriculum
    discarded = with_catalogue(saved, changed_courses(saved.catalogue.courses, ADDED[:1]), latest)
    assert discarded.catalogue.curriculum.ids.to_list() == discarded.catalogue.ids
    monkeypatch.setattr(update, "build_curriculum", None)
    reused = with_catalogue(saved, courses, latest).catalogue.curriculum
    assert (pairs(reused.locks), pairs(reused.implies)) == (pairs(afresh.locks), pairs(afresh.implies))


def pairs(links):
    return {(row, target) for row in range(len(links)) for target in links.row(row)[0].tolist()}


def features(fitted, taken, candidate):
    rows = fitted.catalogue.rows_of([taken])
    history = Histories(np.array([0, 1]), rows, np.uint8([CODES[State.PASSED]]), np.int32([0]), np.array([np.nan]))
    described = fitted.scorer.ranker.features
    values = described.of(
        recent_histories(history), Candidates(np.array([0, 1]), fitted.catalogue.rows_of([candidate]))
    )
    return dict(zip(described.names, values[:, 0].tolist(), strict=True))


def test_only_the_fields_given_change_and_the_last_change_wins(catalogue):
    courses = catalogue({"A": {"title": "Art", "teacher": ["Ada"]}, "B": {"title": "Botany", "teacher": ["Bo"]}})
    changes = [
        {"course_id": "Z", "title": "Zoology", "available_until": "2020-01-01"},
        {"course_id": "A", "Visible": False, "level": "easy"},
        {"course_id": 7},
        {"course_id": "B", "title": "Birds", "available_until": "2020-01-01"},
        {"course_id": "Z", "teacher": ["Zed"], "available_until": None},
        {"course_id": "B", "title": "", "teacher": []},
    ]
    changed = changed_courses(courses, changes)
    assert changed.select("course_id", "title", "teacher", "level", "hidden").rows() == [
        ("A", "Art", ["Ada"], ["easy"], True),
        ("B", "B", [], [], False),
        ("Z", "Zoology", ["Zed"], [], False),
        ("7", "7", [], [], False),
    ]
    assert changed["available_until"].is_null().to_list() == [True, False, True, True]
    assert changed.equals(reduce(lambda table, change: changed_courses(table, [change]), changes, courses))


def test_fields_that_read_turns_into_others_change_those(catalogue):
    changes = [
        {"course_id": "A", "published": False},
        {"course_id": "B", "state": "archived"},
        {"course_id": "C", "state": "Ohio"},
        {"course_id": "D", "title": "{mlang en}Art{mlang}{mlang de}Kunst{mlang}"},
        {"course_id": "D", "description": "Paint."},
    ]
    changed = changed_courses(catalogue(dict.fromkeys("ABCD", "")), changes)
    assert changed.select("hidden", "state", "translations").rows() == [
        (True, [], ""),
        (True, [], ""),
        (False, ["Ohio"], ""),
        (False, [], "Kunst"),
    ]


@pytest.mark.parametrize("missing", ["NULL", "NaN", "\\N", " ", None, float("nan")])
def test_a_missing_id_is_refused(sample, missing):
    with pytest.raises(coursewise.InputError, match="needs a course_id"):
        changed_courses(sample.courses, [{"course_id": "A", "title": "Art"}, {"course_id": missing, "title": "Birds"}])


def test_hiding_a_course_rebuilds_nothing(fitted_by):
    fitted = fitted_by("blend")
    hidden = apply(fitted, {"course_id": "CS 105", "hidden": True, "url": "/cs105"})
    assert hidden.scorer is fitted.scorer
    assert not hidden.catalogue.offered()[hidden.catalogue.row("CS 105")]


def test_a_hidden_course_no_longer_builds_on_its_prerequisite(fitted_by):
    grown = apply(fitted_by("blend"), ADDED[0])
    row, hidden = grown.catalogue.row("CS 101"), apply(grown, {"course_id": "ZOO 101", "hidden": True})
    assert hidden.catalogue.outline.dependants[row] == grown.catalogue.outline.dependants[row] - 1


@pytest.mark.parametrize(("taken", "candidate"), [("CS 101", "ZOO 101"), ("ZOO 101", "ZOO 201"), ("CS 105", "ZOO 201")])
def test_an_added_course_has_the_features_of_one_that_nobody_took(fitted_by, taken, candidate):
    expected = features(fitted_by("blend", with_added=True), taken, candidate)
    found = features(apply(fitted_by("blend"), *ADDED), taken, candidate)
    assert found["prerequisites: latest"] == expected["prerequisites: latest"] > 0
    for name, value in expected.items():
        if not name.startswith(BY_TEXT):
            assert found[name] == pytest.approx(value, abs=0.02), name
        elif expected["similar text: latest"] > 0.3:  # a fit weighs every word anew, so these are only close
            assert found[name] == pytest.approx(value, abs=0.25), name


def test_added_courses_have_the_advice_and_the_edges_of_a_fit(fitted_by):
    grown, refitted = apply(fitted_by("blend"), *ADDED), fitted_by("blend", with_added=True)
    assert tuple(grown.catalogue.rows_of(["ZOO 201", "CS 105"])) in pairs(grown.knowledge.advice)
    assert pairs(grown.knowledge.advice) == pairs(refitted.knowledge.advice)
    found, expected = (
        set(
            one.knowledge.graph.to_frame()
            .filter(pl.col("relation") != "concepts")
            .drop("head_kind", "tail_kind")
            .rows()
        )
        for one in (grown, refitted)
    )
    assert found == expected
    assert {("ZOO 201", "requires", "ZOO 101"), ("ZOO 201", "teacher", "A. Keeper")} <= found
    assert ("ZOO 201", "same_as", "ZOO 202") in found


def test_added_courses_have_the_reasons_and_the_locks_of_a_fit(blend):
    grown = reduce(coursewise.Model.with_course, ADDED, blend)
    refitted = coursewise.fit(grown.data, "content")
    for taken, course in ((["CS 101"], "ZOO 101"), (["CS 101", "ZOO 101"], "ZOO 201")):
        [found], [expected] = (model.recommend(taken=taken, only=[course]) for model in (grown, refitted))
        assert found.reason == expected.reason
        assert found.evidence.course_id == taken[-1]
    assert grown.recommend(taken=["CS 101"], only=["ZOO 201"]) == []


@pytest.mark.parametrize("method", METHODS)
def test_courses_added_together_are_linked_to_each_other_and_to_the_rest(fitted_by, method):
    fitted = fitted_by(method)
    grown = apply(fitted, *ADDED)
    python, sensors, introduction = grown.catalogue.rows_of(["ZOO 101", "ZOO 201", "CS 101"]).tolist()
    text = grown.knowledge.content.text
    assert {(python, sensors), (sensors, python), (introduction, python)} <= pairs(text.neighbours)
    if method not in ("popular", "kgmrm"):
        assert len(grown.scorer.links.row(python)[0]) > 0
        assert python in grown.scorer.links.targets
        assert all(row != target for row, target in pairs(grown.scorer.links))
    assert sorted(grown.scorer.order) == list(range(len(fitted.catalogue.ids) + len(ADDED)))
    assert len(fitted.knowledge.content.text.neighbours) == len(fitted.scorer.links) == len(fitted.catalogue.ids)


@pytest.mark.parametrize("method", ["content", "tfidf"])
def test_a_method_that_reads_text_follows_the_rewrite_of_a_taken_course(fitted_by, method):
    fitted = fitted_by(method)
    source, target = fitted.catalogue.rows_of(["HUM 140", "CS 101"])
    like = fitted.catalogue.courses.row(target, named=True)
    changed = apply(fitted, {"course_id": "HUM 140"} | {name: like[name] for name in ("description", "concepts")})
    before, after = (one.scorer.links.to_scipy(len(one.scorer.links))[source, target] for one in (fitted, changed))
    assert after > before + 0.3


def test_a_small_edit_keeps_a_courses_vector(fitted_by):
    fitted = fitted_by("blend")
    description = fitted.catalogue.courses["description"][fitted.catalogue.row("AI 301")]
    changed = apply(fitted, {"course_id": "AI 301", "description": f"{description} Python.", "teacher": "A. Keeper"})
    assert np.array_equal(changed.knowledge.content.text.vectors, fitted.knowledge.content.text.vectors)


@pytest.mark.parametrize("method", ["linear", "content", "tfidf"])
def test_any_batches_of_changes_leave_a_model_that_answers(method):
    random = np.random.default_rng(0)
    ids, texts = list("ABCDEFGH"), ["", "the", "Jazz piano", "Jazz chords II", "Same as A. See A.", "机器学习"]
    values = {"title": texts, "description": texts, "teacher": ["", "none", "Ada|Bo"], "prerequisites": ["", *ids]}
    log = pl.DataFrame([(f"L{at}", course) for at in range(9) for course in "AB"], list(PAIR_SCHEMA), orient="row")
    model = coursewise.fit(coursewise.read(enrolments=log), method)
    for size in random.integers(1, 5, 8):
        changes = [
            {"course_id": str(random.choice(ids))}
            | {name: str(random.choice(choices)) for name, choices in values.items() if random.random() < 0.5}
            for _ in range(size)
        ]
        model = coursewise.Model(model.record, apply(model.fitted, *changes))
        space, courses = model.fitted.knowledge.content.text.space, model.catalogue.ids
        assert {(term, row) for row, term in pairs(space.rows)} == pairs(space.postings)
        for course in courses:
            results = model.recommend(taken=[course]) + model.similar(course)
            assert all(np.isfinite(result.score) and result.course_id != course for result in results)
