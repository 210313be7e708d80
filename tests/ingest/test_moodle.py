"""Small synthetic exports, with fewer columns than the platforms write, and in another order."""

from datetime import datetime

import pytest

from coursewise.errors import InputError
from coursewise.ingest import read


def test_moodle_upload(write, tmp_path, summary):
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


def test_moodle_tables(write, tmp_path, summary):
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


def test_an_upload_with_colons_and_capitals(write, tmp_path, summary):
    write("c.csv", 'shortname:fullname\nK:"Knots: a start"\nT:Tides&#44 and more')
    write("u.csv", "username:course1:role1\nAnn:K:student\nann:T:\nbob:K:coach\ncat:K:3")
    data = read(tmp_path)
    assert summary(data) == {"courses": "K T", "taken": ["ann K", "ann T"], "staff": ["cat K"]}
    assert data.courses["title"].to_list() == ["Knots: a start", "Tides, and more"]
    assert "'coach' (rows: 1)" in data.report.notes[0]
    assert summary(read(tmp_path, roles={"coach": "staff"}))["staff"] == ["bob K", "cat K"]


def test_a_role_with_no_archetype(write, tmp_path, summary):
    tables = {
        "course": "id,fullname\n2,Knots",
        "enrol": "id,courseid,status\n20,2,0",
        "user_enrolments": "userid,enrolid,status\n5,20,0\n6,20,0",
        "context": "id,contextlevel,instanceid\n1,50,2",
        "role": "id,shortname,archetype\n5,pupil,student\n9,apprentice,",
        "role_assignments": "userid,contextid,roleid\n5,1,5\n6,1,9",
    }
    for name, content in tables.items():
        write(f"mdl_{name}.csv", content)
    data = read(tmp_path)
    assert summary(data) == {"courses": "2", "taken": ["5 2"], "staff": []}
    assert "'apprentice' (rows: 1)" in data.report.notes[0]
    assert summary(read(tmp_path, roles={"apprentice": "learner"}))["taken"] == ["5 2", "6 2"]


@pytest.mark.parametrize("separator", [", ", ";"])
def test_a_flat_file(write, tmp_path, summary, separator):
    lines = """add,student,5,SEA1,1759190400,0
        add,editingteacher,6,SEA1
        add,student,7,SEA1
        del,student,7,SEA1
        del,student,8,SEA1
        'ADD','student','8','SEA1'"""
    flat = write("enrolments.txt", lines.replace(",", separator))
    data = read(flat)
    assert summary(data) == {"courses": "SEA1", "taken": ["5 SEA1", "8 SEA1"], "staff": ["6 SEA1"]}
    assert data.enrolments["timestamp"].to_list() == [datetime(2025, 9, 30), None]
    assert data.report.set_aside[0].rows == (3, 4, 5)
    write("courses.csv", "course_id,title\nSEA1,Knots")
    assert summary(read(tmp_path)) == summary(read(enrolments=flat)) == summary(data)
    write("courses.csv", "shortname,fullname,idnumber\nK,Knots,SEA1")
    write("users.csv", "username,idnumber\nAnn,5")
    assert summary(read(tmp_path)) == {"courses": "K", "taken": ["8 K", "ann K"], "staff": ["6 K"]}


def test_a_broken_upload_is_not_passed_over(write, tmp_path):
    write("courses.csv", "shortname,fullname\nK,Knots")
    write("notes.txt", b"")
    assert read(tmp_path).report.skipped == ("notes.txt",)
    write("people.csv", "username,course1\nann,K,stray")
    with pytest.raises(InputError, match=r"people\.csv, row 2"):
        read(tmp_path)
