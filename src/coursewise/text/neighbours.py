"""Find each course's most similar courses without comparing every pair: gather candidates, then score those exactly.

Each function gives a list for each of some `rows`: all courses in a fit, and afterwards those that change.
"""

from collections.abc import Sequence

import numpy as np

from coursewise.data.arrays import Floats, FloatTable, Ints
from coursewise.data.links import Links, Rows
from coursewise.data.rows import added
from coursewise.data.strongest import strongest, strongest_places
from coursewise.kernels import kernel, map_slices
from coursewise.text.similarity import NEIGHBOURS, Mix, best_first
from coursewise.text.space import TermSpace

_BLOCK = 128
_TRACE = np.float32(1e-30)  # marks a course as reached even if a product rounds to 0
_EXACT_UP_TO = 4000**2  # pairs of courses
_LEADING_TERMS = 64
_FEWEST_HOLDERS = 160


def sharing_terms(rows: Ints, space: TermSpace, count: int = NEIGHBOURS) -> Links:
    """Among many pairs only a course's heaviest terms are followed, and only to the courses they weigh most in."""
    terms, postings = space.rows.select(rows), space.postings
    if len(rows) * len(space.rows) > _EXACT_UP_TO:
        terms = strongest(terms.keep((postings.lengths > 1)[terms.targets]), _LEADING_TERMS)
        postings = strongest(postings, max(_FEWEST_HOLDERS, _EXACT_UP_TO // len(rows)))
    return two_steps(terms, postings, len(space.rows), count)


def two_steps(out: Links, back: Links, courses: int, count: int = NEIGHBOURS) -> Links:
    """Those of so many `courses` that each row reaches most strongly by a link of `out` and then one of `back`."""

    def block(start: int, stop: int) -> Links:
        reached = _product(out, back, courses, start, stop)
        return strongest(reached, count + 1)  # it reaches itself too

    return Links.stacked(map_slices(block, len(out), _BLOCK))


def closest_vectors(rows: Ints, vectors: Floats) -> Links:
    """Compares every pair, which costs little beside training or encoding the vectors."""
    if not vectors.shape[1]:
        return Links.empty(len(rows))

    def block(start: int, stop: int) -> Links:
        cosines = (vectors[rows[start:stop]] @ vectors.T).ravel()
        starts, at = strongest_places(np.arange(stop - start + 1) * len(vectors), cosines, NEIGHBOURS + 1)
        return Links(starts, (at % len(vectors)).astype(np.int32), cosines[at])

    return Links.stacked(map_slices(block, len(rows), _BLOCK))


def nearest(
    rows: Ints, candidates: Sequence[Links], space: TermSpace, vectors: Floats, mix: Mix, limit: int = NEIGHBOURS
) -> Links:
    """The best of all the `candidates` of each course, by their exact similarity."""
    pooled = added(candidates, len(vectors))

    def block(start: int, stop: int) -> Links:
        pairs = pooled.select(np.arange(start, stop))
        own, cosines = np.zeros(len(space.weights), np.float32), np.empty((2, len(pairs.targets)), np.float32)
        _fill_cosines(rows[start:stop], pairs.rows, space.rows.rows, vectors, own, cosines)
        owners = rows[start:stop].repeat(pairs.lengths)
        similarities = mix.of(owners, pairs.targets, *cosines) * (owners != pairs.targets)
        return best_first(Links(pairs.starts, pairs.targets, similarities), limit)

    return Links.stacked(map_slices(block, len(rows), 4 * _BLOCK))


def _product(out: Links, back: Links, courses: int, start: int, stop: int) -> Links:
    """The rows from `start` to `stop` of the matrix product."""
    middles = out.targets[out.starts[start] : out.starts[stop]]
    room = min((back.starts[middles + 1] - back.starts[middles]).sum(), (stop - start) * courses) + 1
    product = Rows(np.zeros(stop - start + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
    filled = _multiply(out.rows, back.rows, start, stop, np.zeros(courses, np.float32), product)
    return Links(product.starts, product.targets[:filled], product.weights[:filled])


@kernel
def _multiply(out: Rows, back: Rows, start: int, stop: int, sums: Floats, product: Rows) -> int:
    starts, targets, weights = product
    filled = 0
    for row in range(start, stop):
        for link in range(out.starts[row], out.starts[row + 1]):
            middle, weight = out.targets[link], out.weights[link]
            for onward in range(np.uint64(back.starts[middle]), np.uint64(back.starts[middle + 1])):
                # Always written and seldom kept, since a branch here could not be predicted.
                course = targets[np.uint64(filled)] = np.uint32(back.targets[onward])
                filled += sums[course] == 0
                sums[course] += weight * back.weights[onward] + _TRACE
        for at in range(starts[row - start], filled):
            weights[at] = sums[targets[at]]
            sums[targets[at]] = 0
        starts[row - start + 1] = filled
    return filled


@kernel
def _fill_cosines(rows: Ints, pairs: Rows, terms: Rows, vectors: FloatTable, own: Floats, cosines: FloatTable) -> None:
    """Each pair's cosine by terms, and in a second row by vectors. `own` is scratch space, a zero for each term."""
    for line in range(len(rows)):
        row = rows[line]
        for at in range(terms.starts[row], terms.starts[row + 1]):
            own[terms.targets[at]] = terms.weights[at]
        for pair in range(pairs.starts[line], pairs.starts[line + 1]):
            other, total = pairs.targets[pair], np.float32(0)
            for at in range(np.uint64(terms.starts[other]), np.uint64(terms.starts[other + 1])):
                total += own[np.uint32(terms.targets[at])] * terms.weights[at]
            cosines[0, pair], total = total, np.float32(0)
            for axis in range(vectors.shape[1]):
                total += vectors[row, axis] * vectors[other, axis]
            cosines[1, pair] = total
        for at in range(terms.starts[row], terms.starts[row + 1]):
            own[terms.targets[at]] = 0
