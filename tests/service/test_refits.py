import shutil
from contextlib import suppress
from dataclasses import replace

import polars as pl
import pytest

import coursewise
from coursewise.errors import ModelError
from coursewise.model import Model
from coursewise.recommender.fitted import RemoteLog
from coursewise.record import saved as saving
from coursewise.record.fitting import with_learners
from coursewise.record.record import Record
from coursewise.service.config import Config
from coursewise.service.refit_job import refit

PRIVATE = "someone.private@example.org"


@pytest.fixture(scope="module")
def next_week():
    return coursewise.fit(coursewise.sample_data(learners=220), method="linear")


def put_in(folder, data):
    """As `coursewise fit --model` does."""
    coursewise.fit(data, method="linear").save(folder)


def test_a_refit_takes_in_events_and_courses(client, folder):
    client.put("/api/course", json={"course_id": "BEE 1", "title": "Beekeeping"})
    client.tell("new", "CS 101", "complete")
    client.tell("new", "BEE 1", "enrol")
    before = client.ask("status")
    refit(Config(folder=folder))
    client.tell("new", "BEE 1", "drop")
    client.swap()
    assert coursewise.load(folder).history("new") == {"CS 101": "passed", "BEE 1": "dropped"}
    after = client.ask("status")
    assert after["model"] != before["model"]
    assert after["summary"]["enrolments"] == before["summary"]["enrolments"] + 2
    assert client.ids(learner="new", only=["CS 101", "BEE 1"]) == ["BEE 1"]


def test_a_change_to_a_course_can_be_discarded_after_a_refit(client, folder):
    client.put("/api/course", json={"course_id": "AI 301", "title": "Renamed", "campus": "North"})
    client.put("/api/course", json={"course_id": "BEE 1", "title": "Beekeeping"})
    refit(Config(folder=folder))
    client.swap()
    for course in ("AI 301", "BEE 1"):
        assert client.delete("/api/course/changes", params={"course": course}).status_code == 204
    assert client.ask("course", course="AI 301")["title"] == "Machine Learning"
    assert client.get("/api/course?course=BEE+1").status_code == 404
    assert client.ids(where=["campus=North"]) == []
    assert "BEE 1" not in client.ids("search", q="beekeeping")
    assert "BEE 1" not in coursewise.load(folder).data.courses["course_id"]


def test_a_dismissal_can_be_undone_after_a_refit(client, folder):
    first = client.ids(learner="L7")[0]
    dismissal = f"/dismissal?{client.link('L7')}&course={first}"
    client.post(dismissal)
    refit(Config(folder=folder))
    client.swap()
    assert client.ids(learner="L7", only=[first]) == []
    assert client.post(f"{dismissal}&undo=true").status_code == 204
    assert client.ids(learner="L7", only=[first]) == [first]
    assert first not in coursewise.load(folder).history("L7")


def test_a_new_export_is_taken_up_with_events_and_changes_replayed(client, folder, next_week):
    client.tell("new", "CS 101", "complete")
    client.put("/api/course", json={"course_id": "AI 100", "hidden": True})
    next_week.save(folder)
    client.until(lambda status: status["summary"]["learners"] == 220)
    assert client.ids(learner="new", only=["CS 101", "AI 100", "AI 115"]) == ["AI 115"]


def test_a_model_that_lost_a_fifth_is_held_back_across_a_restart_until_forced(start, folder, small):
    client, total = start(), len(small.enrolments)
    serving = client.ask(learner="L7")
    put_in(folder, replace(small, enrolments=small.enrolments.head(total * 4 // 5)))
    client.swap()
    assert coursewise.load(folder).summary.enrolments == total
    restarted = start()
    for worker in (client, restarted):
        assert worker.ask(learner="L7") == serving
        assert f"{total:,}" in worker.ask("status")["held_back"]
    assert client.post("/api/accept").json()["summary"]["enrolments"] == total * 4 // 5
    assert restarted.until(lambda status: status["model"] != serving["model"])["held_back"] is None


def test_a_refit_leaves_a_held_back_export_and_its_alert(client, folder, small):
    put_in(folder, replace(small, enrolments=small.enrolments.head(100)))
    before = client.ask()["model"]
    refit(Config(folder=folder))
    client.swap()
    assert client.ask()["model"] != before
    assert "coursewise_model_held_back 1.0" in client.get("/metrics").text
    assert client.post("/api/accept").json()["summary"]["enrolments"] == 100


def test_a_damaged_model_never_replaces_the_one_that_serves(start, folder, small):
    serving = start().ask(learner="L7")
    (folder / "manifest.json").write_text("{")
    restarted = start()
    assert restarted.ask(learner="L7") == serving
    assert "damaged" in restarted.post("/api/accept").json()["detail"]


def test_a_damaged_copy_is_made_again_from_the_folder(start, folder):
    serving = start().ids(learner="L7")
    (folder / "service/model/manifest.json").write_text("{")
    assert start().ids(learner="L7") == serving


def test_a_refit_never_overwrites_an_export_that_came_meanwhile(client, folder, next_week, monkeypatch):
    def slow_fit(record, fit=saving.fit_record):
        next_week.save(folder)
        return fit(record)

    monkeypatch.setattr(saving, "fit_record", slow_fit)
    with suppress(ModelError):
        refit(Config(folder=folder))
    client.swap()
    assert client.ask("status")["summary"]["learners"] == coursewise.load(folder).summary.learners == 220


def test_a_failed_refit_is_reported_and_changes_nothing(client, folder):
    serving = client.ask(learner="L7")
    (folder / "service/model/manifest.json").write_text("{")
    assert [client.post("/api/refit").status_code for _ in "12"] == [202, 409]
    failed = client.until(lambda status: status["refit"]["state"] != "running")["refit"]
    assert (failed["state"], "damaged" in failed["error"]) == ("failed", True)
    assert client.ask(learner="L7") == serving


def test_a_refit_that_died_with_the_service_is_not_left_running(client, folder):
    (folder / "service/refit.json").write_text('{"state": "running", "started": "2999-01-01T00:00:00Z"}')
    assert client.ask("status")["refit"]["state"] == "failed"


def test_a_refit_starts_when_the_model_is_as_old_as_the_schedule_says(start):
    patient = start(refit_hours=24)
    patient.app.state.live.scheduler.start_if_due(patient.app.state.live.snapshot.info, 0)
    assert patient.ask("status")["refit"] is None
    assert start(refit_hours=1e-6).until(lambda status: status["refit"])["refit"]["state"] == "running"


def test_a_refit_drops_the_label_0_of_a_course_that_was_taken_since(client, folder, small):
    put_in(folder, replace(small, not_taken=pl.DataFrame({"learner_id": "new", "course_id": ["AI 100", "CS 101"]})))
    client.tell("new", "CS 101", "enrol")
    refit(Config(folder=folder))
    assert coursewise.load(folder).data.not_taken.rows() == [("new", "AI 100")]


def test_a_model_from_a_cluster_serves_histories_and_is_never_refitted_without_its_log(start, folder, small, traces):
    local, log, catalogue = coursewise.load(folder), RemoteLog("log", {}), coursewise.Dataset(small.courses)
    expected, summary = [one.course_id for one in local.recommend(taken=["CS 101"])], replace(local.summary, log=log)
    export = replace(local.record.export, log=log).with_tables(catalogue)
    Model(Record(export), replace(with_learners(local.fitted, catalogue, 4), summary=summary)).save(folder)
    client = start()
    assert client.ids(taken=["CS 101"]) == expected
    for address in ("/api/recommendations?", "/api/path?goal=AI+420&", "/?", "/path?goal=AI+420&"):
        response = client.get(f"{address}learner=L7")
        assert (response.status_code, "holds no learners" in response.text) == (422, True)
        assert "--taken" not in response.text

    client.tell(PRIVATE, "CS 101", "enrol")
    assert len(client.ask("learner", learner=PRIVATE)["events"]) == 1
    client.delete("/api/learner", params={"learner": PRIVATE})
    with pytest.raises(coursewise.CoursewiseError, match="fit --cluster"):
        refit(Config(folder=folder))
    refit(Config(folder=folder), only_erasures=True)
    assert coursewise.load(folder).summary == summary
    assert traces(folder, PRIVATE) == []


def test_a_model_that_is_copied_in_file_by_file_serves_once_it_is_whole(client, folder, small, tmp_path):
    coursewise.fit(small, "popular").save(elsewhere := tmp_path / "fitted elsewhere")
    shutil.copy(elsewhere / "manifest.json", folder)
    client.swap()
    assert client.ask("status")["held_back"]

    shutil.copytree(parts := next(elsewhere.glob("parts-*")), folder / parts.name)
    client.swap()
    status = client.ask("status")
    assert (status["held_back"], status["summary"]["method"]) == (None, "popular")
