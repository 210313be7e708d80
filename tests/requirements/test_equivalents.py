import pytest

from coursewise.requirements import read_prerequisites


@pytest.mark.parametrize(
    ("cell", "same"),
    [
        ({"same_as": ["ece374"]}, True),
        ({"description": "Graphs and automata. Same as LING 300 and ECE 374. Four hours."}, True),
        ({"description": "Cross-listed with ECE 374"}, True),
        ({"prerequisites": "Junior standing. Same as ECE 374."}, True),
        ({"prerequisites": "Same as ECE 374."}, False),
        ({"description": "The textbook is not the same as ECE 374."}, False),
        ({"title": "Algorithms"}, False),
        ({"title": "Algorithms", "code": "ALG"}, True),
        ({"title": "Algebra", "code": "ALG"}, False),
    ],
)
def test_what_makes_two_courses_one(catalogue, cell, same):
    courses = catalogue({"CS 374": cell, "ECE 374": {"title": "Algorithms", "code": "ALG"}})
    assert ("CS 374" in read_prerequisites(courses).equivalents) is same


def test_open_edx_runs_are_one_course(catalogue):
    runs = ("course-v1:Uni+DB+2023", "course-v1:Uni+DB+2024")
    courses = catalogue(dict.fromkeys([*runs, "course-v1:Uni+ML+2024"], ""))
    assert read_prerequisites(courses).equivalents == dict.fromkeys(runs, runs)


def test_a_group_is_transitive_and_shares_its_requirement_and_credit(catalogue):
    cells = {"A1": {"same_as": ["A2"], "prerequisites": "P1 or consent"}, "A2": "", "A3": {"same_as": ["A2"]}}
    prerequisites = read_prerequisites(catalogue({**cells, "P1": "", "N1": "A1"}))
    assert str(prerequisites.requirement("A3")) == "P1"
    assert prerequisites.requirement("A3").conditions == ("or consent",)
    assert prerequisites.requirement("N1").met_by({"A3"})


def test_a_course_does_not_require_its_own_equivalent(catalogue):
    courses = catalogue({"A1": {"same_as": ["A2"], "prerequisites": "A2 or P1"}, "A2": "", "P1": ""})
    assert str(read_prerequisites(courses).requirement("A1")) == "P1"
