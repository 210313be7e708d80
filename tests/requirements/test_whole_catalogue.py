"""Exclusions, corequisites, and what a whole catalogue shows."""

import random

import polars as pl
import pytest

import coursewise
from coursewise.requirements import read_prerequisites
from coursewise.requirements.logic import describe

CODES = {"X": "ZOO 200", "A": "ZOO 101", "B": "ZOO 102", "C": "ZOO 103"}
LETTERS = {code: letter for letter, code in CODES.items()}


@pytest.fixture
def read(catalogue):
    """Reads a catalogue in which X has these columns, and the other courses those of `others`."""

    def filled(cells):
        return {name: cell.format(**CODES) if isinstance(cell, str) else cell for name, cell in cells.items()}

    def rules(others=None, **columns):
        cells = {code: filled((others or {}).get(letter, {})) for letter, code in CODES.items()}
        return read_prerequisites(catalogue(cells | {CODES["X"]: filled(columns)}))

    return rules


def short(logic):
    text = describe(logic, LETTERS.__getitem__)
    return text.replace(" and ", " & ").replace(" or ", " | ")


def bars(rules):
    """ "AX" where credit for A bars X."""
    pairs = (LETTERS[one] + letter for letter, code in CODES.items() for one in rules.requirement(code).barred_by)
    return " ".join(sorted(pairs))


@pytest.mark.parametrize("column", ["description", "prerequisites"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Credit is not given for both {X} and {A}.", "AX XA"),
        ("Credit is not given for both {X} and either {A} or 102.", "AX BX XA XB"),
        ("Students cannot receive credit for this course and {A}.", "AX XA"),
        ("Credit will be granted for only one of {A}, {B} or {X}.", "AB AX BA BX XA XB"),
        ("Credit will be granted for only one of {A}/{B} or {X}.", "AX BX XA XB"),
        ("Credit will be granted for either {A} or both {X}, {B}.", "AB AX BA XA"),
        ("Credit will be granted for only one of {A} or both {X}, {B}.", "AB AX BA XA"),
        ("Students may receive credit for one of the following: {X}, {A}.", "AX XA"),
        ("Only one of {X} and {A} may be taken for credit.", "AX XA"),
        ("Duplicate credit with {A}.", "AX XA"),
        ("Precludes additional credit for {A} and {B}.", "AX BX XA XB"),
        ("Students with credit for {A} or {B} may not take this course for further credit.", "AX BX"),
        ("Students who have received credit for {A} cannot also receive credit for {X} or {B}.", "AB AX"),
        ("Students who complete this course may not enrol in {A}.", "XA"),
        ("Not open to students who have taken or are taking {A}.", "AX"),
        ("No credit for {X} if taken after {A}.", "AX"),
        ("You are not able to enrol in this course if you have completed {A}.", "AX"),
        ("Exclusions: {A}; {B}. Lectures cover {C}, as a rule, if they may.", "AX BX"),
        ("Antirequisite(s): {A}/{B}", "AX BX"),
        ("Incompatible with {A}.", "AX XA"),
        ("Restriction: {A}", "AX XA"),
        ("互斥课程：{A}、{B}", "AX BX"),
        ("本课程与{A}互斥。", "AX XA"),
        ("已修读{A}的学生不得选修本课程。", "AX"),
        ("{A}与{X}不能重复计算学分。", "AX XA"),
        ("{A}、{X}只能选修一门。", "AX XA"),
        ("May not be taken concurrently with {A}.", ""),
        ("Students who have not taken {A} may not enrol.", ""),
        ("Students who have not taken {A} can still enrol.", ""),
        ("No credit is given for {X} until {A} is completed.", ""),
        ("Students may not receive credit for {X} and {A} with the same topic.", ""),
        ("Not open to students with credit for both {A} and {B}.", ""),
        ("It follows {A} and is not eligible for Credit/D/Fail grading.", ""),
    ],
)
def test_an_exclusion_is_read_with_its_direction(read, column, text, expected):
    rules = read(**{column: text})
    assert bars(rules) == expected
    assert not (expected and rules.requirement(CODES["X"]).logic)


def test_the_exclusions_column_takes_codes_or_titles(read):
    assert bars(read(exclusions="{A}|102|LOST 100")) == "AX BX"
    assert bars(read({"A": {"title": "高等数学B"}}, exclusions="高等数学B、线性代数")) == "AX"


def test_prose_that_would_bar_a_course_by_its_own_prerequisite_is_doubted(read):
    rules = read(prerequisites="{A}", description="Credit is given for only one of {A}, {X} or {B}.")
    requirement = rules.requirement(CODES["X"])
    assert (requirement.barred_by, requirement.doubts) == (("ZOO 102",), ("both required and excluded: ZOO 101",))


@pytest.mark.parametrize(
    ("column", "text", "logic", "corequisites"),
    [
        ("corequisites", "One of {A}, {B} and {X}", "", "A | B"),
        ("corequisites", "{A} or {B}; {C} is recommended", "", "A | B"),
        ("prerequisites", "{A}. Corequisites: {B} or 103.", "A", "B | C"),
        ("prerequisites", "{A}; concurrent registration in {B} and {C}", "A", "B & C"),
        ("prerequisites", "{A}; {B} must be taken as a corequisite", "A", "B"),
        ("prerequisites", "{A}. May be taken concurrently with {B}.", "A", ""),
        ("prerequisites", "{A}. Concurrent enrollment in {B} is recommended.", "A", ""),
        ("prerequisites", "先修{A}，须同时修读{B}", "A", "B"),
        ("description", "Fieldwork. Must be taken in conjunction with {A}.", "", "A"),
        ("description", "Fieldwork. Concurrent enrolment in {A} is required.", "", "A"),
        ("description", "Builds on {C}. Prerequisite: {A}. Co-requisite: {B}.", "A", "B"),
        ("description", "Taught concurrently with {A}. May be taken at the same time as {B}.", "", ""),
        ("description", "野外实习。须与{A}同时修读。", "", "A"),
        ("description", "野外实习。同修课程：{A}或{B}", "", "A | B"),
    ],
)
def test_a_corequisite_is_read_and_is_no_prerequisite(read, column, text, logic, corequisites):
    requirement = read(**{column: text}).requirement(CODES["X"])
    assert (short(requirement.logic), short(requirement.corequisites)) == (logic, corequisites)


@pytest.mark.parametrize(
    ("text", "by_schooling", "restricted"),
    [
        ("Three years of high school mathematics or {A}", True, False),
        ("{A} or placement by examination", True, False),
        ("One of ZOO 12, {A}, {B}", True, False),
        ("{A}或高中生物", True, False),
        ("High school biology and {A}", False, False),
        ("{A} or a placement test; {B}", False, False),
        ("{A} or consent of instructor", False, False),
        ("{A} or consent of instructor; high school biology is recommended", False, False),
        ("{A}. Zoology majors only.", False, True),
        ("{A}; restricted to undergraduates.", False, False),
        ("Restricted to students in the honours programme", False, True),
        ("{A}，仅限生物专业学生", False, True),
    ],
)
def test_schooling_and_restrictions_are_told_from_other_conditions(read, text, by_schooling, restricted):
    requirement = read(prerequisites=text).requirement(CODES["X"])
    assert (requirement.open_by_schooling, requirement.restricted) == (by_schooling, restricted)


@pytest.mark.parametrize(
    ("text", "others", "alone", "informed"),
    [
        ("{A}, {B} or equivalent", {"A": {"description": "No credit for both {A} and {B}."}}, "A & B", "A | B"),
        ("{A}, {B}, or consent of instructor", {"C": {"prerequisites": "{A} or {B}"}}, "A & B", "A | B"),
        ("{A}, {B}, {C}", {"B": {"same_as": ["ZOO 103"]}}, "A & B & C", "A & (B | C)"),
        ("{A}/{B}", {"A": {"corequisites": "{B}"}, "B": {"corequisites": "{A}"}}, "A | B", "A & B"),
        ("6 credits from {A}, {B}, {C}", {one: {"credits": ["3"]} for one in "ABC"}, "A | B | C", "2 of A, B, C"),
    ],
)
def test_other_rules_settle_an_ambiguous_list(read, text, others, alone, informed):
    readings = [short(read(cells, prerequisites=text).requirement(CODES["X"]).logic) for cells in (None, others)]
    assert readings == [alone, informed]


def test_an_unknown_code_never_shrinks_into_a_known_one(read):
    assert read(prerequisites="{A}C or {B}").requirement(CODES["X"]).unknown == ("ZOO 101C",)


def test_a_changed_catalogue_is_read_as_if_afresh(catalogue):
    rng = random.Random(0)
    numbers = [f"{number}{letter}" for number in range(10, 16) for letter in ("", "A", "B")]
    forms = [
        "Z {} or {}",
        "Z {}-B",
        "Z 10-15",
        "Z {} Birds or Bats",
        "Z {}, Z {} or equivalent",
        "Antireq: Z {}, {}",
        "",
    ]

    def course():
        text = rng.choice(forms).format(*rng.sample(numbers, 2))
        return {"prerequisites": text, "title": rng.choice(["Birds or Bats", "Fish"])}

    cells = {f"Z {number}": course() for number in numbers[::2]}
    for _ in range(25):
        cells[f"Z {rng.choice(numbers)}"] = course()
        reused = read_prerequisites(catalogue(cells))
        read_prerequisites(catalogue({"OTHER 1": ""}))  # a catalogue of another style, of which nothing is kept
        afresh = read_prerequisites(catalogue(cells))
        assert [reused.requirement(one) for one in cells] == [afresh.requirement(one) for one in cells]


@pytest.mark.parametrize(
    ("column", "text", "logic"),
    [
        ("prerequisites", "31, 32 and 33A", "ZOO 31 and ZOO 32 and ZOO 33A"),
        ("prerequisites", "BOT 31, and course 32 or 33A", "BOT 31 and (ZOO 32 or ZOO 33A)"),
        ("description", "Three hours. Enforced requisites: courses 31, 32. Birds.", "ZOO 31 and ZOO 32"),
        ("prerequisites", "32 units", ""),
        ("prerequisites", "31 or 32 hours of field work", ""),
        ("prerequisites", "A score of 31 or 32", ""),
    ],
)
def test_a_bare_number_is_a_course_of_the_same_subject(catalogue, column, text, logic):
    courses = dict.fromkeys(("ZOO 31", "ZOO 32", "ZOO 33A", "BOT 31"), "")
    assert str(read_prerequisites(catalogue({**courses, "ZOO 90": {column: text}})).requirement("ZOO 90")) == logic


def test_and_beside_or_without_brackets_is_doubtful(read):
    assert read(prerequisites="{A} and {B} or {C}").requirement(CODES["X"]).doubts
    assert not read(prerequisites="{A} and ({B} or {C})").requirement(CODES["X"]).doubts


@pytest.mark.parametrize(("added", "text"), [({"bird_song": {}}, "bird song"), ({"b": {"title": "鸟类Ⅱ"}}, "鸟类Ⅱ")])
def test_an_added_course_is_found_in_a_text_that_was_read_before(catalogue, added, text):
    cells = {"first_aid": {}, "a": {}, "goal": {"exclusions": text}}
    assert not read_prerequisites(catalogue(cells)).requirement("goal").barred_by
    assert read_prerequisites(catalogue(cells | added)).requirement("goal").barred_by == tuple(added)


def test_credits_are_kept_however_many_different_figures_they_have():
    ids = [f"ZOO {100 + at}" for at in range(300)]
    table = pl.DataFrame({"course_id": ids, "title": ids, "credits": [str(at // 2 + 1) for at in range(300)]})
    assert read_prerequisites(coursewise.read(courses=table).courses).credits["ZOO 104"] == 3


def test_a_title_with_a_number_in_brackets_is_a_course_of_the_same_subject():
    cells = {"ENGG4951": "", "ENGG4952": "Completion of Thesis A (4951)", "ARTS4952": "Completion of Thesis A (4951)"}
    data = coursewise.read(courses=pl.DataFrame({"course_id": list(cells), "prerequisites": list(cells.values())}))
    assert [str(data.requirement(course)) for course in cells] == ["", "ENGG4951", ""]
