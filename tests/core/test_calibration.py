"""`predict` claims no more certainty than held-out pairs support."""

import numpy as np
import polars as pl
import pytest

import coursewise
from coursewise import metrics

METHODS = ["blend", "linear", "kgmrm", "popular"]


def labelled(chance):
    """Training, validation and test pairs, each liked with the `chance` of its learner and course."""
    random = np.random.default_rng(0)
    learners, courses = np.divmod(random.permutation(400 * 60), 60)
    labels = random.random(len(learners)) < chance(learners, courses)
    pairs = pl.DataFrame({"learner_id": learners, "course_id": courses, "label": labels.astype(int)})
    return pairs[:8000], pairs[8000:16000], pairs[16000:]


def predictions(method, train, validation, test):
    data = coursewise.read(enrolments=train, validation=validation)
    model = coursewise.fit(data, method, settings={"kgmrm": {"epochs": 10}})
    assert model.summary.method == method
    return model.predict(test)["probability"].to_numpy(), test["label"].to_numpy() > 0


@pytest.mark.parametrize("method", METHODS)
def test_each_decile_is_liked_about_as_often_as_predicted(method):
    def chance(learners, courses):
        return 0.02 + 0.7 * (learners % 3 == courses % 3) + 0.25 * courses / 60

    predicted, truth = predictions(method, *labelled(chance))
    assert metrics.auc(truth, predicted) > (0.55 if method == "popular" else 0.7)
    for decile in np.array_split(np.argsort(predicted), 10):
        assert predicted[decile].mean() == pytest.approx(truth[decile].mean(), abs=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_coin_flips_are_predicted_as_coin_flips(method):
    predicted, _ = predictions(method, *labelled(lambda learners, courses: 0.5))
    assert 0.43 < predicted.min() <= predicted.max() < 0.57


def test_validation_pairs_that_repeat_the_enrolments_add_no_certainty():
    train, validation, test = labelled(lambda learners, courses: 0.5)
    predicted, _ = predictions("blend", train, pl.concat([validation, train.filter(label=1)]), test)
    assert 0.43 < predicted.min() <= predicted.max() < 0.57


@pytest.mark.parametrize("method", METHODS)
def test_enrolments_at_random_are_no_likelier_than_a_sampled_negative(method):
    train, _, test = labelled(lambda learners, courses: 0.5)
    predicted, _ = predictions(method, train.filter(label=1).drop("label"), None, test)
    assert 0.35 < predicted.min() <= predicted.max() < 0.65


def test_the_curve_keeps_the_order_of_scores_and_stays_level_past_its_ends(blend):
    curve = blend.fitted.calibration
    low, high = curve.scores[[0, -1]]
    assert (np.diff(curve.probability(np.linspace(low, high, 1000))) > 0).all()
    assert curve.probability(np.array([low - 1e9, high + 1e9])).tolist() == curve.probabilities[[0, -1]].tolist()
    assert 0 < curve.probabilities[0] < 0.2 and 0.8 < curve.probabilities[-1] < 1
