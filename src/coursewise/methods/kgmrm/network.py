"""KGMRM's three modules and its loss.

The loss of a batch of pairs is their summed cross-entropy, and that of a batch of triples is
`-λ1 (Σ score(true) - Σ score(false))`. Either adds `λ2 ‖W‖²` over the parameters that the batch uses.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from coursewise.data.arrays import Floats, Ints
from coursewise.methods.adam import Gradient, Gradients
from coursewise.methods.kgmrm import layers
from coursewise.methods.kgmrm.examples import Pairs
from coursewise.methods.kgmrm.settings import KgmrmSettings

INITIAL_SPREAD = 0.1
VECTORS = ("learners", "nodes", "relations")
FULL_BATCH = 4096  # layers are penalised in every batch, so a smaller batch takes a smaller share of the penalty


@dataclass(frozen=True)
class Network:
    """Named tables, which training changes in place.

    `learners`, `relations` and `nodes` hold one vector a row; `nodes` has every entity, then every course. The others
    are layers, such as `learner 0`, the first of the dense layers that a learner passes through.
    """

    tables: dict[str, Floats]
    course_count: int
    settings: KgmrmSettings

    def own_rows(self, entities: Ints) -> Ints:
        """The row of each entity's course vector in `nodes`. An entity that is no course stands in for its own."""
        first = len(self.tables["nodes"]) - self.course_count
        return np.where(entities < self.course_count, entities + first, entities)


def initial_network(
    learners: int, courses: int, entities: int, relations: int, settings: KgmrmSettings, random: np.random.Generator
) -> Network:
    size = settings.dimensions
    assert size is not None, "training settles it"

    def table(rows: int, columns: int, spread: float, bias: float | None = None) -> Floats:
        values = random.standard_normal((rows, columns), np.float32) * np.float32(spread)
        return values if bias is None else np.vstack([values, np.full(columns, bias, np.float32)])

    def dense(inputs: int, outputs: int) -> Floats:
        return table(inputs, outputs, inputs**-0.5, bias=0.3)  # a positive bias starts every unit alive

    counts = {"learners": learners, "nodes": entities + courses, "relations": relations}
    tables = {name: table(count, size, INITIAL_SPREAD) for name, count in counts.items()}
    for depth in range(settings.low_layers):
        tables |= {f"{name} {depth}": dense(size, size) for name in ("learner", "relation")}
        tables |= {f"{name} {depth}": table(2, size, 0.1 * size**-0.5, bias=0.0) for name in ("course", "entity")}
        # Each unit starts by passing the course's vector on, and the entity's centre.
        tables[f"course {depth}"][0] += size**-0.5
        tables[f"entity {depth}"][1:] += size**-0.5
    for depth in range(settings.tail_layers):
        tables[f"tail {depth}"] = dense(2 * size, size if depth == settings.tail_layers - 1 else 2 * size)
    return Network(tables, courses, settings)


def final_vectors(network: Network) -> tuple[Floats, Floats]:
    """Every learner's and every course's vector after the low layers. Their inner product is a pair's logit."""
    nodes, count = network.tables["nodes"], network.course_count
    learners, _ = _dense_layers(network, "learner", network.settings.low_layers, network.tables["learners"])
    courses, _ = _connection_units(network, nodes[len(nodes) - count :], nodes[:count], "course")
    return learners, courses


def pair_loss(network: Network, pairs: Pairs) -> tuple[float, Gradients]:
    """The recommendation module. A learner or course that is in several pairs passes through its layers once."""
    tables, gradients = network.tables, Gradients()
    learners, learner_at = layers.distinct(pairs.learners, len(tables["learners"]))
    courses, course_at = layers.distinct(pairs.courses, network.course_count)
    nodes = np.concatenate([network.own_rows(courses), courses])
    own, entities = np.split(tables["nodes"].take(nodes, axis=0), 2)
    inputs = tables["learners"].take(learners, axis=0)
    left, learners_backward = _dense_layers(network, "learner", network.settings.low_layers, inputs)
    right, units_backward = _connection_units(network, own, entities, "course")
    logits = layers.dots(left, learner_at, right, course_at)
    loss = pairs.weights @ (np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - pairs.labels * logits)

    d_logits = pairs.weights * (layers.sigmoid(logits) - pairs.labels)
    d_left, d_right = layers.dots_backward(left, learner_at, right, course_at, d_logits)
    gradients["learners"] = Gradient(learners, learners_backward(d_left, gradients))
    gradients["nodes"] = Gradient(nodes, np.concatenate(units_backward(d_right, gradients)))
    return float(loss) + _penalise(network, gradients, len(pairs)), gradients


def triple_loss(network: Network, triples: Ints, false_tails: Ints) -> tuple[float, Gradients]:
    """The graph module. Each triple is set against itself with a false tail."""
    tables, weight, gradients = network.tables, network.settings.graph_weight, Gradients()
    heads, relations, tails = np.ascontiguousarray(triples.T)
    used = np.concatenate([network.own_rows(heads), heads, tails, false_tails])
    nodes, node_at = layers.distinct(used, len(tables["nodes"]))
    head_at, tail_at = np.split(node_at, 2)
    vectors = tables["nodes"].take(nodes, axis=0)
    own, entities = np.split(vectors.take(head_at, axis=0), 2)
    predicted, backward = _predict_tails(network, own, entities, relations)
    twice = np.tile(np.arange(len(heads), dtype=np.int32), 2)
    scores = layers.sigmoid(layers.dots(predicted, twice, vectors, tail_at))
    signs = np.repeat(np.array([-weight, weight], scores.dtype), len(heads))

    d_predicted, d_vectors = layers.dots_backward(predicted, twice, vectors, tail_at, signs * scores * (1 - scores))
    layers.add_rows(d_vectors, head_at, np.concatenate(backward(d_predicted, gradients)))
    gradients["nodes"] = Gradient(nodes, d_vectors)
    return float(signs @ scores) + _penalise(network, gradients, len(triples)), gradients


def graph_fit(network: Network, triples: Ints, false_tails: Ints) -> float:
    """The share of triples that score above themselves with a false tail. Ties count half, so 0.5 is chance."""
    nodes, (heads, relations, tails) = network.tables["nodes"], np.ascontiguousarray(triples.T)
    predicted, _ = _predict_tails(network, nodes[network.own_rows(heads)], nodes[heads], relations)
    margins = (predicted * (nodes[tails] - nodes[false_tails])).sum(axis=1)
    return float(np.mean(1 + np.sign(margins)) / 2)


def _predict_tails(
    network: Network, own: Floats, entities: Floats, relations: Ints
) -> tuple[Floats, Callable[[Floats, Gradients], tuple[Floats, Floats]]]:
    """Like `_connection_units`, from the heads' two vectors and their relations to the tails that they predict."""
    table, settings = network.tables["relations"], network.settings
    relations, relation_at = layers.distinct(relations, len(table))
    head, units_backward = _connection_units(network, own, entities, "entity")
    relation, relations_backward = _dense_layers(network, "relation", settings.low_layers, table[relations])
    joined = np.hstack([head, relation.take(relation_at, axis=0)])
    predicted, tails_backward = _dense_layers(network, "tail", settings.tail_layers, joined)

    def backward(d_predicted: Floats, gradients: Gradients) -> tuple[Floats, Floats]:
        d_head, d_joined_relation = map(np.ascontiguousarray, np.hsplit(tails_backward(d_predicted, gradients), 2))
        d_relation = np.zeros_like(relation)
        layers.add_rows(d_relation, relation_at, d_joined_relation)
        gradients["relations"] = Gradient(relations, relations_backward(d_relation, gradients))
        return units_backward(d_head, gradients)

    return predicted, backward


def _dense_layers(
    network: Network, name: str, count: int, inputs: Floats
) -> tuple[Floats, Callable[[Floats, Gradients], Floats]]:
    """The output, and a function that records the layers' gradients and returns the derivative by `inputs`."""
    values = [inputs]
    for depth in range(count):
        values.append(layers.dense(values[-1], network.tables[f"{name} {depth}"]))

    def backward(d_values: Floats, gradients: Gradients) -> Floats:
        for depth in reversed(range(count)):
            layer = f"{name} {depth}"
            d_values, d_weights = layers.dense_backward(
                values[depth], network.tables[layer], values[depth + 1], d_values
            )
            gradients[layer] = Gradient.of_all_rows(d_weights)
        return d_values

    return values[-1], backward


def _connection_units(
    network: Network, courses: Floats, entities: Floats, wanted: str
) -> tuple[Floats, Callable[[Floats, Gradients], tuple[Floats, Floats]]]:
    """Like `_dense_layers`, for the `wanted` side of the last unit: "course" or "entity"."""
    count, facing = network.settings.low_layers, {"course": "entity", "entity": "course"}
    # Entities are stored as offsets from a unit vector. A unit multiplies its inputs, so were the penalty to draw both
    # towards zero, the gradients would vanish with them and sparse logs would be learnt as popularity alone.
    values = [{"course": courses, "entity": entities + entities.shape[1] ** -0.5}]
    for depth in range(count):
        below, sides = values[-1], [wanted] if depth == count - 1 else list(facing)
        values.append(
            {
                side: layers.connect(below[side], below[facing[side]], network.tables[f"{side} {depth}"])
                for side in sides
            }
        )

    def backward(d_output: Floats, gradients: Gradients) -> tuple[Floats, Floats]:
        d_above = {wanted: d_output}
        for depth in reversed(range(count)):
            below, d_below = values[depth], dict[str, Floats]()
            for side, d_side in d_above.items():
                layer, other = f"{side} {depth}", facing[side]
                *parts, d_weights = layers.connect_backward(below[side], below[other], network.tables[layer], d_side)
                gradients[layer] = Gradient.of_all_rows(d_weights)
                for name, part in zip((side, other), parts, strict=True):
                    d_below[name] = d_below[name] + part if name in d_below else part
            d_above = d_below
        return d_above["course"], d_above["entity"]

    return values[-1][wanted], backward


def _penalise(network: Network, gradients: Gradients, examples: int) -> float:
    """Add the penalty's derivative to `gradients`, and return the penalty."""
    total = 0.0
    for name, (rows, values) in gradients.items():
        penalty = (network.settings.penalty or 0.0) * (1.0 if name in VECTORS else examples / FULL_BATCH)
        used = network.tables[name].take(rows, axis=0)
        total += penalty * float(np.vdot(used, used))
        used *= 2 * penalty
        values += used
    return total
