import polars as pl
import pytest

from coursewise.errors import InputError


def terms_of(plan):
    return {step.course_id: step.term for step in plan}


def test_a_plan_keeps_order_calendar_and_limit_and_says_why(fit):
    courses = {
        "A1": {"credits": "6", "terms": "T2"},
        "B1": {"credits": "6", "prerequisites": "A1", "corequisites": "L1", "terms": "T1|T2"},
        "L1": {"credits": "3", "prerequisites": "A1"},
        "G1": {"credits": "9"},
    }
    plan = fit(courses, ("Core", "all", "B1")).plan("P", goals=["G1"], credits_per_term=9, terms=["T1", "T2"])
    assert [(step.course_id, step.term, step.counts_for, step.reason) for step in plan] == [
        ("G1", 1, None, "One of your goals."),
        ("A1", 2, None, "Needed for B1, L1."),
        ("B1", 3, "Core", "Counts for Core."),
        ("L1", 3, None, "Needed for B1."),
    ]
    assert (plan.unmet, plan.shortest, plan.terms[2], plan.audits[0].status) == ((), True, "Year 2, T1", "planned")


@pytest.mark.parametrize(("condition", "term", "later"), [("36 units of credit", 4, 3), ("Junior standing", 6, 6)])
def test_standing_delays_a_course(fit, condition, term, later):
    model = fit(
        {"T1": {"credits": "6", "prerequisites": condition}, "A1": {"credits": "12"}, "B1": {"credits": "6"}},
        ("R", "all", "T1"),
    )
    assert terms_of(model.plan("P", credits_per_term=12 if term == 4 else 20)) == {"T1": term}
    assert terms_of(model.plan("P", taken=["A1"], credits_per_term=12 if term == 4 else 20)) == {"T1": later}


def test_a_part_waits_for_the_part_that_its_condition_names(fit):
    courses = {
        "R 401": {"title": "Thesis A"},
        "R 402": {"title": "Thesis B", "prerequisites": "Completion of Thesis A"},
    }
    assert terms_of(fit(courses, ("R", "all", "R*")).plan("P")) == {"R 401": 1, "R 402": 2}


def test_a_plan_does_not_count_on_a_placement_test(fit):
    model = fit({"MATH 100": "", "MATH 101": "MATH 100 or a placement test score"}, ("R", "all", "MATH 101"))
    assert "unless schooling or placement" in model.plan("P")[0].reason
    assert terms_of(model.plan("P", waived=["MATH 100"])) == {"MATH 101": 1}


def test_an_advised_course_comes_first_where_that_costs_no_term(fit):
    model = fit({"A 1": "", "B 1": "A 1", "C 1": "A 1 is recommended"}, ("R", "all", "B 1|C 1"))
    assert terms_of(model.plan("P")) == {"A 1": 1, "B 1": 2, "C 1": 2}


def test_a_course_counts_in_each_of_two_programmes(fit):
    model = fit({"A1": "", "B1": ""}, ("R", "1", "A1|B1"), ("Q", "S", "all", "B1"))
    assert [step.reason for step in model.plan(["P", "Q"])] == ["Counts for R (P), S (Q)."]


@pytest.mark.parametrize(
    ("cell", "why"),
    [
        ({"hidden": "true"}, "the catalogue no longer offers X1"),
        ({"terms": "Summer"}, "X1 can be taken only in Summer"),
        ({"credits": "30"}, "X1 would exceed a term's limit of 12 credits"),
        ({"exclusions": "T1"}, "credit for T1 bars X1"),
        ({"prerequisites": "H1"}, "the prerequisites of X1 cannot be met (the catalogue no longer offers H1)"),
        ({"prerequisites": "Y1"}, "the prerequisites of X1 cannot be met (X1, Y1 require one another)"),
        ({"corequisites": "Z1", "credits": "9"}, "X1 and its corequisites are above a term's limit"),
        ({"corequisites": "Z1", "terms": "Spring"}, "X1 and its corequisites never run in one term"),
        ({"same_as": "A1"}, "is the same course as"),
    ],
)
def test_a_partial_plan_says_what_is_unmet_and_why(fit, cell, why):
    courses = {
        "A1": {"credits": "6"},
        "T1": "",
        "H1": {"hidden": "true"},
        "X1": cell,
        "Y1": "X1",
        "Z1": {"corequisites": "X1", "terms": "Fall"},
    }
    model = fit(courses, ("Core", "all", "A1|X1|OLD 1"))
    plan, chinese = (
        model.plan("P", taken=["T1"], credits_per_term=12, terms=["Fall", "Spring"], language=language)
        for language in ("en", "zh")
    )
    [unmet] = plan.unmet
    assert len(plan) == 1
    assert unmet.startswith("Core is 2 courses short: the catalogue lacks OLD 1; ")
    assert why in unmet
    assert chinese.unmet[0].startswith("“Core”还差 2 门课：课程目录中没有 OLD 1；")


def test_interests_choose_the_electives(blend):
    for interests, course in (("computer vision", "AI 420"), ("network security", "CS 360")):
        assert course in terms_of(blend.plan("Computer Science", interests=interests, courses_per_term=3, seconds=60))


def test_a_change_moves_no_more_than_it_must(blend):
    def plan(**wishes):
        return blend.plan("Computer Science", courses_per_term=3, seconds=60, **wishes)

    before = plan()
    step = next(step for step in before if step.counts_for == "Breadth")
    after = terms_of(plan(exclude=[step.course_id]))
    assert terms_of(before).items() - after.items() == {(step.course_id, step.term)}
    assert after.keys() - terms_of(before).keys() <= set(step.alternatives)
    pinned = plan(pin={step.course_id: 7}, previous=before)
    assert terms_of(pinned) == terms_of(before) | {step.course_id: 7}


def test_a_pin_that_cannot_hold_is_reported_and_its_course_is_kept(fit):
    model = fit({"A1": "", "B1": "A1", "C1": {"terms": "Spring"}, "D1": ""}, ("R", "all", "A1"))
    plan = model.plan("P", pin={"A1": 1, "B1": 1, "C1": 1, "D1": 1}, courses_per_term=1, terms=["Fall", "Spring"])
    assert len(plan) == 4
    reasons = [text.partition(": ")[2] for text in plan.unmet]
    assert [why[:22] for why in reasons] == [
        "its prerequisites or s",
        "it does not run in Fal",
        "it does not fit there ",
    ]


def test_past_its_time_a_plan_is_whole_and_says_so(blend):
    plan = blend.plan("Computer Science", courses_per_term=3, seconds=0)
    assert (plan.unmet, plan.shortest) == ((), False)
    assert "may not be the shortest" in plan.notes[0]


@pytest.mark.parametrize(
    "wrong",
    [
        {"credits_per_term": 0},
        {"courses_per_term": "3"},
        {"pin": {"A1": 0}},
        {"terms": ["Term 9"]},
        {"goals": ["Z9"]},
        {"programme": ()},
    ],
)
def test_bad_options_are_refused(fit, wrong):
    with pytest.raises(InputError):
        fit({"A1": {"terms": "T1"}}, ("R", "all", "A1")).plan(**{"programme": "P"} | wrong)


@pytest.mark.parametrize(("dues", "first"), [(["2020-01-01", "2999-01-01"], "A 301"), ([None, "2020-01-01"], "B 101")])
def test_the_programme_that_is_due_first_is_planned_first(fit, dues, first):
    places = pl.DataFrame({"learner_id": "ann", "programme": ["P", "Q"], "due": dues})
    log = pl.DataFrame({"learner_id": ["ann"], "course_id": ["C 101"]})
    rows = ("R", "all", "A 301"), ("Q", "R", "all", "B 101")
    model = fit({"A 301": "", "B 101": "", "C 101": ""}, *rows, enrolments=log, learner_programmes=places)
    plan = model.plan(learner="ann", courses_per_term=1)
    assert plan[0].course_id == first
    assert [audit.overdue for audit in plan.audits] == [due == "2020-01-01" for due in dues]


def test_a_senior_project_comes_last(fit):
    model = fit({"E 301": {"title": "Senior Design Lab"}, "E 402": {"title": "Antennas"}}, ("R", "all", "E*"))
    assert terms_of(model.plan("P", courses_per_term=1)) == {"E 402": 1, "E 301": 2}


@pytest.mark.parametrize(("title", "term"), [("Senior Thesis", 7), ("Senior Project Management", 1)])
def test_a_title_can_ask_for_senior_standing(fit, title, term):
    assert terms_of(fit({"E 499": {"title": title, "credits": "3"}}, ("R", "all", "E 499")).plan("P")) == {
        "E 499": term
    }


def test_a_new_subject_is_not_begun_at_an_advanced_level(fit):
    courses = {"ART 405": {"title": "Brazil"}, "HIST 105": {"title": "Europe"}, "HIST 410": {"title": "Africa"}}
    assert terms_of(fit(courses, ("R", "1", "*")).plan("P")) == {"HIST 105": 1}


def test_a_misspelt_prerequisite_is_named_however_far_back(fit):
    courses = {"CS 101": {"hidden": "true"}, "CS 201": "CS 101 or CS 1022", "CS 301": "CS 201"}
    assert "the catalogue lacks CS 1022" in fit(courses, ("R", "all", "CS 301")).plan("P").unmet[0]
