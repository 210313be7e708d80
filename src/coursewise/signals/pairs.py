"""Course-by-course sums over a log. They are all that the collaborative weights need, and they add up over shards."""

from typing import NamedTuple

import numpy as np

from coursewise.data.arrays import Floats, Ints, Offsets, owners_of, starts_of
from coursewise.data.by_course import entries_by_course
from coursewise.data.links import Links
from coursewise.data.strongest import strongest_places
from coursewise.kernels import kernel, map_slices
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
_STRONGEST = 200


class PairSums(NamedTuple):
    """A sparse square matrix with four channels. Columns are sorted, and a course with learners has a diagonal."""

    starts: Offsets
    columns: Ints
    values: Floats


class _Blocks(NamedTuple):
    """The log, cut into blocks and indexed by course."""

    courses: Ints
    back: Ints
    evidence: Floats
    weights: Floats  # the learner's, in `TOGETHER` and in the other channels
    ahead: Floats  # squared decay, summed over the block's later steps
    first: Ints  # of the entry's block
    stop: Ints
    by_course_starts: Offsets
    by_course: Ints


def sum_pairs(recent: RecentHistories, course_count: int) -> PairSums:
    by_course_starts = starts_of(np.bincount(recent.courses, minlength=course_count))
    blocks = _Blocks(
        recent.courses,
        recent.back,
        recent.evidence,
        *_cut_blocks(recent),
        by_course_starts,
        entries_by_course(recent.courses, by_course_starts),
    )
    size = max(64, course_count // 64)
    # Counting first lets the sums be written in place: they are the largest thing that a fit holds.
    counts = map_slices(lambda start, stop: _count_columns(blocks, start, stop), course_count, size)
    starts = starts_of(np.concatenate(counts))
    sums = PairSums(starts, np.empty(starts[-1], np.int32), np.empty((starts[-1], 4), np.float32))
    decays = (DECAY ** np.arange(20)).astype(np.float32)  # further steps add under 0.01%
    map_slices(lambda start, stop: _sum_rows(blocks, decays, sums, start, stop), course_count, size)
    return sums


def add_pairs(one: PairSums, other: PairSums) -> PairSums:
    """The sums of two sets of learners."""
    count = len(one.starts) - 1
    keys = [owners_of(part.starts).astype(np.int64) * count + part.columns for part in (one, other)]
    merged, places = np.unique(np.concatenate(keys), return_inverse=True)
    values = np.zeros((len(merged), 4), np.float32)
    values[places[: len(one.columns)]] = one.values
    values[places[len(one.columns) :]] += other.values
    return PairSums(np.searchsorted(merged, np.arange(count + 1) * count), (merged % count).astype(np.int32), values)


@kernel
def diagonal_places(sums: PairSums) -> Offsets:
    """Where each row's diagonal is; the row's end when it is empty."""
    places = sums.starts[:-1].copy()
    for row in range(len(places)):
        while places[row] < sums.starts[row + 1] and sums.columns[places[row]] < row:
            places[row] += 1
    return places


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


@kernel
def _cut_blocks(recent: RecentHistories) -> tuple[Floats, Floats, Ints, Ints]:
    total = len(recent.courses)
    weights, ahead = np.empty((total, 2), np.float32), np.empty(total, np.float32)
    first, stop = np.empty(total, np.int32), np.empty(total, np.int32)
    for learner in range(len(recent.starts) - 1):
        oldest, end = recent.starts[learner], recent.starts[learner + 1]
        together, sequence = float(end - oldest) ** TOGETHER_POWER, float(end - oldest) ** SEQUENCE_POWER
        while end > oldest:
            start = max(oldest, end - LONGEST_BLOCK)
            later = 0.0
            for entry in range(end - 1, start - 1, -1):
                if entry + 1 < end and recent.back[entry] != recent.back[entry + 1]:
                    later = 1 + DECAY**2 * later
                weights[entry, 0], weights[entry, 1], ahead[entry] = together, sequence, later
                first[entry], stop[entry] = start, end
            end = start
    return weights, ahead, first, stop


@kernel
def _count_columns(blocks: _Blocks, start: int, stop: int) -> Ints:
    counts = np.zeros(stop - start, np.int32)
    seen_by = np.full(len(blocks.by_course_starts), -1, np.int32)
    for row in range(start, stop):
        count = 0
        for entry in blocks.by_course[blocks.by_course_starts[row] : blocks.by_course_starts[row + 1]]:
            for column in blocks.courses[blocks.first[entry] : blocks.stop[entry]]:
                count += seen_by[column] != row
                seen_by[column] = row
        counts[row - start] = count
    return counts


@kernel
def _sum_rows(blocks: _Blocks, decays: Floats, sums: PairSums, start: int, stop: int) -> None:
    course_count = len(sums.starts) - 1
    totals = np.zeros((course_count, 4), np.float32)
    touched = np.zeros(course_count // 32 + 1, np.bool_)  # runs of 32 columns, to skip the empty ones
    for row in range(start, stop):
        for entry in blocks.by_course[blocks.by_course_starts[row] : blocks.by_course_starts[row + 1]]:
            together, sequence = (
                blocks.evidence[entry] * blocks.weights[entry, 0],
                blocks.evidence[entry] * blocks.weights[entry, 1],
            )
            own_back, own_ahead = blocks.back[entry], blocks.ahead[entry]
            for other in range(np.uint32(blocks.first[entry]), np.uint32(blocks.stop[entry])):
                column, gap = np.uint32(blocks.courses[other]), blocks.back[other] - own_back
                touched[column >> np.uint32(5)] = True
                totals[column, TOGETHER] += together * blocks.evidence[other]
                if abs(gap) < len(decays):
                    weight = sequence * blocks.evidence[other] * decays[np.uint32(abs(gap))]
                    totals[column, PREFIX] += weight * (own_ahead if gap > 0 else blocks.ahead[other])
                    if gap != 0:
                        totals[column, BEFORE if gap > 0 else AFTER] += weight * np.float32(1 / DECAY)
        place = sums.starts[row]
        for run in range(len(touched)):
            if touched[run]:
                touched[run] = False
                for course in range(run * 32, min(run * 32 + 32, course_count)):
                    if totals[course, TOGETHER] > 0:
                        sums.columns[place] = course
                        for channel in range(4):
                            sums.values[place, channel] = totals[course, channel]
                            totals[course, channel] = 0
                        place += 1
