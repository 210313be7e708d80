from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coursewise
from coursewise.data.ids import clean_id
from coursewise.model import Model
from coursewise.record.events import Event, ExportTimes
from coursewise.record.fitting import with_learners
from coursewise.record.record import Entries, Record

COURSES = pl.DataFrame({"course_id": ["CS 101", "CS 201"], "prerequisites": ["", "CS 101"]})
OTHERS = [{"learner_id": f"other {n}", "course_id": "CS 201"} for n in range(20)]


def exported(*rows):
    """A model whose export has these rows for the learner L in CS 101."""
    rows = [{"learner_id": "L", "course_id": "CS 101"} | row for row in rows]
    return coursewise.fit(coursewise.read(courses=COURSES, enrolments=pl.DataFrame([*rows, *OTHERS])), "popular")


def state_in(folder):
    return coursewise.load(folder).history("L").get("CS 101")


@pytest.fixture
def served(folder, start):
    def serving(*rows):
        exported(*rows).save(folder)
        return start()

    return serving


@pytest.mark.parametrize(
    ("row", "events", "expected"),
    [
        (None, ["enrol", "view"], "in_progress"),
        (None, ["enrol", "drop"], "dropped"),
        (None, ["not_interested", "enrol"], "in_progress"),
        (None, [5], "in_progress"),
        (None, ["complete", 1], "disliked"),
        ({"status": "passed"}, ["drop", "not_interested"], "passed"),
        ({"status": "failed"}, ["enrol"], "in_progress"),
        ({"status": "dropped"}, [5], "dropped"),
        ({"status": "dropped"}, [1], "dismissed"),
        ({"status": "passed", "rating": 2}, [5], "passed"),
        ({"role": "teacher"}, ["view", "drop"], "teaching"),
        ({"timestamp": "2052-09-01"}, ["drop"], "dropped"),
    ],
)
def test_an_event_is_later_than_the_export_that_it_finds(row, events, expected):
    model = exported(*filter(None, [row]))
    happenings = [("rate", event) if isinstance(event, int) else (event, None) for event in events]
    assert with_events(model, [("CS 101", *happening) for happening in happenings]).history("L") == {"CS 101": expected}


def with_events(model, happenings, arrived=1.7e9):
    """From (course, kind, rating), a second apart from 1.8e9 on."""
    events = [Event("L", str(at), *happening, 1.8e9 + at, 1.8e9 + at) for at, happening in enumerate(happenings)]
    export = replace(model.record.export, times=ExportTimes(arrived, 0))
    return Model(Record(export, Entries("salt", events={"L": events})), model.fitted)


@pytest.mark.parametrize("when", [{"term": "Fall 2024"}, {}])
def test_a_later_exports_grade_ends_an_enrolment_and_an_unchanged_one_spares_a_retake(served, folder, when):
    client = served()
    client.tell("L", "CS 101", "enrol")
    assert client.ids(learner="L") == ["CS 201"]
    exported({"grade": "F"} | when).save(folder)
    client.swap()
    assert (state_in(folder), client.ids(learner="L")) == ("failed", ["CS 101"])
    client.tell("L", "CS 101", "enrol")
    exported({"grade": "F"} | when).save(folder)
    assert state_in(folder) == "in_progress"


def test_a_retake_that_fails_again_has_failed(served, folder):
    client = served({"grade": "F"})
    client.tell("L", "CS 101", "enrol")
    for status in ("in_progress", "failed"):
        exported({"status": status}).save(folder)
        client.swap()
        assert state_in(folder) == status


def test_a_rating_that_is_exported_again_leaves_a_newer_one(served, folder):
    served({"rating": 5}).tell("L", "CS 101", "rate", rating=1)
    exported({"status": "passed", "rating": 5}).save(folder)
    assert state_in(folder) == "disliked"


def test_a_later_exports_rating_wins(served, folder):
    served({"status": "passed"}).tell("L", "CS 101", "rate", rating=1)
    assert state_in(folder) == "disliked"
    exported({"status": "passed", "rating": 5}).save(folder)
    assert state_in(folder) == "passed"


def test_an_event_counts_by_its_timestamp_against_the_day_of_the_outcome(served, folder):
    client = served(
        {"status": "enrolled", "timestamp": "2018-09-01"}, {"status": "withdrawn", "timestamp": "2021-03-01"}
    )
    client.tell("L", "CS 101", "enrol", timestamp="2019-01-01T00:00Z")
    assert state_in(folder) == "dropped"
    client.tell("L", "CS 101", "enrol", timestamp="2022-01-01T00:00Z")
    assert state_in(folder) == "in_progress"


def test_an_export_made_before_a_drop_does_not_undo_it(served, folder):
    client = served()
    client.tell("L", "CS 101", "drop")
    exported({"timestamp": "2024-09-01"}).save(folder)
    assert state_in(folder) == "dropped"


@pytest.fixture(scope="module")
def model_by_state():
    states = ["viewed", "in_progress", "passed", "failed", "dropped", "dismissed"]
    return [exported({"status": state}) for state in states]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    known=st.integers(0, 5),
    happenings=st.lists(
        st.tuples(
            st.sampled_from(["CS 101", "CS 201", "gone"]),
            st.sampled_from(["view", "enrol", "complete", "drop", "not_interested", "restore"]),
            st.none(),
        )
        | st.tuples(st.sampled_from(["CS 101", "CS 201"]), st.just("rate"), st.sampled_from([1.0, 5.0])),
        max_size=6,
    ),
    arrived=st.sampled_from([1.7e9, 1.8e9 + 2, 1.9e9]),
)
def test_the_tables_of_a_refit_agree_with_the_live_answer(model_by_state, known, happenings, arrived):
    model = with_events(model_by_state[known], happenings, arrived)
    from_tables = Model(Record(model.record.export), with_learners(model.fitted, model.data, 4))
    assert from_tables.history("L") == model.history("L")
    assert from_tables.learner_ids.equals(model.learner_ids)


def test_events_follow_the_order_that_the_log_has():
    model = with_events(exported({"position": 7}), [("CS 201", "enrol", None)])
    rows = model.data.enrolments.filter(learner_id="L")
    assert rows["course_id"].to_list() == list(model.history("L")) == ["CS 101", "CS 201"]
    assert rows["timestamp"].count() == 0


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text("ae\u0301é 学\xa0\u200b\ufeff\t\u3000", max_size=6))
def test_a_request_spells_an_id_as_the_reader_does(middle):
    typed = f"\ufeff L{middle}"
    data = coursewise.read(enrolments=pl.DataFrame({"learner_id": [typed], "course_id": ["A"]}))
    assert data.enrolments["learner_id"].item() == clean_id(typed)


def test_an_event_shapes_the_next_answer_of_every_worker(start, database):
    one, other = start(database=database), start(database=database)
    starters = one.ids(learner="new")
    one.tell("new", "CS 101", "complete")
    assert other.ids(learner="new") == other.ids(taken=["CS 101"]) != starters
    for kind, more in [("enrol", {}), ("not_interested", {}), ("rate", {"rating": 1})]:
        first = other.ids(learner="new")[0]
        other.tell("new", first, kind, **more)
        assert first not in one.ids(learner="new", k=100)
    assert "CS 101" in one.ask("path", goal="AI 420", learner="new")["rests_on"]


def test_a_retry_counts_once_and_cannot_undo_what_followed(client):
    assert client.tell("new", "CS 101", "enrol", id="1") == {"stored": 1, "repeated": 0, "ignored": 0}
    client.tell("new", "CS 101", "drop", id="2")
    assert client.tell("new", "CS 101", "enrol", id="1") == {"stored": 0, "repeated": 1, "ignored": 0}
    assert client.ids(learner="new", only=["CS 101"]) == ["CS 101"]
    assert [client.tell("new", "AI 100", "enrol", timestamp="2025-01-01T10:00Z")["stored"] for _ in "12"] == [1, 0]


def test_events_that_arrive_out_of_order_count_by_their_times(client):
    client.tell("new", "CS 101", "drop", timestamp="2025-01-01T10:00")
    client.tell("new", "CS 101", "enrol", timestamp="2025-01-01T17:00+08:00")
    assert client.ids(learner="new", only=["CS 101"]) == ["CS 101"]


def test_a_batch_is_stored_whole_or_not_at_all(client):
    good = {"learner": "new", "course": "CS 101", "type": "enrol"}
    for bad, hint in [({"course": "CS 1O1"}, "Event 1"), ({"type": "rate"}, "rating"), ({"type": "like"}, "enrol")]:
        response = client.post("/api/events", json=[good, good | bad])
        assert (response.status_code, hint in response.json()["detail"]) == (422, True)
    assert client.ask("status")["events"] == 0


def test_a_course_is_added_changed_and_hidden_on_every_worker_at_once(start, database):
    one, other = start(database=database), start(database=database)
    one.put("/api/course", json={"course_id": "BEE 1", "title": "Beekeeping", "category": ["Farming"]})
    assert other.ids("search", q="beekeeping") == other.ids(where=["category=Farming"]) == ["BEE 1"]
    other.put("/api/course", json={"course_id": "BEE 1", "hidden": True})
    for worker in (one, start(database=database)):
        assert worker.ids("search", q="beekeeping") == []
        assert worker.ask("course", course="BEE 1")["title"] == "Beekeeping"
    one.put("/api/course", json={"course_id": "AI 301", "title": "Renamed"})
    assert other.ask("course", course="AI 301")["title"] == "Renamed"
    one.delete("/api/course/changes", params={"course": "AI 301"})
    assert other.ask("course", course="AI 301")["title"] == "Machine Learning"


def test_a_new_courses_id_is_spelt_as_in_an_export(client):
    assert client.put("/api/course", json={"course_id": " 7.0"}).json()["course_id"] == "7"


def test_a_course_can_be_given_an_end(client):
    for end, offered in [("9999-12-31T23:59-05:00", ["AI 100"]), ("2001-01-01T00:00Z", []), (None, ["AI 100"])]:
        assert client.put("/api/course", json={"course_id": "AI 100", "available_until": end}).status_code == 200
        assert client.ids(only=["AI 100"]) == offered


def test_a_course_that_cannot_be_used_is_not_stored(client):
    for course in ({"course_id": "X", "teacher_email": "a@example.org"}, {"course_id": "\x1fX"}, {"course_id": "NULL"}):
        assert client.put("/api/course", json=course).status_code == 422
    assert client.ask("status")["changed_courses"] == 0
