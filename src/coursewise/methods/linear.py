"""Course-to-course weights from two ridge regressions, each solved over a course's nearest neighbours.

One predicts a course from the learner's other courses (EASE: Steck, 2019). The other predicts it from the decayed
history that came before it. With no more courses than `NEIGHBOURS`, both are the exact dense solutions.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from coursewise.data.arrays import FloatCube, Floats, FloatTable, Ints, Offsets, aligned_zeros
from coursewise.data.links import Links
from coursewise.data.strongest import strongest_places
from coursewise.kernels import inner_kernel, kernel, map_slices
from coursewise.signals.pairs import BEFORE, PREFIX, TOGETHER, PairSums, diagonal, diagonal_places
from coursewise.signals.ridge import conjugate_gradient, solver_scratch

NEIGHBOURS = 128


class Penalty(NamedTuple):
    """A course's penalty is a constant plus a share of its own diagonal, so it grows with popularity."""

    together: float
    together_share: float
    sequence: float
    sequence_share: float


class Regressions(NamedTuple):
    """Weights from each source course to the courses that it predicts."""

    together: Links
    sequence: Links


class _Scratch(NamedTuple):
    """Room for one course's two regressions."""

    slots: Ints  # of each course among the neighbours, or -1
    neighbours: Ints
    found: Offsets
    grams: FloatCube
    wanted: FloatTable
    solver: FloatTable

    @classmethod
    def of(cls, courses: int) -> Self:
        return cls(
            slots=np.full(courses, -1, np.int32),
            neighbours=np.empty(NEIGHBOURS, np.int32),
            found=np.empty(NEIGHBOURS + 1, np.int64),
            grams=aligned_zeros(2, NEIGHBOURS, NEIGHBOURS),
            wanted=np.empty((2, NEIGHBOURS), np.float32),
            solver=solver_scratch(NEIGHBOURS),
        )


def solve_regressions(sums: PairSums, penalties: Sequence[Penalty]) -> list[Regressions]:
    """One solution for each of `penalties`. They share the work of gathering each course's neighbourhood."""
    count = len(sums.starts) - 1
    closeness = np.empty(len(sums.columns), np.float32)
    _fill_closeness(sums, np.reciprocal(np.sqrt(diagonal(sums, TOGETHER) + 1)), closeness)
    starts, places = strongest_places(sums.starts, closeness, NEIGHBOURS)
    weights = np.empty((len(penalties), 2, len(places)), np.float32)
    table, diagonals = np.array(penalties, np.float32), diagonal_places(sums)

    def solve(start: int, stop: int) -> None:
        _solve(sums, diagonals, starts, places, table, weights, start, stop, _Scratch.of(count))

    map_slices(solve, count, 128)
    sources = sums.columns[places]
    return [Regressions(*(Links(starts, sources, part).reversed() for part in solution)) for solution in weights]


@kernel
def _fill_closeness(sums: PairSums, scale: Floats, closeness: Floats) -> None:
    for place in range(len(closeness)):
        closeness[place] = (sums.values[place, TOGETHER] + sums.values[place, BEFORE]) * scale[sums.columns[place]]


@kernel
def _solve(
    sums: PairSums,
    diagonals: Offsets,
    starts: Offsets,
    places: Offsets,
    penalties: FloatTable,
    weights: FloatCube,
    start: int,
    stop: int,
    scratch: _Scratch,
) -> None:
    slots, neighbours, found, grams, wanted, solver = scratch
    for target in range(start, stop):
        own = places[starts[target] : starts[target + 1]]
        for slot in range(len(own)):
            neighbours[slot] = sums.columns[own[slot]]
            wanted[0, slot], wanted[1, slot] = sums.values[own[slot], TOGETHER], sums.values[own[slot], BEFORE]
        _gather(sums, diagonals, neighbours[: len(own)], slots, found, grams)
        for slot in range(len(own)):
            if neighbours[slot] == target:
                # EASE may not predict a course from itself. The other keeps it, to learn that nobody repeats it.
                wanted[0, slot] = 0
                for other in range(len(own)):
                    grams[0, slot, other] = grams[0, other, slot] = 0
        for choice in range(len(penalties)):
            for model in range(2):
                constant, share = penalties[choice, 2 * model], penalties[choice, 2 * model + 1]
                conjugate_gradient(grams[model], wanted[model][: len(own)], constant, share, solver)
                for slot in range(len(own)):
                    weights[choice, model, starts[target] + slot] = 0 if neighbours[slot] == target else solver[0, slot]


@inner_kernel
def _gather(sums: PairSums, diagonals: Offsets, neighbours: Ints, slots: Ints, found: Offsets, grams: Floats) -> None:
    """Fill `grams` with the `TOGETHER` and `PREFIX` sums among the sorted `neighbours`."""
    size = len(neighbours)
    for slot in range(size):
        slots[neighbours[slot]] = slot
        for other in range(size):
            grams[0, slot, other] = grams[1, slot, other] = 0
    for slot in range(size):
        low, end = diagonals[neighbours[slot]], sums.starts[neighbours[slot] + 1]
        count = 0
        if end - low < 24 * (size - slot):
            columns = sums.columns[low:end]
            for index in range(len(columns)):
                found[np.uint32(count)] = low + index
                count += slots[np.uint32(columns[index])] >= 0
        else:
            # A course that everyone takes has a row as long as the catalogue: search it instead.
            for column in neighbours[slot:]:
                place, span = low, end - low
                while span > 1:
                    half = span >> 1
                    place += half * (sums.columns[place + half] <= column)
                    span -= half
                found[count] = place
                count += sums.columns[place] == column
        for place in found[:count]:
            other = slots[sums.columns[place]]
            grams[0, slot, other] = grams[0, other, slot] = sums.values[place, TOGETHER]
            grams[1, slot, other] = grams[1, other, slot] = sums.values[place, PREFIX]
    for course in neighbours:
        slots[course] = -1
