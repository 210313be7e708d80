from contextlib import suppress
from datetime import datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coursewise.data.dataset import ENROLMENT_ORDER, ENROLMENT_SCHEMA
from coursewise.data.histories import index_enrolments
from coursewise.data.states import CODES, State
from coursewise.errors import InputError
from coursewise.ingest import merge_enrolments, read
from coursewise.ingest.shards import gather_shard, scatter_file


def states(options=None, **columns):
    count = len(next(iter(columns.values())))
    log = pl.DataFrame({"learner_id": [f"L{at:02}" for at in range(count)], "course_id": "A", **columns})
    enrolments = read(log, states=options).enrolments
    assert enrolments["completed"].equals(enrolments["state"] == "passed")
    return " ".join(enrolments["state"])


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"other": [1]}, "in_progress"),
        ({"status": ["Completed.", "IN-PROGRESS", "退课", None]}, "passed in_progress dropped in_progress"),
        ({"Training Status": ["Past Due", "Not Attempted", "No Show"]}, "in_progress in_progress dropped"),
        ({"event": ["view", "enrol", "dismiss"]}, "viewed in_progress dismissed"),
        ({"grade": ["A-", "d", "F", "W", "Pass", "I"]}, "passed passed failed dropped passed in_progress"),
        ({"成绩": ["60", "59,5", "优秀", "不及格"]}, "passed failed passed failed"),
        ({"completed": [True, False]}, "passed in_progress"),
        ({"completed_at": ["2025-01-31", None]}, "passed in_progress"),
        ({"status": ["completed", "active"], "grade": ["F", "B"]}, "failed passed"),
        ({"status": ["active", "viewed"], "grade": ["12", None], "completed": ["no", "no"]}, "in_progress viewed"),
        ({"status": ["enrolled"], "event": ["view"]}, "in_progress"),
    ],
)
def test_states(columns, expected):
    assert states(**columns) == expected


def test_an_unknown_value_names_the_option():
    with pytest.raises(InputError, match=r"column 'status', row 2: 'Bestanden'.*--state"):
        states(status=["passed", "Bestanden"])
    assert states({"bestanden": "passed", "Test": "ignore"}, status=["Bestanden", "test"]) == "passed"
    with pytest.raises(InputError, match="'done' is not one of"):
        states({"bestanden": "done"}, status=["Bestanden"])


def test_an_unknown_scale_needs_a_pass_mark():
    with pytest.raises(InputError, match="pass mark"):
        states(grade=[3.7, 0.7])
    assert states({"1+": "passed"}, grade=[3.7, 0.7]) == "passed failed"


def rows_of(rows):
    """From learner, course, state, day and rating."""
    rows = [
        (learner, course, state, state == "passed", day and datetime(2025, 1, day), None, rating, None)
        for learner, course, state, day, rating in rows
    ]
    return pl.DataFrame(rows, ENROLMENT_SCHEMA, orient="row")


@pytest.mark.parametrize(
    ("story", "state", "day"),
    [
        ("viewed in_progress passed viewed", "passed", 2),
        ("in_progress dropped viewed", "dropped", 1),
        ("failed in_progress", "in_progress", 1),
        ("passed failed dismissed", "passed", 1),
        ("dismissed viewed in_progress", "in_progress", 3),
        ("viewed viewed", "viewed", 1),
    ],
)
def test_which_row_wins(story, state, day):
    merged = merge_enrolments(rows_of(("L", "A", step, at, None) for at, step in enumerate(story.split(), 1)))
    assert merged.select("state", pl.col("timestamp").dt.day()).rows() == [(state, day)]


def test_a_merged_row_keeps_the_time_of_its_state():
    dropped = merge_enrolments(rows_of([("L", "A", "in_progress", 1, None), ("L", "A", "dropped", 5, None)]))
    assert dropped.select(pl.col("timestamp", "state_at").dt.day()).rows() == [(1, 5)]
    assert read(dropped).enrolments.equals(dropped)
    for day, state in ((3, "dropped"), (7, "in_progress")):
        assert (
            merge_enrolments(pl.concat([dropped, rows_of([("L", "A", "in_progress", day, None)])]))["state"][0] == state
        )


def test_the_latest_rating_stays():
    rows = rows_of(("L", "A", "in_progress", day, rating) for day, rating in [(1, 5), (2, 2), (3, None)])
    assert merge_enrolments(rows)["rating"].to_list() == [2]


ROW = st.tuples(
    st.sampled_from(["9", "10", "é"]),
    st.sampled_from("AB"),
    st.sampled_from([state.value for state in State]),
    st.sampled_from([None, 1, 2]),
    st.sampled_from([None, 1.0, 5.0]),
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(ROW, max_size=12).flatmap(lambda rows: st.tuples(st.just(rows), st.permutations(rows))))
def test_merging_ignores_the_order_of_rows(both):
    rows, shuffled = both
    merged = merge_enrolments(rows_of(rows))
    assert merged.schema == ENROLMENT_SCHEMA
    assert merged.equals(merge_enrolments(rows_of(shuffled)))
    assert merged.equals(merge_enrolments(merged)) and merged.equals(merged.sort(ENROLMENT_ORDER))
    assert sorted(merged.select("learner_id", "course_id").rows()) == sorted({row[:2] for row in rows})


def test_labels_ratings_and_roles(write):
    log = """user,course,label,rating,role
        a,A,1,"4,5",Student
        a,A,0,,
        a,B,0,,
        b,A,1,n/a,Engineer
        c,A,,,Teacher
        d,A,,,Observer"""
    data = read(write("log.csv", log), validation=write("held.csv", "user,course,label\nb,B,yes\na,B,0\nb,B,0"))
    assert data.enrolments.select("learner_id", "rating").rows() == [("a", 4.5), ("b", None)]
    assert data.not_taken.rows() == [("a", "B")]
    assert data.staff.rows() == [("c", "A")]
    assert data.validation.rows() == [("a", "B", False), ("b", "B", True)]


def test_most_rows_matching_no_course_shows_an_id_from_each_side():
    log = pl.DataFrame({"user": ["ada", "ada", "bo"], "course": ["7", "8", "009"]})
    with pytest.raises(InputError, match=r"2 of 3 rows match no course.*'7'.*'007'"):
        read(courses=pl.DataFrame({"id": ["007", "008", "009"]}), enrolments=log)


def test_more_than_a_few_unknown_courses_need_consent():
    courses = pl.DataFrame({"id": ["A"]})

    def log(unknown):
        return pl.DataFrame({"user": range(100), "course": ["gone"] * unknown + ["A"] * (100 - unknown)})

    assert len(read(courses=courses, enrolments=log(10)).enrolments) == 90
    with pytest.raises(InputError, match=r"11 of 100 rows match no course.*--drop-unknown-courses"):
        read(courses=courses, enrolments=log(11))
    assert len(read(courses=courses, enrolments=log(80), drop_unknown_courses=True).enrolments) == 20
    with pytest.raises(InputError, match="100 of 100"):
        read(courses=courses, enrolments=log(100), drop_unknown_courses=True)


@pytest.mark.parametrize(
    ("ratings", "liked_from", "disliked"),
    [
        ([1, 1, 1, 1], 4, 0),
        ([1, 2, 3, 3], 4, 0),
        ([1, 2, 3, 3], 2, 1),
        ([0, 1, 1, 0], 4, 0),
        ([0, 1, 1, 0], 1, 2),
        ([0, -1, 2, 5], 4, 1),
        ([-2, 0, 1, 2], 1, 2),
        ([2, None, None, None], 4, 1),
    ],
)
def test_only_a_true_low_rating_is_a_dislike(ratings, liked_from, disliked):
    data = read(pl.DataFrame({"user": "a", "course": list("ABCD"), "rating": ratings}))
    histories = index_enrolments(data.enrolments, data.courses["course_id"], liked_from)[1]
    assert (histories.states == CODES[State.DISLIKED]).sum() == disliked


def test_an_unusual_role_is_named_and_can_be_mapped():
    log = pl.DataFrame({"user": list("abcd"), "course": "A", "role": ["Coach", "Coach", "Nurse", "Tutor"]})
    assert "'Coach' (rows: 2), 'Nurse' (rows: 1)" in read(log).report.notes[-1]
    data = read(log, roles={"coach": "staff", "Nurse": "ignore", "tutor": "learner"})
    assert (data.enrolments["learner_id"].to_list(), data.staff["learner_id"].to_list()) == (["d"], ["a", "b"])
    with pytest.raises(InputError, match="--role: 'boss' is not one of"):
        read(log, roles={"coach": "boss"})


def test_a_deleted_row_is_no_enrolment():
    assert states(is_deleted=[1, 0, None]) == "in_progress in_progress"


def test_a_transcript_may_name_courses_by_code():
    courses = pl.DataFrame({"id": [1, 2], "Course Code": ["CS 1", "CS 2"]})
    data = read(courses=courses, enrolments=pl.DataFrame({"user": ["a"], "Course Code": ["CS 2"]}))
    assert data.enrolments["course_id"].to_list() == ["2"]


def test_a_shard_is_checked_as_a_whole_log_is(tmp_path):
    log = pl.DataFrame(
        {"who": [2, 1, 1, 1], "course_id": ["A", "B", "B", "gone"], "status": ["done", "x", "view", "x"]}
    )
    log.write_parquet(tmp_path / "part-0.parquet")
    options = {"columns": {"learner_id": "who"}, "states": {"x": "dropped"}}
    data = read(courses=pl.DataFrame({"course_id": ["A", "B"]}), enrolments=tmp_path, **options)
    assert data.enrolments["state"].to_list() == ["dropped", "passed"]
    notes, *parts = scatter_file(tmp_path / "part-0.parquet", data.courses, 3, options)
    shards = pl.concat(gather_shard(data.courses, part).enrolments for part in parts)
    assert shards.sort("learner_id").equals(data.enrolments)
    assert "not in the catalogue" in notes[0]


@pytest.mark.parametrize("cells", [[None], [True], [1e300], [["a"]], [{"a": 1}], [b"\xff"], ["9" * 400]], ids=range(7))
def test_a_column_of_any_type_is_read_or_refused(cells):
    for name in ("title", "timestamp", "term", "status", "grade", "rating", "label", "role"):
        with suppress(InputError):
            assert len(read(pl.DataFrame({"learner_id": "L", "course_id": "A", name: cells})).courses) == 1


@pytest.mark.parametrize("ended", [{"status": "completed"}, {"completed": "yes"}, {"completed_at": "2025-01-31"}])
def test_a_withdrawal_on_a_closed_record_is_no_pass(ended):
    assert states(grade=["W", "F", "B", None], **ended) == "dropped failed passed passed"


@pytest.mark.parametrize("missing", ["NULL", "null", "\\N", "#N/A", "NaN"])
def test_rows_with_a_databases_missing_id_do_not_become_one_learner(missing):
    data = read(pl.DataFrame({"learner_id": [missing, missing, "NA", "Nan"], "course_id": ["A", "B", "A", "B"]}))
    assert data.enrolments["learner_id"].to_list() == ["NA", "Nan"]
    assert "no learner_id" in " ".join(data.report.full())


def test_ratings_that_are_all_1_are_left_out_despite_blanks():
    data = read(pl.DataFrame({"user": "a", "course": list("ABCD"), "rating": [None, 1, 1, 1]}))
    assert data.enrolments["rating"].count() == 0


def test_a_training_portals_transcript_report_needs_no_options():
    headers = ["Employee No", "Employee Name", "Training Title", "Transcript Status", "Assigned Date", "Due Date"]
    row = ("1001", "A name", "Fire Safety", "Completed", "2026-03-14", "2026-04-01")
    enrolments = read(pl.DataFrame([row], headers, orient="row")).enrolments
    assert enrolments.select("learner_id", "course_id", "state", "timestamp").rows() == [
        ("1001", "Fire Safety", "passed", datetime(2026, 3, 14))
    ]
