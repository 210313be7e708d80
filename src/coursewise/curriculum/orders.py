"""Orders that learners reliably follow."""

from typing import NamedTuple

import numpy as np
import polars as pl

from coursewise.data.arrays import Doubles, Ints, IntTable, Offsets, starts_of
from coursewise.data.by_course import entries_by_course
from coursewise.data.histories import FEWEST_LEARNERS, Histories
from coursewise.kernels import inner_kernel, kernel

WINDOW = 20  # entries either side that are compared, which keeps the work linear in the log
LEAST_SHARE = 0.2  # of a course's learners took the earlier one first
LEAST_LIFT = 1.5  # times the share of all learners who took it
LEAST_ODDS = 4  # times as many in this order as in the other
_STANDARD_ERRORS = 2


class _Entries(NamedTuple):
    owners: Ints
    courses: Ints
    steps: Ints


def followed_orders(taken: Histories, takers: Ints) -> pl.DataFrame:
    """row, earlier, weight: the weight is the share of the course's learners who took the earlier one before it."""
    found = np.empty((0, 3), np.int32)
    if takers.max(initial=0) >= FEWEST_LEARNERS:
        least = np.maximum(FEWEST_LEARNERS, np.ceil(LEAST_SHARE * takers)).astype(np.int64)
        starts = starts_of(takers)
        by_course = entries_by_course(taken.courses, starts)
        # A learner has at most `WINDOW` courses before a course, and each order needs `LEAST_SHARE` of its learners.
        found = np.empty((int(np.count_nonzero(takers >= FEWEST_LEARNERS) * (WINDOW / LEAST_SHARE + 1)), 3), np.int32)
        entries, scratch = _Entries(taken.owners, taken.courses, taken.steps), np.zeros((4, len(takers) + 1), np.int32)
        found = found[: _count_orders(entries, starts, by_course, least, scratch, found)]
    rows, earlier, counts = found.T
    shares = counts / takers[rows]
    orders = pl.DataFrame({"row": rows, "earlier": earlier, "weight": shares})
    everyone = takers[earlier] / max(int(np.count_nonzero(taken.lengths)), 1)
    return orders.filter(_lower_bound(shares, takers[rows]) >= np.maximum(LEAST_SHARE, LEAST_LIFT * everyone))


def _lower_bound(shares: Doubles, totals: Ints) -> Doubles:
    """Wilson's lower bound, so that a handful of learners must agree more than a crowd."""
    doubt = _STANDARD_ERRORS**2 / totals
    least: Doubles = (shares + doubt / 2 - np.sqrt(doubt * (shares * (1 - shares) + doubt / 4))) / (1 + doubt)
    return least


@kernel
def _count_orders(
    log: _Entries, starts: Offsets, by_course: Ints, least: Offsets, scratch: IntTable, found: IntTable
) -> int:
    """Fill rows of course, earlier course and learners, where there are `least` and few took the other order."""
    before, after, earlier_ones, later_ones = scratch[0], scratch[1], scratch[2], scratch[3]
    filled = 0
    for course in range(len(least)):
        entries, laters = by_course[starts[course] : starts[course + 1]], -1
        for earlier in earlier_ones[: _count_beside(log, entries, np.int64(-1), before, earlier_ones)]:
            if before[earlier] >= least[course]:
                if laters < 0:  # most courses never need the other order
                    laters = _count_beside(log, entries, np.int64(1), after, later_ones)
                if before[earlier] >= LEAST_ODDS * after[earlier]:
                    found[filled, 0], found[filled, 1], found[filled, 2] = course, earlier, before[earlier]
                    filled += 1
            before[earlier] = 0
        for place in range(laters):
            after[later_ones[place]] = 0
    return filled


@inner_kernel
def _count_beside(log: _Entries, entries: Ints, direction: np.int64, counts: Ints, reached: Ints) -> int:
    """Add to `counts` the courses on one side of these `entries`. Returns how many there are, listed in `reached`."""
    owners, courses, steps = log
    size = 0
    for entry in entries:
        owner, step = owners[entry], steps[entry]
        for distance in range(1, 1 + min(WINDOW, entry if direction < 0 else len(owners) - 1 - entry)):
            other = np.uint64(entry + direction * distance)
            if owners[other] != owner:
                break
            if steps[other] != step:
                course = reached[np.uint64(size)] = np.uint32(courses[other])
                size += counts[course] == 0
                counts[course] += 1
    return size
