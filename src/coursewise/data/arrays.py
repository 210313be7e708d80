"""Array types, and helpers for ragged rows stored as `starts` plus flat values."""

import math
import zlib
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Offsets = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
# With the number of dimensions, which a kernel's arguments must state where it is not one.
BoolTable = Annotated[Bools, 2]
IntTable = Annotated[Ints, 2]
OffsetTable = Annotated[Offsets, 2]
FloatTable = Annotated[Floats, 2]
IntCube = Annotated[Ints, 3]
FloatCube = Annotated[Floats, 3]


def aligned_zeros(*shape: int) -> Floats:
    """They start at a multiple of 64 bytes. A vectorised loop over NumPy's own arrays can take a third longer."""
    spare = np.zeros((size := math.prod(shape)) + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size].reshape(shape)


def starts_of(lengths: Ints | Offsets) -> Offsets:
    """Row `r` spans `starts[r]:starts[r + 1]`."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def owners_of(starts: Offsets) -> Ints:
    """The row of each flat value."""
    return np.arange(len(starts) - 1, dtype=np.int32).repeat(starts[1:] - starts[:-1])


def spans(first: Offsets, lengths: Offsets) -> tuple[Offsets, Offsets]:
    """Gather runs of flat values: the new `starts`, and the flat positions to take."""
    starts = starts_of(lengths)
    return starts, np.arange(starts[-1]) + np.repeat(first - starts[:-1], lengths)


def unit_rows(vectors: Floats) -> Floats:
    """Each row at length 1, or left at zero."""
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-20)
    return unit


def pair_keys(first: Ints | Offsets, second: Ints | Offsets) -> Offsets:
    """One number for each pair. Pairs of numbers that are not negative sort as their keys do."""
    return (first.astype(np.int64) << 32) + second


def scramble(values: NDArray[np.uint64], seed: int = 0) -> NDArray[np.uint64]:
    """A fixed pseudo-random number for each value (SplitMix64's mixing function)."""
    mixed: NDArray[np.uint64] = values + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def hash_texts(texts: list[str]) -> NDArray[np.uint64]:
    """The same on any machine and in any release, unlike the hashes of Python and Polars."""
    return scramble(np.array([zlib.crc32(text.encode()) for text in texts], np.uint64))
