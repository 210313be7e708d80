import importlib.util
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from coursewise import ingest
from coursewise.errors import CoursewiseError, InputError
from coursewise.evaluation.baselines import BASELINES, fit_baseline
from coursewise.settings import Settings

TOPICS = ["algebra matrix vector proof", "painting canvas colour brush", "protein enzyme membrane gene"]
COURSES = 18


@pytest.fixture(scope="module")
def data():
    """Course `i` and learner `i` belong to the topic `i % 3`."""
    random = np.random.default_rng(0)
    words = [TOPICS[row % 3].split() for row in range(COURSES)]
    courses = {
        "course_id": [f"C{row:02}" for row in range(COURSES)],
        "title": [" ".join(random.choice(some, 2, replace=False)) for some in words],
        "description": [" ".join(random.choice(some, 8)) for some in words],
        "teacher": [f"Teacher {row % 3}" for row in range(COURSES)],
    }
    taken = [(f"L{i}", f"C{3 * place + i % 3:02}") for i in range(30) for place in random.permutation(6)[:3]]
    enrolments = pl.DataFrame(taken, ["learner_id", "course_id"], orient="row")
    return ingest.read(courses=pl.DataFrame(courses), enrolments=enrolments)


def test_importing_the_package_loads_no_torch():
    script = "import sys, coursewise.evaluation.baselines; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_missing_extra_is_named(data, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(CoursewiseError, match=r"\[neural\]"):
        fit_baseline("cke", data)


def test_an_unknown_name_gets_a_suggestion(data):
    with pytest.raises(InputError, match="'lstm'"):
        fit_baseline("ltsm", data)


@pytest.mark.extra
@pytest.mark.parametrize("name", BASELINES)
def test_learners_get_the_untaken_courses_of_their_topic(name, data):
    baseline = fit_baseline(name, data)
    scores = baseline.score(pl.Series(["L2", "L0", "stranger"]))
    assert scores.shape == (3, COURSES) and scores.dtype == np.float32 and np.isfinite(scores).all()
    for row, learner in enumerate([2, 0]):
        taken = data.enrolments.filter(learner_id=f"L{learner}")["course_id"]
        untaken = ~data.courses["course_id"].is_in(taken.implode()).to_numpy()
        own = np.arange(COURSES) % 3 == learner
        assert scores[row, own & untaken].mean() > np.quantile(scores[row, ~own], 0.75)
    np.testing.assert_allclose(baseline.score(pl.Series(["L0"]))[0], scores[1], atol=1e-4)


@pytest.mark.extra
@pytest.mark.parametrize("name", BASELINES)
def test_a_rating_is_liked_as_the_settings_say(name, data):
    rated = replace(data, enrolments=data.enrolments.with_columns(rating=pl.lit(2, pl.Float32)))
    learners = pl.Series(["L0", "L1"])
    expected = fit_baseline(name, data).score(learners)
    np.testing.assert_allclose(fit_baseline(name, rated, Settings(liked_from=2)).score(learners), expected, atol=1e-4)


@pytest.mark.extra
def test_a_small_log_is_not_given_up_after_a_few_steps():
    import torch

    from coursewise.evaluation.baselines import inputs, training
    from coursewise.training.fitting import plan_job

    class SlowStarter(torch.nn.Embedding):
        """It has the two courses the wrong way round for thirty steps, and an epoch is one step."""

        def forward(self, learners, courses):
            return super().forward(courses)[:, 0]

    pairs = pl.DataFrame({"learner_id": "L1", "course_id": ["A", "B"], "label": [1, 0]})
    task = inputs.task_of(plan_job(ingest.read(enrolments=pairs, validation=pairs), Settings()))
    model = SlowStarter.from_pretrained(torch.tensor([[-0.3], [0.3]], device=training.DEVICE), freeze=False)
    training.learn_pairs(model, task.examples, rate=0.01, seed=0)
    assert model.weight[0] > model.weight[1]


@pytest.mark.extra
def test_dkn_trains_on_the_scores_that_it_lists(data):
    from coursewise.evaluation.baselines import dkn, inputs, training
    from coursewise.training.fitting import plan_job

    task = inputs.task_of(plan_job(data, Settings()))
    with training.seeded(0):
        model = dkn.Dkn(task, dkn.DknSettings(), 0).to(training.DEVICE)
    rows = np.arange(-1, 30, dtype=np.int32)
    untaken, histories = np.ones((len(rows), COURSES), bool), task.examples.histories.select(rows)
    untaken[histories.owners, histories.courses] = False
    lines, courses = np.nonzero(untaken)
    listed = dkn.catalogue_scorer(model, model.histories)(rows)
    np.testing.assert_allclose(training.pair_logits(model, rows[lines], courses), listed[untaken], atol=1e-5)


@pytest.mark.extra
def test_lstm_vectors_are_unit_repeatable_and_topical(data):
    vectors = fit_baseline("lstm", data).vectors
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(vectors, fit_baseline("lstm", data).vectors, atol=1e-4)
    assert (np.argsort(-vectors @ vectors.T)[:, :4] % 3 == np.arange(COURSES)[:, None] % 3).all()


@pytest.mark.extra
@pytest.mark.parametrize("name", BASELINES)
def test_one_bare_course_and_no_enrolments_still_score(name, data):
    bare = data.courses.head(1).with_columns(title=pl.lit("?"), description=pl.lit("")).drop("teacher")
    baseline = fit_baseline(name, replace(data, courses=bare, enrolments=data.enrolments.clear()))
    assert np.isfinite(baseline.score(pl.Series(["stranger"]))).all()
