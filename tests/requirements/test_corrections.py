import polars as pl
import pytest

import coursewise
from coursewise.errors import InputError

COURSES = {
    "BIO 101": "",
    "BIO 102": "",
    "BIO 103": "",
    "BIO 201": "BIO 101 or BIO 102. Antireq: BIO 103",
    "BIO 202": "BIO 101 and BIO 999",
    "BIO 301": "BIO 201, unless you have BIO 102; junior standing",
}


def courses(**changed):
    cells = COURSES | {name.replace("_", " "): cell for name, cell in changed.items()}
    return pl.DataFrame({"course_id": list(cells), "prerequisites": list(cells.values())})


def corrected(course, **cells):
    sheet = coursewise.read(courses=courses()).rule_sheet()
    chosen = pl.col("course_id") == course
    return sheet.with_columns(
        pl.when(chosen).then(pl.lit(cell)).otherwise(name).alias(name) for name, cell in cells.items()
    )


def test_the_sheet_has_each_rule_with_the_doubtful_first():
    sheet = coursewise.read(courses=courses()).rule_sheet()
    assert sheet.select("course_id", "doubts", "prerequisites_as_read", "exclusions_as_read").rows() == [
        ("BIO 301", "not used: BIO 102", "BIO 201", ""),
        ("BIO 202", "not in the catalogue: BIO 999", "BIO 101 and BIO 999", ""),
        ("BIO 201", "", "BIO 101 or BIO 102", "BIO 103"),
    ]


def test_a_correction_changes_the_logic_and_keeps_the_prose():
    data = coursewise.read(
        courses=courses(), corrections=corrected("BIO 301", corrected_prerequisites="BIO 201 or 102")
    )
    requirement = data.requirement("BIO 301")
    assert (str(requirement), requirement.unused) == ("BIO 201 or BIO 102", ())
    assert "junior standing" in requirement.conditions
    assert data.courses["prerequisites"].to_list() == list(COURSES.values())
    assert str(coursewise.read(courses=data.courses).requirement("BIO 301")) == "BIO 201 or BIO 102"


def test_a_blank_correction_keeps_its_part_and_none_clears_it():
    sheet = corrected("BIO 201", corrected_exclusions="none", corrected_corequisites="BIO 103")
    row = coursewise.read(courses=courses(), corrections=sheet).rule_sheet().row(-1, named=True)
    parts = [row[f"{name}_as_read"] for name in ("prerequisites", "corequisites", "exclusions")]
    assert (parts, row["corrected_exclusions"]) == (["BIO 101 or BIO 102", "BIO 103", ""], "none")


def test_a_correction_of_a_text_that_has_changed_is_set_aside_until_it_is_checked():
    newer = courses(BIO_201="BIO 103")
    data = coursewise.read(courses=newer, corrections=corrected("BIO 201", corrected_prerequisites="BIO 101"))
    assert str(data.requirement("BIO 201")) == "BIO 103"
    assert any("BIO 201 have changed" in note for note in data.report.notes)
    assert "the correction was: BIO 101" in data.rule_sheet()["doubts"][0]
    assert str(coursewise.read(courses=newer, corrections=data.rule_sheet()).requirement("BIO 201")) == "BIO 103"


def test_a_course_without_a_rule_can_be_given_one_and_a_later_rule_is_noticed():
    sheet = pl.DataFrame({"course_id": ["bio102", "GONE 100"], "corrected_prerequisites": "BIO 101"})
    data = coursewise.read(courses=courses(), corrections=sheet)
    assert str(data.requirement("BIO 102")) == "BIO 101"
    assert [rows.count for rows in data.report.set_aside] == [1]
    later = coursewise.read(courses=courses(BIO_102="BIO 103"), corrections=data.rule_sheet())
    assert str(later.requirement("BIO 102")) == "BIO 103"


def test_typing_over_a_reading_is_pointed_out():
    data = coursewise.read(courses=courses(), corrections=corrected("BIO 201", prerequisites_as_read="BIO 101"))
    assert any("reading of BIO 201 differs" in note for note in data.report.notes)


@pytest.mark.parametrize(
    ("cell", "message"),
    [("BIO 110", "names BIO 110"), ("looks right", "names no course"), ("(BIO 101 or BIO 102", "bracket")],
)
def test_a_slip_in_a_correction_is_refused_with_its_place(cell, message):
    with pytest.raises(InputError, match=f"corrected_prerequisites.*row 3.*{message}"):
        coursewise.read(courses=courses(), corrections=corrected("BIO 201", corrected_prerequisites=cell))


def test_another_table_is_refused():
    with pytest.raises(InputError, match="no sheet of corrections"):
        coursewise.read(courses=courses(), corrections=courses())


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_commands_take_back_the_sheet_that_inspect_writes(tmp_path, suffix):
    from typer.testing import CliRunner

    from coursewise.cli.app import app
    from coursewise.cli.output import write_table

    def run(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments), "--courses", str(tmp_path / "courses.csv")])

    courses().write_csv(tmp_path / "courses.csv")
    first, second, third = (tmp_path / f"{name}{suffix}" for name in ("first", "second", "third"))
    assert run("inspect", "--sheet", first).exit_code == 0
    assert run("inspect", "--sheet", first).exit_code != 0
    assert coursewise.read(courses=courses(), corrections=first).report.notes == (
        "Corrections are used for 0 courses.",
    )
    write_table(corrected("BIO 201", corrected_prerequisites="BIO 101"), second)
    assert run("inspect", "--corrections", second, "--sheet", third).exit_code == 0
    assert str(coursewise.read(courses=courses(), corrections=third).requirement("BIO 201")) == "BIO 101"


def test_a_saved_model_keeps_a_correction_until_the_text_is_rewritten(tmp_path):
    sheet = corrected("BIO 201", corrected_prerequisites="BIO 101 and BIO 102")
    coursewise.fit(coursewise.read(courses=courses(), corrections=sheet)).save(tmp_path / "model")
    model = coursewise.load(tmp_path / "model").with_course({"course_id": "BIO 201", "title": "Genes"})
    assert {step.course_id for step in model.path("BIO 201")} == {"BIO 101", "BIO 102", "BIO 201"}
    model = model.with_course({"course_id": "BIO 201", "prerequisites": "BIO 103"})
    assert [step.course_id for step in model.path("BIO 201")] == ["BIO 103", "BIO 201"]
