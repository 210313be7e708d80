"""A log's entries, looked up by course."""

import numpy as np

from coursewise.data.arrays import Ints, Offsets
from coursewise.kernels import kernel


def entries_by_course(courses: Ints, starts: Offsets) -> Ints:
    """A counting sort. The entries of course `c` come at `starts[c]:starts[c + 1]`."""
    entries = np.empty(len(courses), np.int32)
    _sort_into(courses, starts.copy(), entries)
    return entries


@kernel
def _sort_into(courses: Ints, filled: Offsets, entries: Ints) -> None:
    for entry in range(len(courses)):
        entries[filled[courses[entry]]] = entry
        filled[courses[entry]] += 1
