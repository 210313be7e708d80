"""Scores of candidates through course-to-course links, from several views of a history."""

import numpy as np

from coursewise.data.arrays import Floats, FloatTable, Ints, Offsets
from coursewise.data.links import Rows
from coursewise.kernels import inner_kernel, kernel
from coursewise.signals.recent import FARTHEST_BACK, Candidates, RecentHistories

VIEWS = ("latest", "recent", "mean", "previous")
RECENT = VIEWS.index("recent")


@inner_kernel
def first_in_view(recent: RecentHistories, learner: int) -> int:
    """The learner's oldest entry that is not too far back."""
    first = int(recent.starts[learner + 1])
    while first > recent.starts[learner] and recent.back[first - 1] <= FARTHEST_BACK:
        first -= 1
    return first


def view_links(links: Rows, recent: RecentHistories, candidates: Candidates) -> Floats:
    """For each candidate, its links from the latest step, decayed over all, averaged, and from the previous step."""
    views = np.zeros((4, len(candidates.courses)), np.float32)
    slots, found = np.zeros(len(links.starts), np.int32), np.empty(len(links.starts), np.int64)
    _fill_views(links, recent, candidates, slots, found, views)
    return views


@kernel
def _fill_views(
    links: Rows, recent: RecentHistories, candidates: Candidates, slots: Ints, found: Offsets, views: FloatTable
) -> None:
    for learner in range(len(recent.starts) - 1):
        first, stop = candidates.starts[learner], candidates.starts[learner + 1]
        for slot in range(first, stop):
            slots[candidates.courses[slot]] = slot + 1  # 0 is for none
        if first == stop:
            continue
        total = np.float32(0)
        for entry in range(first_in_view(recent, learner), recent.starts[learner + 1]):
            source, evidence = recent.courses[entry], recent.evidence[entry]
            back, recency = recent.back[entry], recent.weights[entry]
            total += evidence
            # Finding the hits first avoids a branch that the processor could not predict.
            count = np.uint64(0)
            for link in range(np.uint64(links.starts[source]), np.uint64(links.starts[source + 1])):
                found[count] = link
                count += np.uint64(slots[np.uint32(links.targets[link])] > first)
            for hit in found[:count]:
                slot, weight = slots[links.targets[hit]] - 1, links.weights[hit]
                views[0, slot] += weight * evidence * (back == 0)
                views[1, slot] += weight * recency
                views[2, slot] += weight * evidence
                views[3, slot] += weight * evidence * (back == 1)
        for slot in range(first, stop):
            views[2, slot] /= max(total, np.float32(1))
