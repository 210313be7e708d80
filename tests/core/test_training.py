from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import coursewise
from coursewise import progress
from coursewise.data.histories import index_enrolments
from coursewise.methods.linear import Penalty, solve_regressions
from coursewise.signals.pairs import DECAY, sum_pairs
from coursewise.signals.recent import recent_histories
from coursewise.signals.sums import sum_log, tally_log
from coursewise.training import calibrating
from coursewise.training.blend import FEWEST_AHEAD
from coursewise.training.network import backpropagate


def random_histories(seed, learners=60, courses=12):
    """With steps of several courses, and views among the enrolments."""
    random = np.random.default_rng(seed)
    rows = [
        (f"L{learner}", f"C{course:04}", int(random.integers(4)), random.choice(["viewed", "passed"]))
        for learner in range(learners)
        for course in random.choice(courses, random.integers(1, 8), replace=False)
    ]
    enrolments = pl.DataFrame(rows, ["learner_id", "course_id", "position", "status"], orient="row")
    data = coursewise.read(enrolments=enrolments)
    return index_enrolments(data.enrolments, data.courses["course_id"])[1], len(data.courses)


@pytest.mark.parametrize("seed", range(3))
def test_the_regressions_equal_their_dense_definitions(seed):
    histories, count = random_histories(seed, learners=150)
    parts = np.zeros((3, len(histories), count, count))
    for learner in range(len(histories)):
        together, prefixes, cross = parts[:, learner]
        one = histories.between(learner, learner + 1)
        weight, prefix = len(one.courses) ** -0.25, np.zeros(count)
        whole = np.bincount(one.courses, one.evidence, count)
        together += weight**2 * np.outer(whole, whole)
        for step in np.unique(one.steps):
            taken = np.bincount(one.courses, one.evidence * (one.steps == step), count)
            prefixes += weight * np.outer(prefix, prefix)
            cross += weight * np.outer(prefix, taken)
            prefix = DECAY * prefix + taken
    together, prefixes, cross = parts.sum(axis=1) - parts.max(axis=1)  # for privacy, without the largest parts
    inverse = np.linalg.inv(together + np.diag(3 + np.diag(together)))
    ease = -inverse / np.diag(inverse)
    ridge = np.linalg.solve(prefixes + np.diag(5 + 0.3 * np.diag(prefixes)), cross)

    [solved] = solve_regressions(sum_pairs(recent_histories(histories), count), [Penalty(3, 1, 5, 0.3)])
    for links, expected in zip(solved, (ease, ridge), strict=True):
        np.fill_diagonal(expected, 0)
        np.testing.assert_allclose(links.to_scipy(count).toarray(), expected, atol=5e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_sums_of_shards_add_up(seed):
    histories, count = random_histories(seed, courses=100)
    one, other = (tally_log(histories.between(*ends), count, np.nan) for ends in ((0, 25), (25, 60)))
    added, whole = (one + other).sums(), sum_log(histories, count, np.nan)
    pairs = zip([*added.pairs, *added.courses.values()], [*whole.pairs, *whole.courses.values()], strict=True)
    for part, expected in pairs:
        np.testing.assert_allclose(part, expected, rtol=1e-5)


@pytest.mark.parametrize("starts", [np.arange(10), np.array([0, 4, 9])])
def test_the_rankers_gradient_matches_finite_differences(starts):
    random = np.random.default_rng(0)
    layers = [random.normal(size=shape) for shape in [(4, 4), (3, 5), (1, 4), (1, 4)]]
    inputs, labels = random.normal(size=(9, 3)), np.isin(np.arange(9), [1, 5, 6])

    def loss():
        first, second, head, direct = (lambda x, w=w: x @ w[:, :-1].T + w[:, -1] for w in layers)
        scores = (head(second(first(inputs).clip(0)).clip(0)) + direct(inputs)).ravel()
        if len(starts) == 10:
            return np.mean(np.logaddexp(0, scores) - labels * scores)
        lists = zip(np.split(scores, [4]), np.split(labels, [4]), strict=True)
        return np.mean([np.logaddexp.reduce(part) - part[wanted].mean() for part, wanted in lists])

    slopes = backpropagate(layers, inputs, labels, starts)
    for layer, slope in zip(layers, slopes, strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slope[place], abs=1e-4)
            layer[place] -= 1e-7


def test_the_summary_sets_the_method_against_popularity_on_held_out_courses(blend, sample):
    figures, popular = blend.summary.validation, coursewise.fit(sample, "popular").summary.validation
    assert 1 > figures["hit_rate"] > figures["popular_hit_rate"] > 0 and figures["learners"] > 100
    assert popular["hit_rate"] == popular["popular_hit_rate"]


@pytest.mark.parametrize(("method", "work"), [("linear", "Solving for course weights"), ("kgmrm", "Training KGMRM")])
def test_calibrating_takes_no_second_fit_of_a_large_log(sample, monkeypatch, method, work):
    monkeypatch.setattr(calibrating, "MOST_LEARNERS", 20)  # as few of this log as the usual number are of a large one
    stages, silent = [], progress.display.get()
    token = progress.display.set(lambda name, total: stages.append(name) or silent(name, total))
    try:
        coursewise.fit(sample, method, settings={"kgmrm": {"epochs": 1}})
    finally:
        progress.display.reset(token)
    assert stages.count(work) == 1


def test_a_new_course_competes_in_ordinary_lists(sample):
    without = replace(sample, enrolments=sample.enrolments.filter(pl.col("course_id") != "CS 201"))
    model = coursewise.fit(without)
    assert "CS 201" in [result.course_id for result in model.recommend(taken=["CS 101", "CS 150"], k=15)]


def test_too_little_data_falls_back_and_says_so(sample, caplog):
    few = coursewise.fit(replace(sample, enrolments=sample.enrolments.head(60)))
    none = coursewise.fit(replace(sample, enrolments=sample.enrolments.clear()))
    assert (few.summary.method, none.summary.method) == ("linear", "content")
    assert "too few enrolments" in caplog.text
    assert "course content alone" in caplog.text


def test_a_refit_with_the_found_settings_gives_the_same_model(blend, sample):
    assert blend.settings.penalty is not None
    assert coursewise.fit(sample, settings=blend.settings).recommend_many().equals(blend.recommend_many())


def test_the_starter_list_is_what_is_popular_now():
    rows = [(f"old{n}", "A", "2020-01-01") for n in range(50)] + [(f"new{n}", "B", "2024-01-01") for n in range(10)]
    data = coursewise.read(enrolments=pl.DataFrame(rows, ["learner_id", "course_id", "timestamp"], orient="row"))
    assert [result.course_id for result in coursewise.fit(data).recommend()] == ["B", "A"]


def test_bad_settings_are_named(sample):
    with pytest.raises(coursewise.InputError, match=r"method: .*'linear'"):
        coursewise.fit(sample, "magic")
    with pytest.raises(coursewise.InputError, match=r"fusion\.alhpa"):
        coursewise.fit(sample, settings={"fusion": {"alhpa": 1}})


def test_a_tiny_log_trains_no_ranker_however_many_folds_it_has():
    rows = [
        (f"u{learner}", f"{'ab'[learner % 2]}{(learner // 2 + step) % 6}") for learner in range(24) for step in range(3)
    ]
    model = coursewise.fit(coursewise.read(enrolments=pl.DataFrame(rows, ["learner_id", "course_id"], orient="row")))
    assert model.summary.method == "linear"
    assert {one.course_id[0] for one in model.recommend("u1", k=3)} == {"b"}


def returning_learners(count):
    """After a short break a learner goes on to the next course, and after a long one to the course in vogue."""
    random, rows = np.random.default_rng(0), []
    for learner in range(count):
        course, day = int(random.integers(20)), int(random.integers(300))
        rows.append((f"L{learner}", f"C{course}", day))
        rows.append((f"L{learner}", *((f"C{(course + 1) % 20}", day + 20) if learner % 2 else ("Vogue", day + 120))))
    log = pl.DataFrame(rows, ["learner_id", "course_id", "day"], orient="row").filter(pl.col("day") < 300)
    log = log.with_columns(timestamp=pl.date(2024, 1, 1) + pl.duration(days="day"))
    return log.drop("day"), log.filter(pl.len().over("learner_id") == 1)


@pytest.mark.parametrize(("count", "heeded"), [(5 * FEWEST_AHEAD, True), (FEWEST_AHEAD // 2, False)])
def test_the_time_that_a_learner_has_been_away_counts_if_enough_have_come_back(count, heeded):
    log, waiting = returning_learners(count)
    model = coursewise.fit(coursewise.read(enrolments=log))
    firsts = waiting.join(model.recommend_many(waiting["learner_id"], k=1), on="learner_id", suffix="_next")
    just_left, long_away = firsts.filter(pl.col("day") > 290), firsts.filter(pl.col("day").is_between(185, 210))
    in_vogue = [(some["course_id_next"] == "Vogue").mean() for some in (just_left, long_away)]
    assert (in_vogue[0] < 0.1 and in_vogue[1] > 0.9) == heeded
    assert (firsts.group_by("course_id").agg(pl.col("score").n_unique())["score"].max() > 1) == heeded


def test_probabilities_are_fitted_on_the_scores_that_the_model_serves(monkeypatch):
    days = []

    def calibrate(scorer, aside):
        days.append(scorer.ranker.features.today)
        return calibrating.calibrate(scorer, aside)

    monkeypatch.setattr("coursewise.training.trained.calibrate", calibrate)
    monkeypatch.setattr("coursewise.training.blend.FEWEST_AHEAD", 1)
    model = coursewise.fit(coursewise.read(enrolments=returning_learners(1000)[0]))
    assert days == [model.fitted.scorer.ranker.features.today] != [None]


def test_the_ranker_orders_all_the_courses_that_a_narrow_filter_leaves():
    random = np.random.default_rng(0)
    rows = [(f"L{n}", f"C{(n + step) % 300}", step) for n in range(900) for step in random.choice(9, 4, replace=False)]
    model = coursewise.fit(
        coursewise.read(enrolments=pl.DataFrame(rows, ["learner_id", "course_id", "position"], orient="row"))
    )
    some = [f"C{number}" for number in range(100, 250)]
    scores = {one.course_id: one.score for one in model.recommend("L0", only=some, k=150)}
    alone = {course: model.recommend("L0", only=[course])[0].score for course in some}
    assert scores == pytest.approx(alone)
