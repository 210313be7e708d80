import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pytest
from scipy.optimize import minimize

from coursewise.data.arrays import starts_of
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.data.states import CODES, State
from coursewise.errors import InputError
from coursewise.methods.kgmrm.examples import gather_examples
from coursewise.methods.kgmrm.settings import KgmrmSettings
from coursewise.methods.kgmrm.training import fit_kgmrm, train

COURSES, TOPICS = 40, 4
NO_PAIRS, NO_ROWS = np.empty((0, 2), np.int32), np.empty((0, 3), np.int32)
GRAPH = np.int32([[course, 0, COURSES + course % TOPICS] for course in range(COURSES)]), COURSES + TOPICS, 1
QUICK = KgmrmSettings(epochs=8, batch_size=256)


def histories_of(lists, state=State.PASSED):
    courses = np.int32([course for taken in lists for course in taken])
    starts = starts_of(np.int64([len(taken) for taken in lists]))
    count = len(courses)
    return Histories(
        starts, courses, np.full(count, CODES[state], np.uint8), np.zeros(count, np.int32), np.zeros(count)
    )


def topical(learners):
    """Learner `i` takes five courses of the topic `i % TOPICS`."""
    random = np.random.default_rng(0)
    return [random.choice(np.arange(i % TOPICS, COURSES, TOPICS), 5, replace=False) for i in range(learners)]


def fit(lists, settings=QUICK, seed=0, graph=GRAPH):
    return fit_kgmrm(histories_of(lists), COURSES, NO_PAIRS, NO_ROWS, graph, settings, seed)


@pytest.fixture(scope="module")
def model():
    return fit(topical(400), KgmrmSettings(epochs=20))


@pytest.mark.parametrize(("learners", "epochs"), [(400, 20), (24, 60)], ids=["large", "too small to hold any out"])
def test_an_unseen_history_gets_the_courses_of_its_topic(learners, epochs):
    histories = histories_of([[topic, topic + TOPICS, topic + 2 * TOPICS] for topic in range(TOPICS)])
    scores = [fit(topical(learners), KgmrmSettings(epochs=epochs), seed).score(histories) for seed in range(3)]
    assert (np.argsort(-np.array(scores))[..., :5] % TOPICS == np.arange(TOPICS)[:, None]).mean() >= 0.85


def test_the_graph_module_learns_about_heads_and_not_just_each_relations_kind_of_tail():
    rows = [[head, kind, 400 + 8 * kind + (head >> kind) % 8] for head in range(400) for kind in range(6)]
    examples = gather_examples(histories_of(topical(24)), COURSES, NO_PAIRS, NO_ROWS, 0)
    on, off = (
        train(examples, (np.int32(rows), 448, 6), KgmrmSettings(batch_size=256, **changes), 0).graph_fit
        for changes in ({}, {"graph_weight": 0})
    )
    assert on > 0.7 and off == pytest.approx(0.5, abs=0.05)


def test_a_rare_course_without_labels_of_0_does_not_top_the_lists():
    lists = [[0 if learner % 3 else 1, 2 + learner % 10] for learner in range(150)]
    for taken in lists[:6]:
        taken.append(COURSES - 1)
    not_taken = [(learner, 12 + (learner + step) % 27) for learner in range(150) for step in (0, 1)]
    not_taken += [(learner, 0) for learner in range(0, 36, 3)]
    model = fit_kgmrm(histories_of(lists), COURSES, np.int32(not_taken), NO_ROWS, GRAPH, QUICK, 0)
    scores = model.score(histories_of([[course] for course in range(2, 12)])).mean(axis=0)
    assert scores[0] > scores[-1] + 1


def test_a_batch_scores_exactly_as_single_histories_do(model):
    histories = histories_of([*topical(150), [], range(COURSES)])
    singly = np.vstack([model.score(histories.between(row, row + 1)) for row in range(len(histories))])
    assert np.isfinite(singly).all()
    np.testing.assert_array_equal(model.score(histories), singly)
    assert model.score(histories_of([])).shape == (0, COURSES)


def test_entries_weigh_by_their_evidence(model):
    states = State.DISMISSED, State.VIEWED, State.PASSED
    dismissed, viewed, passed = (model.score(histories_of([[0]], state))[0] for state in states)
    np.testing.assert_array_equal(dismissed, model.score(histories_of([[]]))[0])
    assert dismissed[0] < viewed[0] < passed[0]


def test_the_solved_vector_minimises_the_loss(model):
    taken = [1, 5, 2]
    shares = model.background_shares * ~np.isin(model.background, taken)
    shares *= model.negatives * len(taken) / shares.sum()

    def loss(vector):
        logits, moved = model.course_vectors @ vector, vector - model.prior_mean
        misses = np.logaddexp(0, -logits[taken]).sum() + shares @ np.logaddexp(0, logits[model.background])
        return misses + moved @ model.prior_precision @ moved / 2

    least = minimize(loss, model.prior_mean.astype(float)).fun
    assert loss(model.learner_vectors(histories_of([taken]))[0]) < least + 0.01 < loss(model.prior_mean)


def test_a_seed_repeats_a_fit_and_the_graph_takes_part_in_it():
    def vectors(**changes):
        return fit(topical(40), **changes).course_vectors

    np.testing.assert_array_equal(vectors(), vectors())
    assert not np.allclose(vectors(), vectors(seed=1))
    turned_off = vectors(settings=QUICK.model_copy(update={"graph_weight": 0}))
    assert not np.allclose(vectors(), turned_off)
    np.testing.assert_array_equal(turned_off, vectors(graph=(NO_ROWS, *GRAPH[1:])))


def test_training_keeps_the_epoch_that_validates_best():
    # These labels contradict the log, so learning only lowers their AUC.
    validation = np.int32([[i, (i + other) % TOPICS, other] for i in range(200) for other in (0, 1)])
    examples = gather_examples(histories_of(topical(200)), COURSES, NO_PAIRS, validation, 0)
    stopped = train(examples, GRAPH, KgmrmSettings(batch_size=256, patience=3), 0)
    assert stopped.epochs <= 2
    cut = train(examples, GRAPH, KgmrmSettings(batch_size=256, epochs=stopped.epochs), 0)
    np.testing.assert_array_equal(stopped.courses, cut.courses)


def test_a_new_course_starts_from_its_neighbours(model):
    grown = model.with_added(Links(np.array([0, 2, 3]), np.int32([0, 4, COURSES]), np.ones(3, np.float32)))
    scores = grown.score(histories_of([[8], [COURSES]]))
    assert scores[0, COURSES] == pytest.approx(scores[0, [0, 4]].mean(), abs=1e-4)
    assert scores[0, COURSES + 1] < scores[0, COURSES]
    assert scores[1].argmax() % TOPICS == 0
    np.testing.assert_array_equal(model.with_added(Links.empty(0)).course_vectors, model.course_vectors)


def test_memory_mapped_arrays_score_the_same(model, tmp_path):
    arrays = [field.name for field in fields(model) if isinstance(getattr(model, field.name), np.ndarray)]
    for name in arrays:
        np.save(tmp_path / name, getattr(model, name))
    mapped = replace(model, **{name: np.load(tmp_path / f"{name}.npy", mmap_mode="r") for name in arrays})
    np.testing.assert_array_equal(mapped.score(histories_of([[1, 2]])), model.score(histories_of([[1, 2]])))


@pytest.mark.parametrize(
    ("lists", "courses"), [([], 1), ([], 3), ([[]], 2), ([[0]], 1), ([[0, 1, 2]] * 500, 3), ([[0], [0, 1]], 2)]
)
def test_logs_with_nothing_to_tell_still_fit(lists, courses):
    model = fit_kgmrm(histories_of(lists), courses, NO_PAIRS, NO_ROWS, (NO_ROWS, courses, 0), QUICK, 0)
    assert np.isfinite(model.score(histories_of([[], [0]]))).all()


@pytest.mark.filterwarnings("error")
def test_divergence_is_a_clear_error():
    with pytest.raises(InputError, match="diverged"):
        fit(topical(400), KgmrmSettings(learning_rate=1, low_layers=8, penalty=0, batch_size=256))


@pytest.mark.parametrize("seed", range(5))
def test_negatives_cover_exactly_the_courses_not_taken(seed):
    random = np.random.default_rng(seed)
    lists = [random.permutation(6)[:length] for length in (1, 3, 5, 6, 0, 2)]
    pairs = gather_examples(histories_of(lists), 6, NO_PAIRS, NO_ROWS, seed).epoch(50, random)
    for learner, taken in enumerate(lists):
        drawn = pairs.courses[(pairs.learners == learner) & (pairs.labels == 0)]
        assert set(drawn) == (set(range(6)) - set(taken) if len(taken) else set())


def test_given_negatives_are_topped_up_and_held_pairs_are_not_learnt():
    not_taken = np.int32([[0, 1], [-1, 2]])
    examples = gather_examples(histories_of(topical(400)), COURSES, not_taken, NO_ROWS, 0)
    pairs, held = examples.epoch(1, np.random.default_rng(0)), examples.validation
    assert pairs.labels.mean() == held.labels.mean() == 0.5
    learnt, checked = ((some.learners * COURSES + some.courses)[some.labels > 0] for some in (pairs, held))
    assert len({*learnt, *checked}) == len(learnt) + len(checked) == 2000
    readable = examples.without_validation()
    assert set(readable.owners * COURSES + readable.courses) == set(learnt)


def test_serving_imports_no_training_code():
    script = "import sys, coursewise.methods.kgmrm.model; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
