"""Small synthetic exports, with fewer columns than the platforms write, and in another order."""

import json
from datetime import datetime

import pytest

from coursewise.errors import InputError
from coursewise.ingest import read


def summary(data):
    assert "FAKE" not in repr([data.report, data.courses.rows()])
    return {
        "courses": " ".join(
            course + "?" * hidden for course, hidden in data.courses.select("course_id", "hidden").rows()
        ),
        "taken": sorted(f"{row[0]} {row[1]}{'!' * row[3]}" for row in data.enrolments.rows()),
        "staff": [" ".join(pair) for pair in data.staff.rows()],
    }


def test_moodle_upload(write, tmp_path):
    courses = """fullname,shortname,delete,visible,summary,category_path,enddate,enrolment_1_password
        Knots,01,0,1,<p>Ropes &amp; hitches</p>,Sea / Deck I/O,2999-01-01,FAKE
        Tides,T,0,0,,,,
        Old,X,1,1,,,,"""
    users = """course1,username,password,role1,type1,course4,enrolstatus4,deleted
        01,ann,FAKE,,,T,1,0
        X,bob,FAKE,5,,T,,0
        01,cat,FAKE,,2,T,0,
        01,dan,FAKE,student,,,,1"""
    files = {"courses": write("autumn list.csv", courses), "enrolments": write("people.csv", users)}
    data = read(tmp_path)
    assert summary(data) == {"courses": "01 T?", "taken": ["ann 01", "bob T", "cat T"], "staff": ["cat 01"]}
    assert data.courses.select("description", "category", "available_until").row(0) == (
        "Ropes & hitches",
        ["Sea", "Deck I/O"],
        datetime(2999, 1, 1),
    )
    assert summary(read(**files)) == summary(data)
    assert read(tmp_path, columns={"available_until": ""}).courses["available_until"].is_null().all()


def test_moodle_tables(write, tmp_path):
    tables = {
        "course": "id,fullname,format,category,visible,summary\n"
        "1,Home,site,0,1,\n2,Knots,topics,8,1,NULL\n3,Tides,weeks,7,0,",
        "course_categories": "id,parent,name\n7,0,Sea\n8,7,Deck",
        "enrol": "id,courseid,status,password\n20,2,0.0,FAKE\n30,3,1.0,FAKE",
        "user_enrolments": "userid,enrolid,status,timestart,timecreated\n"
        "5,20,0,0,1759190400\n5,30,0,0,0\n6,20,1,0,0\n9,20,0,0,0",
        "context": "id,contextlevel,instanceid\n1,50,2\n2,50,3\n3,70,2",
        "role": "id,archetype\n3,editingteacher\n11,student",
        "role_assignments": "userid,contextid,roleid\n5,1,11\n5,2,11\n6,1,11\n9,1,3\n9,3,11",
        "course_completions": "userid,course,timecompleted\n5,2,NULL\n6,3,1759190400",
    }
    for name, content in tables.items():
        write(f"m2_{name}.csv", content)
    data = read(tmp_path)
    assert summary(data) == {"courses": "2 3?", "taken": ["5 2", "6 3!"], "staff": ["9 2"]}
    assert data.courses.select("description", "category").rows() == [("", ["Sea", "Deck"]), ("", ["Sea"])]
    assert data.enrolments["timestamp"].to_list() == [datetime(2025, 9, 30)] * 2
    write("m2_context.csv", "id,contextlevel,instanceid\n1,50,2\n1.23457E+11,50,3")
    with pytest.raises(InputError, match=r"m2_context\.csv, column 'id', row 3.*lost digits"):
        read(tmp_path)
    (tmp_path / "m2_context.csv").unlink()
    with pytest.raises(InputError, match=r"m2_context\.csv is missing"):
        read(tmp_path)


def test_canvas_sis(write, tmp_path):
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


def test_canvas_provisioning(write):
    courses = "course_id,canvas_course_id,short_name,long_name,status\n2,1,K,Knots,active\n,2,T,Tides,unpublished"
    log = """canvas_user_id,user_id,course_id,canvas_course_id,role,base_role_type,status
        1,,2,1,Auditor,StudentEnrollment,concluded
        2,1,2,1,student,TaEnrollment,active
        3,,,2,student,StudentEnrollment,invited"""
    data = read(courses=write("a.csv", courses), enrolments=write("b.csv", log))
    assert summary(data) == {"courses": "1 2?", "taken": ["1 1"], "staff": ["2 1"]}


def test_oneroster(write, tmp_path):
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


def test_open_edx_dump(write, tmp_path):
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


def test_recbole(write, tmp_path):
    write("x.item", 'film_title:token_seq→item_id:token→genre:token_seq\n"Sea" knots→1→sea craft\nTides→2→')
    write("x.inter", "item_id:token→user_id:token→rating:float\n1→a→1\n2→a→5")
    write("x.link", "item_id:token→entity_id:token\n1→e")
    write("x.kg", "head_id:token→relation_id:token→tail_id:token\ne→covers→2")
    data = read(tmp_path)
    assert summary(data) == {"courses": "1 2", "taken": ["a 1", "a 2"], "staff": []}
    assert data.courses.select("title", "genre").row(0) == ('"Sea" knots', ["sea", "craft"])
    assert data.triples.rows() == [("1", "covers", "entity 2")]
