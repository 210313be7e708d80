import polars as pl
import pytest

from coursewise.errors import InputError
from coursewise.sample import sample_data


@pytest.fixture(scope="module")
def data():
    return sample_data()


def test_the_catalogue_is_complete_in_both_languages(data):
    courses = data.courses
    assert len(courses) > 100
    assert set(courses["language"].explode()) == {"English", "Chinese"}
    assert courses["description"].str.len_chars().min() > 20
    assert courses["hidden"].sum() == courses["available_until"].count() == 1


def test_a_seed_repeats_the_learners(data):
    assert sample_data().enrolments.equals(data.enrolments)
    assert not sample_data(40, seed=1).enrolments.equals(sample_data(40).enrolments)


def test_learners_have_times_and_a_mix_of_states(data):
    assert set(data.enrolments["learner_id"]) == {f"L{number}" for number in range(1, 1501)}
    assert set(data.enrolments["state"]) == {"viewed", "in_progress", "passed", "failed", "dropped"}
    assert not data.enrolments["timestamp"].has_nulls()


def test_learners_meet_each_requirement_before_they_enrol(data):
    for _, rows in data.enrolments.group_by("learner_id"):
        passed = set()
        for course, state in rows.select("course_id", "state").iter_rows():
            assert data.requirement(course).met_by(passed)
            assert passed.isdisjoint(data.requirement(course).barred_by)
            if state == "passed":
                passed.add(course)


def test_algebra_is_not_offered_after_calculus(blend):
    assert "MATH 100" in [one.course_id for one in blend.recommend(k=200)]
    assert "MATH 100" not in [one.course_id for one in blend.recommend(taken=["MATH 101"], k=200)]


def test_every_course_is_taken_but_only_while_it_is_on_offer(data):
    taken = data.enrolments.join(data.courses, on="course_id")
    assert set(taken["course_id"]) == set(data.courses.filter(~pl.col("hidden"))["course_id"])
    assert taken.filter(pl.col("timestamp") > pl.col("available_until")).is_empty()


@pytest.mark.parametrize("learners", [0, -1, 10**9])
def test_an_impossible_size_is_refused(learners):
    with pytest.raises(InputError, match="from 1 to"):
        sample_data(learners)
