"""Small synthetic exports, with fewer columns than the platforms write, and in another order."""

from datetime import datetime

import polars as pl
import pytest

from coursewise.errors import InputError
from coursewise.ingest import read


def test_canvas_sis(write, tmp_path, summary):
    write(
        "courses.csv", "status,long_name,short_name,course_id\nactive,Knots,K,01\ncompleted,Tides,T,1\ndeleted,Old,X,2"
    )
    write("sections.csv", "course_id,section_id\n1,s")
    log = """user_id,status,role,course_id,section_id
        a,completed,Student.,01,
        a,active,student,,s
        a,active,student,2,
        b,inactive,student,01,
        c,active,ta,01,
        d,active,observer,01,"""
    write("enrollments.csv", log)
    assert summary(read(tmp_path)) == {"courses": "01 1?", "taken": ["a 01", "a 1"], "staff": ["c 01"]}


def test_canvas_provisioning(write, summary):
    courses = "course_id,canvas_course_id,short_name,long_name,status\n2,1,K,Knots,active\n,2,T,Tides,unpublished"
    log = """canvas_user_id,user_id,course_id,canvas_course_id,role,base_role_type,status
        1,,2,1,Auditor,StudentEnrollment,concluded
        2,1,2,1,student,TaEnrollment,active
        3,,,2,student,StudentEnrollment,invited"""
    data = read(courses=write("a.csv", courses), enrolments=write("b.csv", log))
    assert summary(data) == {"courses": "1 2?", "taken": ["1 1"], "staff": ["2 1"]}


COURSES = "course_id,short_name,long_name,status\nK,K,Knots,active\nT,T,Tides,published\nX,X,Old,deleted"


def test_a_course_takes_its_dates_from_its_term(write, tmp_path):
    courses = """course_id,short_name,long_name,status,term_id,end_date
        A,A,A,active,old,
        B,B,B,active,old,2999-01-01T00:00:00Z
        C,C,C,active,new,<delete>
        D,D,D,active,,"""
    terms = """term_id,status,start_date,end_date,date_override_enrollment_type
        old,active,2011-09-01,2011-12-20,
        old,active,2011-08-01,2012-06-01,TeacherEnrollment
        new,active,2030-09-01,2030-12-20,
        new,active,,2031-01-10,StudentEnrollment"""
    write("courses.csv", courses)
    assert "no table of terms" in read(tmp_path).report.notes[0]
    write("terms.csv", terms)
    write("enrollments.csv", "course_id,user_id,role,status\nC,a,student,active\nA,a,student,deleted_last_completed")
    data = read(tmp_path)
    assert data.courses["available_until"].dt.year().to_list() == [2011, 2999, 2031, None]
    assert data.enrolments.select("course_id", "timestamp").row(0) == ("A", datetime(2011, 9, 1))


def test_sections_move_and_are_deleted(write, tmp_path, summary):
    write("courses.csv", COURSES)
    write("sections.csv", "section_id,course_id,status\n1,K,active\n2,K,active\n3,K,active\n4,K,deleted")
    write("xlists.csv", "xlist_course_id,section_id,status\nT,1,active\nT,2,active\nT,2,deleted\nX,3,active")
    rows = ["a,,1", "b,K,1", "c,,2", "d,,3", "e,,4"]
    write(
        "enrollments.csv",
        "\n".join(["user_id,course_id,section_id,role,status", *(f"{row},student,active" for row in rows)]),
    )
    assert summary(read(tmp_path))["taken"] == ["a T", "b T", "c K", "d K"]


def test_a_user_by_integration_id(write, tmp_path, summary):
    write("courses.csv", COURSES)
    write(
        "enrollments.csv", "course_id,user_id,user_integration_id,role,status\nK,a,,student,active\nT,,i,student,active"
    )
    assert summary(read(tmp_path))["taken"] == ["a K", "i T"]
    write("users.csv", "user_id,integration_id,password\na,i,FAKE")
    assert summary(read(tmp_path))["taken"] == ["a K", "a T"]


def test_a_sites_own_roles(write, tmp_path, summary):
    write("courses.csv", COURSES)
    log = (
        "course_id,user_id,role,role_id,status\nK,a,student,3,active\nK,b,,3,active\nK,c,Auditor,,active\nK,d,,9,active"
    )
    write("enrollments.csv", log)
    data = read(tmp_path)
    assert summary(data) == {"courses": "K T", "taken": ["a K", "b K"], "staff": []}
    assert "'9' (rows: 1), 'Auditor' (rows: 1)" in data.report.notes[0]
    mapped = summary(read(tmp_path, roles={"auditor": "learner", "9": "staff"}))
    assert (mapped["taken"], mapped["staff"]) == (["a K", "b K", "c K"], ["d K"])
    write("enrollments.csv", "course_id,user_id,role_id,status\nK,a,3,active\nT,a,3,active")
    with pytest.raises(InputError, match=r"'3' \(rows: 2\).*--role"):
        read(tmp_path)
    assert summary(read(tmp_path, roles={"3": "learner"}))["taken"] == ["a K", "a T"]


@pytest.mark.parametrize("form", ["csv", "flat csv", "ndjson", "parquet"])
def test_canvas_data_2(tmp_path, summary, form):
    tables = {
        "courses": {
            "name": ["Knots", "Tides", "Old"],
            "workflow_state": ["available", "claimed", "deleted"],
            "enrollment_term_id": 1,
        },
        "enrollment_terms": {"workflow_state": ["active"], "end_at": "2999-01-01T00:00:00.000Z"},
        "enrollments": {
            "user_id": [7, 8, 9, 7, 6, 5],
            "course_id": [1, 1, 1, 3, 1, 1],
            "type": [
                f"{role}Enrollment" for role in ("Student", "Teacher", "Student", "Student", "StudentView", "Student")
            ],
            "workflow_state": ["completed", "active", "deleted", "active", "active", "active"],
        },
    }
    for name, values in tables.items():
        key = pl.struct(id=pl.int_range(1, pl.len() + 1))
        meta = pl.struct(action=pl.when(pl.int_range(pl.len()) == 5).then(pl.lit("D")).otherwise(pl.lit("U")))
        rows = pl.DataFrame(values).select(key=key, value=pl.struct(pl.all()), meta=meta)
        if form == "flat csv":
            rows = rows.unnest("key", "value")
        if "csv" in form:
            rows = rows.unnest(pl.selectors.struct(), separator=".")
        suffix = form.split()[-1]
        getattr(rows, f"write_{suffix}")(tmp_path / f"{name}.{suffix}")
    data = read(tmp_path)
    assert summary(data) == {"courses": "1 2?", "taken": ["7 1"], "staff": ["8 1"]}
    assert data.courses.select("title", "available_until").row(0) == ("Knots", datetime(2999, 1, 1))
    assert summary(read(enrolments=tmp_path / f"enrollments.{suffix}"))["taken"] == ["7 1", "7 3"]


def test_canvas_data_2_tsv_has_escapes_and_no_quoting(write, tmp_path):
    courses = r"""meta.ts→key.id→value.name→value.workflow_state→value.public_description
        x→1→"Big" data→available→One.\nTwo.
        x→2→"Open→available→\N
        x→3→The 6"→available→\N"""
    write("courses.tsv", courses)
    read_as = read(tmp_path).courses.select("title", "description").rows()
    assert read_as == [('"Big" data', "One.\nTwo."), ('"Open', ""), ('The 6"', "")]
