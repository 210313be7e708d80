import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coursewise.data.dataset import ENROLMENT_SCHEMA
from coursewise.data.histories import index_enrolments
from coursewise.data.states import MEANINGS, State
from coursewise.service.events import Event, enrolments_after, states_after

COURSES = ["A", "B"]


def events_of(*happenings):
    """From (course, kind) or (course, kind, rating), a second apart from 100 on."""
    return [
        Event("L", str(second), course, kind, rating[0] if rating else None, second, second)
        for second, (course, kind, *rating) in enumerate(happenings, start=100)
    ]


def history_in(enrolments):
    _, histories = index_enrolments(enrolments, pl.Series(COURSES))
    return {COURSES[row]: list(State)[code] for row, code in zip(histories.courses, histories.states, strict=True)}


@pytest.mark.parametrize(
    ("known", "happenings", "expected"),
    [
        (None, [("enrol",), ("view",)], "in_progress"),
        (None, [("enrol",), ("drop",)], "dropped"),
        (None, [("not_interested",), ("enrol",)], "in_progress"),
        (None, [("rate", 5)], "in_progress"),
        (None, [("complete",), ("rate", 1)], "disliked"),
        ("passed", [("drop",), ("not_interested",)], "passed"),
        ("failed", [("enrol",)], "in_progress"),
        ("dropped", [("rate", 5)], "dropped"),
        ("dropped", [("rate", 1)], "dismissed"),
        ("disliked", [("complete",)], "disliked"),
        ("disliked", [("rate", 5)], "in_progress"),
        ("teaching", [("view",), ("drop",)], "teaching"),
    ],
)
def test_what_events_make_of_a_state(known, happenings, expected):
    events = events_of(*(("A", *happening) for happening in happenings))
    assert states_after({"A": State(known)} if known else {}, events, COURSES, 0, 4) == {"A": expected}


def test_an_export_outranks_the_events_before_its_end_but_loses_none():
    events = events_of(("A", "enrol"), ("B", "not_interested"), ("gone", "enrol"))
    assert states_after({"A": State.FAILED}, events, COURSES, 200, 4) == {"A": "failed", "B": "dismissed"}
    assert states_after({"A": State.FAILED}, events, COURSES, 50, 4) == {"A": "in_progress", "B": "dismissed"}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    known=st.sampled_from(["viewed", "in_progress", "passed", "failed", "dropped", "dismissed"]),
    happenings=st.lists(
        st.tuples(st.sampled_from(COURSES), st.sampled_from(["view", "enrol", "complete", "drop", "not_interested"]))
        | st.tuples(st.sampled_from(COURSES), st.just("rate"), st.sampled_from([1.0, 5.0])),
        max_size=6,
    ),
    exported=st.sampled_from([0, 102, 200]),
)
def test_a_refit_and_a_replay_on_it_agree_with_the_live_answer(known, happenings, exported):
    table = pl.DataFrame([{"learner_id": "L", "course_id": "A", "state": known, "completed": False}], ENROLMENT_SCHEMA)
    events = events_of(*happenings)
    live = history_in(table) | states_after(history_in(table), events, COURSES, exported, 4)
    refitted = enrolments_after(table, events, COURSES, exported)
    assert history_in(refitted) == live
    assert enrolments_after(refitted, events, COURSES, exported).equals(refitted)
    replayed = states_after(history_in(refitted), events, COURSES, exported, 4)
    assert all(MEANINGS[state] == MEANINGS[live[course]] for course, state in replayed.items())


def test_events_follow_the_order_that_the_log_has():
    row = {"learner_id": "L", "course_id": "B", "state": "passed", "completed": True, "position": 7}
    merged = enrolments_after(pl.DataFrame([row], ENROLMENT_SCHEMA), events_of(("A", "enrol")), COURSES, 0)
    assert merged.select("course_id", "position", "timestamp").rows() == [("B", 7, None), ("A", 8, None)]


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
    for course in ({"course_id": "X", "teacher_email": "a@example.org"}, {"course_id": "\x1fX"}):
        assert client.put("/api/course", json=course).status_code == 422
    assert client.ask("status")["changed_courses"] == 0
