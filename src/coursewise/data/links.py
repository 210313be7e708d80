"""Sparse weighted rows: course to course, course to word, learner to course."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from coursewise.data.arrays import Bools, Floats, Ints, Offsets, starts_of


class Rows(NamedTuple):
    """`Links` in the form that a kernel takes."""

    starts: Offsets
    targets: Ints
    weights: Floats


@dataclass(frozen=True)
class Links:
    """Row `r` links to `targets[starts[r]:starts[r + 1]]`. A CSR matrix that serving can use without SciPy."""

    starts: Offsets
    targets: Ints
    weights: Floats

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.starts, self.targets, self.weights)

    @classmethod
    def empty(cls, rows: int) -> Self:
        return cls(np.zeros(rows + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))

    @classmethod
    def from_padded(cls, targets: Ints, weights: Floats) -> Self:
        """From two tables of one shape, in which a target of -1 is padding."""
        real = targets >= 0
        return cls(starts_of(real.sum(axis=1)), targets[real].astype(np.int32), weights[real].astype(np.float32))

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """The rows of all `parts`, in order."""
        return cls(
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.targets for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    @classmethod
    def from_scipy(cls, matrix: Any) -> Self:
        rows = matrix.tocsr()
        return cls(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.astype(np.float32))

    def to_scipy(self, columns: int) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.weights, self.targets, self.starts), shape=(len(self), columns))

    def row(self, row: int) -> tuple[Ints, Floats]:
        span = slice(self.starts[row], self.starts[row + 1])
        return self.targets[span], self.weights[span]

    def column(self, target: int) -> tuple[Ints, Floats]:
        """The rows that link to `target`, and their weights."""
        at = np.flatnonzero(self.targets == target)
        return (np.searchsorted(self.starts, at, side="right") - 1).astype(np.int32), self.weights[at]

    def keep(self, links: Bools) -> Self:
        """The same rows, with only the marked links."""
        return type(self)(starts_of(links.astype(np.int32))[self.starts], self.targets[links], self.weights[links])

    def scaled(self, factor: float) -> Self:
        return type(self)(self.starts, self.targets, self.weights * np.float32(factor))

    def reversed(self) -> Self:
        """Course-to-course links, each turned round."""
        return self.from_scipy(self.to_scipy(len(self)).T)

    def padded(self, rows: int) -> Self:
        """With empty rows added, up to `rows`."""
        return type(self)(np.pad(self.starts, (0, rows - len(self)), "edge"), self.targets, self.weights)

    def with_row(self, row: int, targets: Ints, weights: Floats) -> Self:
        """A copy with `row` replaced, or appended when it is one past the end."""
        lengths = np.diff(self.starts) if row < len(self) else np.append(np.diff(self.starts), 0)
        start, stop = self.starts[row], self.starts[row] + lengths[row]
        lengths[row] = len(targets)
        return type(self)(
            starts_of(lengths),
            np.concatenate([self.targets[:start], targets, self.targets[stop:]], dtype=np.int32),
            np.concatenate([self.weights[:start], weights, self.weights[stop:]], dtype=np.float32),
        )

    def with_column(self, target: int, rows: Ints, weights: Floats) -> Self:
        """A copy in which just these `rows` link to `target`, each at the end of its row."""
        kept = self.targets != target
        lengths = np.diff(self.starts) - np.bincount(self.column(target)[0], minlength=len(self))
        order = np.argsort(rows)
        ends = np.cumsum(lengths)[rows[order]]
        lengths[rows] += 1
        return type(self)(
            starts_of(lengths),
            np.insert(self.targets[kept], ends, target),
            np.insert(self.weights[kept], ends, weights[order]),
        )
