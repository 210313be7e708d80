import re

import polars as pl
import pytest

import coursewise

NO_KEY = {"Authorization": ""}
SECRETS = ("SEC 777", "SEC+777", "sec777", " 777", "Secret Seminar")
COURSES = [
    ("SEC 777", "Secret Seminar", "Lock picking and safes.", "", True),
    ("SEC 100", "Locks", "Lock picking. Prepares for sec777.", "", False),
    ("SEC 7770", "Keys", "Cutting keys.", "", False),
    ("SEC 800", "Vaults", "Safes and vaults.", "SEC 777", False),
    ("SEC 810", "Safes", "Lock picking and safes.", "SEC 100 or 777; consent of instructor", False),
    ("SEC 820", "Alarms", "Alarms on safes. Credit is not given for both SEC 820 and SEC 777.", "SEC 7770", False),
    ("SEC 830", "Doors", "Safes and doors.", "Secret Seminar is recommended. Corequisite: SEC 777", False),
    ("SEC 900", "Banks", "Vaults in banks.", "SEC 800", False),
]


@pytest.fixture
def client(folder, start):
    courses = pl.DataFrame(COURSES, ["course_id", "title", "description", "prerequisites", "hidden"], orient="row")
    needs = {"requirement": ["Core", "More"], "need": ["all", "2"], "courses": ["SEC 777|SEC 900", "SEC 8*|sec777"]}
    programmes = pl.DataFrame(needs | {"programme": "P"})
    coursewise.fit(coursewise.read(courses=courses, programmes=programmes)).save(folder)
    client = start(public=True)
    client.tell("L", "SEC 777", "complete")
    return client


def has_number(number, text):
    """Digits inside a model's random id do not count."""
    return bool(re.search(rf"\b{number}\b", text))


def addresses():
    yield from (f"{route}?programme=P&" for route in ("/plan", "/api/plan", "/api/audit", "/api/recommendations"))
    yield from (f"{route}?goal={row[0]}&" for route in ("/plan", "/api/plan") for row in COURSES[1:])
    yield from ("/?", "/catalogue?", "/api/search?q=safes&", "/api/search?q=secre&", "/api/course?course=SEC+77&")
    yield from ("/api/recommendations?include_locked=true&", "/api/recommendations?interests=vaults&")
    for course in (row[0] for row in COURSES[1:]):
        for route in ("/course?course", "/path?goal", "/api/course?course", "/api/similar?course", "/api/path?goal"):
            yield f"{route}={course}&"
        yield f"/api/recommendations?include_locked=true&taken={course}&"


@pytest.mark.parametrize("signed", [False, True])
def test_no_answer_names_a_hidden_course_to_a_caller_without_a_key(client, signed):
    for address in addresses():
        response = client.get(address + client.link("L") * signed, headers=NO_KEY)
        assert response.status_code < 500
        assert [secret for secret in SECRETS if secret in response.text.replace("7770", "")] == [], address


def test_visitors_get_the_same_courses_and_a_key_shows_the_names(client):
    listed = client.get(f"/api/recommendations?{client.link('L')}", headers=NO_KEY).json()["items"]
    assert [item["course_id"] for item in listed] == client.ids(learner="L")
    assert any("Builds on an unlisted course" in item["reason"] for item in listed)
    assert any("Builds on Secret Seminar" in item["reason"] for item in client.ask(learner="L")["items"])
    for course, shown in [("SEC 810", "SEC 100 or an unlisted course"), ("SEC 820", "SEC 7770")]:
        assert client.get(f"/api/course?course={course}", headers=NO_KEY).json()["prerequisites"].startswith(shown)


def test_an_id_that_is_a_number_is_concealed_in_every_kind_of_rule(folder, start):
    rules = [{"corequisites": "7731"}, {"exclusions": "7731"}, {"prerequisites": "Recommended: 7731"}]
    rules += [{"description": "Fish. Prerequisite: 7731."}, {"description": "Counts 7731 fish."}]
    courses = [{"course_id": str(at), "title": f"Fish {at}"} | rule for at, rule in enumerate(rules)]
    hidden = {"course_id": "7731", "title": "Zebrafish", "hidden": True}
    coursewise.fit(coursewise.read(courses=pl.DataFrame([*courses, hidden]))).save(folder)
    client = start(public=True)
    naming = [at for at in range(5) if has_number("7731", client.get(f"/api/course?course={at}", headers=NO_KEY).text)]
    assert naming == [4]
    listed = client.get("/api/recommendations?include_locked=true", headers=NO_KEY).json()["items"]
    assert "take with or after an unlisted course" in [item["check_eligibility"] for item in listed]
    assert "an unlisted course" in [item["missing"] for item in listed]


@pytest.mark.parametrize(
    "rule",
    [
        {"corequisites": "CS 102 or 178"},
        {"exclusions": "CS 102, 178"},
        {"prerequisites": "Concurrent registration in CS 102 or 178 is required"},
        {"prerequisites": "CS 102 or 178 with a grade of B, or consent of instructor"},
        {"description": "Loops. Prerequisite: CS 102 or 178."},
    ],
)
def test_a_code_that_is_cut_to_its_number_is_concealed(folder, start, rule):
    courses = [{"course_id": "CS 102"}, {"course_id": "CS 178", "hidden": True}, {"course_id": "CS 206"} | rule]
    courses += [{"course_id": "MATH 178"}, {"course_id": "MATH 206", "corequisites": "CS 178 or MATH 178"}]
    coursewise.fit(coursewise.read(courses=pl.DataFrame(courses).with_columns(title=pl.lit("Logic")))).save(folder)
    client = start(public=True)
    for address in ("/api/course?course=CS+206", "/api/path?goal=CS+206"):
        text = client.get(address, headers=NO_KEY).text
        assert "CS 206" in text and not has_number("178", text)
    assert "MATH 178" in client.get("/api/course?course=MATH+206", headers=NO_KEY).text


@pytest.mark.parametrize(
    ("field", "written", "shown"),
    [
        ("title", "Logic (CS 178)", "Logic (?)"),
        ("description", "Goes on from CS 102 and 178.", "Goes on from CS 102 and ?."),
        ("description", "Builds on CS 178 Genetics.", "Builds on ?."),
        ("description", "Follows CS 178. See /list?page=12,178,410", "Follows ?. See /list?page=12,178,410"),
        ("prerequisites", "CS 178 or 102", "? or CS 102"),
        ("prerequisites", "CS 4A-B-C", "CS 4A, ?, CS 4C"),
        ("prerequisites", "Concurrent enrollment in CS 102 or 4B", "Concurrent enrollment in CS 102 or ?"),
        ("prerequisites", "Genetics (CS 178). CS 102 is recommended", "?. CS 102 is recommended"),
        ("prerequisites", "CS 102 or equivalent, and CS 4A or CS 178", "CS 102 or equivalent, and CS 4A or ?"),
        ("prerequisites", "A course in plant genetics", "A course in plant genetics"),
    ],
)
def test_only_the_name_of_a_hidden_course_leaves_a_text(folder, start, field, written, shown):
    courses = [{"course_id": one, "title": "Logic"} for one in ("CS 102", "CS 4A", "CS 4C")]
    courses += [{"course_id": one, "title": "Genetics", "hidden": True} for one in ("CS 178", "CS 4B")]
    courses += [{"course_id": "CS 206", "title": "Logic", "prerequisites": "CS 178" * ("?." in shown), field: written}]
    coursewise.fit(coursewise.read(courses=pl.DataFrame(courses))).save(folder)
    course = start(public=True).get("/api/course?course=CS+206", headers=NO_KEY).json()
    assert course[field].replace("an unlisted course", "?") == shown


@pytest.mark.parametrize(("written", "is_named"), [("CS 4A-F", True), ("CS 1-9", False)])
def test_a_long_series_names_its_courses_and_a_range_does_not(folder, start, written, is_named):
    courses = [{"course_id": f"CS 4{part}", "title": "Logic", "hidden": part == "F"} for part in "ABCDEF"]
    courses += [{"course_id": "CS 206", "title": "Logic", "prerequisites": written}]
    coursewise.fit(coursewise.read(courses=pl.DataFrame(courses))).save(folder)
    shown = start(public=True).get("/api/course?course=CS+206", headers=NO_KEY).json()["prerequisites"]
    assert ("an unlisted course" in shown) == is_named
    assert "F" not in shown


def test_chinese_titles_and_ids_that_are_not_codes(folder, start):
    courses = [
        ("12", "ME 177", "力学", "", "", True),
        ("177", "ME 102", "材料力学", "", "", False),
        ("3", "ME 301", "结构", "本课程是ME 177《力学》的后续。", "12 credits; ME 102 and 177", False),
        ("4", "ME 302", "振动", "", "修完《材料力学》或力学1门", False),
    ]
    columns = ["course_id", "code", "title", "description", "prerequisites", "hidden"]
    coursewise.fit(coursewise.read(courses=pl.DataFrame(courses, columns, orient="row"))).save(folder)
    client = start(public=True)
    one, other = (client.get(f"/api/course?course={course}", headers=NO_KEY).json() for course in "34")
    assert one["description"] == "本课程是未公开的课程的后续。"
    assert one["prerequisites"] == "12 credits; ME 102 and 未公开的课程"
    assert other["prerequisites"] == "修完《材料力学》或未公开的课程1门"


def test_similar_takes_a_code_as_typed_but_finds_a_hidden_course_only_with_a_key(client):
    def similar(code, **headers):
        return client.get(f"/api/similar?course={code}", headers=headers)

    assert similar("sec800", **NO_KEY).json()["items"] == similar("SEC+800", **NO_KEY).json()["items"] != []
    assert (similar("sec777", **NO_KEY).status_code, similar("sec777").status_code) == (404, 200)
