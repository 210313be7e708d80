"""A small neural network's probability that a candidate is the learner's next course.

The vectors of a history's courses are summed, each through a learned gate for its number of steps back. The sum passes
through one residual layer, is normalised, and scores a course by a product with that course's output vector.
`training/sequence.py` trains it.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from coursewise.data.arrays import Floats, FloatTable, Ints, Offsets
from coursewise.kernels import allocating_kernel, inner_kernel
from coursewise.signals.base import Change
from coursewise.signals.recent import FARTHEST_BACK, Candidates, RecentHistories

RARE = 0  # the row that all rare and new courses share
LENGTH_CLASSES = 8  # of a history, by powers of two
_MOST_READ = 48  # of a history's latest courses


class Weights(NamedTuple):
    inputs: FloatTable  # a vector for each row of courses
    gates: FloatTable  # one for each number of steps back
    contexts: FloatTable  # added to the sum: one for each class of length, and further ones that only training uses
    hidden: FloatTable  # a row for each hidden unit
    hidden_bias: FloatTable  # one row
    residual: FloatTable  # what each hidden unit adds to the sum
    outputs: FloatTable  # a vector for each row of courses
    output_bias: FloatTable  # one column


class Prefixes(NamedTuple):
    """Prefix `i` is the entries `firsts[i]:stops[i]` of some histories."""

    firsts: Offsets
    stops: Offsets
    rows: Ints  # of each entry's course
    back: Ints
    evidence: Floats

    @property
    def length_classes(self) -> Offsets:
        return np.asarray(np.log2((self.stops - self.firsts).clip(1, 2 ** (LENGTH_CLASSES - 1))), np.int64)


@dataclass(frozen=True)
class Sequence:
    needs_enrolments: ClassVar[bool] = True

    rows: Ints  # of each course in the networks' tables
    networks: tuple[Weights, ...]  # whose log-probabilities are averaged

    @property
    def names(self) -> list[str]:
        return ["sequence network: probability"]

    def features(self, recent: RecentHistories, candidates: Candidates) -> Floats:
        starts, rows = recent.starts, self.rows[candidates.courses]
        prefixes = Prefixes(starts[:-1], starts[1:], self.rows[recent.courses], recent.back, recent.evidence)
        contexts, logs = prefixes.length_classes, np.zeros(len(rows), np.float32)
        for weights in map(Weights._make, self.networks):  # a saved model holds plain tuples
            _add_logs(weights, gated_sums(weights, prefixes, contexts), candidates.starts, rows, logs)
        return np.asarray(np.exp(logs / len(self.networks)) * (rows != RARE), np.float32)[None]

    def with_courses(self, change: Change) -> Self:
        return type(self)(np.pad(self.rows, (0, change.course_count - len(self.rows))), self.networks)


@allocating_kernel
def gated_sums(weights: Weights, prefixes: Prefixes, contexts: Offsets) -> Floats:
    """A row for each prefix."""
    sums = np.empty((len(contexts), weights.inputs.shape[1]), np.float32)
    for line in range(len(sums)):
        total, stop = sums[line], prefixes.stops[line]
        for axis in range(len(total)):
            total[axis] = weights.contexts[contexts[line], axis]
        first, scale = entries_read(prefixes, line)
        for entry in range(first, stop):
            vector, share = weights.inputs[prefixes.rows[entry]], scale * prefixes.evidence[entry]
            gate = weights.gates[min(prefixes.back[entry] - prefixes.back[stop - 1], FARTHEST_BACK)]
            for axis in range(len(total)):
                total[axis] += share * gate[axis] * vector[axis]
    return sums


@inner_kernel
def entries_read(prefixes: Prefixes, line: int) -> tuple[int, np.float32]:
    """The first entry of a prefix that the network reads, and the weight of each, which falls with their number."""
    first = max(prefixes.firsts[line], prefixes.stops[line] - _MOST_READ)
    return first, 1 / np.sqrt(np.sqrt(np.float32(prefixes.stops[line] - first)))


@allocating_kernel
def _add_logs(weights: Weights, sums: FloatTable, starts: Offsets, rows: Ints, logs: Floats) -> None:
    """Plain loops and not matrix products, so that a batch scores exactly as single requests do."""
    width = sums.shape[1]
    for learner in range(len(sums)):
        state = sums[learner].copy()
        for unit in range(len(weights.hidden)):
            activity = weights.hidden_bias[0, unit]
            for axis in range(width):
                activity += weights.hidden[unit, axis] * sums[learner, axis]
            if activity > 0:
                for axis in range(width):
                    state[axis] += activity * weights.residual[unit, axis]
        squares = np.float32(1e-9)
        for axis in range(width):
            squares += state[axis] * state[axis]
        for slot in range(starts[learner], starts[learner + 1]):
            product, output = np.float32(0), weights.outputs[rows[slot]]
            for axis in range(width):
                product += state[axis] * output[axis]
            logs[slot] += product * np.sqrt(width / squares) + weights.output_bias[rows[slot], 0]
