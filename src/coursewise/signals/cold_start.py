"""Express a course as a mix of the taken courses that it resembles, so that a new one can borrow what is known of them.

The mix is a kernel ridge regression over the course's nearest neighbours. It never includes the course itself, so
every course with enrolments shows the ranker how a new one would fare.
"""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from coursewise.data.arrays import Bools, Floats, FloatTable, Ints, owners_of
from coursewise.data.links import Links, Rows
from coursewise.data.rows import added, all_rows
from coursewise.data.strongest import strongest, summed
from coursewise.kernels import inner_kernel, kernel, map_slices
from coursewise.signals.content import Content
from coursewise.signals.ridge import conjugate_gradient, solver_scratch

_NEIGHBOURS = 48
_BORROWED = 100  # links to a new course, and as many from it
_RIDGE = 1.0
# The weights in the kernel, against 1 for the text vectors.
_TERM_WEIGHT, _ATTRIBUTE_WEIGHT, _PLACE_WEIGHT = 2.0, 0.25, 0.2
_TERMS = 128  # of a course's heaviest


class _Scratch(NamedTuple):
    """Room for one course's regression."""

    courses: Ints  # its neighbours, and then itself
    gram: FloatTable
    solver: FloatTable
    # The holders of each trait form a chain, from `latest` back through `earlier` to -1.
    latest: Ints
    earlier: Ints
    holders: Ints
    strengths: Floats

    @classmethod
    def of(cls, courses: int, links: int, traits: int) -> Self:
        return cls(
            courses=np.empty(courses, np.int32),
            gram=np.empty((courses, courses), np.float32),
            solver=solver_scratch(courses),
            latest=np.full(traits, -1, np.int32),
            earlier=np.empty(links, np.int32),
            holders=np.empty(links, np.int32),
            strengths=np.empty(links, np.float32),
        )


def cold_start_neighbours(content: Content, taken: Bools, rows: Ints | None = None) -> Links:
    """The mix for each of `rows`; by default, for every course."""
    rows = all_rows(len(taken)) if rows is None else rows
    neighbours = content.resembles.select(rows)
    neighbours = neighbours.keep(taken[neighbours.targets])
    # Only these courses are described, so that the mix of one added course costs little.
    involved, numbers = np.unique(np.append(rows, neighbours.targets), return_inverse=True)
    own, others = np.split(numbers.astype(np.int32), [len(rows)])
    renumbered, weights = Rows(neighbours.starts, others, neighbours.weights), np.empty_like(neighbours.weights)
    vectors, traits = content.text.vectors[involved], _traits(content, involved)
    # The ratio of two of these gives the kernel exp(-distance) over the order of courses, with no exp in the loop.
    growth = np.exp(6 * content.places[involved] / len(content.places))
    most = int(neighbours.lengths.max(initial=0)) + 1
    sizes = most, most * int(traits.lengths.max(initial=0)), int(traits.targets.max(initial=0)) + 1

    def regress(start: int, stop: int) -> None:
        _regress(vectors, traits.rows, growth, own, renumbered, weights, start, stop, _Scratch.of(*sizes))

    map_slices(regress, len(rows), 128)
    return strongest(Links(neighbours.starts, neighbours.targets, weights), _NEIGHBOURS)


def narrowed(mixes: Links, taken: Bools) -> Links:
    """Drop the courses that are not `taken` from each mix, and scale the rest up to the mix's former total.

    This comes close to solving the regressions again, and is far quicker.
    """
    kept = mixes.keep(taken[mixes.targets])
    before, after = (np.bincount(owners_of(one.starts), np.abs(one.weights), len(one)) for one in (mixes, kept))
    return replace(kept, weights=kept.weights * (before / after.clip(1e-9)).astype(np.float32).repeat(kept.lengths))


def _traits(content: Content, rows: Ints) -> Links:
    """The terms and attribute values of each of `rows`, weighted so that products give their part in the kernel."""
    space, attributes = content.text.space, content.attributes
    terms, values = space.rows.select(rows), attributes.held.select(rows)
    terms = strongest(terms.keep(space.postings.lengths[terms.targets] > 1), _TERMS)
    values = replace(values, targets=values.targets + np.int32(len(space.weights)))
    parts = terms.scaled(_TERM_WEIGHT**0.5), values.scaled(_ATTRIBUTE_WEIGHT**0.5)
    return added(parts, len(space.weights) + len(attributes.kinds))


def borrow(links: Links, cold_start: Links, taken: Bools) -> Links:
    """`links`, with links to and from every course that is not `taken`."""
    if taken.all():
        return links
    outgoing, incoming = borrowed_links(links, cold_start.keep(~taken[owners_of(cold_start.starts)]), taken)
    return summed(links, outgoing, incoming.reversed())


def borrowed_links(links: Links, mixes: Links, taken: Bools) -> tuple[Links, Links]:
    """For each of `mixes`: its links to the `taken` courses, and theirs to it."""
    shares = mixes.to_scipy(len(links))

    def through(side: Links) -> Links:
        weights = side.to_scipy(len(links))

        def block(start: int, stop: int) -> Links:
            mixed = Links.from_scipy(shares[start:stop] @ weights)
            return strongest(mixed.keep((mixed.weights > 0) & taken[mixed.targets]), _BORROWED)

        return Links.stacked(map_slices(block, len(mixes), 2048))

    return through(links), through(links.into(mixes.targets).reversed())


@kernel
def _regress(
    vectors: FloatTable,
    traits: Rows,
    growth: Floats,
    rows: Ints,
    neighbours: Rows,
    weights: Floats,
    start: int,
    stop: int,
    scratch: _Scratch,
) -> None:
    courses, gram, solver = scratch.courses, scratch.gram, scratch.solver
    for line in range(start, stop):
        first, size = neighbours.starts[line], neighbours.starts[line + 1] - neighbours.starts[line]
        for slot in range(size):
            courses[slot] = neighbours.targets[first + slot]
        courses[size] = rows[line]
        _fill_overlaps(traits, size + 1, scratch)
        for a in range(size + 1):
            for b in range(a + 1):
                cosine = np.float32(0)
                for axis in range(vectors.shape[1]):
                    cosine += vectors[courses[a], axis] * vectors[courses[b], axis]
                ratio = min(growth[courses[a]], growth[courses[b]]) / max(growth[courses[a]], growth[courses[b]])
                gram[a, b] = gram[b, a] = cosine**4 + gram[a, b] + _PLACE_WEIGHT * ratio
        conjugate_gradient(gram, gram[size][:size], np.float32(_RIDGE), np.float32(0), solver)
        for slot in range(size):
            weights[first + slot] = solver[0, slot]


@inner_kernel
def _fill_overlaps(traits: Rows, count: int, scratch: _Scratch) -> None:
    """Fill the lower triangle of `gram` with the products of the traits of the first `count` courses."""
    courses, gram, _, latest, earlier, holders, strengths = scratch
    node = 0
    for slot in range(count):
        for other in range(slot + 1):
            gram[slot, other] = 0
        for link in range(traits.starts[courses[slot]], traits.starts[courses[slot] + 1]):
            earlier[node], holders[node], strengths[node] = latest[traits.targets[link]], slot, traits.weights[link]
            latest[traits.targets[link]] = other = node
            while other >= 0:
                gram[slot, holders[other]] += strengths[node] * strengths[other]
                other = earlier[other]
            node += 1
    for slot in range(count):
        for link in range(traits.starts[courses[slot]], traits.starts[courses[slot] + 1]):
            latest[traits.targets[link]] = -1
