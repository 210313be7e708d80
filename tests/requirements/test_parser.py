import random

import pytest

from coursewise.errors import InputError, UnknownCourseError
from coursewise.requirements import read_prerequisites

CODES = {letter: f"ZOO {101 + at}" for at, letter in enumerate("ABCDE")}


@pytest.fixture
def read(catalogue):
    def requirement(text, others=None):
        courses = dict.fromkeys(CODES.values(), "") if others is None else others
        return read_prerequisites(catalogue({**courses, "GOAL 900": text})).requirement("GOAL 900")

    return requirement


def short(requirement):
    text = str(requirement).replace(" (may be concurrent)", "*").replace(" and ", " & ").replace(" or ", " | ")
    for letter, code in CODES.items():
        text = text.replace(code, letter)
    return text


@pytest.mark.parametrize(
    ("text", "logic"),
    [
        ("{A}, {B}", "A & B"),
        ("{A} {B}", "A & B"),
        ("{A}|{B}", "A & B"),
        ("{A} | {B}", "A | B"),
        ("{A}&{B}|{C}", "(A & B) | C"),
        ("{A} & {B} | {C}", "(A & B) | C"),
        ("{A} | {B} & {C} | {D}", "A | (B & C) | D"),
        ("{A} & ({B} | {C})", "A & (B | C)"),
        ('["{A}", "{B}"]', "A & B"),
        ("{A}\n{B} or {C}", "A & (B | C)"),
        ("{A}/{B} + {C}", "(A | B) & C"),
        ("zoo101 AND Zoo-102", "A & B"),
        ("ＺＯＯ　１０１ or {B}", "A | B"),
        ("{A} and {B}, or {C}", "(A & B) | C"),
        ("{A} and {B} or {C}", "A & (B | C)"),
        ("{A} and {B} or {C} and {D}", "(A & B) | (C & D)"),
        ("{A} or {B} and {C} or {D}", "(A | B) & (C | D)"),
        ("{A}, {B} or {C}", "A | B | C"),
        ("{A}, {B}, or {C}, and {D}", "(A | B | C) & D"),
        ("{A}, and {B}, {C}, or {D}", "A & (B | C | D)"),
        ("{A} and {B}, {C}, or {D}", "A & (B | C | D)"),
        ("{A}, {B} and {C}, or permission", "A & B & C"),
        ("{A} or {B}, {C} or {D}", "(A | B) & (C | D)"),
        ("{A} or equivalent, {B} or equivalent", "A & B"),
        ("{A}; {B}; or {C}", "A | B | C"),
        ("{A}; {B} or {C}; or {D}", "(A & (B | C)) | D"),
        ("{A}. Alternatively, {B}.", "A | B"),
        ("One of {A}, {B}; {C} or consent of instructor", "(A | B) & C"),
        ("one of {A}, {B}, or {C}, and {D}", "(A | B | C) & D"),
        ("One of the following:\n{A}\n{B}\n{C}", "A | B | C"),
        ("Two of {A}, {B}, and {C}", "2 of A, B, C"),
        ("{A} and either {B} or both {C} and {D}", "A & (B | (C & D))"),
        ("Either {A} and {B}, or {C} and {D}", "(A & B) | (C & D)"),
        ("{A} or {B} together with {C}", "A | (B & C)"),
        ("{A} or 102", "A | B"),
        ("{A}, 102, and 103", "A & B & C"),
        ("{A} and 102 hours of practice", "A"),
        ("{A} or 6 hours of biology", "A"),
        ("{A} or 200-level biology", "A"),
        ("{A} and one ZOO 102-level course", "A"),
        ("{A} (formerly {B}) or {C}", "A | C"),
        ("{A} (or {B}) and {C}", "(A | B) & C"),
        ("Some anatomy ({A} or {B}) and some ecology ({C})", "(A | B) & C"),
        ("No less than a B in {A}", "A"),
        ("Prerequisite(s):\n1) {A}\n2) {B} or {C}", "A & (B | C)"),
        ("{A} with a grade of C or better, or {B}", "A | B"),
        ("{A}; {B} is recommended", "A"),
        ("{A} or {B}, {C} recommended", "A | B"),
        ("{A}, {B}, or {C} recommended", ""),
        ("{A} required, {B} preferred", "A"),
        ("{A}. Recommended: {B}; credit or concurrent registration in {C}", "A"),
        ("{A} and {B} (recommended)", "A"),
        ("{A} and concurrent enrollment in {B}, {C} and {D}", "A"),
        ("Corequisite: {A}. Prerequisite: {B}", "B"),
        ("{A}; {B} must be taken at the same time", "A"),
        ("{A}; credit or concurrent registration in {B} or {C}", "A & (B* | C*)"),
        ("{A} and {B} or concurrent enrollment", "A & B*"),
        ("{A} and {B}, both of which may be taken concurrently", "A* & B*"),
        ("{A}. May be taken concurrently with {B}.", "A"),
        ("{A}. Not open to students who have completed {B} or {C}.", "A"),
        ("A placement score, showing knowledge of {A}", ""),
        ("Placement exam or {A}", "A"),
        ("{A} is required to take GOAL 900", "A"),
        ("先修{A}和{B}", "A & B"),
        ("需完成{A}、{B}或{C}；建议学过{D}", "A | B | C"),
        ("{A}，{B}、{C}中的任意一门", "A & (B | C)"),
        ("以下课程任选两门：{A}、{B}、{C}", "2 of A, B, C"),
        ("{A}（可同时修读），且需同时选修{B}", "A*"),
        ("无需先修{A}", ""),
    ],
)
def test_prose_and_lists_become_logic(read, text, logic):
    assert short(read(text.format(**CODES))) == logic


@pytest.mark.parametrize(
    ("ids", "text", "logic"),
    [
        (["7", "12", "007"], "7, 12", "7 and 12"),
        (["7", "12", "007"], "007 or 12", "007 or 12"),
        (["1", "2", "3"], "2 of 1, 2, 3", "2 of 1, 2, 3"),
        (["2", "3", "18"], "3 years of work, a GPA of 2.5, aged 18 or older", ""),
        (["7", "12"], "7 and 99", "7 and 99"),
        (["MITx+6.002x", "MITx+8.01x"], "MITx+6.002x,MITx+8.01x", "MITx+6.002x and MITx+8.01x"),
        (["course-v1:A+B+2024", "c"], "course-v1:A+B+2024", "course-v1:A+B+2024"),
        (["python", "sql"], "Python and SQL", "python and sql"),
        (["python", "sql"], "Some knowledge of Python", ""),
        (["intro", "intro-to-sql"], "You need to finish intro-to-sql", "intro-to-sql"),
        (["research-and-design", "x1"], "research-and-design or x1", "research-and-design or x1"),
        (["A", "B"], "A or B. A laptop is needed", "A or B"),
        (["c1", "c10"], "c10", "c10"),
        (["c1", "c2"], "c1, c99", "c1 and c99"),
        (["线性代数", "概率论"], "线性代数、概率论", "线性代数 and 概率论"),
        (["CS 101"], "cs999 or LOST 100", "CS 999 or LOST 100"),
    ],
)
def test_any_kind_of_id_is_found_but_ordinary_words_are_not(read, ids, text, logic):
    assert str(read(text, dict.fromkeys(ids, ""))) == logic


def test_a_code_stands_for_its_course_and_a_title_after_it_is_no_condition(read):
    courses = {"41": {"code": "CS 225", "title": "Trees, Heaps and Graphs"}, "42": {"code": "CS 173"}}
    requirement = read("cs225 - Trees, Heaps and Graphs or 173", courses)
    assert (str(requirement), requirement.conditions) == ("41 or 42", ())


def test_what_is_not_a_course_is_kept_in_the_catalogues_words(read):
    requirement = read("ZOO 101 or consent of instructor; junior standing. Concurrent registration in ZOO 102.")
    assert requirement.conditions == (
        "or consent of instructor",
        "junior standing",
        "Concurrent registration in ZOO 102",
    )
    assert read("高等数学，大学物理。").conditions == ("高等数学，大学物理",)


def test_a_recommendation_is_neither_logic_nor_a_condition(read):
    requirement = read("ZOO 101; ZOO 102 or ZOO 103 is strongly recommended")
    assert (requirement.recommended, requirement.conditions) == (("ZOO 102", "ZOO 103"), ())


@pytest.mark.parametrize("text", ["", "None.", "n/a", "-", "无", "无。", "不需要先修知识", "No prerequisites"])
def test_a_placeholder_asks_for_nothing(read, text):
    requirement = read(text)
    assert requirement.met_by(set())
    assert requirement.conditions == ()


def test_an_unknown_code_stays_in_the_logic_but_is_excused_where_nothing_replaces_it(read):
    requirement = read("ZOO 101 and ZOO 999; ZOO 102 or ZOO 998")
    assert str(requirement) == "ZOO 101 and ZOO 999 and (ZOO 102 or ZOO 998)"
    assert requirement.unknown == ("ZOO 999", "ZOO 998")
    assert requirement.met_by({"ZOO 101", "ZOO 102"})
    assert not requirement.met_by({"ZOO 101"})


def test_a_requirement_in_words_reads_back_as_itself(catalogue, random_cells):
    for seed in range(15):
        cells = random_cells(random.Random(seed), 9, concurrent=0.2)
        first = read_prerequisites(catalogue(cells))
        again = read_prerequisites(catalogue({course: str(first.requirement(course)) for course in cells}))
        assert all(first.requirement(course).logic == again.requirement(course).logic for course in cells)


def test_any_jumble_of_wording_parses(catalogue):
    pieces = (
        "ZOO 101|ZOO 102|103|and|or|,|;|.|(|)|one of|either|both|recommended|concurrent|not|placement|之一|或|/|&|x|:"
        "|(a)|(b)|all of|two of|6 credits from|Antireq:|Coreq:|if x then|instead of|-|101A-B|ZOO 11|no credit for|who"
    )
    rng = random.Random(0)
    cells = {f"T{at}Z": " ".join(rng.choices(pieces.split("|"), k=rng.randint(1, 12))) for at in range(2000)}
    prerequisites = read_prerequisites(catalogue({**cells, **dict.fromkeys(CODES.values(), "")}))
    assert all(prerequisites.requirement(course).met_by(CODES.values()) for course in cells)


@pytest.mark.parametrize(
    "text",
    ["(" * 500 + "ZOO 101", "ZOO 101, " * 5000, "ZOO 101" + " word" * 5000, "ZOO 101, or ZOO 102, and " * 200],
    ids=len,
)
def test_a_cell_past_the_limits_is_refused_by_name(read, text):
    with pytest.raises(InputError, match="GOAL 900"):
        read(text)


def test_an_unknown_course_is_an_error_with_a_suggestion(catalogue):
    with pytest.raises(UnknownCourseError, match="ZOO 101"):
        read_prerequisites(catalogue({"ZOO 101": ""})).requirement("ZOO 10")
