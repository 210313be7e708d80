from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cosine
from sklearn import metrics as reference

from coursewise import metrics


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize("k", [1, 3, 10])
def test_list_metrics_agree_with_scikit_learn(rng, k):
    scores, truth = rng.random((40, 25)), rng.random((40, 25)) < 0.2
    truth[:, 0] = True
    ranked = np.argsort(-scores, axis=1)[:, :k].astype(np.int32)
    listed = np.zeros_like(truth)
    np.put_along_axis(listed, ranked, True, axis=1)
    hits, wanted = metrics.hits_of(ranked, *np.nonzero(truth)), truth.sum(axis=1)

    assert metrics.ndcg(hits, wanted).mean() == pytest.approx(reference.ndcg_score(truth, scores, k=k))
    assert metrics.precision(hits).mean() == pytest.approx(reference.precision_score(truth, listed, average="samples"))
    assert metrics.recall(hits, wanted).mean() == pytest.approx(
        reference.recall_score(truth, listed, average="samples")
    )


def test_padding_is_never_a_hit_or_a_course():
    ranked = np.array([[2, -1], [-1, -1]], np.int32)
    hits = metrics.hits_of(ranked, np.array([0, 0, 1]), np.array([2, 3, 0], np.int32))
    assert hits.tolist() == [[True, False], [False, False]]
    assert metrics.coverage(ranked, 4) == 0.25
    assert np.isnan(metrics.diversity(ranked, np.eye(4, dtype=np.float32))).all()
    np.testing.assert_allclose(metrics.popularity_bias(ranked, np.array([1, 2, 9, 3])), [7 / 8, np.nan])


def test_a_line_that_wants_nothing_scores_zero():
    hits, wanted = np.zeros((1, 3), bool), np.array([0])
    assert metrics.ndcg(hits, wanted) == metrics.recall(hits, wanted) == 0


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 1])
def test_no_threshold_is_more_accurate_than_the_best(rng, share):
    labels = rng.random(200) < share
    scores = np.round(0.7 * rng.random(200) + 0.3 * labels, 1)
    most = max(reference.accuracy_score(labels, scores >= value) for value in [*set(scores), 2])
    assert metrics.accuracy(labels, scores, metrics.best_threshold(labels, scores)) == pytest.approx(most)


def test_pair_metrics_agree_with_scikit_learn_under_ties(rng):
    labels = rng.random(300) < 0.3
    scores = np.round(0.7 * rng.random(300) + 0.3 * labels, 1)
    assert metrics.auc(labels, scores) == pytest.approx(reference.roc_auc_score(labels, scores))
    assert metrics.accuracy(labels, scores) == pytest.approx(reference.accuracy_score(labels, scores >= 0.5))
    expected = reference.roc_curve(labels, scores, drop_intermediate=False)[:2]
    np.testing.assert_allclose(metrics.roc(labels, scores), expected)


def test_equal_scores_earn_chance_and_one_label_earns_nothing():
    assert metrics.auc(np.array([True, True, False]), np.ones(3)) == 0.5
    assert np.isnan(metrics.auc(np.array([True, True]), np.array([0.1, 0.9])))


def test_diversity_is_the_mean_distance_of_pairs(rng):
    vectors = rng.normal(size=(9, 4)).astype(np.float32)
    expected = np.mean([cosine(vectors[a], vectors[b]) for a, b in combinations([5, 0, 8], 2)])
    assert metrics.diversity(np.array([[5, 0, 8, -1]], np.int32), vectors)[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("size", [2, 3, 4, 12, 500])
def test_interval_agrees_with_scipy(rng, size):
    values = rng.random(size)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    found = metrics.interval(np.append(values, np.nan))
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=2e-3)


def test_repeating_a_group_does_not_narrow_its_interval(rng):
    values = rng.random(30)
    repeated = metrics.interval(np.repeat(values, 5), groups=np.repeat(np.arange(30) * 3, 5))
    assert repeated.margin == pytest.approx(metrics.interval(values).margin)


def test_the_auc_interval_holds_the_truth_about_95_times_in_100():
    rng = np.random.default_rng(0)
    truth, labels = stats.norm.cdf(1 / np.sqrt(2)), np.arange(300) < 80
    found = [metrics.interval(metrics.auc_parts(labels, rng.normal(size=300) + labels)) for _ in range(600)]
    assert 0.92 < np.mean([each.low < truth < each.high for each in found]) < 0.98
