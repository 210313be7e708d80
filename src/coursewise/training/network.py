"""Train the ranker's network, by AdamW on a softmax over each list or a logistic loss on each labelled pair."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from coursewise.data.arrays import Bools, Floats, Offsets, spans, starts_of
from coursewise.progress import track
from coursewise.ranking.network import Network, squash
from coursewise.training.lessons import Lessons

WIDTHS = (64, 32)
EPOCHS = 6  # or fewer, down to half, where they would pass this many examples:
ENOUGH_EXAMPLES = 4_000_000
LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.05
_STEPS_AN_EPOCH = 300
_SAMPLE = 20_000  # examples that set the features' scales, and measure their importance


def train_network(lessons: Lessons, seed: int) -> Network:
    """The features of `lessons` are overwritten."""
    random = np.random.default_rng(seed)
    sample = lessons.features[:: len(lessons.labels) // _SAMPLE + 1].T.copy()
    units = np.array([np.quantile(np.abs(row[row != 0]), 0.25) if row.any() else 1 for row in sample], np.float32)
    squash(sample, units)
    centres, spreads = sample.mean(axis=1), sample.std(axis=1) + np.float32(0.07)
    for start in range(0, len(lessons.labels), 4096):
        block = lessons.features[start : start + 4096].T.copy()
        squash(block, units)
        lessons.features[start : start + 4096] = (block.T - centres) / spreads

    # One flat vector holds every layer, so that a step of the optimiser is a few array operations.
    shapes = [(WIDTHS[0], len(units) + 1), (WIDTHS[1], WIDTHS[0] + 1), (1, WIDTHS[1] + 1), (1, len(units) + 1)]
    weights, gradient, mean, variance = np.zeros((4, sum(rows * columns for rows, columns in shapes)), np.float32)
    layers, slopes = _views(weights, shapes), _views(gradient, shapes)
    for layer in layers[:3]:
        layer[:, :-1] = random.standard_normal(layer[:, :-1].shape) * 0.5 / np.sqrt(layer.shape[1])
    batch = int(np.clip(len(lessons.sizes) // _STEPS_AN_EPOCH, 32, 2560 * len(lessons.sizes) / len(lessons.labels)))
    epochs = int(np.clip(ENOUGH_EXAMPLES / len(lessons.labels), EPOCHS // 2, EPOCHS))
    steps, step = epochs * -(-len(lessons.sizes) // batch), 0
    # The products are too small to share out, and one thread gives the same sums on any machine.
    with threadpool_limits(1, "blas"):
        for _ in track(range(epochs), "Training the ranker"):
            for inputs, labels, starts in _batches(lessons, batch, random):
                backpropagate(layers, slopes, inputs, labels, starts)
                step += 1
                mean += 0.1 * (gradient - mean)
                variance += 0.01 * (gradient**2 - variance)
                direction = mean / (1 - 0.9**step) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-7)
                weights -= LEARNING_RATE * min(step / 20, 1) * (1 - step / steps) * (direction + WEIGHT_DECAY * weights)

    first, second, head, direct = (layer.copy() for layer in layers)
    for layer in (first, direct):
        layer[:, :-1] *= (sample.std(axis=1) > 0) / spreads  # a feature that never varied taught nothing
        layer[:, -1] -= layer[:, :-1] @ centres
    return Network(units, first, second, head, direct)


def backpropagate(layers: list[Floats], slopes: list[Floats], inputs: Floats, labels: Bools, starts: Offsets) -> None:
    """Write the gradient of the mean loss into `slopes`. The examples form lists, which begin at `starts`."""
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
    ones = np.ones_like(errors)
    for slope, above, below in zip(
        slopes,
        (hidden_errors, top_errors, errors[:, None], errors[:, None]),
        (inputs, hidden, top, inputs),
        strict=True,
    ):
        slope[:, :-1], slope[:, -1] = above.T @ below, ones @ above


def sample_features(lessons: Lessons) -> Floats:
    """Some examples as the network takes them, a column each."""
    return lessons.features[:: len(lessons.labels) // (_SAMPLE // 4) + 1].T.copy()


def measure_importance(network: Network, sample: Floats, names: list[str]) -> dict[str, float]:
    """Each signal's share of how far the scores move when its features are shuffled among the examples."""
    signals = np.array([name.partition(":")[0] for name in names])
    scores, shuffled = network.predict(sample.copy()), np.roll(sample, sample.shape[1] // 2, axis=1)
    moves: Counter[str] = Counter()
    for signal in dict.fromkeys(signals.tolist()):
        changed = network.predict(np.where((signals == signal)[:, None], shuffled, sample))
        moves[signal] = float(np.abs(changed - scores).mean())  # type: ignore[assignment]
    return {signal: move / moves.total() for signal, move in moves.most_common() if move}


def _views(flat: Floats, shapes: list[tuple[int, int]]) -> list[Floats]:
    parts = np.split(flat, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


def _batches(lessons: Lessons, size: int, random: np.random.Generator) -> Iterator[tuple[Floats, Bools, Offsets]]:
    firsts, order = starts_of(lessons.sizes), random.permutation(len(lessons.sizes))
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        starts, places = spans(firsts[chosen], lessons.sizes[chosen])
        yield lessons.features.take(places, axis=0), lessons.labels[places], starts
