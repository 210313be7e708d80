import coursewise

NO_KEY = {"Authorization": ""}


def test_a_term_is_an_inner_list_or_codes_joined_by_a_bar(reader, saved):
    expected = [one.course_id for one in coursewise.load(saved).recommend(taken=[["CS 101", "ENG 110"], "PHYS 101"])]
    assert reader.ids(taken=["cs101|ENG 110", "PHYS 101"]) == expected
    posted = reader.post("/api/recommendations", json={"taken": [["CS 101", "ENG 110"], "PHYS 101"]}).json()
    assert [item["course_id"] for item in posted["items"]] == expected


def test_to_a_visitor_a_hidden_course_is_as_unknown_as_any_other(start, caplog):
    client = start(public=True)
    client.put("/api/course", json={"course_id": "AI 410", "hidden": True})
    assert client.ask(taken=["CS 101", "ai410"])["unknown"] == []
    for address in ("/api/recommendations?taken=", "/api/recommendations?taken=CS+101&taken="):
        hidden, absent = (client.get(address + code, headers=NO_KEY) for code in ("ai410", "ai999"))
        assert (hidden.status_code, hidden.text.replace("ai410", "ai999")) == (absent.status_code, absent.text)
    assert absent.json()["unknown"] == ["ai999"]
    assert "set aside" not in caplog.text
