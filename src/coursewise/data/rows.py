"""Build and change tables with a row for each course, many rows at a time."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from coursewise.data.arrays import Floats, Ints, Offsets, starts_of
from coursewise.data.links import Links

T = TypeVar("T", bound=np.generic)


def all_rows(count: int) -> Ints:
    return np.arange(count, dtype=np.int32)


def put(table: NDArray[T], rows: Ints, values: NDArray[T]) -> NDArray[T]:
    """A copy of `table` with `values` in `rows`. Rows past the end are appended."""
    grown = np.concatenate([table, values[rows >= len(table)]])
    grown[rows] = values
    return grown


def added(parts: Iterable[Links], columns: int) -> Links:
    """The sum of tables of one shape."""
    return Links.from_scipy(sum(part.to_scipy(columns) for part in parts))


def relinked(links: Links, rows: Ints, outgoing: Links, incoming: Links, best: Callable[[Links], Links]) -> Links:
    """Course-to-course `links`, with all those from and to the ascending `rows` replaced.

    `outgoing` and `incoming` have a row for each of `rows`. `best` cuts every list that changes down to size.
    """
    touched = np.union1d(np.flatnonzero(links.into(rows).lengths), np.append(rows, incoming.targets))
    lists = with_incoming(links, touched, rows, incoming, len(links))
    return links.with_rows(touched, best(lists.with_rows(touched.searchsorted(rows), outgoing)))


def with_incoming(links: Links, touched: Ints, courses: Ints, incoming: Links, course_count: int) -> Links:
    """The `touched` rows of `links`, whose links to each of `courses` are now those in its row of `incoming`."""
    lists, back = links.select(touched), incoming.reversed(len(links)).select(touched)
    kept = lists.keep(~np.isin(lists.targets, courses))
    return added([kept, Links(back.starts, courses[back.targets], back.weights)], course_count)


def links_from(rows: Ints | Offsets, targets: Ints | Offsets, weights: Floats, size: int) -> Links:
    """One link for each entry; those of one row keep their order."""
    order = np.argsort(rows, kind="stable")
    starts = starts_of(np.bincount(rows, minlength=size))
    return Links(starts, targets[order].astype(np.int32), weights[order].astype(np.float32))
