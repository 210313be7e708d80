"""Train the sequence network to predict each enrolment from the steps before it, by AdamW on a sampled softmax.

A network could memorise one learner. So a course with few takers has no vectors of its own, and an enrolment is learned
only if another learner also took both that course and the one before it.
"""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from coursewise.data.arrays import Doubles, Floats, FloatTable, Ints, Offsets, owners_of
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.kernels import allocating_kernel, inner_kernel, kernel, map_slices
from coursewise.methods.adam import Adam, Gradient
from coursewise.signals.recent import FARTHEST_BACK, RecentHistories, recent_histories, step_starts
from coursewise.signals.sequence import LENGTH_CLASSES, RARE, Prefixes, Sequence, Weights, entries_read, gated_sums

FEWEST_LEARNERS, FEWEST_TARGETS = 20_000, 150_000  # on a smaller log, the network adds nothing to the other signals
FEWEST_TAKERS = 10  # of a course with a row of its own
MOST_ROWS = 4096
NETWORKS = 2  # trained side by side, each on a core of its own
WIDTH, HIDDEN = 128, 256
PASSES, MOST_DRAWS = 5, 2_500_000  # of targets, for each network
RESUMED_SHARE = 0.5  # of those, and of the learning rate, when training goes on with more enrolments
BATCH = 512
NEGATIVES = 384  # courses that a batch's targets compete with
LEARNING_RATE = 0.01  # of the tables with a row for each course
LAYER_SHARE = 0.3  # of that rate, for the other weights
WEIGHT_DECAY = 0.2
NORMALISING = 0.1  # the weight of the squared log of the softmax's sum, which makes a score a log-probability by itself
_END_CLASSES = 8  # of a target's distance from the end of its history, by powers of two
_LAYERS = ("gates", "hidden", "hidden_bias", "residual")
_DECAYED = ("inputs", "hidden", "residual", "outputs")


class _Examples(NamedTuple):
    recent: RecentHistories
    entries: Ints  # the row of each entry's course
    targets: Offsets  # the entries to predict
    stops: Offsets  # where the step of each begins


class Batch(NamedTuple):
    prefixes: Prefixes
    contexts: Offsets
    targets: Ints  # the row of the course that came after each prefix
    negatives: Offsets  # distinct rows
    chances: Floats  # that each of those had to be drawn


def choose_rows(histories: Histories, course_count: int) -> Ints | None:
    """Each course's row in the network's tables; None if the log is too small or has no order."""
    recent = recent_histories(histories)
    takers = np.bincount(recent.courses, minlength=course_count)
    common = np.argsort(-takers, kind="stable")[: min((takers >= FEWEST_TAKERS).sum(), MOST_ROWS)]
    rows = np.full(course_count, RARE, np.int32)
    rows[common] = np.arange(len(common)) + 1
    targets = _targets(recent, rows)[0]
    learners = len(np.unique(owners_of(recent.starts)[targets]))
    return rows if len(targets) >= FEWEST_TARGETS and learners >= FEWEST_LEARNERS else None


def train_sequence(histories: Histories, rows: Ints, seed: int, earlier: Sequence | None = None) -> Sequence:
    """`earlier` was trained on a part of these histories. Going on from it takes a fraction of the time."""
    recent = recent_histories(histories)
    targets, stops = _targets(recent, rows)
    shared = _taken_together(recent, rows)[rows[recent.courses[stops - 1]], rows[recent.courses[targets]]] > 1
    examples = _Examples(recent, rows[recent.courses], targets[shared], stops[shared])

    def train(member: int, _: int) -> Weights:
        random = np.random.default_rng([seed, member, earlier is None])
        weights = Weights(*map(np.copy, earlier.networks[member])) if earlier else _initial(rows.max() + 1, random)
        _descend(weights, examples, RESUMED_SHARE if earlier else 1, random)
        return weights

    with threadpool_limits(1, "blas"):
        return Sequence(rows, tuple(map_slices(train, NETWORKS, 1)))


def _targets(recent: RecentHistories, rows: Ints) -> tuple[Offsets, Offsets]:
    """The entries to predict, and where the step of each begins."""
    firsts, stops = recent.starts[owners_of(recent.starts)], step_starts(recent)
    targets = np.flatnonzero((stops > firsts) & (rows[recent.courses] != RARE))
    return targets, stops[targets]


def _taken_together(recent: RecentHistories, rows: Ints) -> Floats:
    """For each pair of rows, about how many learners have both."""
    taken = Links(recent.starts, rows[recent.courses], np.ones_like(recent.evidence)).to_scipy(rows.max() + 1)
    return np.asarray((taken.T @ taken).toarray())


def _initial(row_count: int, random: np.random.Generator) -> Weights:
    def normal(count: int, spread: float) -> Floats:
        return random.standard_normal((count, WIDTH), np.float32) * np.float32(spread)

    # Each axis starts out forgetting at a rate of its own.
    gates = (np.linspace(0.2, 1, WIDTH) ** np.arange(FARTHEST_BACK + 1)[:, None]).astype(np.float32)
    return Weights(
        inputs=normal(row_count, 0.1),
        gates=gates.clip(1e-6),
        contexts=normal(LENGTH_CLASSES * _END_CLASSES, 0),
        hidden=normal(HIDDEN, WIDTH**-0.5),
        hidden_bias=np.zeros((1, HIDDEN), np.float32),
        residual=normal(HIDDEN, 0.3 * HIDDEN**-0.5),
        outputs=normal(row_count, 0.02),
        output_bias=np.full((row_count, 1), -np.log(row_count), np.float32),
    )


def _descend(weights: Weights, examples: _Examples, share: float, random: np.random.Generator) -> None:
    recent, entries, targets, stops = examples
    firsts = recent.starts[owners_of(recent.starts)[targets]]
    # A request is for the step after the last, so late steps are drawn more often, and get contexts of their own.
    back = recent.back[targets]
    end_classes = np.log2(1 + back).astype(np.int64).clip(max=_END_CLASSES - 1)
    order = _shuffled((1.0 + back) ** -0.5, share * min(PASSES * len(targets), MOST_DRAWS), random)
    chances = np.sqrt(np.bincount(entries[targets], minlength=len(weights.outputs)))
    chances = np.minimum(chances * NEGATIVES / chances.sum(), 1).astype(np.float32)

    tables = weights._asdict()
    optimisers = {name: Adam({name: table}, 0, square_decay=0.99) for name, table in tables.items()}
    batches = np.array_split(order, len(order) // BATCH + 1)
    for step, chosen in enumerate(batches):
        prefixes = Prefixes(firsts[chosen], stops[chosen], entries, recent.back, recent.evidence)
        contexts = prefixes.length_classes + LENGTH_CLASSES * end_classes[chosen]
        negatives = np.flatnonzero(random.random(len(chances)) < chances)
        slopes = backpropagate(
            weights, Batch(prefixes, contexts, entries[targets[chosen]], negatives, chances[negatives])
        )
        rate = LEARNING_RATE * np.sqrt(share) * min(20 * (step + 1) / len(batches), 1) * (1 - step / len(batches))
        for (name, adam), slope in zip(optimisers.items(), slopes, strict=True):
            adam.rate = rate * LAYER_SHARE if name in _LAYERS else rate
            if name in _DECAYED:
                tables[name] *= np.float32(1 - adam.rate * WEIGHT_DECAY)
            adam.step({name: Gradient.of_all_rows(slope)})


def _shuffled(weights: Doubles, count: float, random: np.random.Generator) -> Offsets:
    """About `count` places, each as often as its weight asks, with its repeats spread evenly over the whole."""
    repeats = (weights * count / weights.sum() + random.random(len(weights))).astype(np.int64)
    places = np.arange(len(weights)).repeat(repeats)
    turns = np.arange(len(places)) - (repeats.cumsum() - repeats)[places]
    return places[np.argsort((turns + random.random(len(places))) / repeats[places])]


def backpropagate(weights: Weights, batch: Batch) -> Weights:
    """The gradient of the batch's mean loss."""
    prefixes, contexts, targets, negatives, chances = batch
    sums = gated_sums(weights, prefixes, contexts)
    active = np.maximum(sums @ weights.hidden.T + weights.hidden_bias, 0)
    states = active @ weights.residual + sums
    scales = (np.vecdot(states, states) / states.shape[1] + 1e-9)[:, None] ** -0.5
    states *= scales

    rivals, wanted = weights.outputs[negatives], weights.outputs[targets]
    odds = states @ rivals.T
    odds += weights.output_bias[negatives, 0] - np.log(chances)
    np.exp(odds.clip(-30, 30, out=odds), out=odds)  # subnormal floats are very slow
    _mask_taken(odds, batch, len(weights.outputs))
    own_odds = np.exp((np.vecdot(states, wanted) + weights.output_bias[targets, 0]).clip(-30, 30))
    totals = odds.sum(axis=1) + own_odds
    factors = (1 + 2 * NORMALISING * np.log(totals)) / (totals * len(targets))
    errors, own_errors = odds * factors[:, None], own_odds * factors - 1 / len(targets)

    sum_errors = errors @ rivals + own_errors[:, None] * wanted
    sum_errors -= states * (np.vecdot(sum_errors, states) / states.shape[1])[:, None]
    sum_errors *= scales
    unit_errors = sum_errors @ weights.residual.T * (active > 0)
    slopes = Weights(*map(np.zeros_like, weights))
    slopes.outputs[negatives], slopes.output_bias[negatives, 0] = errors.T @ states, errors.sum(axis=0)
    slopes.residual[:], slopes.hidden[:] = active.T @ sum_errors, unit_errors.T @ sums
    slopes.hidden_bias[:] = unit_errors.sum(axis=0)
    _add_by_rows(slopes, weights, batch, sum_errors + unit_errors @ weights.hidden, states, own_errors)
    return slopes


@allocating_kernel
def _mask_taken(odds: FloatTable, batch: Batch, row_count: int) -> None:
    """A course is no rival of itself, and the learner's latest courses are never offered to them again."""
    columns = np.full(row_count, -1, np.int32)
    for column, row in enumerate(batch.negatives):
        columns[row] = column
    for line, target in enumerate(batch.targets):
        stop = batch.prefixes.stops[line]
        for entry in range(entries_read(batch.prefixes, line)[0], stop + 1):
            column = columns[batch.prefixes.rows[entry] if entry < stop else target]
            if column >= 0:
                odds[line, column] = 0


@kernel
def _add_by_rows(
    slopes: Weights, weights: Weights, batch: Batch, sum_errors: FloatTable, states: FloatTable, own_errors: Floats
) -> None:
    """Add each example's part to the rows that it used: its target's, its context's, and its history's."""
    prefixes, width = batch.prefixes, states.shape[1]
    for line, target in enumerate(batch.targets):
        errors, stop = sum_errors[line], prefixes.stops[line]
        slopes.output_bias[target, 0] += own_errors[line]
        _add_product(slopes.outputs[target], own_errors[line], states[line])
        _add_product(slopes.contexts[batch.contexts[line]], np.float32(1), errors)
        first, scale = entries_read(prefixes, line)
        for entry in range(first, stop):
            row, share = prefixes.rows[entry], scale * prefixes.evidence[entry]
            gate = min(prefixes.back[entry] - prefixes.back[stop - 1], FARTHEST_BACK)
            for axis in range(width):
                slopes.inputs[row, axis] += share * errors[axis] * weights.gates[gate, axis]
            for axis in range(width):
                slopes.gates[gate, axis] += share * errors[axis] * weights.inputs[row, axis]


@inner_kernel
def _add_product(total: Floats, factor: np.float32, vector: Floats) -> None:
    for axis in range(len(total)):
        total[axis] += factor * vector[axis]
