"""Small synthetic exports, with fewer columns than the platforms write, and in another order."""

import json
from datetime import datetime

import pytest

from coursewise.errors import InputError
from coursewise.ingest import read


def test_oneroster(write, tmp_path, summary):
    write("courses.csv", 'title,sourcedId,status,subjects\nKnots,K,,"Sea,Craft"\nOld,X,tobedeleted,')
    write("classes.csv", 'sourcedId,status,courseSourcedId,termSourcedIds\n1,,K,"t2,t1"\n2,tobedeleted,K,\n3,,X,')
    write("academicSessions.csv", "sourcedId,startDate\nt1,2025-09-01\nt2,2026-01-05")
    write("users.csv", "sourcedId,status,enabledUser,password\na,,false,FAKE\nd,tobedeleted,true,FAKE")
    log = """role,userSourcedId,classSourcedId,status,metadata.x
        student,a,1,active,
        student,a,3,active,
        student,b,2,active,
        student,c,1,tobedeleted,
        student,d,1,active,
        teacher,e,1,active,"""
    write("enrollments.csv", log)
    data = read(tmp_path)
    assert summary(data) == {"courses": "K", "taken": ["a K"], "staff": ["e K"]}
    assert (data.courses["category"][0].to_list(), data.enrolments["timestamp"][0]) == (
        ["Sea", "Craft"],
        datetime(2025, 9, 1),
    )


EDX_LOG = """course_id→user_id→is_active→created
    S/K/old→1→1→NULL
    course-v1:S+K+new→1→1→2025-01-02 03:04:05.600000
    course-v1:S+K+new→2→1→NULL
    course-v1:S+T+a→2→1→NULL
    course-v1:S+T+a→3→0→NULL
    course-v1:S+T+a→4→1→NULL"""


def test_open_edx_dump(write, tmp_path, summary):
    overviews = r"""id→display_name→short_description→catalog_visibility→start→end→_pre_requisite_courses_json
        S/K/old→Old knots→NULL→none→2014-01-01→NULL→[]
        course-v1:S+K+new→Knots→"A\tb\\n→both→2025-01-01→2999-01-01→["S/K/old"]
        course-v1:S+T+a→Tides→→about→NULL→NULL→["S/K/old", "course-v1:S+K+new"]"""
    write("course_overviews_courseoverview.sql", overviews)
    write("student_courseenrollment.sql", EDX_LOG)
    write("student_courseaccessrole.sql", "org→course_id→user_id→role\nS→course-v1:S+K+new→2→staff\nS→→4→staff")
    certificates = "user_id→course_id→status→name\n3→course-v1:S+T+a→downloadable→FAKE\n1→S/K/old→notpassing→FAKE"
    write("certificates_generatedcertificate.sql", certificates)
    data = read(tmp_path)
    assert summary(data) == {
        "courses": "S+K S+T?",
        "taken": ["1 S+K", "2 S+T", "3 S+T!"],
        "staff": ["2 S+K", "4 S+K", "4 S+T"],
    }
    assert data.courses.select("title", "description", "prerequisites", "available_until").rows() == [
        ("Knots", '"A b\\n', "", datetime(2999, 1, 1)),
        ("Tides", "", "S+K", None),
    ]


def test_open_edx_package(write, tmp_path):
    settings = {"display_name": "Tides", "visible_to_staff_only": True, "pre_requisite_courses": ["S/K/old"]}
    blocks = {"block-v1:S+T+a+type@course+block@course": {"category": "course", "metadata": settings}}
    write("S-T-a-course_structure-prod-analytics.json", json.dumps(blocks))
    write("S-T-a-student_courseenrollment-prod-analytics.sql", EDX_LOG)
    write("S-T-a-student_courseaccessrole-prod-analytics.sql", b"")
    courses = read(tmp_path).courses.select("title", "hidden", "prerequisites")
    assert courses.rows() == [("S+K", False, ""), ("Tides", True, "S+K")]


def test_recbole(write, tmp_path, summary):
    write("x.item", 'film_title:token_seq→item_id:token→genre:token_seq\n"Sea" knots→1→sea craft\nTides→2→')
    write("x.inter", "item_id:token→user_id:token→rating:float\n1→a→1\n2→a→5")
    write("x.link", "item_id:token→entity_id:token\n1→e")
    write("x.kg", "head_id:token→relation_id:token→tail_id:token\ne→covers→2")
    data = read(tmp_path)
    assert summary(data) == {"courses": "1 2", "taken": ["a 1", "a 2"], "staff": []}
    assert data.courses.select("title", "genre").row(0) == ('"Sea" knots', ["sea", "craft"])
    assert data.triples.rows() == [("1", "covers", "entity 2")]


def test_a_row_of_atomic_files_with_a_cell_too_many(write):
    data = read(write("x.inter", "user_id:token→item_id:token\na→1\nb→2→0"))
    assert len(data.enrolments) == 2 and "row 3: more cells" in data.report.notes[0]
    with pytest.raises(InputError, match="row 2: more cells"):
        read(write("edx/student_courseenrollment.sql", "user_id→course_id→is_active\n1→S/K/a→1→1").parent)


def test_open_edx_runs_that_take_no_enrolments(write, tmp_path, summary):
    overviews = """id→invitation_only→catalog_visibility→end→enrollment_end
        S/A/1→1→both→NULL→NULL
        S/B/1→0→both→2999-01-01→2020-01-01
        S/B/2→0→both→2021-01-01→NULL
        S/C/1→0→partners→NULL→NULL"""
    write("course_overviews_courseoverview.sql", overviews)
    write("grades_persistentcoursegrade.sql", "user_id→course_id→passed_timestamp\n1→S/A/1→2020-03-01\n2→S/A/1→NULL")
    data = read(tmp_path)
    assert summary(data) == {"courses": "S+A? S+B S+C?", "taken": ["1 S+A!"], "staff": []}
    assert data.courses["available_until"][1] == datetime(2021, 1, 1)


def test_an_encrypted_package_says_what_to_do(write, tmp_path):
    name = "S-T-a-student_courseenrollment-prod-analytics.sql"
    for source in (write(f"{name}.gpg", b"\x85\x02junk"), tmp_path, write("other/data.zip.gpg", b"\x85").parent):
        with pytest.raises(InputError, match=r"is encrypted.*gpg --decrypt"):
            read(source)
    write(name, EDX_LOG)
    write("S-T-a-auth_user-prod-analytics.sql.gpg", b"\x85\x02junk")
    assert len(read(tmp_path).courses) == 2


def test_school_data_sync(write, tmp_path, summary):
    write("classes.csv", "sourcedId,orgSourcedId,title\n1,o,Knots A\n2,o,Tides")
    write("orgs.csv", "sourcedId,name\no,Sea School")
    write("enrollments.csv", "classSourcedId,userSourcedId,role\n1,a,Student\n2,a,student\n1,p,Professor\n2,q,Faculty")
    data = read(tmp_path)
    assert summary(data) == {"courses": "1 2", "taken": ["a 1", "a 2"], "staff": ["p 1", "q 2"]}
    assert data.courses.select("title", "school").row(0) == ("Knots A", ["Sea School"])

    write("classes.csv", "sourcedId,orgSourcedId,title,sessionSourcedIds,courseSourcedId\n1,o,Knots A,f,K\n2,o,Tides,,")
    write("courses.csv", "sourcedId,orgSourcedId,title,code,subject\nK,o,Knots,SEA 1,Craft")
    write("academicSessions.csv", "sourcedId,startDate\ny,8/25/2025\nf,9/1/2025")
    data = read(tmp_path)
    assert data.report.layout == "a School Data Sync export"
    assert summary(data) == {"courses": "2 K", "taken": ["a 2", "a K"], "staff": ["p K", "q 2"]}
    assert data.courses.select("code", "category").row(1) == ("SEA 1", ["Craft"])
    assert data.enrolments["timestamp"].to_list() == [None, datetime(2025, 9, 1)]


@pytest.mark.parametrize(
    "saved",
    [b"user_id\tcourse_id\tis_active\r1\tS/K/a\tt\r", b'"user_id"\t"course_id"\t"is_active"\n"1"\t"S/K/a"\t"1"\n'],
)
def test_a_dump_that_was_saved_again(write, summary, saved):
    assert summary(read(write("student_courseenrollment.sql", saved)))["taken"] == ["1 S+K"]


def test_an_open_edx_run_that_the_site_no_longer_lists_is_not_offered(write, tmp_path, summary):
    write("course_overviews_courseoverview.sql", "id→display_name→invitation_only\nO/A/2→Knots→1\nO/B/2→Tides→0")
    write("student_courseenrollment.sql", "user_id→course_id→is_active\n1→O/A/1→1\n1→O/B/1→1\n1→O/C/1→1")
    data = summary(read(tmp_path))
    assert (data["courses"], data["taken"]) == ("O+A? O+B O+C?", ["1 O+A", "1 O+B", "1 O+C"])
