"""Which files and columns are read, and the account given of them."""

import shutil
import subprocess
import sys

import polars as pl
import pytest

from coursewise.data.report import RowsSetAside
from coursewise.errors import InputError
from coursewise.ingest import read


@pytest.fixture
def folder(write):
    write("export/Courses.csv", "course_id,title,level\nA,Algebra,first\nB,Botany,")
    write("export/triples.tsv", "head→relation→tail\nA→covers→rings\nA→covers→rings")
    write("export/test.csv.gz", b"not to be opened")
    write("export/model/courses.csv", "course_id\nZ")
    log = """Enrolments, spring

        Student ID,Name,Course,Date
        s-ada,Ada Sample,A,2025-01-02
        s-ada,Ada Sample,A,2025-01-01
        ,,,
        s-bo,Bo Sample,gone,2025-01-01
        ,Cy Sample,B,2025-01-01
        s-bo,Bo Sample,B,"""
    return write("export/enrollments 2025 (1).csv", log).parent


def test_every_row_is_accounted_for(folder):
    report = read(folder).report
    name = "enrollments 2025 (1).csv"
    assert report.kept == {"courses": 2, "learners": 2, "enrolments": 2, "triples": 1}
    assert [rows for rows in report.set_aside if rows.file == name] == [
        RowsSetAside(name, "dropped", "empty", 1, (6,)),
        RowsSetAside(name, "dropped", "no learner_id", 1, (8,)),
        RowsSetAside(name, "dropped", "the course is not in the catalogue", 1, (7,)),
        RowsSetAside(name, "merged", "the same learner and course as another row", 1, (5,)),
    ]
    assert "Skipped: model/, test.csv.gz." in report.short()
    assert "  Student ID -> learner_id" in report.full()
    assert not any(private in repr(report) for private in ("s-ada", "s-bo", "Sample"))


def test_a_zip_reads_as_its_folder(folder, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "export")
    assert read(archive).report == read(folder).report


def test_a_given_table_replaces_the_folders(folder):
    (folder / "enrollments 2025 (1).csv").write_bytes(b"")
    data = read(folder, enrolments=pl.DataFrame({"user_id": ["x"], "item_id": ["B"]}))
    assert data.enrolments["learner_id"].to_list() == ["x"]
    assert "enrollments 2025 (1).csv" in data.report.skipped


def test_checked_tables_read_back_unchanged(folder):
    data = read(folder)
    again = read(courses=data.courses, enrolments=data.enrolments, triples=data.triples)
    assert again.courses.equals(data.courses) and again.enrolments.equals(data.enrolments)
    assert again.triples.equals(data.triples)


def test_a_lone_transcript_implies_its_catalogue(write):
    data = read(write("anything.csv", "学号,姓名,课程号,课程名称\n1,甲,M1,高等数学\n2,乙,M1,\n2,乙,P1,"))
    assert data.courses.select("course_id", "title").rows() == [("M1", "高等数学"), ("P1", "P1")]


def test_a_log_with_no_rows_leaves_the_catalogue(write):
    data = read(courses=write("a.csv", "id\nA"), enrolments=write("b.csv", "user,course,date,grade,term,rating,label"))
    assert (len(data.courses), len(data.enrolments)) == (1, 0)


def test_rival_ids_are_named(write):
    log = write("log.csv", "id,user_id,Student ID,course\n1,u,s,A")
    with pytest.raises(InputError, match="'user_id' and 'Student ID' could each be"):
        read(log)
    assert read(log, columns={"learner_id": "student id"}).enrolments["learner_id"].to_list() == ["s"]


def test_headers_chosen_for_each_table(write):
    tables = {
        "courses": write("a.csv", "Nr;Kurs\n1;Algebra"),
        "enrolments": write("b.csv", "Liste\nMatrikel;Kurs\n9;1"),
    }
    columns = {"learner_id": "Matrikel", "enrolments.course_id": "Kurs", "courses.course_id": "Nr", "title": "Kurs"}
    data = read(**tables, columns=columns)
    assert (data.courses["title"][0], data.enrolments.row(0)[:2]) == ("Algebra", ("9", "1"))


def test_a_log_with_an_unknown_learner_column_is_no_catalogue(write):
    with pytest.raises(InputError, match="--column learner_id="):
        read(write("log.csv", "Matrikel,course_id,grade\n1,A,B\n2,A,C"))


@pytest.mark.parametrize(
    ("columns", "message"), [({"learner": "Name"}, "Did you mean 'learner_id'"), ({"rating": "Nane"}, "'Nane'.*'Name'")]
)
def test_a_slip_in_an_option(folder, columns, message):
    with pytest.raises(InputError, match=message):
        read(folder, columns=columns)


def test_a_first_row_of_data_is_not_shown_as_headers(write):
    with pytest.raises(InputError, match="no learner_id column") as error:
        read(enrolments=write("log.csv", "Ada Sample,ada@example.org,A"))
    assert "ada" not in str(error.value).lower()


def test_nothing_to_read(write, tmp_path):
    write("one.csv", "a,b\n1,2")
    write("two.csv", "a,b\n1,2")
    for source, message in [
        (tmp_path, "one.csv, two.csv"),
        (tmp_path / "absent", "Cannot read"),
        (None, "nothing"),
        (3, "int"),
    ]:
        with pytest.raises(InputError, match=message):
            read(source)


def test_reading_ids_imports_nothing_heavy(write):
    path = write("who.csv", "learner_id\nL1")
    code = "import sys, coursewise.ingest as i; i.read_ids(sys.argv[1], 'learner_id'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True).stdout
    assert not {"fastexcel", "selectolax", "pandas", "scipy", "numba", "pydantic"} & set(loaded.split())


def test_tables_that_are_only_named_like_programmes_are_skipped(write, tmp_path):
    write("courses.csv", "course_id\nA")
    write("programs.csv", "program,course_id\nBSc,A")
    write("student_programs.csv", "id,started\n1,2025")
    assert read(tmp_path).report.skipped == ("programs.csv", "student_programs.csv")


def test_programmes_with_no_rows_are_refused(write):
    with pytest.raises(InputError, match="programmes has no rows"):
        read(courses=write("courses.csv", "course_id\nA"), programmes=write("p.csv", "programme,need,courses"))
