import json
from datetime import date

import polars as pl
import pytest
from typer.testing import CliRunner

from coursewise.cli.app import app
from coursewise.errors import InputError

COURSES = {f"C{at}": {"credits": "6"} for at in range(1, 7)} | {"X1": {"credits": "6", "same_as": "C1"}}


def summary(audit):
    return {one.requirement: (one.status, *one.courses) for one in audit}


def test_a_course_counts_once_and_where_it_helps_most(fit):
    model = fit(COURSES, ("Wide", "1", "C1|C2"), ("Narrow", "6 credits", "C1|C3"), ("Rest", "2", "C4|C5|C6"))
    audit = model.audit("p", taken=["C1", "C2", "C4"], states={"C5": "in_progress", "C6": "failed"})
    assert summary(audit) == {"Wide": ("met", "C2"), "Narrow": ("met", "C1"), "Rest": ("in_progress", "C4", "C5")}
    assert audit.status == "in_progress"


def test_a_compulsory_course_is_not_spent_on_an_elective(fit):
    audit = fit(COURSES, ("Electives", "1", "C1|C3"), ("Core", "all", "C1|C2")).audit("P", waived=["X1"])
    assert summary(audit) == {"Electives": ("open",), "Core": ("open", "X1")}
    assert [one.options for one in audit] == [("C3",), ("C2",)]


def test_one_of_two_alternatives_counts_and_a_cap_holds(fit):
    assert fit(COURSES, ("R", "2", "C1 or C2|C3")).audit("P", taken=["C1", "C2"])[0].missing == 1
    capped = fit(COURSES, ("R", "18 credits", "C*"), ("Basics", "at most 6 credits", "C1|C2|C3"))
    audit = capped.audit("P", taken=["C1", "C2", "C4"])
    assert (audit[0].done, audit[0].options, len(audit.unused)) == (12, ("C5", "C6"), 1)


@pytest.fixture(scope="module")
def cohort(fit):
    log = pl.DataFrame({"learner_id": ["done", "done", "late", "free"], "course_id": ["C1", "C2", "C1", "C1"]})
    places = {
        "learner_id": ["done", "late", "new", "undated"],
        "programme": "P",
        "due": ["2020-01-01", "2020-01-01", "2999-01-01", None],
    }
    tables = {"enrolments": log.with_columns(status=pl.lit("passed")), "learner_programmes": pl.DataFrame(places)}
    return fit(COURSES, ("Core", "all", "C1|C2"), ("Q", "Extra", "1", "C5|C6"), **tables)


def test_a_cohort_has_the_overdue_first(cohort):
    assert cohort.audit_many().select("learner_id", "status", "overdue", "still_needed").rows() == [
        ("late", "open", True, ["C2"]),
        ("done", "met", False, []),
        ("new", "open", False, ["C1", "C2"]),
        ("undated", "open", False, ["C1", "C2"]),
    ]
    assert cohort.audit_many("Q", ["free"])["still_needed"].to_list() == [["1 course of Extra"]]
    audit = cohort.audit(learner="late")
    assert (audit.programme, audit.due, audit.overdue) == ("P", date(2020, 1, 1), True)


def test_an_audit_needs_a_known_programme(cohort):
    with pytest.raises(InputError, match="Name the programme"):
        cohort.audit(learner="free")
    with pytest.raises(InputError, match=r"no programme 'PP'\. Did you mean 'P'"):
        cohort.audit("PP")


def test_a_due_course_comes_first_whatever_is_boosted(cohort):
    first, second, *_ = cohort.recommend("late", boost={"C4": 1000})
    assert (first.course_id, first.counts_for, second.course_id) == ("C2", "Core", "C4")
    assert first.reason == "Required for P, due 2020-01-01."
    assert first.score >= second.score


def test_a_rule_limits_a_list_to_open_requirements(cohort):
    assert {one.course_id for one in cohort.recommend("late", programme="Q", programme_only=True)} == {"C5", "C6"}
    assert cohort.recommend("done", programme_only=True) == []
    with pytest.raises(InputError, match="limited to a programme"):
        cohort.recommend("free", programme_only=True)


def test_a_batch_equals_single_lists_and_takes_in_newcomers(cohort):
    batch = cohort.recommend_many(k=3, reasons=True)
    assert set(batch["learner_id"]) == {"done", "free", "late", "new", "undated"}
    for (learner,), rows in batch.group_by("learner_id"):
        assert rows.select("course_id", "reason").rows() == [
            (one.course_id, one.reason) for one in cohort.recommend(learner, k=3)
        ]


def test_courses_that_count_are_favoured_and_say_so(blend):
    plain, favoured = (blend.recommend(taken=["CS 101"], k=8, programme=name) for name in (None, "Data analyst"))
    counting = {one.course_id for one in favoured if one.counts_for}
    assert {one.course_id for one in favoured[:3]} <= counting
    assert not {one.course_id for one in plain[:3]} <= counting
    scores = {one.course_id: one.score for one in blend.recommend(taken=["CS 101"], k=30)}
    for one in favoured:
        assert one.score == pytest.approx(scores[one.course_id] * (4 if one.counts_for else 1))
    assert all(one.reason.startswith("Counts toward") == bool(one.counts_for) for one in favoured)


def test_a_course_that_is_compulsory_elsewhere_is_no_option(fit):
    audit = fit(COURSES, ("Core", "all", "C2|C3 or C4"), ("Electives", "1", "C2|C3|C5")).audit("P")
    assert [one.options for one in audit] == [("C2", "C3", "C4"), ("C3", "C5")]


def test_an_audit_says_which_compulsory_courses_cannot_be_taken(fit):
    courses = {"A1": {"hidden": "true"}, "A2": {"hidden": "true"}, "B1": {"exclusions": "B2"}, "B2": "", "C1": ""}
    retired, barred = fit(courses, ("Core", "all", "A1|A2 or C1|B1")).audit("P", taken=["B2"]).notes
    assert "no longer offered: A1." in retired
    assert "already taken: B1." in barred


@pytest.fixture(scope="module")
def two_roles(fit):
    places = pl.DataFrame({"learner_id": "ann", "programme": ["P", "Q"], "due": "2999-01-01"})
    log = pl.DataFrame({"learner_id": ["ann"], "course_id": ["C2"], "status": ["passed"]})
    rows = ("Core", "all", "(C2 and C3) or C4"), ("Q", "Basics", "all", "C5")
    return fit(COURSES, *rows, enrolments=log, learner_programmes=places)


def test_a_passed_half_of_a_pair_is_not_still_needed(two_roles):
    assert two_roles.audit_many("P")["still_needed"].to_list() == [["C3 or C4"]]


def test_a_course_with_an_alternative_is_not_called_required(two_roles):
    reasons = {one.course_id: one.reason for one in two_roles.recommend("ann", k=3)}
    assert {course: "2999" in reason for course, reason in reasons.items()} == {"C3": False, "C4": False, "C5": True}


def test_the_command_audits_each_of_a_learners_programmes(two_roles, tmp_path):
    two_roles.save(tmp_path / "model")
    arguments = ["audit", str(tmp_path / "model"), "--learner", "ann"]
    lines = CliRunner().invoke(app, [*arguments, "--json"]).stdout.splitlines()
    assert [json.loads(line)["programme"] for line in lines] == ["P", "Q"]
    CliRunner().invoke(app, [*arguments, "--output", str(tmp_path / "audit.csv")])
    assert pl.read_csv(tmp_path / "audit.csv")["programme"].to_list() == ["P", "Q"]
