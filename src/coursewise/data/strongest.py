"""Keep the strongest links of each row, so that a model grows in line with the catalogue."""

import numpy as np

from coursewise.data.arrays import Floats, Ints, Offsets, starts_of
from coursewise.data.links import Links
from coursewise.data.rows import added
from coursewise.kernels import inner_kernel, kernel, map_slices

LINKS_A_COURSE = 256


def strongest_places(starts: Offsets, strengths: Floats, limit: int) -> tuple[Offsets, Offsets]:
    """New `starts`, and the places of each row's `limit` greatest positive `strengths`, in their old order."""

    def choose(start: int, stop: int) -> tuple[Ints, Offsets]:
        total, lengths = starts[stop] - starts[start], np.zeros(stop - start, np.int32)
        places, scratch = np.empty(min(len(lengths) * limit, total), np.int64), np.empty(total, np.float32)
        size = _choose_strongest(starts[start : stop + 1], strengths, limit, scratch, lengths, places)
        return lengths, places[:size]

    parts = map_slices(choose, len(starts) - 1, 512)
    return starts_of(np.concatenate([lengths for lengths, _ in parts])), np.concatenate([at for _, at in parts])


def strongest(links: Links, limit: int) -> Links:
    """Each row's `limit` links of greatest magnitude."""
    if links.lengths.max(initial=0) <= limit:
        return links.keep(np.abs(links.weights) > 0)
    starts, places = strongest_places(links.starts, np.abs(links.weights), limit)
    return Links(starts, links.targets[places], links.weights[places])


def summed(*parts: Links) -> Links:
    """The sum of course-to-course links, cut to the strongest."""
    return strongest(added(parts, len(parts[0])), LINKS_A_COURSE)


@inner_kernel
def least_of_best(values: Floats, count: int, scratch: Floats) -> float:
    """A bar that at most `count` values exceed, and as near to that many as ties allow. It is never negative.

    `scratch` must be as long as `values`.
    """
    # Non-negative floats sort as their bits do, so bisection finds the bar, in passes that vectorise.
    low, high, size = -1, 0x7F800000, len(values)
    while high - low > 1:
        middle, above = (low + high) >> 1, np.int32(0)
        bar = np.int32(middle).view(np.float32)
        for index in range(size):
            above = np.int32(above + (values[index] > bar))
        if above <= count:
            high = middle
            if above == count:
                break
            continue
        low = middle
        if 4 * above < size:  # the rest cannot matter, so later passes skip them
            kept = np.uint32(0)
            for index in range(size):
                scratch[kept] = value = values[index]
                kept = np.uint32(kept + np.uint32(value > bar))
            values, size = scratch, int(above)
    return float(np.int32(high).view(np.float32))


@kernel
def _choose_strongest(
    starts: Offsets, strengths: Floats, limit: int, scratch: Floats, lengths: Ints, places: Offsets
) -> int:
    filled = 0
    for row in range(len(lengths)):
        values = strengths[starts[row] : starts[row + 1]]
        bar = least_of_best(values, limit, scratch) if len(values) > limit else 0.0
        room = limit if bar > 0 else 0  # for those that tie with the bar
        for value in values:
            room -= value > bar
        for index in range(len(values)):
            if values[index] > bar or (values[index] == bar and room > 0):
                room -= values[index] == bar
                places[filled] = starts[row] + index
                filled += 1
                lengths[row] += 1
    return filled
