"""Folders as the released versions wrote them, from synthetic data. The archives are never written again."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import coursewise
from coursewise.record import codec
from coursewise.service.config import Config
from coursewise.service.refit_job import refit


@pytest.fixture
def released(folder):
    def unpacked(name):
        shutil.rmtree(folder)
        with tarfile.open(Path(__file__).with_name("released") / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        return folder

    return unpacked


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


def test_format_1_is_refitted_from_its_tables_until_it_is_upgraded(released, command, caplog):
    folder = released("format-1")
    model = coursewise.load(folder)
    assert "coursewise upgrade" in caplog.text
    assert manifest_of(folder)["format"] == 1
    assert (model.summary.method, model.summary.learners, len(model.data.enrolments)) == ("blend", 94, 358)
    assert model.data.report.kept == {"courses": 34, "learners": 94, "enrolments": 358}
    assert model.search("线性代数")[0].course_id == "MATH 225"
    lists = coursewise.fit(model.data, settings=model.settings).recommend_many()
    assert model.recommend_many().equals(lists)

    assert "now up to date" in command("upgrade", folder)[2]
    assert "already up to date" in command("upgrade", folder)[2]
    caplog.clear()
    assert coursewise.load(folder).recommend_many().equals(lists)
    assert not caplog.text


def test_a_cache_from_other_code_is_never_read(folder, start, monkeypatch, caplog):
    served = start().ask(learner="L7")
    monkeypatch.setattr(codec, "stamp", lambda: "another version")
    with monkeypatch.context() as patched:
        patched.delattr(codec, "decode")
        assert [one.course_id for one in coursewise.load(folder).recommend("L7")] == [
            item["course_id"] for item in served["items"]
        ]
    once, again = start().ask(learner="L7"), start().ask(learner="L7")
    assert once == again != served
    assert manifest_of(folder)["model"]["cache"]["stamp"] == "another version"


def test_a_folder_opens_without_the_vector_file_that_it_was_fitted_with(folder, small, tmp_path, monkeypatch, caplog):
    pytest.importorskip("gensim")
    (vectors := tmp_path / "vectors.txt").write_text("2 2\ndata 1 0\nlearning 0 1\n")
    settings = {"fusion": {"vector_file": str(vectors), "epochs": 1}}
    coursewise.fit(small, "fusion", settings=settings).save(folder)
    vectors.unlink()
    monkeypatch.setattr(codec, "stamp", lambda: "another version")
    model = coursewise.load(folder)
    assert model.similar("CS 201")
    assert "vectors.txt" in caplog.text
    assert model.settings.fusion.vector_file == str(vectors)


def test_a_served_and_refitted_folder_of_format_1_opens_whole(released, start, traces):
    """Before the refit came a new course, two events, a dismissal and an erasure; after it, what is named late here."""
    folder = released("format-1-served")

    def check(model):
        assert model.history("new") == {"CS 101": "passed", "BEE 1": "dropped"}  # the drop is late
        assert model.history("late comer") == {"MATH 101": "in_progress"}  # sent with a no-break space
        assert model.history("L100")["STAT 100"] == "dismissed"
        assert not {"L102", "Zoé 9"} & set(model.learner_ids)  # the second is late, and was sent decomposed
        assert model.data.courses.filter("hidden")["course_id"].to_list() == ["MATH 220"]  # late
        assert model.data.courses.filter(course_id="CS 105")["exclusions"].item() == "CS 101"

    check(coursewise.load(folder))
    client = start()
    assert manifest_of(folder)["format"] == 2
    check(coursewise.load(folder))
    assert client.ids(learner="late comer", only=["MATH 101", "BEE 1"]) == ["BEE 1"]
    assert traces(folder, "Zoé 9") == []

    # That version wrote the dismissal into the tables.
    client.post(f"/dismissal?{client.link('L100')}&course=STAT+100&undo=true")
    assert client.ids(learner="L100", only=["STAT 100"]) == ["STAT 100"]
    refit(Config(folder=folder))
    assert "STAT 100" not in coursewise.load(folder).history("L100")


def test_a_served_folder_of_format_2_opens_whole(released, start):
    """Its cache is left out of the archive, since no other code reads one."""
    folder = released("format-2-served")
    model = coursewise.load(folder)
    assert (len(model.data.enrolments), len(model.learner_ids), len(model.programmes)) == (235, 40, 4)
    assert (model.history("new"), model.history("L8")) == ({"BEE 1": "in_progress"}, {})
    assert start().ask("course", course="BEE 1")["title"] == "养蜂"


def test_a_database_of_version_3_opens_whole(released, start):
    """In an experiment, L1 clicked a course and enrolled. An xAPI statement about L7, by an alias, says "passed"."""
    folder = released("database-3-served")
    model = coursewise.load(folder)
    assert (len(model.data.enrolments), model.find_learner(username="seven").id) == (239, "L7")
    assert (model.history("L1")["MATH 220"], model.history("L7")["HUM 100"]) == ("in_progress", "passed")
    assert model.recommend(where=["price<5"])[0].attributes["price"] == ("$0",)
    client = start()
    assert coursewise.list_totals(folder).rows() == [("MATH 220", "recommendations", 1, 1, 1, 0)]
    arms = coursewise.Experiments(folder).results("spring").arms
    assert [(arm.learners, arm.clicks.total, arm.enrolments.total) for arm in arms] == [(1, 0, 0), (5, 1, 1)]
    assert [one["issuer"] for one in client.get("/api/lti/platforms").json()] == ["https://lms.example.edu"]


def test_a_dry_run_reads_a_database_that_has_no_log_yet(released):
    with coursewise.open_batch(released("format-2-served"), ["new"], 3, rotate_days=7, dry_run=True) as rows:
        assert len(rows) == 3


def test_a_format_1_folder_whose_database_was_elsewhere_asks_for_it(released, start, tmp_path):
    folder = released("format-1-served")
    moved = shutil.move(folder / "service/coursewise.db", tmp_path / "elsewhere.db")
    for opening in (start, lambda: coursewise.load(folder)):
        with pytest.raises(coursewise.ModelError, match="--database"):
            opening()
    with pytest.raises(coursewise.CoursewiseError, match=r"mistyped\.db"):
        start(database=f"sqlite:///{tmp_path / 'mistyped.db'}")
    assert start(database=f"sqlite:///{moved}").ask("status")["erased_learners"] == 2


def test_an_erasure_reaches_a_database_that_format_1_left_behind(released, start, tmp_path, traces):
    folder = released("format-1-served")
    database = f"sqlite:///{shutil.copy(folder / 'service/coursewise.db', tmp_path / 'in use.db')}"
    start(database=database).delete("/api/learner?learner=late+comer")
    assert traces(folder, "comer") == ["coursewise.db"]
    refit(Config(folder=folder, database=database), only_erasures=True)
    assert traces(folder, "comer") == []


def test_a_model_from_a_cluster_goes_on_serving_from_its_weights(released, start, monkeypatch, caplog):
    folder = released("format-1-cluster")
    model = coursewise.load(folder)
    assert "coursewise fit --cluster" in caplog.text
    assert (model.summary.learners, model.summary.enrolments) == (94, 358)
    listed = model.recommend(taken=["CS 101"], k=5)
    assert len({one.course_id for one in listed} & {"CS 230", "CS 150", "CS 240", "CS 201", "STAT 100"}) >= 3
    assert any(one.evidence.learners for one in listed)

    assert start().ids(taken=["CS 101"], k=5) == [one.course_id for one in listed]
    monkeypatch.setattr(codec, "stamp", lambda: "the next version")
    assert coursewise.load(folder).recommend(taken=["CS 101"], k=5) == listed
    start()
    assert "refitted from its own tables" not in caplog.text
