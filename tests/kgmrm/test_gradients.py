from dataclasses import replace

import numpy as np
import pytest

from coursewise.methods.adam import Adam, Gradient
from coursewise.methods.kgmrm import layers
from coursewise.methods.kgmrm.examples import Pairs
from coursewise.methods.kgmrm.network import final_vectors, initial_network, pair_loss, triple_loss
from coursewise.methods.kgmrm.settings import KgmrmSettings

LEARNERS, COURSES, ENTITIES, RELATIONS = 5, 4, 7, 3


def network_in_doubles(random, **settings):
    settings = KgmrmSettings(dimensions=3, **settings)
    network = initial_network(LEARNERS, COURSES, ENTITIES, RELATIONS, settings, random)
    tables = {name: table + random.normal(0, 0.4, table.shape) for name, table in network.tables.items()}
    return replace(network, tables=tables)


def draw(random, *limits):
    """Enough rows that some repeat within the batch."""
    return random.integers(limits, size=(12, len(limits)), dtype=np.int32)


def finite_differences(loss, table, step=1e-6):
    slopes = np.empty_like(table)
    for at, value in np.ndenumerate(table.copy()):
        table[at] = value + step
        above = loss()[0]
        table[at] = value - step
        slopes[at] = (above - loss()[0]) / (2 * step)
        table[at] = value
    return slopes


@pytest.mark.parametrize(("low_layers", "tail_layers"), [(1, 1), (2, 2), (3, 1)])
@pytest.mark.parametrize("module", ["recommendation", "graph"])
def test_every_gradient_matches_finite_differences(module, low_layers, tail_layers):
    random = np.random.default_rng(low_layers)
    network = network_in_doubles(random, low_layers=low_layers, tail_layers=tail_layers, penalty=0.3)
    pairs = Pairs.labelled(*draw(random, LEARNERS, COURSES, 2).T, random.random(12))
    triples, false_tails = draw(random, ENTITIES, RELATIONS, ENTITIES), draw(random, ENTITIES)[:, 0]

    def loss():
        return pair_loss(network, pairs) if module == "recommendation" else triple_loss(network, triples, false_tails)

    gradients = loss()[1]
    for name, table in network.tables.items():
        analytic = np.zeros_like(table)
        if name in gradients:
            analytic[gradients[name].rows] = gradients[name].values
        np.testing.assert_allclose(analytic, finite_differences(loss, table), atol=1e-6, rtol=1e-5, err_msg=name)


def test_connection_unit_equals_the_published_matrix_form():
    random = np.random.default_rng(0)
    courses, entities, weights = random.normal(size=(3, 3, 5))
    crossed = courses[:, :, None] * entities[:, None, :]
    expected = crossed @ weights[0] + crossed.mT @ weights[1] + weights[2]
    np.testing.assert_allclose(layers.connect(courses, entities, weights), expected)


def test_pair_loss_is_the_cross_entropy_of_the_final_vectors():
    random = np.random.default_rng(0)
    network = network_in_doubles(random, low_layers=2, penalty=0)
    learners, courses, labels = draw(random, LEARNERS, COURSES, 2).T
    left, right = final_vectors(network)
    chances = 1 / (1 + np.exp(-(left @ right.T)[learners, courses]))
    expected = -np.log(np.where(labels, chances, 1 - chances)).sum()
    assert pair_loss(network, Pairs.labelled(learners, courses, labels))[0] == pytest.approx(expected)


def test_training_on_triples_sets_true_tails_above_false_ones():
    random = np.random.default_rng(0)
    network = initial_network(1, 6, 8, 1, KgmrmSettings(dimensions=8, graph_weight=1, penalty=0), random)
    triples = np.array([[head, 0, 6 + head % 2] for head in range(6)], np.int32)
    adam = Adam(network.tables, 0.02)
    for _ in range(200):
        loss, gradients = triple_loss(network, triples, 13 - triples[:, 2])
        adam.step(gradients)
    assert loss < -0.9 * len(triples)


def test_adam_first_moves_the_used_rows_by_its_rate():
    table = np.zeros((3, 2), np.float32)
    Adam({"table": table}, 0.1).step({"table": Gradient(np.int32([2]), np.float32([[5, -0.01]]))})
    np.testing.assert_allclose(table, [[0, 0], [0, 0], [-0.1, 0.1]], rtol=1e-4)
