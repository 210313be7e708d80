from dataclasses import replace
from datetime import datetime, timedelta, timezone

import numpy as np
import polars as pl
import pytest

import coursewise
from coursewise.errors import InputError
from coursewise.evaluation import hold_out
from coursewise.sample import sample_data

PAIR = ["learner_id", "course_id"]
CUT = datetime(2024, 10, 1)


@pytest.fixture(scope="module")
def data():
    return sample_data(600)


def with_log(data, log, **tables):
    return coursewise.read(courses=data.courses, enrolments=log, **tables)


def pairs_of(table):
    return set(table.select(PAIR).iter_rows())


@pytest.mark.parametrize(("order", "split"), [("timestamp", "time"), ("position", "last"), (None, "random")])
def test_the_soundest_split_is_chosen_and_shares_no_pair(data, order, split):
    log = data.enrolments.with_columns(position=pl.int_range(pl.len()).over("learner_id"))
    holdout = hold_out(with_log(data, log.select(*PAIR, *filter(None, [order]))))
    assert holdout.split == split
    assert pairs_of(holdout.wanted) | pairs_of(holdout.train.enrolments) == pairs_of(log)
    assert not pairs_of(holdout.wanted) & pairs_of(holdout.train.enrolments)


def test_a_cut_that_tests_only_newcomers_gives_way_to_the_last_course(data):
    late = pl.col("learner_id").str.len_chars() <= 3
    moved = pl.col("timestamp") + pl.when(late).then(timedelta(days=1000)).otherwise(timedelta(0))
    assert hold_out(with_log(data, data.enrolments.select(*PAIR, moved))).split == "last"


def test_changing_the_test_period_leaves_the_fitted_model_unchanged(data):
    log = data.enrolments.select(*PAIR, "timestamp", "rating", status=pl.col("state").cast(pl.String))
    earlier, later = log.filter(pl.col("timestamp") < CUT), log.filter(pl.col("timestamp") >= CUT)
    started = earlier.with_columns(pl.col("status").replace(["passed", "failed", "dropped"], "in_progress"))
    outcomes = started.filter(status="in_progress").with_columns(
        timestamp=CUT, status=pl.lit("dropped"), rating=pl.lit(1, pl.Float32)
    )
    others = later.with_columns(pl.col("course_id").shuffle(0)).join(earlier, on=PAIR, how="anti")
    labelled = others.select(*PAIR, label=pl.int_range(pl.len()) % 2)
    versions = [
        with_log(data, pl.concat([started, later])),
        with_log(data, pl.concat([started, outcomes, others.head(200)]), validation=labelled),
    ]
    holdouts = [hold_out(version, cut=CUT) for version in versions]
    assert pairs_of(holdouts[0].wanted) != pairs_of(holdouts[1].wanted)
    for table in ("courses", "enrolments", "not_taken", "validation"):
        assert getattr(holdouts[0].train, table).equals(getattr(holdouts[1].train, table))
    first, second = (coursewise.fit(holdout.train) for holdout in holdouts)
    learners = log["learner_id"].unique(maintain_order=True)
    assert first.summary.method == "blend"
    assert first.recommend_many(learners).equals(second.recommend_many(learners))


def test_rows_without_a_time_do_not_cross_a_cut(data):
    blanked = pl.when(pl.int_range(pl.len()) % 50 > 0).then("timestamp")
    timed = with_log(data, data.enrolments.select(*PAIR, blanked))
    holdout = hold_out(replace(timed, not_taken=pl.DataFrame({"learner_id": ["L1"], "course_id": ["AI 430"]})))
    assert holdout.split == "time"
    assert not holdout.train.enrolments["timestamp"].has_nulls()
    assert holdout.train.not_taken.is_empty()
    assert f"no time: {timed.enrolments['timestamp'].null_count()}." in " ".join(holdout.notes)


@pytest.mark.parametrize(("cut", "offered"), [(datetime(2023, 9, 1), True), (CUT, False)])
def test_a_course_that_has_since_ended_is_offered_if_it_was_open_at_the_cut(data, cut, offered):
    holdout = hold_out(data, cut=cut)
    lists = coursewise.fit(holdout.train, "popular").recommend_many(["new"], k=200)
    assert ("CS 125" in lists["course_id"]) == ("CS 125" in holdout.wanted["course_id"]) == offered


def test_rows_that_cannot_be_found_are_counted(data):
    courses = data.courses.with_columns(hidden=pl.col("course_id") == "CS 101")
    rating = pl.when(pl.col("course_id") == "MATH 101").then(1).otherwise(5).cast(pl.Float32)
    holdout = hold_out(replace(data, courses=courses, enrolments=data.enrolments.with_columns(rating=rating)), cut=CUT)
    later = data.enrolments.filter(pl.col("timestamp") >= CUT)
    hidden, disliked = (len(later.filter(course_id=course)) for course in ("CS 101", "MATH 101"))
    assert len(holdout.wanted) == len(later) - hidden - disliked
    assert f"had ended: {hidden}." in " ".join(holdout.notes)
    assert f"rated low: {disliked}." in " ".join(holdout.notes)


@pytest.mark.parametrize("split", ["time", "last", "random"])
def test_courses_that_the_rules_keep_out_of_every_list_are_counted(data, split):
    [comparison] = coursewise.evaluate(data, ["popular"], k=100, split=split).comparisons
    holdout = hold_out(data, split)
    found = comparison.measures["Precision@100"]["popular"].mean * 100 * comparison.standing.count
    assert round(found) == len(holdout.wanted) - holdout.out_of_reach
    assert (f"already covered: {holdout.out_of_reach}." in " ".join(comparison.notes)) == (holdout.out_of_reach > 0)


def test_a_random_split_does_not_itself_put_courses_out_of_reach(data):
    holdout = hold_out(data, "random")
    assert holdout.out_of_reach < 0.02 * len(holdout.wanted)


def test_a_hidden_course_loses_its_labels_of_0_with_its_labels_of_1(data):
    log = data.enrolments.select(*PAIR, label=np.random.default_rng(0).integers(2, size=len(data.enrolments)))
    shown = with_log(data, log)
    hidden = replace(shown, courses=shown.courses.with_columns(hidden=pl.col("course_id") == "CS 101"))
    assert "CS 101" in hold_out(shown).unwanted["course_id"]
    assert "CS 101" not in hold_out(hidden).unwanted["course_id"]


def test_held_out_labels_reach_neither_the_fit_nor_its_validation(data):
    log = data.enrolments.select(*PAIR, label=np.random.default_rng(0).integers(2, size=len(data.enrolments)))
    holdout = hold_out(with_log(data, log, validation=log))
    held = pairs_of(holdout.wanted) | pairs_of(holdout.unwanted)
    assert len(holdout.unwanted) > 100
    for table in (holdout.train.enrolments, holdout.train.not_taken, holdout.train.validation):
        assert len(table)
        assert not held & pairs_of(table)


def test_the_length_of_a_history_does_not_tell_a_held_out_label():
    rows = [(one, course, course % 2) for one in range(3000) for course in range(2 * (2 + one % 8))]
    holdout = hold_out(coursewise.read(enrolments=pl.DataFrame(rows, [*PAIR, "label"], orient="row")))
    lengths = holdout.train.enrolments.group_by("learner_id").len()
    ones, zeros = (pairs.join(lengths, on="learner_id")["len"].mean() for pairs in (holdout.wanted, holdout.unwanted))
    assert ones == pytest.approx(zeros, abs=0.2)


def test_a_cut_with_a_zone_is_the_same_moment(data):
    zoned = datetime(2024, 10, 1, 8, tzinfo=timezone(timedelta(hours=8)))
    assert hold_out(data, cut=zoned).design == hold_out(data, cut=CUT).design


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "tiem"}, "Did you mean 'time'"),
        ({"cut": datetime(2030, 1, 1)}, "each side of the cut"),
        ({"cut": datetime(2000, 1, 1)}, "each side of the cut"),
        ({"cut": CUT, "split": "last"}, "Leave out one"),
    ],
)
def test_an_impossible_split_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        hold_out(data, **options)


def test_a_cut_may_be_a_date_but_not_text(data):
    assert hold_out(data, cut=CUT.date()).design == hold_out(data, cut=CUT).design
    with pytest.raises(InputError, match="date or a datetime"):
        hold_out(data, cut="2024-10-01")
