"""Train the ranker's network, by AdamW on a softmax over each list or a logistic loss on each labelled pair."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from coursewise.data.arrays import Bools, Floats, Offsets, spans, starts_of
from coursewise.kernels import map_slices
from coursewise.methods.adam import Adam, Gradient
from coursewise.progress import track
from coursewise.ranking.network import Network, squash
from coursewise.training.examples import Examples

WIDTHS, WIDTHS_FOR_MANY = (64, 32), (128, 32)  # of the hidden layers, for few lists and for many
EPOCHS = 6  # or fewer, down to half, where they would pass this many examples:
ENOUGH_EXAMPLES = 20_000_000
LEARNING_RATE = 8e-3
WEIGHT_DECAY = 0.6  # up to this many lists, and less in proportion for more, which are harder to overfit:
_FEW_LISTS = 20_000
_MANY_LISTS = 50_000
_STEPS_AN_EPOCH = 300
_LARGEST_BATCH = 3000  # examples
_SAMPLE = 20_000  # examples that set the features' scales, and measure their importance


class _Scales(NamedTuple):
    units: Floats
    centres: Floats  # of the squashed features
    factors: Floats  # 0 for a feature that never varies, which can teach nothing


def train_network(examples: Examples, seed: int) -> Network:
    """The features of `examples` are overwritten."""
    scales = _standardise(examples.features)
    first, second, head, direct = _descend(examples, np.random.default_rng(seed))
    for layer in (first, direct):
        layer[:, :-1] *= scales.factors
        layer[:, -1] -= layer[:, :-1] @ scales.centres
    return Network(scales.units, first, second, head, direct)


def _standardise(features: Floats) -> _Scales:
    sample = features[:: len(features) // _SAMPLE + 1].T.copy()
    units = np.array([np.quantile(np.abs(row[row != 0]), 0.25) if row.any() else 1 for row in sample], np.float32)
    squash(sample, units)
    scales = _Scales(units, sample.mean(axis=1), (np.ptp(sample, axis=1) > 0) / (sample.std(axis=1) + np.float32(0.07)))

    def convert(start: int, stop: int) -> None:
        block = features[start:stop].T.copy()
        squash(block, units)
        features[start:stop] = (block.T - scales.centres) * scales.factors

    map_slices(convert, len(features), 4096)
    return scales


def _descend(examples: Examples, random: np.random.Generator) -> list[Floats]:
    inputs, lists, firsts = examples.features.shape[1], len(examples.sizes), starts_of(examples.sizes)
    first, second = WIDTHS if lists < _MANY_LISTS else WIDTHS_FOR_MANY
    shapes = [(first, inputs + 1), (second, first + 1), (1, second + 1), (1, inputs + 1)]
    # One row holds every layer, so that a step of the optimiser is one call.
    weights = np.zeros((1, sum(rows * columns for rows, columns in shapes)), np.float32)
    layers, adam = _views(weights[0], shapes), Adam({"weights": weights}, LEARNING_RATE, square_decay=0.99)
    for layer in layers[:3]:
        layer[:, :-1] = random.standard_normal(layer[:, :-1].shape) * 0.5 / np.sqrt(layer.shape[1])

    def gradient_of(chosen: Offsets) -> Floats:
        starts, places = spans(firsts[chosen], examples.sizes[chosen])
        slopes = backpropagate(layers, examples.features.take(places, axis=0), examples.labels[places], starts)
        return np.concatenate([slope.ravel() for slope in slopes])

    batch = max(32, min(lists // _STEPS_AN_EPOCH, _LARGEST_BATCH * lists // len(examples.labels)))
    epochs = int(np.clip(ENOUGH_EXAMPLES / len(examples.labels), EPOCHS // 2, EPOCHS))
    batches, step, decay = -(-lists // batch), 0, WEIGHT_DECAY * min(_FEW_LISTS / lists, 1)
    # A batch is always two halves on one thread each, so that the sums do not depend on the number of cores.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as helper:
        for _ in track(range(epochs), "Training the ranker"):
            for chosen in np.array_split(random.permutation(lists), batches):
                other_half = helper.submit(gradient_of, chosen[1::2])
                gradient, step = (gradient_of(chosen[::2]) + other_half.result()) * np.float32(0.5), step + 1
                adam.rate = LEARNING_RATE * min(step / 20, 1) * (1 - step / (epochs * batches))
                weights *= 1 - adam.rate * decay
                adam.step({"weights": Gradient.of_all_rows(gradient[None])})
    return [layer.copy() for layer in layers]


def backpropagate(layers: list[Floats], inputs: Floats, labels: Bools, starts: Offsets) -> list[Floats]:
    """Each layer's gradient of the mean loss. The examples form lists, which begin at `starts`."""
    first, second, head, direct = layers
    hidden = np.maximum(inputs @ first[:, :-1].T + first[:, -1], 0)
    top = np.maximum(hidden @ second[:, :-1].T + second[:, -1], 0)
    odds = np.exp((top @ head[0, :-1] + head[0, -1] + inputs @ direct[0, :-1] + direct[0, -1]).clip(-60, 60))
    # A lone example competes with a score of zero, which turns the softmax into the logistic function.
    sizes, wanted = np.diff(starts), labels.astype(odds.dtype)
    predicted = odds / (np.add.reduceat(odds, starts[:-1]) + (sizes == 1)).repeat(sizes)
    errors = (predicted - wanted / np.add.reduceat(wanted, starts[:-1]).clip(1).repeat(sizes)) / len(sizes)
    errors[np.abs(errors) < 1e-12] = 0  # subnormal floats are very slow
    top_errors = errors[:, None] * head[:, :-1] * (top > 0)
    hidden_errors = top_errors @ second[:, :-1] * (hidden > 0)
    ones, last = np.ones_like(errors), errors[:, None]
    sides = ((hidden_errors, inputs), (top_errors, hidden), (last, top), (last, inputs))
    return [np.column_stack([above.T @ below, ones @ above]) for above, below in sides]


def sample_features(examples: Examples) -> Floats:
    """Some examples as the network takes them, a column each."""
    return examples.features[:: len(examples.labels) // (_SAMPLE // 4) + 1].T.copy()


def measure_importance(network: Network, sample: Floats, names: list[str]) -> dict[str, float]:
    """Each signal's share of how far the scores move when its features are shuffled among the examples."""
    signals = np.array([name.partition(":")[0] for name in names])
    scores, shuffled = network.predict(sample.copy()), np.roll(sample, sample.shape[1] // 2, axis=1)
    moves = {}
    for signal in dict.fromkeys(signals.tolist()):
        changed = network.predict(np.where((signals == signal)[:, None], shuffled, sample))
        moves[signal] = float(np.abs(changed - scores).mean())
    return {
        name: moves[name] / sum(moves.values()) for name in sorted(moves, key=lambda name: -moves[name]) if moves[name]
    }


def _views(flat: Floats, shapes: list[tuple[int, int]]) -> list[Floats]:
    parts = np.split(flat, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]
