import json
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from datetime import date
from threading import Event

import polars as pl
import pytest

import coursewise
from coursewise.service import solving

NO_KEY = {"Authorization": ""}
NEWCOMER = "newcomer-7f3a"


@pytest.fixture(scope="module")
def saved(small, tmp_path_factory):
    places = pl.DataFrame(
        {"learner_id": ["L1", NEWCOMER], "programme": "Data analyst", "due": [None, date(2020, 1, 1)]}
    )
    folder = tmp_path_factory.mktemp("programmes")
    coursewise.fit(replace(small, learner_programmes=places), method="linear").save(folder)
    return folder


def test_audits_plans_and_lists_follow_events(start):
    client = start()
    assert "Data analyst" in client.ask("programmes")
    assert set(client.ids(learner=NEWCOMER, k=2)) == {"DS 100", "STAT 100"}
    client.tell(NEWCOMER, "DS 100", "complete")
    audit = client.ask("audit", learner=NEWCOMER)
    assert (audit["overdue"], audit["requirements"][0]["passed"]) == (True, ["DS 100"])
    assert client.ask("audits")[0]["still_needed"] == ["STAT 100", "CS 240", "2 courses of Specialism"]
    plan = client.ask("plan", learner=NEWCOMER, pin="stat100=3", goal="HUM 100")
    terms = {step["course_id"]: step["term"] for step in plan["steps"]}
    assert (terms["STAT 100"], "HUM 100" in terms, "DS 100" in terms, plan["unmet"]) == (3, True, False, [])
    assert set(client.ids(programme="Data analyst", programme_only=True)) == {"DS 100", "STAT 100"}
    for wrong in ("", "programme=Nothing", "goal=CS+101&pin=CS+101", "goal=CS+101&credits_per_term=0"):
        assert client.get(f"/api/plan?{wrong}").status_code == 422


def test_a_learners_programme_is_as_personal_as_their_list(start):
    client = start(public=True)
    for route in ("/api/audit", "/api/plan", "/plan"):
        refusal = client.get("/api/recommendations?learner=L1", headers=NO_KEY).status_code
        assert client.get(f"{route}?learner=L1", headers=NO_KEY).status_code == refusal != 200
        assert client.get(f"{route}?{client.link(NEWCOMER)}", headers=NO_KEY).status_code == 200
    assert client.get(f"/api/audits?{client.link('L1')}", headers=NO_KEY).status_code in (401, 403)


def test_a_learners_programme_is_exported_and_erased_with_them(start, folder, traces):
    client = start()
    assert client.ask("learner", learner=NEWCOMER)["tables"]["learner_programmes"][0]["programme"] == "Data analyst"
    assert client.delete("/api/learner", params={"learner": NEWCOMER}).is_success
    assert [row["learner_id"] for row in client.ask("audits")] == ["L1"]
    assert coursewise.load(folder).programmes_of(NEWCOMER) == {}
    client.until(lambda status: not status["pending_erasures"])
    assert traces(folder, NEWCOMER) == []


def test_waiting_plans_hold_up_no_other_request_and_are_limited(start, monkeypatch):
    client, released, plan = start(), Event(), coursewise.Model.plan
    monkeypatch.setattr(solving, "MOST_WAITING", 1)
    monkeypatch.setattr(coursewise.Model, "plan", lambda *given, **named: released.wait(60) and plan(*given, **named))
    with ThreadPoolExecutor(4) as callers:
        plans = [callers.submit(client.get, "/api/plan?goal=CS+101") for _ in range(solving.AT_ONCE + 2)]
        assert next(as_completed(plans)).result().status_code == 503
        assert client.ids(learner="L1")
        released.set()
    assert sorted(one.result().status_code for one in plans) == [200, 200, 200, 503]


def test_the_commands(command, folder, tmp_path):
    code, out, err = command("audit", folder, "--programme", "Data analyst", "--taken", "DS 100")
    assert (code, "1 of 3 courses" in out, "Data analyst is not complete yet." in err) == (0, True, True)
    assert [row["overdue"] for row in json.loads(command("audit", folder, "--all", "--json")[1])] == [True, False]
    asked = ("plan", folder, "--learner", NEWCOMER, "--goal", "CS 490", "--pin", "DS 100=2", "--courses-per-term", 2)
    plan = json.loads(command(*asked, "--json")[1])
    assert plan["unmet"] == ["The goal CS 490 cannot be planned: the catalogue no longer offers CS 490."]
    assert plan["unmet"][0] in command(*asked)[2]
    assert command(*asked, "--output", tmp_path / "plan.xlsx")[0] == 0
    cells = pl.read_excel(tmp_path / "plan.xlsx", has_header=False).to_series().to_list()
    assert cells[0] == "Study plan: Data analyst"
    assert cells.index(plan["unmet"][0]) < cells.index("Term 2") < cells.index("DS 100") < cells.index("Term 3")
