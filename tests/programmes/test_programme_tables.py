import polars as pl
import pytest

import coursewise
from coursewise.curriculum.standing import Standing, standings_in
from coursewise.errors import InputError

COURSES = {
    "EART 10": {"title": "Rocks", "credits": "3 OR 4 hours", "category": "Earth"},
    "EART 101": {"credits": "1–4", "category": "Earth", "terms": "Fall|Spring"},
    "EART 110A": {"credits": "5", "terms": "Autumn, Winter"},
    "EART 200": {"credits": "5"},
    "STAT 5": {"category": "Applied Statistics"},
    "STAT 7": {"credits": "5", "category": "applied statistics"},
}


@pytest.mark.parametrize(
    ("cell", "entries", "courses"),
    [
        ("eart10 | STAT-5", 2, "EART 10|STAT 5"),
        ("EART 10, STAT 5; STAT 7", 3, "EART 10|STAT 5|STAT 7"),
        ("Rocks", 1, "EART 10"),
        ("STAT 5 or STAT 7", 1, "STAT 5|STAT 7"),
        ("STAT 5 or 7", 1, "STAT 5|STAT 7"),
        ("(EART 10 and STAT 5) or STAT 7", 1, "EART 10|STAT 5|STAT 7"),
        ("EART 100-level", 2, "EART 101|EART 110A"),
        ("EART 101+", 3, "EART 101|EART 110A|EART 200"),
        ("EART 110 or above", 2, "EART 110A|EART 200"),
        ("EART* except EART 101, 200", 2, "EART 10|EART 110A"),
        ("category=Earth, excluding Rocks", 1, "EART 101"),
        ("EART 10, 101, STAT 5, 7", 4, "EART 10|EART 101|STAT 5|STAT 7"),
        ("EART 100-199", 2, "EART 101|EART 110A"),
        ("EART 100 – EART 200", 3, "EART 101|EART 110A|EART 200"),
        ("EART1*|EART 10", 3, "EART 10|EART 101|EART 110A"),
        ("EART 1xx", 2, "EART 101|EART 110A"),
        ("EART 2* or STAT*", 1, "EART 200|STAT 5|STAT 7"),
        ("Category = Applied statistics", 2, "STAT 5|STAT 7"),
    ],
)
def test_the_forms_of_an_entry(fit, cell, entries, courses):
    [found] = fit(COURSES, ("R", "all", cell)).audit("P")
    assert (found.need, sorted(found.options)) == (entries, courses.split("|"))


@pytest.mark.parametrize(
    ("need", "read_as"),
    [
        ("ALL", ("all", None, False)),
        ("2", ("courses", 2, False)),
        ("choose two", ("courses", 2, False)),
        ("at least 12 units", ("credits", 12, False)),
        ("12–18 credits", ("credits", 12, False)),
        ("至少 7.5 学分", ("credits", 7.5, False)),
        ("at most 6 credits", ("credits", 6, True)),
        ("最多2门", ("courses", 2, True)),
    ],
)
def test_the_forms_of_a_need(read, need, read_as):
    assert read(COURSES, ("R", need, "EART*")).programmes.select("unit", "amount", "cap").row(0) == read_as


@pytest.mark.parametrize("need", ["some", "1.5", "-2"])
def test_a_need_that_cannot_be_understood_is_refused_with_its_row(read, need):
    with pytest.raises(InputError, match=f"row 2: '{need}' is not a need"):
        read(COURSES, ("R", "all", "STAT 5"), ("S", need, "STAT 7"))


def test_a_folder_with_merged_cells_a_row_a_course_and_unknown_courses(read, tmp_path):
    (tmp_path / "courses.csv").write_text("course_id\nA1\nB1\nC1\n")
    (tmp_path / "Programs.csv").write_text("Degree,Block,Need,Course\nP,Core,all,A1\n,,,B1\n,Extra,1,C1|OLD 9|Z*\n")
    (tmp_path / "student_programs.csv").write_text("Student ID,Program,Due date\nL,p,2030-06-30\nM,Other,\n")
    data = coursewise.read(tmp_path)
    assert data.programmes.select("requirement", "courses").rows() == [("Core", "A1|B1"), ("Extra", "C1|OLD 9|Z*")]
    assert "Programs.csv, row 4: not in the catalogue, so set aside: OLD 9, Z*." in data.report.short()
    assert [(learner, name, str(due)) for learner, name, due in data.learner_programmes.rows()] == [
        ("L", "P", "2030-06-30")
    ]
    assert [(rows.file, rows.rows) for rows in data.report.set_aside] == [("student_programs.csv", (3,))]


def test_inspect_lists_the_rows_that_a_fit_only_counts(read):
    report = read(COURSES, *((f"R{number}", "1", f"STAT 5|OLD {number}") for number in range(30))).report
    short, full = "\n".join(report.short()), "\n".join(report.full())
    assert ("OLD 29" in short, "`coursewise inspect` lists" in short) == (False, True)
    assert ("OLD 29" in full, "inspect`" in full) == (True, False)


def test_a_platforms_own_list_of_programs_is_skipped(tmp_path):
    (tmp_path / "courses.csv").write_text("course_id\nA1\n")
    (tmp_path / "programs.csv").write_text("id,name\n1,Nursing\n")
    assert coursewise.read(tmp_path).report.skipped == ("programs.csv",)


def test_untidy_credits_and_terms_count_and_still_filter(read):
    data = read(COURSES, ("R", "all", "*"))
    assert {
        "1 course has no credits: the usual 5 count.",
        "2 courses have a range of credits: the lowest counts.",
    } <= set(data.report.notes)
    model = coursewise.fit(data, method="content")
    steps = {step.course_id: step for step in model.plan("P", terms=["Winter", "Fall"], credits_per_term=30)}
    assert [steps[course].credits for course in ("EART 10", "EART 101", "STAT 5")] == [3, 1, 5]
    assert (steps["EART 101"].term_name, steps["EART 110A"].term_name) == ("Fall", "Winter")
    assert [one.course_id for one in model.recommend(where={"credits": "5", "category": "Applied Statistics"})] == [
        "STAT 7"
    ]
    assert [one.course_id for one in model.recommend(where={"terms": "Spring"})] == ["EART 101"]


def test_a_column_of_many_different_credits_is_kept():
    courses = pl.DataFrame({"course_id": [f"C{at}" for at in range(60)], "credits": range(60)})
    assert "credits" in coursewise.read(courses=courses).courses.columns


def test_programmes_follow_a_changed_course_and_a_save(fit, tmp_path):
    model = fit(COURSES, ("R", "all", "category=Earth")).with_course({"course_id": "NEW 1", "category": "Earth"})
    model.with_course({"course_id": "EART 10", "hidden": True}).save(tmp_path / "model")
    assert [step.course_id for step in coursewise.load(tmp_path / "model").plan("P")] == ["EART 101", "NEW 1"]


@pytest.mark.parametrize(
    ("text", "standings"),
    [
        ("Completion of 132 UOCs", [Standing(credits=132)]),
        ("48 UOC overall, including 6 UOC in A or 6 UOC in B", [Standing(credits=48)]),
        ("Junior or senior standing, or consent", [Standing(years=2)]),
        ("Fourth-year standing or ninety units", [Standing(years=3), Standing(credits=90)]),
        ("修满60学分，大三学生", [Standing(60, 2)]),
        ("Junior standing is recommended; one year of physics; 100 hours of clinical work", []),
        ("Graduate standing. May be repeated for 12 units.", []),
        ("1.5 units of high school algebra and 1 unit of high school geometry", []),
        ("Open to juniors and seniors", [Standing(years=2)]),
        ("Not open to seniors", []),
        ("Undergraduates must be seniors", [Standing(years=3)]),
        ("Completion of third year.", [Standing(years=3)]),
        ("Completion of first-year chemistry", []),
    ],
)
def test_conditions_of_standing(text, standings):
    assert list(standings_in(text)) == standings
