"""Course-by-course sums over a log: all that the collaborative weights need. They follow the rule in `privacy`."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from coursewise.data.arrays import Bools, FloatCube, Floats, FloatTable, Ints, Offsets, owners_of, starts_of
from coursewise.data.by_course import entries_by_course
from coursewise.data.links import Links
from coursewise.data.strongest import strongest_places
from coursewise.kernels import inner_kernel, kernel, map_slices
from coursewise.signals.privacy import add_part
from coursewise.signals.recent import RecentHistories

# The channels of `PairSums.values`, for row course r and column course c.
TOGETHER = 0  # learners who have both
PREFIX = 1  # the Gram matrix of the decayed prefixes of histories
BEFORE = 2  # c came before r, decayed by the steps between
AFTER = 3  # c came after r, likewise

DECAY = 0.6  # of a course's weight in a prefix, for each step back
LONGEST_BLOCK = 256  # a longer history counts as several, which keeps its cost linear
# A learner with many courses says less about each pair, and somewhat less about each step.
TOGETHER_POWER, SEQUENCE_POWER = -0.5, -0.25
_DOMINANCE = 3  # one learner must supply less of a pair than this many times all the others
_STRONGEST = 200


class PairSums(NamedTuple):
    """A sparse square matrix with four channels. Columns are sorted, and a course with learners has a diagonal."""

    starts: Offsets
    columns: Ints
    values: FloatTable


class PairTally(NamedTuple):
    """`PairSums` of some of the learners, with the largest part of each sum held aside."""

    starts: Offsets
    columns: Ints
    values: FloatTable
    largest: FloatTable


Table = TypeVar("Table", PairSums, PairTally)


class _Blocks(NamedTuple):
    """The log's entries, cut into blocks and indexed by course."""

    courses: Ints
    back: Ints
    evidence: Floats
    weights: FloatTable  # the learner's, in `TOGETHER` and in the other channels
    ahead: Floats  # the squared decay summed over the block's later steps: the entry's weight in `PREFIX`
    first: Ints  # where the entry's block starts
    stop: Ints  # and where it ends
    by_course_starts: Offsets
    by_course: Ints


def sum_pairs(recent: RecentHistories, course_count: int) -> PairSums:
    """The sums of a whole log. Each slice of rows is finished at once, which drops most pairs and saves memory."""
    return _by_slices(recent, course_count, private_pairs)


def tally_pairs(recent: RecentHistories, course_count: int) -> PairTally:
    """For one shard of a log. Its learners may share a pair with another shard's, so nothing can be dropped yet."""
    return _by_slices(recent, course_count, lambda tally, first_row: tally)


def add_pairs(one: PairTally, other: PairTally) -> PairTally:
    """The tally of two sets of learners."""
    count = len(one.starts) - 1
    keys = [owners_of(part.starts).astype(np.int64) * count + part.columns for part in (one, other)]
    merged, places = np.unique(np.concatenate(keys), return_inverse=True)
    first, second = np.split(places, [len(one.columns)])
    values, largest = np.zeros((2, len(merged), 4), np.float32)
    values[first], largest[first] = one.values, one.largest
    values[second], largest[second] = add_part(values[second] + other.values, largest[second], other.largest)
    starts = np.searchsorted(merged, np.arange(count + 1) * count)
    return PairTally(starts, (merged % count).astype(np.int32), values, largest)


def private_pairs(tally: PairTally, first_row: int = 0) -> PairSums:
    """The sums of a finished tally. A pair that rests mostly on one learner is dropped altogether."""
    on_diagonal = owners_of(tally.starts) + first_row == tally.columns
    places = np.flatnonzero(on_diagonal | (tally.largest[:, TOGETHER] < _DOMINANCE * tally.values[:, TOGETHER]))
    return PairSums(np.searchsorted(places, tally.starts), tally.columns[places], tally.values.take(places, axis=0))


def diagonal_places(sums: PairSums) -> Offsets:
    """The place of each row's diagonal entry; the row's end when it is empty."""
    places = sums.starts[:-1].copy()
    _advance_to_diagonal(sums.starts, sums.columns, places)
    return places


@kernel
def _advance_to_diagonal(starts: Offsets, columns: Ints, places: Offsets) -> None:
    for row in range(len(places)):
        while places[row] < starts[row + 1] and columns[places[row]] < row:
            places[row] += 1


def diagonal(sums: PairSums, channel: int) -> Floats:
    values = np.zeros(len(sums.starts) - 1, np.float32)
    filled = np.diff(sums.starts) > 0
    values[filled] = sums.values[diagonal_places(sums)[filled], channel]
    return values


def strongest_pairs(sums: PairSums, channel: int, source_power: float, target_power: float) -> Links:
    """Each course's greatest sums in one channel, divided by powers of the two courses' popularity."""
    values, sizes = np.ascontiguousarray(sums.values[:, channel]), diagonal(sums, TOGETHER) + 1
    starts, places = strongest_places(sums.starts, values, _STRONGEST)
    targets = sums.columns[places]
    scale = (sizes**-source_power)[owners_of(starts)] * (sizes**-target_power)[targets]
    return Links(starts, targets, values[places] * scale)


def _by_slices(recent: RecentHistories, course_count: int, finish: Callable[[PairTally, int], Table]) -> Table:
    starts = starts_of(np.bincount(recent.courses, minlength=course_count))
    by_course = entries_by_course(recent.courses, starts)
    weights, ahead = np.empty((len(by_course), 2), np.float32), np.empty(len(by_course), np.float32)
    firsts, stops = np.empty((2, len(by_course)), np.int32)
    _cut_blocks(recent.starts, recent.back, weights, ahead, firsts, stops)
    blocks = _Blocks(recent.courses, recent.back, recent.evidence, weights, ahead, firsts, stops, starts, by_course)
    decays = (DECAY ** np.arange(20)).astype(np.float32)  # further steps add under 0.01%
    size = max(64, course_count // 256)
    parts = map_slices(lambda start, stop: finish(_tally_rows(blocks, decays, start, stop), start), course_count, size)
    lengths = np.concatenate([np.diff(part.starts) for part in parts])
    fields = zip(*(part[1:] for part in parts), strict=True)
    return type(parts[0])(starts_of(lengths), *map(np.concatenate, fields))


@kernel
def _cut_blocks(starts: Offsets, back: Ints, weights: FloatTable, ahead: Floats, first: Ints, stop: Ints) -> None:
    """It fills the last four, which are described in `_Blocks`."""
    for learner in range(len(starts) - 1):
        oldest, end = starts[learner], starts[learner + 1]
        together, sequence = float(end - oldest) ** TOGETHER_POWER, float(end - oldest) ** SEQUENCE_POWER
        while end > oldest:
            start = max(oldest, end - LONGEST_BLOCK)
            later = 0.0
            for entry in range(end - 1, start - 1, -1):
                if entry + 1 < end and back[entry] != back[entry + 1]:
                    later = 1 + DECAY**2 * later
                weights[entry, 0], weights[entry, 1], ahead[entry] = together, sequence, later
                first[entry], stop[entry] = start, end
            end = start


def _tally_rows(blocks: _Blocks, decays: Floats, start: int, stop: int) -> PairTally:
    course_count = len(blocks.by_course_starts) - 1
    cells = np.zeros((course_count, 2, 4), np.float32)  # of one row: the sums, and their largest parts
    touched = np.zeros(course_count // 32 + 1, np.bool_)  # runs of 32 columns, to skip the empty ones
    entries = blocks.by_course_starts[stop] - blocks.by_course_starts[start]
    most = min((stop - start) * course_count, entries * LONGEST_BLOCK)  # only what is written takes up memory
    starts, columns = np.zeros(stop - start + 1, np.int64), np.empty(most, np.int32)
    values, largest = np.empty((most, 4), np.float32), np.empty((most, 4), np.float32)
    size = _fill_tally(blocks, decays, start, stop, cells, touched, PairTally(starts, columns, values, largest))
    return PairTally(starts, columns[:size], values[:size], largest[:size])


@kernel
def _fill_tally(
    blocks: _Blocks, decays: Floats, start: int, stop: int, cells: FloatCube, touched: Bools, tally: PairTally
) -> int:
    starts, columns, values, largest = tally
    place = 0
    for row in range(start, stop):
        for entry in blocks.by_course[blocks.by_course_starts[row] : blocks.by_course_starts[row + 1]]:
            together = blocks.evidence[entry] * blocks.weights[entry, 0]
            sequence = blocks.evidence[entry] * blocks.weights[entry, 1]
            own_back, own_ahead = blocks.back[entry], blocks.ahead[entry]
            for other in range(np.uint32(blocks.first[entry]), np.uint32(blocks.stop[entry])):
                column, gap = np.uint32(blocks.courses[other]), blocks.back[other] - own_back
                touched[column >> np.uint32(5)] = True
                _add(cells, column, TOGETHER, together * blocks.evidence[other])
                if abs(gap) < len(decays):
                    weight = sequence * blocks.evidence[other] * decays[np.uint32(abs(gap))]
                    _add(cells, column, PREFIX, weight * (own_ahead if gap > 0 else blocks.ahead[other]))
                    if gap != 0:
                        _add(cells, column, BEFORE if gap > 0 else AFTER, weight * np.float32(1 / DECAY))
        for run in range(len(touched)):
            if touched[run]:
                touched[run] = False
                for course in range(run * 32, min(run * 32 + 32, len(cells))):
                    if cells[course, 1, TOGETHER] > 0:
                        columns[place] = course
                        for channel in range(4):
                            values[place, channel] = cells[course, 0, channel]
                            largest[place, channel] = cells[course, 1, channel]
                            cells[course, 0, channel] = cells[course, 1, channel] = 0
                        place += 1
        starts[row - start + 1] = place
    return place


@inner_kernel
def _add(cells: Floats, column: np.uint32, channel: int, amount: np.float32) -> None:
    total, largest = cells[column, 0, channel], cells[column, 1, channel]
    cells[column, 0, channel], cells[column, 1, channel] = add_part(total, largest, amount)
