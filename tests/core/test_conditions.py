"""`check_eligibility` holds what this learner has to check, in words that stand by themselves."""

import polars as pl
import pytest

import coursewise

RULES = {
    "ART 101": "",
    "ART 102": "",
    "ART 201": "ART 101 or equivalent",
    "ART 202": "Junior standing; ART 101 or consent of instructor",
    "ART 203": "ART 101 or ART 199",
    "ART 204": "ART 101 and ART 199",
    "ART 205": "Credit or concurrent registration in ART 102",
    "ART 206": "Prerequisite: 24 units of credit",
    "ART 207": "ART 101 or ART 102 with a mark of at least 70",
}


@pytest.fixture(scope="module")
def model():
    courses = pl.DataFrame({"course_id": list(RULES), "prerequisites": list(RULES.values())})
    return coursewise.fit(coursewise.read(courses=courses.with_columns(title="Painting " + pl.col("course_id"))))


def to_check(results):
    return {one.course_id: one.check_eligibility for one in results if one.check_eligibility}


def test_what_the_learner_has_met_is_not_to_be_checked(model):
    assert to_check(model.recommend(taken=["ART 101", "ART 102"])) == {
        "ART 202": "Junior standing",
        "ART 204": "not in the catalogue: ART 199",
        "ART 206": "24 units of credit",
        "ART 207": "ART 101 or ART 102 with a mark of at least 70",
    }


def test_a_locked_course_and_a_step_of_a_path_name_the_other_ways_in(model):
    locked = to_check(model.recommend(include_locked=True))
    assert locked["ART 201"] == "in place of a prerequisite: equivalent"
    assert locked["ART 202"] == "Junior standing; in place of a prerequisite: consent of instructor"
    assert locked["ART 203"] == "not in the catalogue: ART 199"
    assert locked["ART 205"] == "take with or after ART 102"
    assert model.path("ART 202")[-1].conditions == locked["ART 202"]
    assert model.plan(goals=["ART 202"])[-1].conditions == "Junior standing"


@pytest.mark.parametrize(
    ("taken", "expected"),
    [
        ([], "take with or after ART 102 and ART 103"),
        (["ART 101", "ART 102"], "take with or after ART 103"),
        (["ART 102", "ART 103"], ""),
    ],
)
def test_only_the_corequisites_still_to_take_are_named(model, taken, expected):
    model = model.with_course({"course_id": "ART 103"})
    model = model.with_course({"course_id": "ART 208", "prerequisites": "ART 101. Corequisites: ART 102 and ART 103"})
    [listed] = model.recommend(taken=taken, only=["ART 208"], include_locked=True)
    assert listed.check_eligibility == expected


@pytest.mark.parametrize(
    ("more", "expected"),
    [("", ""), (" with consent", "ART 101 or concurrent enrollment in ART 102 with consent")],
)
def test_taking_a_course_alongside_is_a_waiver_only_if_more_is_asked(model, more, expected):
    rule = f"ART 101 or concurrent enrollment in ART 102{more}"
    model = model.with_course({"course_id": "ART 208", "prerequisites": rule})
    assert model.recommend(taken=["ART 102"], only=["ART 208"])[0].check_eligibility == expected


@pytest.mark.parametrize("taken", [[], ["ART 102"]])
@pytest.mark.parametrize(
    "rule",
    [
        "Either (a) ART 201 or (b) a score of 68% or higher in one of ART 101, ART 102",
        "ART 102 or ART 101 each with a mark of 70 or greater",
    ],
)
def test_a_mark_that_may_bind_several_courses_is_not_cut_from_them(model, rule, taken):
    model = model.with_course({"course_id": "ART 208", "prerequisites": rule + "."})
    [listed] = model.recommend(taken=taken, only=["ART 208"], include_locked=True)
    assert listed.check_eligibility == rule


@pytest.mark.parametrize("correction", ["", "ART 101 or ART 102"])
def test_a_mark_is_told_where_ids_are_not_codes_and_after_a_correction(correction):
    rule = "ART 102 or ART 101 each with a mark of 70"
    courses = {"course_id": ["a", "b", "c"], "code": ["ART 101", "ART 102", "ART 208"], "title": ["Ink", "Oil", "Clay"]}
    courses |= {"prerequisites": ["", "", rule], "corrected_prerequisites": ["", "", correction]}
    model = coursewise.fit(coursewise.read(courses=pl.DataFrame(courses)))
    assert model.recommend(taken=["b"], only=["c"])[0].check_eligibility == rule
    assert model.path("c")[-1].waiver == rule


@pytest.mark.parametrize(
    ("rule", "named"),
    [
        ("MATH 104 or 110", ("1", "2")),
        ("AP score of 1, 2, or 110", ()),
        ("MATH 104; students in Data Science (3959)", ("1",)),
        ("1 or 110", ("1", "110")),
        ("1 or 2; consent of instructor", ("1", "2")),
    ],
)
def test_where_courses_have_codes_a_number_is_an_id_only_in_a_list_of_ids(rule, named):
    courses = {"course_id": ["1", "2", "110", "4"], "code": ["MATH 104", "MATH 110", "ART 348", "ECON 390"]}
    data = coursewise.read(courses=pl.DataFrame(courses | {"prerequisites": ["", "", "", rule]}))
    assert data.requirement("4").courses == named


def test_no_list_holds_a_clause_that_has_lost_its_start(model):
    found = [*model.search("painting"), *model.similar("ART 101")]
    assert "ART 201" in {one.course_id for one in found}
    assert not any("or equivalent" in text or "or consent" in text for text in to_check(found).values())


def test_our_own_words_are_in_the_language_asked_for(model):
    assert to_check(model.recommend(language="zh"))["ART 205"] == "需同时或先修读 ART 102"


@pytest.mark.parametrize(
    ("rule", "missing", "check"),
    [
        ("Corequisites: ART 101 or ART 102", "", "需同时或先修读 ART 101 或 ART 102"),
        ("ART 201 or (ART 101 and ART 102)", "ART 201 或 (ART 101 和 ART 102)", ""),
        ("Two of ART 101, ART 102, ART 201", "ART 101、ART 102、ART 201 中的 2 门", ""),
        ("ART 101. Corequisite: ART 102", "ART 101 和 ART 102（可同时修读）", "需同时或先修读 ART 102"),
    ],
)
def test_a_rule_is_joined_in_the_language_asked_for(model, rule, missing, check):
    model = model.with_course({"course_id": "ART 208", "prerequisites": rule})
    [listed] = model.recommend(only=["ART 208"], include_locked=True, language="zh")
    assert (listed.missing, listed.check_eligibility) == (missing, check)
