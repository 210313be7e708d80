"""On a real scheduler with two worker processes."""

import os
import signal

import polars as pl
import pytest

import coursewise
from coursewise import progress
from coursewise.cli import main
from coursewise.cluster import fit_on_cluster, recommend_on_cluster

pytestmark = pytest.mark.extra


@pytest.fixture(scope="module")
def client():
    from distributed import Client, LocalCluster

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def export(sample, tmp_path_factory):
    """Each learner's rows are spread over the files, and some are repeated."""
    folder = tmp_path_factory.mktemp("export")
    sample.courses.write_parquet(folder / "courses.parquet")
    rows = sample.enrolments.select("course_id", "timestamp", who="learner_id", status=pl.col("state").cast(pl.String))
    for number, part in enumerate(
        pl.concat([rows, rows[:300]]).sample(fraction=1, shuffle=True, seed=0).iter_slices(3000)
    ):
        part.write_parquet(folder / f"enrolments-{number}.parquet")
    return folder


def agreement(one, other):
    """Sums are added in another order on a cluster, so a near tie may fall the other way."""
    assert len(one) == len(other)
    return len(one.join(other, on=["learner_id", "course_id"])) / len(one)


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


@pytest.mark.parametrize("method", ["linear", "blend"])
def test_the_commands_match_a_local_run(client, export, sample, tmp_path, method):
    cluster, model = ["--cluster", client.scheduler.address], tmp_path / "model"
    assert run("fit", export, "--model", model, "--method", method, "--column", "learner_id=who", *cluster) == 0
    assert run("recommend", model, "--all", "--output", tmp_path / "lists", *cluster) == 0
    local, loaded = coursewise.fit(sample, method), coursewise.load(model)
    lists, reseeded = local.recommend_many(), coursewise.fit(sample, method, seed=1).recommend_many()
    # Training magnifies those ties, so the ranker may differ as it does between two seeds. `linear` has no seed.
    assert agreement(pl.read_parquet(tmp_path / "lists"), lists) > agreement(reseeded, lists) - 0.001
    history = {"states": local.history("L7"), "k": 200}
    assert {one.course_id for one in loaded.recommend(**history)} == {
        one.course_id for one in local.recommend(**history)
    }
    assert (loaded.summary.enrolments, loaded.settings) == (len(sample.enrolments), local.settings)
    assert loaded.data.enrolments.is_empty()
    with pytest.raises(coursewise.InputError, match="holds no learners"):
        loaded.recommend("L7")


def test_a_worker_that_is_killed_loses_nothing(client, export, sample, tmp_path):
    killed = []

    def kill_before_the_last_sums(description, total):
        if description == "Solving for course weights" and not killed:
            busiest = max(client.has_what().items(), key=lambda held: len(held[1]))
            assert busiest[1]
            killed.append(client.run(os.getpid, workers=[busiest[0]])[busiest[0]])
            os.kill(killed[0], signal.SIGKILL)
        return silent(description, total)

    silent, token = progress.display.get(), progress.display.set(kill_before_the_last_sums)
    try:
        catalogue = coursewise.read(courses=sample.courses)
        model = fit_on_cluster(
            client.scheduler.address, catalogue, export, {"method": "linear"}, columns={"learner_id": "who"}
        )
    finally:
        progress.display.reset(token)
    model.save(tmp_path)
    assert killed
    lists = recommend_on_cluster(client.scheduler.address, tmp_path).collect()
    assert agreement(lists, coursewise.fit(sample, "linear").recommend_many()) > 0.999


@pytest.fixture
def log(sample, tmp_path):
    (folder := tmp_path / "log").mkdir()
    rows = sample.enrolments.select("learner_id", "course_id", "timestamp", "rating", status=pl.col("state").cast(str))
    rows.write_parquet(folder / "enrolments.parquet")
    return folder


def test_each_learner_gets_the_list_of_their_arm(client, sample, log, tmp_path):
    (usual := coursewise.fit(sample, "linear")).save(folder := tmp_path / "model")
    arms = [{"method": "nothing"}, {"method": "popular"}, {"method": "content"}, {"rules": {"exclude": ["CS 101"]}}]
    coursewise.Experiments(folder).start("trial", arms)
    for option, model in (([], coursewise.load(folder)), (["--no-experiment"], usual)):
        asked = ["--cluster", client.scheduler.address, "--enrolments", log, "--output", tmp_path / "lists.parquet"]
        assert run("recommend", folder, "--all", *asked, *option) == 0
        assert agreement(pl.read_parquet(tmp_path / "lists.parquet"), model.recommend_many()) > 0.999


def test_places_are_reserved_on_a_cluster_too(client, sample, log, tmp_path):
    model = coursewise.fit(sample, "linear").with_course({"course_id": "BEE 1", "title": "Beekeeping"})
    model.save(tmp_path / "model")
    lists = recommend_on_cluster(client.scheduler.address, tmp_path / "model", log, reserve={"new": 1}).collect()
    assert lists.filter(reserved="new")["course_id"].to_list() == ["BEE 1"] * len(model.learner_ids)


def test_a_bad_file_on_a_worker_is_a_clear_error(client, export, sample):
    with pytest.raises(coursewise.InputError, match="learner"):
        fit_on_cluster(client.scheduler.address, coursewise.read(courses=sample.courses), export)
