"""Arms: who gets which lists, in every interface."""

import json
from collections import Counter
from dataclasses import replace

import polars as pl
import pytest

import coursewise

LEARNERS = [f"L{number}" for number in range(1, 41)]
NEW = {"course_id": "NEW 1", "title": "Programming in Python", "description": "Variables, loops and functions."}


def begin(client, *arms, name="trial"):
    response = client.post("/api/experiments", json={"name": name, "arms": arms})
    assert response.status_code == 201, response.text
    return response.json()


def ids(model, learner, **rules):
    return [one.course_id for one in model.recommend(learner, **rules)]


def member(model, arm):
    return next(learner for learner in LEARNERS if model.arm_of(learner).name == arm and model.history(learner))


def test_a_learner_gets_their_arm_on_every_worker_and_in_every_interface(start, folder, small, saved):
    one, other = start(), start()
    maths = {"name": "maths", "rules": {"where": ["category=Mathematics"]}}
    begin(one, {"method": "nothing"}, {"method": "popular"}, {"method": "current"}, maths)
    model, usual, popular = coursewise.load(folder), coursewise.load(saved), coursewise.fit(small, method="popular")
    batch = model.recommend_many(LEARNERS)
    assert batch["learner_id"].unique(maintain_order=True).to_list() == [one for one in LEARNERS if ids(model, one)]
    for learner in LEARNERS:
        expected = {
            "nothing": [],
            "popular": ids(popular, learner),
            "current": ids(usual, learner),
            "maths": ids(usual, learner, where={"category": "Mathematics"}),
        }[model.arm_of(learner).name]
        assert one.ids(learner=learner) == other.ids(learner=learner) == ids(model, learner) == expected
        assert batch.filter(learner_id=learner)["course_id"].to_list() == expected
    assert one.ids(taken=["CS 101"]) == [item.course_id for item in usual.recommend(taken=["CS 101"])]
    other.app.state.live.log.flush()
    entered = {arm["name"]: arm["learners"] for arm in one.ask("experiment")["arms"]}
    assert entered == Counter(model.arm_of(learner).name for learner in LEARNERS)

    assert other.post("/api/experiment/stop").json()["state"] == "stopped"
    assert all(one.ids(learner=learner) == ids(usual, learner) for learner in LEARNERS[:10])


def test_batches_and_exports_alone_make_an_experiment(folder, small):
    def export_with(*courses):
        rows = pl.DataFrame({"learner_id": "ada", "course_id": courses})
        added = coursewise.read(courses=small.courses.select("course_id"), enrolments=rows).enrolments
        coursewise.fit(replace(small, enrolments=pl.concat([small.enrolments, added])), method="popular").save(folder)

    experiments = coursewise.Experiments(folder)
    experiments.start("email", [{"method": "nothing"}, {"method": "current"}])
    export_with("CS 101")
    with coursewise.open_batch(folder, [*LEARNERS, "ada"]) as rows:
        mailed = rows["learner_id"].n_unique()
    export_with("CS 101", "CS 105")
    arms = experiments.results().arms
    assert [arm.learners for arm in arms] == [len(LEARNERS) + 1 - mailed, mailed]
    assert sum(arm.enrolments.total for arm in arms) == 1


def test_a_batch_counts_what_its_first_emails_bring_even_if_it_then_fails(client, folder):
    def send():
        with coursewise.open_batch(folder, [*LEARNERS, "ada"]):
            client.tell("ada", "CS 101", "enrol")
            raise ConnectionError

    begin(client, {"method": "nothing"}, {"method": "current"})
    with pytest.raises(ConnectionError):
        send()
    results = coursewise.Experiments(folder).results()
    assert results.learners == len(LEARNERS) + 1
    assert sum(arm.enrolments.total for arm in results.arms) == 1


def test_an_earlier_program_is_told_once_and_can_count_its_learners_or_leave_the_arms(folder, saved, command, caplog):
    experiments, usual = coursewise.Experiments(folder), coursewise.load(saved)
    experiments.start("trial", [{"method": "nothing", "share": 40}, {"rules": {"reserve": {"new": 1}}, "share": 60}])
    with coursewise.open_batch(folder, LEARNERS, dry_run=True):
        assert "experiment" not in caplog.text
    model = coursewise.load(folder)
    learner = member(model, "nothing")
    assert model.without_experiment().recommend_many(LEARNERS).equals(usual.recommend_many(LEARNERS))
    assert "experiment" not in caplog.text
    assert ids(model, learner) == []
    assert model.recommend_many([learner]).schema == model.recommend_many(LEARNERS).schema
    assert caplog.text.count("40% of learners get none") == 1

    assert "in the arm 'nothing'" in command("recommend", folder, "--learner", learner)[2]
    assert "--rotate 0" in command("recommend", folder, "--all")[2]
    shown = command("recommend", folder, "--learner", learner, "--no-experiment", "--json")[1]
    assert shown == command("recommend", saved, "--learner", learner, "--json")[1]
    assert "cannot go with" in command("recommend", folder, "--all", "--json", "--rotate", "0", "--no-experiment")[2]
    assert experiments.results().learners == 0
    experiments.enter(LEARNERS)
    assert experiments.results().learners == len(LEARNERS)


def test_a_rule_that_is_a_generator_holds_in_every_arm(folder):
    coursewise.Experiments(folder).start("trial", [{}, {"method": "popular"}])
    model = coursewise.load(folder)
    expected = model.recommend_many(LEARNERS, only=model.catalogue.ids)
    assert model.recommend_many(LEARNERS, only=iter(model.catalogue.ids)).equals(expected)


def test_an_arm_in_which_nobody_has_a_programme_fails_no_batch(tmp_path):
    tables = {
        "courses": pl.DataFrame({"course_id": ["a", "b"], "title": ["Rowing", "Chess"]}),
        "programmes": pl.DataFrame({"programme": ["P"], "requirement": ["Core"], "need": ["all"], "courses": ["a"]}),
        "learner_programmes": pl.DataFrame({"learner_id": ["member"], "programme": ["P"]}),
    }
    coursewise.fit(coursewise.read(**tables)).save(tmp_path)
    coursewise.Experiments(tmp_path).start("trial", [{}, {"method": "popular"}])
    rows = coursewise.load(tmp_path).recommend_many(["member", *LEARNERS], programme_only=True)
    assert rows.select("learner_id", "course_id").rows() == [("member", "a")]


def test_arms_have_their_shares_and_are_drawn_afresh_for_each_experiment(folder):
    experiments, arms = coursewise.Experiments(folder), []
    for name in ("first", "second", "first"):
        if name in experiments.names():
            experiments.delete(name)
        experiments.start(name, [{"name": "a", "share": 20}, {"name": "b", "share": 80}])
        model = coursewise.load(folder)
        arms.append([model.arm_of(f"learner {number}").name for number in range(10_000)])
        experiments.stop()
    assert arms[0].count("a") == pytest.approx(2000, abs=250)
    for later in arms[1:]:
        assert Counter(zip(arms[0], later, strict=True))["a", "a"] == pytest.approx(400, abs=120)
    assert experiments.names() == ["first", "second"]


def test_another_method_is_served_through_exports_course_changes_and_erasures(start, folder, small, traces):
    coursewise.Experiments(folder).start("methods", [{"method": "current"}, {"method": "content"}])
    client, content = start(), coursewise.fit(small, method="content")
    learner = member(coursewise.load(folder), "content")
    assert client.ids(learner=learner) == ids(content, learner)

    data = replace(small, enrolments=small.enrolments.head(len(small.enrolments) * 9 // 10))
    coursewise.fit(data, method="linear").save(folder)
    client.swap()
    client.put("/api/course", json=NEW)
    client.put("/api/course", json={"course_id": (first := client.ids(learner=learner)[0]), "hidden": True})
    changed = coursewise.fit(data, method="content").with_course({"course_id": first, "hidden": True}).with_course(NEW)
    assert client.ids(learner=learner, k=100) == ids(changed, learner, k=100)
    signed = client.get(f"/api/recommendations?{client.link(learner)}", headers={"Authorization": ""})
    assert [item["course_id"] for item in signed.json()["items"]] == ids(changed, learner)

    client.ids(learner="L177")
    assert client.ask("experiment")["learners"] == 2
    client.delete("/api/learner", params={"learner": "L177"})
    assert client.ask("experiment")["learners"] == 1
    client.app.state.live.store.finish_erasures(client.app.state.live.journal)
    client.swap()
    assert not traces(folder, "L177")
    refitted = coursewise.load(folder)
    assert client.ids(learner=learner) == ids(coursewise.fit(refitted.data, method="content"), learner)


@pytest.mark.extra  # it waits for a refit in another process
def test_nobody_enters_until_the_service_has_fitted_each_method(client, folder, small):
    assert begin(client, {"method": "current"}, {"method": "content"})["state"] == "preparing"
    assert client.ids(learner="L1")
    client.until(lambda status: status["refit"] and status["refit"]["state"] == "done")
    assert [client.ask("experiment")[name] for name in ("state", "learners")] == ["running", 0]
    learner = member(coursewise.load(folder), "content")
    assert client.ids(learner=learner) == ids(coursewise.fit(small, method="content"), learner)


def test_an_arms_rules_add_to_the_requests_and_outlast_the_courses_that_they_name(client, folder, saved):
    client.put("/api/course", json=NEW | {"campus": "North"})
    rules = {"exclude": ["NEW 1", "MATH 101"], "boost": {"NEW 1": 2}, "where": {"category": "Mathematics"}}
    begin(client, {"name": "a", "rules": rules}, {"name": "b", "rules": rules})
    client.delete("/api/course/changes", params={"course": "NEW 1"})
    both = {"exclude": ["MATH 101", "MATH 100"], "where": {"category": "Mathematics", "level": "Beginner"}}
    expected = ids(coursewise.load(saved), "nobody", **both)
    assert expected
    assert client.ids(learner="nobody", exclude="MATH 100", where="level=Beginner") == expected


def test_a_learner_who_gets_nothing_sees_a_whole_page(client, folder):
    begin(client, {"method": "nothing"}, {"method": "current"})
    model = coursewise.load(folder)
    for arm, has_list in (("nothing", False), ("current", True)):
        page = client.get(f"/?{client.link(member(model, arm))}", headers={"Authorization": ""})
        assert page.status_code == 200
        assert ("data-course=" in page.text.partition('id="list"')[2]) is has_list
        assert ("Find your next course" in page.text) is not has_list
        assert "in the arm" not in page.text
        assert f"in the arm “{arm}”" in client.get("/", params={"learner": member(model, arm)}).text
    assert [arm["learners"] for arm in client.ask("experiment")["arms"]] == [1, 1]


@pytest.mark.parametrize(
    ("arms", "complaint"),
    [
        ([{}], "at least 2"),
        ([{}, {}], "same name"),
        ([{"share": 10}, {"method": "popular", "share": 10}], "adding up to 100"),
        ([{"share": 100}, {"method": "popular"}], "every arm a share"),
        ([{"share": 99.9}, {"method": "popular", "share": 0.1}], "at least 1%"),
        ([{}, {"method": "magic"}], "method"),
        ([{}, {"name": "a\x1fb"}], "name"),
        ([{}, {"name": "b", "rules": {"bost": {}}}], "bost"),
        ([{}, {"name": "b", "rules": {"boost": {"CS 1O1": 2}}}], "Did you mean 'CS 101'"),
        ([{}, {"name": "b", "rules": {"diversity": 2}}], "from 0 to 1"),
        ([{}, {"method": "nothing", "rules": {"diversity": 1}}], "no rules"),
    ],
)
def test_arms_that_make_no_sense_are_refused(reader, arms, complaint):
    response = reader.post("/api/experiments", json={"name": "trial", "arms": arms})
    assert response.status_code == 422
    assert complaint in response.json()["detail"]
    assert reader.get("/api/experiment").status_code == 404


def test_only_the_admin_sees_or_steers_experiments(start):
    client = start(public=True)
    begin(client, {"method": "popular"}, {"method": "current"})
    routes = [("GET", "experiments"), ("GET", "experiment"), ("GET", "experiment/chart"), ("POST", "experiments")]
    for method, route in [*routes, ("POST", "experiment/stop"), ("DELETE", "experiment")]:
        for key, query in ((f"Bearer {client.keys.read_key}", ""), ("", client.link("L1")), ("", "")):
            refused = client.request(method, f"/api/{route}?{query}", headers={"Authorization": key})
            assert refused.status_code in (401, 403)


def test_the_command_runs_an_experiment_from_start_to_end(command, folder, tmp_path):
    arms = tmp_path / "arms.json"
    arms.write_text(json.dumps([{"method": "popular"}, {"name": "varied", "rules": {"diversity": 0.5}}]))
    assert command("experiment", "start", folder, "first", "--arm", "nothing=10", "--arm", "current=90")[0] == 0
    assert "one runs at a time" in command("experiment", "start", folder, "second", "--arms", arms)[2]
    assert "Stop it first" in command("experiment", "delete", folder, "first")[2]
    assert "stopped too early" in command("experiment", "stop", folder)[1]
    assert "Choose another name" in command("experiment", "start", folder, "first", "--arms", arms)[2]
    assert command("experiment", "start", folder, "second", "--arms", arms)[0] == 0
    shown = json.loads(command("experiment", "results", folder, "first", "--json", "--chart", tmp_path / "a.svg")[1])
    assert [arm["share"] for arm in shown["arms"]] == [0.1, 0.9]
    assert (tmp_path / "a.svg").read_text().startswith("<svg")
    assert command("experiment", "delete", folder, "first")[0] == 0
    assert command("experiment", "list", folder)[1] == "second\n"
    assert "No experiment is named 'first'" in command("experiment", "results", folder, "first")[2]
