"""The API and the command give search's notes and its choice of ended courses."""

ENDED = {"course_id": "old", "title": "Zymurgy", "available_until": "2001-01-01"}


def test_an_ended_course_is_marked_or_left_out(client, command, folder):
    assert client.put("/api/course", json=ENDED).status_code == 200
    assert [(item["course_id"], item["ended"]) for item in client.ask("search", q="zym")["items"]] == [("old", True)]
    assert client.ids("search", q="zym", ended=False) == []
    assert "Zymurgy" in command("search", folder, "zym")[1]
    assert command("search", folder, "zym", "--no-ended")[1] == ""


def test_an_empty_search_says_why(client, command, folder):
    page = client.ask("search", q="knitting", language="zh")
    assert (page["items"], page["note"]) == ([], "没有课程提到“knitting”。")
    status, printed, said = command("search", folder, "knitting", "--json")
    assert (status, printed.strip()) == (0, "[]")
    assert "No course mentions “knitting”." in said
