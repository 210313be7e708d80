import polars as pl
import pytest

import coursewise
from coursewise.explain.evidence import Evidence
from coursewise.explain.wording import sentence

LEARNERS = [f"L{number}" for number in range(1, 150)]


@pytest.fixture(scope="module")
def explained(blend):
    return [(learner, result) for learner in LEARNERS for result in blend.recommend(learner)]


def test_a_cited_course_is_the_learners_own_and_is_named(blend, explained):
    cited = [(learner, result) for learner, result in explained if result.evidence.course_id]
    assert len(cited) > 0.8 * len(explained)
    for learner, result in cited:
        state = blend.history(learner)[result.evidence.course_id]
        assert blend.catalogue.title_of(result.evidence.course_id) in result.reason
        assert ("which you took" in result.reason) == (state == "passed")
        assert ("which you enrolled in" in result.reason) == (state == "in_progress")


def test_each_stated_edge_is_in_the_graph(blend, explained):
    stated = {edge for _, result in explained for edge in result.evidence.path}
    assert stated
    assert stated <= set(blend.graph.to_frame().select("head", "relation", "tail").iter_rows())


def test_counts_are_true_and_never_small(sample, explained):
    taken = sample.enrolments.filter(pl.col("state").is_in(["passed", "in_progress"]))
    takers = {course: set(learners) for course, learners in taken.group_by("course_id").agg("learner_id").iter_rows()}
    counted = [result for _, result in explained if result.evidence.learners is not None]
    assert counted
    for result in counted:
        cited = takers[result.evidence.course_id or result.course_id]
        assert 5 <= result.evidence.learners == len(takers[result.course_id] & cited)
        assert result.evidence.share in (None, result.evidence.learners / len(cited))


def test_without_the_cited_course_the_score_falls(sample):
    model = coursewise.fit(sample, "linear")
    for learner in LEARNERS[:30]:
        taken = list(model.history(learner))
        for result in model.recommend(taken=taken, k=5, include_locked=True):
            if result.evidence.course_id:
                rest = [course for course in taken if course != result.evidence.course_id]
                [without] = model.recommend(taken=rest, only=[result.course_id], include_locked=True)
                assert without.score < result.score


def test_a_prerequisite_is_worded_in_either_language(blend):
    english, chinese = (
        blend.recommend(taken=["MATH 101"], only=["MATH 102"], language=name)[0] for name in ("en", "zh")
    )
    assert english.reason == "Builds on Calculus I, which you took."
    assert chinese.reason == "以你学过的《Calculus I》为基础。"
    assert english.evidence.path == (("MATH 102", "requires", "MATH 101"),)


def test_similar_courses_give_words_that_both_hold(blend, sample):
    texts = {row["course_id"]: str(row).casefold() for row in sample.courses.iter_rows(named=True)}
    sibling, other = blend.similar("MATH 101", k=2)
    assert (sibling.course_id, sibling.reason) == ("MATH 102", "Continues this course.")
    assert other.evidence.keywords
    for name in ("MATH 101", other.course_id):
        assert all(word.casefold()[:5] in texts[name] for word in other.evidence.keywords)


def test_similar_courses_do_not_repeat_the_title(blend):
    assert all(result.reason.startswith("Also covers “") for result in blend.similar("CS 101", k=3))


def test_a_weak_link_gives_way_to_a_count_of_learners(explained):
    paths = [result.evidence for _, result in explained if len(result.evidence.path) == 2]
    assert "teacher" in {evidence.path[0].relation for evidence in paths}
    for evidence in paths:
        assert evidence.path[0].relation not in ("level", "language")
        assert evidence.path[0].relation != "concepts" or (evidence.learners or 0) < 10


def test_no_shared_keyword_is_a_school_or_another_word_with_the_same_stem():
    described = {
        "Prices": "How a market sets prices. From 清华大学.",
        "Pricing Brands": "Marketing, brands and prices. From 清华大学.",
        "Opera": "Arias and singers.",
        "Chess": "Openings and endgames.",
    }
    courses = pl.DataFrame(
        {"course_id": list("abcd"), "title": list(described), "description": list(described.values())}
    )
    closest = coursewise.fit(coursewise.read(courses=courses)).similar("a")[0]
    assert closest.course_id == "b"
    assert not {"marketing", "清华大学"} & {word.lower() for word in closest.evidence.keywords}


def test_a_course_with_a_handful_of_learners_is_not_called_popular():
    courses = pl.DataFrame({"course_id": [f"c{n}" for n in range(20)], "title": [f"T{n}x" for n in range(20)]})
    log = [(f"{course}-{one}", course) for course, count in (("c1", 300), ("c2", 8)) for one in range(count)]
    enrolments = pl.DataFrame(log, ["learner_id", "course_id"], orient="row")
    model = coursewise.fit(coursewise.read(courses=courses, enrolments=enrolments), "popular")
    assert [one.evidence.kind for one in model.recommend(taken=["c9"], k=2)] == ["popular", "catalogue"]


def test_a_link_with_too_few_learners_to_count_still_cites_its_course():
    courses = pl.DataFrame({"course_id": [*"ABCD"], "title": ["Opera", "Chess", "Botany", "Geology"]})
    taken = ["AB"] * 4 + ["CD"] * 100
    log = [{"learner_id": f"L{n}", "course_id": one} for n, own in enumerate(taken) for one in own]
    model = coursewise.fit(coursewise.read(courses=courses, enrolments=pl.DataFrame(log)), "linear")
    [best] = model.recommend(taken=["A"], k=1)
    assert (best.course_id, best.reason) == ("B", "Suggested because of Opera, which you took.")
    assert (best.evidence.kind, best.evidence.course_id, best.evidence.learners) == ("history", "A", None)
    assert model.recommend(taken=["A"], k=1, language="zh")[0].reason == "根据你学过的《Opera》推荐。"


def test_a_faint_link_is_not_given_as_the_cause_of_a_boosted_course():
    usual = [f"U{n}" for n in range(25)]
    courses = pl.DataFrame({"course_id": ["A", "faint", "Z", *usual]})
    taken = [("A", one) for one in usual] * 4 + [("A", "faint")] * 2 + [("Z",)] * 500
    log = [{"learner_id": f"L{n}", "course_id": one} for n, own in enumerate(taken) for one in own]
    model = coursewise.fit(coursewise.read(courses=courses, enrolments=pl.DataFrame(log)), "linear")
    with_a, with_z = (model.recommend(taken=[one], k=1, boost={"faint": 1000})[0] for one in "AZ")
    assert with_a.score > with_z.score
    assert (with_a.course_id, with_a.evidence.kind) == ("faint", "catalogue")


@pytest.mark.parametrize("asked", [{"k": 30, "include_locked": True}, {"interests": "machine learning"}])
def test_a_batch_gives_the_reasons_of_single_requests(blend, asked):
    learners = ["nobody", *LEARNERS]
    single = [one.reason for learner in learners for one in blend.recommend(learner, **asked)]
    assert blend.recommend_many(learners, reasons=True, **asked)["reason"].to_list() == single


def test_a_batch_names_a_hidden_course_only_to_those_who_took_it():
    titles = ["Secrets", "Algebra", "Botany", "Cooking", "Dance", "Ethics", "French", "Geology"]
    courses = {"course_id": [*"XABCDEFG"], "title": titles, "prerequisites": ["", "X", "X", *[""] * 5]}
    taken = {f"L{n}": "AB" if n % 2 else "CD" for n in range(20)} | {"insider": "XA", "outsider": "A"}
    log = [{"learner_id": name, "course_id": one, "state": "viewed"} for name, own in taken.items() for one in own]
    model = coursewise.fit(coursewise.read(courses=pl.DataFrame(courses), enrolments=pl.DataFrame(log)), "linear")
    model = model.with_course({"course_id": "X", "hidden": True})
    lists = model.recommend_many(["insider", "outsider"], reasons=True, only=["B"], include_locked=True)
    insider, outsider = lists["reason"]
    assert "Secrets" in insider
    assert "Secrets" not in outsider


def test_a_course_that_counts_for_a_programme_needs_no_filler(blend):
    asked = {"programme": "Data analyst", "programme_only": True}
    starters = blend.recommend(**asked)
    assert starters
    assert {one.reason for one in starters} == {f"Counts toward {one.counts_for} in Data analyst." for one in starters}
    assert any("Data analyst. Builds on" in one.reason for one in blend.recommend(taken=["CS 101"], **asked))
    assert blend.recommend_many(["new"], reasons=True, **asked)["reason"].to_list() == [one.reason for one in starters]


def test_keywords_that_repeat_the_title_are_left_out():
    rows = [("a", "Photos for Shops", ""), ("b", "Cookery", "Knives, sauces and pastry. Knives and sauces.")]
    model = coursewise.fit(
        coursewise.read(courses=pl.DataFrame(rows, ["course_id", "title", "description"], orient="row"))
    )
    reasons = {one.course_id: one.reason for one in model.recommend()}
    assert reasons["a"] == "A starter suggestion."
    assert "“sauces”" in reasons["b"]


def test_a_share_of_learners_reads_well_in_chinese_after_a_course_that_was_not_taken():
    evidence = Evidence("learners", "CS 101", learners=27, share=0.27)
    assert sentence(evidence, "assumed", lambda course: "管理学", "zh") == "学过《管理学》的学员中，有 27% 也选了本课。"
