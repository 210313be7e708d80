import random

import pytest

from coursewise.data.states import State
from coursewise.errors import InputError


def stages(path):
    return [(step.course_id, step.stage) for step in path]


def test_a_concurrent_requirement_shares_its_stage(plan):
    cells = {"C0": "", "C1": "C0", "C2": "C0; credit or concurrent registration in C1"}
    assert stages(plan(cells)("C2")) == [("C0", 1), ("C1", 2), ("C2", 2)]


def test_a_corequisite_comes_in_the_same_stage_or_earlier_and_locks_nothing(plan):
    path = plan({"LAB1": {"corequisites": "C1"}, "C1": "", "G1": {"prerequisites": "LAB1", "corequisites": "C1"}})
    assert stages(path("G1")) == [("C1", 1), ("LAB1", 1), ("G1", 2)]
    assert [(step.open, step.corequisites) for step in path("LAB1")] == [(True, ()), (True, ("C1",))]
    assert stages(path("LAB1", taken=["C1"])) == [("LAB1", 1)]


@pytest.mark.parametrize(("barred", "by"), [("C0", "C1"), ("C1", "C0")])
def test_a_path_advises_no_course_that_clashes_with_one_of_its_steps(plan, barred, by):
    cells = {"C0": "", "C1": "", "C2": "", "C3": "C1. C0 and C2 are recommended"}
    cells[barred] = f"Not open to students with credit for {by}."
    assert [step.advisory for step in plan(cells)("C3")] == [(), ("C2",)]


def test_a_step_says_whether_it_is_open_and_what_else_to_check(plan):
    cells = {"C0": "", "C1": "", "C2": "", "C3": "C0 or C1; junior standing. C2 and C0 are recommended", "C4": "C3"}
    path = plan(cells)("C4", taken=["C0"])
    assert path.to_frame().select("course_id", "stage", "open", "conditions", "advisory", "needed_for").rows() == [
        ("C3", 1, True, "junior standing", ["C2"], ["C4"]),
        ("C4", 2, False, "", [], []),
    ]
    assert path.rests_on == ("C0",)


def test_a_step_names_only_the_alternatives_that_would_do(plan):
    cells = dict.fromkeys(["A1", "A2", "A3", "A4"], "") | {"A5": {"exclusions": "B1"}, "B1": "A1 or A2 or A3 or A5"}
    cells |= {"B1": {"prerequisites": cells["B1"], "exclusions": "A5"}, "G1": "B1; A1 or A2 or A4 or A5"}
    assert [step.alternatives for step in plan(cells)("G1")] == [("A2",), (), ()]


def test_a_waiver_is_mentioned_and_the_course_route_is_taken(plan):
    path = plan({"C0": "", "G1": "C0 or consent of instructor"})("G1")
    assert [(step.course_id, step.waiver) for step in path] == [("C0", ""), ("G1", "or consent of instructor")]


def test_equivalents_count_once_and_stand_in_for_each_other(plan):
    path = plan({"A1": "", "A2": {"same_as": ["A1"]}, "B1": "A1", "B2": "A2", "G1": "B1 and B2"})
    assert len(path("G1")) == 4
    assert path("B1", taken=["A2"]).rests_on == ("A2",)
    assert stages(path("B1", withdrawn=["A1"])) == [("A2", 1), ("B1", 2)]


def test_a_goal_already_taken_needs_no_steps(plan):
    path = plan({"A1": "", "A2": {"same_as": ["A1"]}})("A1", taken=["A2"])
    assert (path, path.reached, path.notes) == ([], ("A1",), ("A1 is taken already, as A2.",))
    assert path.to_frame().is_empty()


def test_several_goals_share_steps_and_one_in_progress_is_not_reached(plan):
    cells = {"A1": "", "A2": "", "A3": "", "G1": "A1 or A3", "G2": "A2 or A3", "G3": "", "G4": ""}
    path = plan(cells)("G1", "G2", "G3", "G4", taken=["G3", ("G4", State.IN_PROGRESS)])
    assert stages(path) == [("A3", 1), ("G1", 2), ("G2", 2)]
    assert (path.goals, path.reached, path.in_progress) == (("G1", "G2", "G3", "G4"), ("G3",), ("G4",))


def test_what_a_taken_course_builds_on_is_no_step_but_earns_no_credit(plan):
    cells = {"C0": "", "C1": "C0", "C2": "C1", "G1": "C0", "G2": {"exclusions": "C0"}}
    path = plan(cells)("G1", "G2", taken=["C2"])
    assert (stages(path), path.rests_on, path.inferred) == ([("G1", 1), ("G2", 1)], ("C2",), ("C0",))
    itself = plan(cells)("C1", taken=["C2"])
    assert (stages(itself), itself.reached) == ([("C1", 1)], ())
    assert "waived" in itself.notes[0]


def test_a_choice_is_met_without_assuming_an_alternative(plan):
    cells = {"A1": "", "A2": "", "A3": "", "B1": "A1 or A2", "G1": "A1 or A2 or A3", "G2": "A1"}
    path = plan(cells)("G1", "G2", taken=["B1"])
    assert stages(path) == [("A1", 1), ("G1", 1), ("G2", 2)]


def test_a_course_that_bars_another_one_way_comes_after_it(plan):
    assert stages(plan({"A1": "", "A2": {"exclusions": "A1"}, "G1": "A1 and A2"})("G1")) == [
        ("A2", 1),
        ("A1", 2),
        ("G1", 3),
    ]


def test_an_order_that_cannot_be_kept_is_given_up_before_other_choices_are_tried(plan):
    pairs = [(f"X{number}", f"Y{number}") for number in range(20)]
    cells = {course: "" for pair in pairs for course in pair}
    cells |= {"A0": "", "A1": "A0", "A2": {"prerequisites": "A1", "exclusions": "A0"}}
    cells |= {"B0": "", "B1": "B0", "B2": "B1", "B3": "B2"}
    path = plan(cells | {"G1": "A2 or B3; " + "; ".join(f"{one} or {other}" for one, other in pairs)})("G1")
    assert {"A2", "B3"}.intersection(step.course_id for step in path) == {"B3"}


def test_an_excluded_course_is_avoided_with_its_equivalents(plan):
    cells = {"A1": "", "A2": {"same_as": ["A1"]}, "B0": "", "B1": "B0", "G1": "A1 or B1"}
    assert stages(plan(cells)("G1", exclude=["A2"])) == [("B0", 1), ("B1", 2), ("G1", 3)]


@pytest.mark.parametrize(
    "shortcut",
    [
        {"prerequisites": "Restricted to ECE majors only"},
        {"title": "Honors Calculus"},
        {"credits": ["27"]},
        {"prerequisites": "Graduate standing"},
    ],
)
def test_a_course_that_is_not_for_everyone_is_the_last_resort(plan, shortcut):
    usual = {"credits": ["3"]}
    path = plan({"A1": shortcut, "B0": usual, "B1": usual | {"prerequisites": "B0"}, "G1": "A1 or B1"})
    assert stages(path("G1")) == [("B0", 1), ("B1", 2), ("G1", 3)]
    assert stages(path("G1", exclude=["B1"])) == [("A1", 1), ("G1", 2)]


def test_an_honours_sequence_that_is_begun_goes_on(plan):
    cells = {"H1": {"title": "Honors I"}, "H2": {"title": "Honors II", "prerequisites": "H1"}, "B0": "", "B1": "B0"}
    path = plan(cells | {"G1": "H2 or B1"})
    assert [path("G1", taken=taken)[0].course_id for taken in ([], ["H1"])] == ["B0", "H2"]


SCHOOLING = {
    "MATH 101": {"title": "Algebra"},
    "MATH 105": {"title": "Precalculus", "prerequisites": "MATH 101 or placement"},
    "MATH 120A": {"title": "Calculus", "prerequisites": "MATH 105 or placement"},
    "MATH 120B": {"title": "Calculus", "prerequisites": "MATH 120A or placement"},
    "CS 125": {"title": "Programming", "prerequisites": "Three years of high school mathematics or MATH 101"},
    "FR 101": {"title": "French A for all"},
    "FR 102": {"title": "French II", "prerequisites": "FR 101 or placement"},
    "FR 103": {"title": "French B for all", "prerequisites": "FR 101 or placement"},
    "FR 301": {"title": "Poetry", "prerequisites": "FR 101 or placement"},
}


def test_schooling_opens_an_entry_course_and_further_up_is_only_mentioned(plan):
    path = plan(SCHOOLING)
    assert [step.conditions for step in path("CS 125")] == [SCHOOLING["CS 125"]["prerequisites"]]
    assert stages(path("MATH 120B")) == [("MATH 120A", 1), ("MATH 120B", 2)]
    for goal in ("FR 102", "FR 103", "FR 301"):
        assert [(step.course_id, step.waiver) for step in path(goal)] == [("FR 101", ""), (goal, "or placement")]


def test_a_course_that_schooling_opens_shows_nothing_of_its_course_route(plan):
    assert len(plan(SCHOOLING | {"STAT 100": "MATH 101"})("STAT 100", taken=["CS 125"])) == 2


def test_a_placement_stands_for_the_course_whose_knowledge_it_shows(plan):
    cells = {"MATH 112": "", "STAT 100": "MATH 112", "MATH 221": "", "MATH 231": "MATH 220"}
    cells["MATH 115"] = "A placement score demonstrating knowledge of the topics of MATH 112."
    cells["MATH 220"] = (
        "A placement score demonstrating knowledge of topics of MATH 115. Others should consider MATH 221."
    )
    path = plan(cells | {"G1": "STAT 100 and MATH 221"})
    assert stages(path("G1", taken=["MATH 231"])) == [("STAT 100", 1), ("MATH 221", 1), ("G1", 2)]
    assert stages(path("MATH 220")) == [("MATH 220", 1)]


RIVALS = {"A1": {"exclusions": "A2"}, "A2": {"exclusions": "A1"}}


@pytest.mark.parametrize(
    ("cells", "given", "message"),
    [
        ({"C0": "", "G1": "C0"}, {"withdrawn": ["G1"]}, "G1 is not on offer"),
        ({"C0": "", "G1": "C0"}, {"withdrawn": ["C0"]}, r"not on offer \(C0\)"),
        ({"C0": "", "G1": "C0"}, {"exclude": ["C0"]}, r"excluded \(C0\)"),
        ({"G1": ""}, {"exclude": ["G1"]}, "both a goal and excluded"),
        ({"C0": "C1", "C1": "C0", "G1": "C0"}, {}, "C0, C1 require one another"),
        ({"C0": "C1", "C1": "C0", "C2": "", "G1": "C0 or C2"}, {"exclude": ["C2"]}, r"\(C2\), or a cycle"),
        ({"C0": "", "G1": {"exclusions": "C0"}}, {"taken": ["C0"]}, "credit for C0 bars it"),
        ({**RIVALS, "G1": "A1"}, {"taken": ["A2"]}, r"\(A2 bars A1\)"),
        ({**RIVALS, "G1": "A1 and A2"}, {}, r"\(A1 and A2 bar each other\)"),
        ({**RIVALS, "C0": "A1 or A2", "G1": {"prerequisites": "C0", "exclusions": "C0"}}, {}, r"\(C0 bars G1\)"),
    ],
)
def test_an_unreachable_goal_is_explained_in_either_language(plan, cells, given, message):
    with pytest.raises(InputError, match=message):
        plan(cells)("G1", **given)
    with pytest.raises(InputError, match=r"^[^a-z]*G1[^a-z]*。$"):
        plan(cells)("G1", **given, language="zh")


def test_a_very_deep_path_needs_no_recursion(plan):
    path = plan({f"C{number}": f"C{number - 1}" if number else "" for number in range(1500)})("C1499")
    assert (len(path), path.shortest) == (1500, True)


def test_a_search_that_runs_out_of_budget_is_valid_and_says_so(plan):
    rng = random.Random(0)
    basics = [f"B{number}" for number in range(70)]
    choices = {f"M{number}": rng.sample(basics, 4) for number in range(150)}
    cells = dict.fromkeys(basics, "") | {course: " or ".join(options) for course, options in choices.items()}
    path = plan(cells | {"G1": ", ".join(choices)})("G1")
    first = {step.course_id for step in path if step.stage == 1}
    assert all(first.intersection(options) for options in choices.values())
    assert not path.shortest
    assert "prove" in path.notes[0]
