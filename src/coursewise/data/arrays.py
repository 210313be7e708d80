"""Array types, and helpers for ragged rows stored as `starts` plus flat values."""

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Offsets = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


def starts_of(lengths: Ints | Offsets) -> Offsets:
    """Row `r` spans `starts[r]:starts[r + 1]`."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def owners_of(starts: Offsets) -> Ints:
    """The row of each flat value."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def spans(first: Offsets, lengths: Offsets) -> tuple[Offsets, Offsets]:
    """Gather runs of flat values: the new `starts`, and the flat positions to take."""
    starts = starts_of(lengths)
    return starts, np.arange(starts[-1]) + np.repeat(first - starts[:-1], lengths)
