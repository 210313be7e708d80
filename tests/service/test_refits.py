from contextlib import suppress
from dataclasses import replace

import polars as pl
import pytest

import coursewise
from coursewise.errors import ModelError
from coursewise.model import Model
from coursewise.model import load as load_parts
from coursewise.recommender.fitted import RemoteLog
from coursewise.service import refit_job as refitting
from coursewise.service.config import Config
from coursewise.service.refit_job import refit

PRIVATE = "someone.private@example.org"


@pytest.fixture(scope="module")
def next_week():
    return coursewise.fit(coursewise.sample_data(learners=220), method="linear")


def put_in(folder, data):
    """As `coursewise fit --model` does."""
    coursewise.fit(data, method="linear").save(folder)


def traces(folder):
    """The files that hold the private id, compressed or not."""
    return [
        path.name
        for path in folder.rglob("*")
        if path.is_file()
        and PRIVATE.encode()
        in (pl.read_parquet(path).write_json().encode() if path.suffix == ".parquet" else path.read_bytes())
    ]


def test_a_refit_takes_in_events_and_courses(client, folder):
    client.put("/api/course", json={"course_id": "BEE 1", "title": "Beekeeping"})
    client.tell("new", "CS 101", "complete")
    client.tell("new", "BEE 1", "enrol")
    before = client.ask("status")
    refit(Config(folder=folder))
    client.tell("new", "BEE 1", "drop")
    client.swap()
    assert coursewise.load(folder).history("new") == {"CS 101": "passed", "BEE 1": "in_progress"}
    after = client.ask("status")
    assert after["model"] != before["model"]
    assert after["summary"]["enrolments"] == before["summary"]["enrolments"] + 2
    assert client.ids(learner="new", only=["CS 101", "BEE 1"]) == ["BEE 1"]


def test_changes_to_courses_apply_after_a_refit_even_from_a_new_database(start, folder, tmp_path):
    start().put("/api/course", json={"course_id": "AI 100", "title": "One"})
    refit(Config(folder=folder))
    client = start(database=f"sqlite:///{tmp_path / 'new.db'}")
    for title in ("Two", "One"):
        assert client.put("/api/course", json={"course_id": "AI 100", "title": title}).json()["title"] == title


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
    restarted = start()
    for worker in (client, restarted):
        assert worker.ask(learner="L7") == serving
        assert f"{total:,}" in worker.ask("status")["held_back"]
    assert client.post("/api/accept").json()["summary"]["enrolments"] == total * 4 // 5
    assert restarted.until(lambda status: status["model"] != serving["model"])["held_back"] is None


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
    def slow_fit(data, settings):
        next_week.save(folder)
        return coursewise.fit(data, settings=settings)

    monkeypatch.setattr(refitting, "fit", slow_fit)
    with pytest.raises(ModelError, match="in the meantime"):
        refit(Config(folder=folder))
    assert coursewise.load(folder).summary.learners == 220


def test_a_failed_refit_is_reported_and_changes_nothing(client, folder):
    serving = client.ask(learner="L7")
    (folder / "service/model/manifest.json").write_text("{")
    assert [client.post("/api/refit").status_code for _ in "12"] == [202, 409]
    failed = client.until(lambda status: status["refit"]["state"] != "running")["refit"]
    assert (failed["state"], "damaged" in failed["error"]) == ("failed", True)
    assert client.ask(learner="L7") == serving


def test_a_refit_that_died_with_the_service_is_not_left_running(client, folder):
    (folder / "service/refit.json").write_text('{"state": "running", "started": "2025-01-01T00:00:00Z"}')
    assert client.ask("status")["refit"]["state"] == "failed"


def test_a_refit_starts_when_the_model_is_as_old_as_the_schedule_says(start):
    patient = start(refit_hours=24)
    patient.app.state.live.refits.start_if_due(patient.app.state.live.snapshot.label.fitted)
    assert patient.ask("status")["refit"] is None
    assert start(refit_hours=1e-6).until(lambda status: status["refit"])["refit"]["state"] == "running"


def test_erasure_is_at_once_in_answers_by_the_refit_in_files_and_outlasts_an_import(start, folder, small):
    renamed = small.enrolments.with_columns(pl.col("learner_id").replace("L7", PRIVATE))
    pair = pl.DataFrame({"learner_id": [PRIVATE], "course_id": ["AI 420"]})
    data = replace(small, enrolments=renamed.sort("learner_id", maintain_order=True), staff=pair, not_taken=pair)
    put_in(folder, data)
    client, other = start(), start()
    client.tell(PRIVATE, "CS 101", "enrol")
    export = client.ask("learner", learner=PRIVATE)
    assert len(export["tables"]["enrolments"]) == (small.enrolments["learner_id"] == "L7").sum()
    assert (export["tables"]["staff"], len(export["events"])) == ([{"course_id": "AI 420"}], 1)

    def is_forgotten():
        nothing = {"learner": PRIVATE, "erased": True, "tables": {}, "events": []}
        return other.ask(learner=PRIVATE) == other.ask() and other.ask("learner", learner=PRIVATE) == nothing

    assert not is_forgotten()
    assert client.delete("/api/learner", params={"learner": PRIVATE}).status_code == 204
    assert is_forgotten()
    assert client.tell(PRIVATE, "CS 101", "enrol")["ignored"] == 1
    assert traces(folder)
    refit(Config(folder=folder))
    assert traces(folder) == []

    put_in(folder, data)
    other.swap()
    assert is_forgotten()


@pytest.mark.parametrize("moment", ["before", "after"])
def test_an_export_saved_just_as_the_refit_saves_is_served(client, folder, small, monkeypatch, moment):
    export, save = coursewise.fit(replace(small, enrolments=small.enrolments.slice(1)), "popular"), Model.save

    def racing(model, place, **more):
        if place == folder and moment == "before":
            save(export, folder)
        name = save(model, place, **more)
        if place == folder and moment == "after":
            save(export, folder)
        return name

    monkeypatch.setattr(Model, "save", racing)
    with suppress(ModelError):
        refit(Config(folder=folder))
    client.swap()
    assert client.ask("status")["summary"]["method"] == coursewise.load(folder).summary.method == "popular"


def test_a_model_with_settings_of_another_version_is_held_back(start, folder):
    serving, parts = start().ask(learner="L7"), load_parts(folder)
    Model(replace(parts, core=replace(parts.core, settings={"invented": 1}))).save(folder)
    restarted = start()
    assert restarted.ask(learner="L7") == serving
    assert "invented" in restarted.ask("status")["held_back"]


def test_a_refit_drops_the_label_0_of_a_course_that_was_taken_since(client, folder, small):
    put_in(folder, replace(small, not_taken=pl.DataFrame({"learner_id": "new", "course_id": ["AI 100", "CS 101"]})))
    client.tell("new", "CS 101", "enrol")
    refit(Config(folder=folder))
    assert coursewise.load(folder).data.not_taken.rows() == [("new", "AI 100")]


def test_a_model_from_a_cluster_serves_histories_and_is_never_refitted_without_its_log(start, folder, small):
    expected = [one.course_id for one in coursewise.load(folder).recommend(taken=["CS 101"])]
    parts = load_parts(folder)
    learners = replace(parts.core.learners, ids=pl.Series(dtype=pl.String))
    summary = replace(parts.core.summary, log=RemoteLog("log", {}))
    core = replace(parts.core, learners=learners, summary=summary)
    Model(replace(parts, core=core, tables=lambda: coursewise.Dataset(small.courses))).save(folder)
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
    assert coursewise.load(folder).summary == summary
    assert traces(folder) == []
