"""Read only the rows that have changed since a catalogue was last read.

A process mostly reads one catalogue again after a small change, and several steps ask for the same reading.
"""

from collections.abc import Callable
from functools import wraps
from threading import Lock

import numpy as np
import polars as pl
from numpy.typing import NDArray

Reader = Callable[[pl.DataFrame], pl.DataFrame]


def changed_rows(before: pl.DataFrame, after: pl.DataFrame) -> NDArray[np.int32]:
    """The rows of `after` that are new, or differ from the same row of `before`. Both have the same columns."""
    size = min(len(before), len(after))
    changed = np.arange(len(after)) >= size
    for old, new in zip(before.head(size), after.head(size), strict=True):
        if not _are_equal(old, new):
            changed[:size] |= old.ne_missing(new).to_numpy()
    return np.flatnonzero(changed).astype(np.int32)


def incremental(*columns: str) -> Callable[[Reader], Reader]:
    """For a function that turns each row of these `columns` into one row, whatever the other rows hold.

    It is then given only the rows that differ from those of its last call.
    """

    def decorated(read: Reader) -> Reader:
        last: list[tuple[pl.DataFrame, pl.DataFrame]] = []
        lock = Lock()

        @wraps(read)
        def read_changes(table: pl.DataFrame) -> pl.DataFrame:
            table = pl.DataFrame([table[name] for name in columns])
            with lock:
                if not last:
                    last.append((table, read(table)))
                before, known = last[0]
                if len(rows := changed_rows(before, table)):
                    places = np.arange(len(table))
                    places[rows] = len(known) + np.arange(len(rows))
                    last[0] = table, known.vstack(read(table[rows])).rechunk()[places]
                return last[0][1].head(len(table))

        return read_changes

    return decorated


def _are_equal(one: pl.Series, other: pl.Series) -> bool:
    """Polars compares lists one at a time, which is several times as slow as comparing their values."""
    if one.dtype == pl.List:
        return one.list.len().equals(other.list.len()) and one.explode().equals(other.explode())
    return one.equals(other)
