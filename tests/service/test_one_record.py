"""The library, the command and the service answer from one record."""

import errno
import json
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

import coursewise
from coursewise.service import snapshot
from coursewise.service.app import create_app
from coursewise.service.config import Config
from coursewise.service.refit_job import refit


def happenings(client):
    first, second = client.ids(learner="L7")[:2]
    client.put("/api/course", json={"course_id": first, "hidden": True})
    client.put("/api/course", json={"course_id": "BEE 1", "title": "Python for Beekeepers", "prerequisites": "CS 101"})
    client.tell("L7", second, "not_interested")
    client.tell("new", "CS 101", "complete")
    client.tell("new", "MATH 101", "enrol", timestamp="2020-01-01T00:00Z")
    client.delete("/api/learner?learner=L8")
    return first, second


@pytest.mark.parametrize("refitted", [False, True])
def test_all_three_give_the_same_lists(start, folder, database, command, refitted):
    client = start(database=database)
    hidden, dismissed = happenings(client)
    if refitted:
        refit(Config(folder=folder, database=database))
        client.swap()
    model = coursewise.load(folder, database)
    rows = json.loads(command("recommend", folder, "--all", "--json", "--database", database)[1])
    assert hidden not in {row["course_id"] for row in rows}
    assert {"new", "L8"} & {row["learner_id"] for row in rows} == {"new"}
    assert dismissed not in client.ids(learner="L7")
    for learner in ("L7", "L9", "new"):
        served = [(item["course_id"], item["score"]) for item in client.ask(learner=learner)["items"]]
        assert [(one.course_id, one.score) for one in model.recommend(learner)] == served
        assert [row["course_id"] for row in rows if row["learner_id"] == learner] == [course for course, _ in served]


def test_scores_settle_after_a_run_of_changes(client, folder, monkeypatch):
    monkeypatch.setattr(snapshot, "_FEW_CHANGES", 0)
    for number in range(4):
        client.put("/api/course", json={"course_id": f"BEE {number}", "title": f"Python for Beekeepers {number}"})
        assert f"BEE {number}" in client.ids("search", q="beekeepers")
    expected = [one.score for one in coursewise.load(folder).similar("BEE 0")]
    client.until(lambda _: client.app.state.live.snapshot.settled)
    assert [item["score"] for item in client.ask("similar", course="BEE 0")["items"]] == expected


def test_a_copy_that_is_saved_elsewhere_takes_the_journal_with_it(client, folder, tmp_path):
    client.put("/api/course", json={"course_id": "AI 100", "hidden": True})
    client.tell("new", "CS 101", "complete")
    model = coursewise.load(folder)
    model.save(tmp_path / "copy")
    assert coursewise.load(tmp_path / "copy").recommend_many().equals(model.recommend_many())
    model.save(folder)
    client.delete("/api/course/changes?course=AI+100")
    assert not coursewise.load(folder).data.courses["hidden"].filter(model.data.courses["course_id"] == "AI 100").item()


@pytest.mark.extra
def test_a_folder_served_on_postgres_opens_only_with_its_database(start, folder, postgres, command, monkeypatch):
    with_password = postgres.replace("@", ":a-secret-word@", 1) if postgres.count(":") < 4 else postgres
    start(database=with_password).delete("/api/learner?learner=L8")
    assert not [path for path in folder.rglob("*.json") if "a-secret-word" in path.read_text()]
    for opening in (
        start,
        lambda: coursewise.load(folder),
        lambda: coursewise.fit(coursewise.sample_data(20)).save(folder),
    ):
        with pytest.raises(coursewise.ModelError, match=r"PostgreSQL.*--database"):
            opening()
    assert "--database" in command("recommend", folder, "--all")[2]
    monkeypatch.setenv("COURSEWISE_DATABASE", postgres)
    assert "L8" not in coursewise.load(folder).learner_ids


def test_a_journal_moves_into_an_empty_database(start, folder, database):
    first = start()
    happenings(first)
    before = first.ask(learner="new"), first.ask("learner", learner="new"), first.ask("learner", learner="L8")
    with pytest.raises(coursewise.ModelError, match="in use"):
        start(database=database)
    first.__exit__(None, None, None)
    moved = start(database=database)
    assert (moved.ask(learner="new"), moved.ask("learner", learner="new"), moved.ask("learner", learner="L8")) == before
    assert not list(folder.rglob("coursewise.db*"))


def test_no_other_journal_stands_in_for_the_folders_own(start, folder, saved, tmp_path):
    start().delete("/api/learner?learner=L8")
    another = shutil.copytree(saved, tmp_path / "another")
    live = create_app(Config(folder=another)).state.live
    live.journal.erase("L9")
    live.close()
    with pytest.raises(coursewise.ModelError, match="does not hold"):
        start(database=f"sqlite:///{another / 'service/coursewise.db'}")
    (another / "service/coursewise.db").unlink()
    with pytest.raises(coursewise.ModelError, match="is missing"):
        coursewise.load(another)


@pytest.mark.parametrize("name", ["a?b", "my%20model", "课 #1"])
def test_the_database_is_inside_the_folder_whatever_its_name(saved, tmp_path, name):
    if "?" in name and sys.platform == "win32":
        pytest.skip("Windows allows no such name")
    folder = shutil.copytree(saved, tmp_path / name / "m")
    live = create_app(Config(folder=folder)).state.live
    live.journal.erase("L8")
    live.close()
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert "L8" not in coursewise.load(shutil.move(folder, tmp_path / "moved")).learner_ids


def test_an_old_sqlite_is_refused_at_the_start(start, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(coursewise.CoursewiseError, match=r"SQLite 3\.35"):
        start()


def test_writes_that_fail_show_in_health_and_metrics_until_they_work_again(client, folder):
    full = "CREATE TRIGGER full BEFORE UPDATE ON coursewise_state BEGIN SELECT RAISE(ABORT, 'disk full'); END"
    connection = sqlite3.connect(folder / "service/coursewise.db", isolation_level=None)
    connection.execute(full)
    assert client.post("/api/events", json={"learner": "L7", "course": "CS 101", "type": "enrol"}).status_code == 503
    assert not client.ask(learner="L7")["stale"]
    assert client.get("/health").json()["status"] == "degraded"
    assert "coursewise_database_up 0.0" in client.get("/metrics").text
    connection.execute("DROP TRIGGER full")
    connection.close()
    client.until(lambda _: client.get("/health").json()["status"] == "ok")


def test_a_full_disk_is_a_clear_error(client, folder, command, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr("os.fsync", full)
        refused = client.post("/api/refit")
        code, _, said = command("demo", "--model", Path(folder.parent, "new"))
    assert (refused.status_code, "No space" in refused.text) == (503, True)
    assert (code, "No space" in said) == (1, True)
    assert client.post("/api/refit").status_code == 202
