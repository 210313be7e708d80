"""Plain counts of learners who took two courses, for reasons and for similar courses."""

import numpy as np

from coursewise.data.arrays import Ints, IntTable, Offsets, starts_of
from coursewise.data.by_course import entries_by_course
from coursewise.data.histories import FEWEST_LEARNERS, Histories
from coursewise.data.links import Links, Rows
from coursewise.data.strongest import strongest
from coursewise.kernels import kernel, map_slices

_WIDTH = 200


def count_co_enrolments(taken: Histories, course_count: int) -> Links:
    """For each course, those most often taken with it, weighted by the number of learners."""
    starts = starts_of(np.bincount(taken.courses, minlength=course_count))
    takers = taken.owners[entries_by_course(taken.courses, starts)]

    def count(start: int, stop: int) -> Links:
        room = (stop - start) * course_count  # only the part that is written ever takes up memory
        found = Rows(np.zeros(stop - start + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
        scratch = np.zeros((2, course_count + 1), np.int32)
        size = _count(starts, takers, taken.starts, taken.courses, start, stop, scratch, found)
        return strongest(Links(found.starts, found.targets[:size], found.weights[:size]), _WIDTH)

    return Links.stacked(map_slices(count, course_count, 256))


@kernel
def _count(
    taker_starts: Offsets,
    takers: Ints,
    starts: Offsets,
    courses: Ints,
    start: int,
    stop: int,
    scratch: IntTable,
    found: Rows,
) -> int:
    counts, reached, (ends, targets, weights) = scratch[0], scratch[1], found
    filled = 0
    for row in range(start, stop):
        size = 0
        for learner in takers[taker_starts[row] : taker_starts[row + 1]]:
            for entry in range(np.uint64(starts[learner]), np.uint64(starts[learner + 1])):
                course = reached[np.uint32(size)] = np.uint32(courses[entry])
                size += counts[course] == 0
                counts[course] += 1
        for course in reached[:size]:
            if counts[course] >= FEWEST_LEARNERS and course != row:
                targets[filled], weights[filled] = course, counts[course]
                filled += 1
            counts[course] = 0
        ends[row - start + 1] = filled
    return filled
