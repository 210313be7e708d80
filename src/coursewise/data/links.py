"""Sparse weighted rows: course to course, course to word, learner to course."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from coursewise.data.arrays import Bools, Floats, Ints, Offsets, spans, starts_of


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

    @property
    def lengths(self) -> Offsets:
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.starts, self.targets, self.weights)

    @classmethod
    def empty(cls, rows: int) -> Self:
        return cls(np.zeros(rows + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """The rows of all `parts`, in order."""
        return cls(
            starts_of(np.concatenate([part.lengths for part in parts])),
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

    def select(self, rows: Ints | Offsets) -> Self:
        """These rows, in this order."""
        starts, at = spans(self.starts[rows], self.starts[rows + 1] - self.starts[rows])
        return type(self)(starts, self.targets[at], self.weights[at])

    def keep(self, links: Bools) -> Self:
        """The same rows, with only the marked links."""
        if len(at := np.flatnonzero(links)) == len(links):
            return self
        return type(self)(at.searchsorted(self.starts), self.targets[at], self.weights[at])

    def into(self, courses: Ints | Offsets) -> Self:
        """Of course-to-course links, only those that end at one of `courses`."""
        if len(courses) < 10:  # comparing the targets with each of so few is far quicker than looking them up
            return self.keep(np.isin(self.targets, courses, kind="sort"))
        wanted = np.zeros(len(self), bool)
        wanted[courses] = True
        return self.keep(wanted.take(self.targets))

    def incoming(self, courses: Ints | Offsets) -> Self:
        """For each of `courses`, the links that end at it, turned round."""
        return self.into(courses).reversed().select(courses)

    def scaled(self, factor: float) -> Self:
        return type(self)(self.starts, self.targets, self.weights * np.float32(factor))

    def reversed(self, targets: int | None = None) -> Self:
        """Each link turned round. The number of `targets` is by default that of the rows."""
        return self.from_scipy(self.to_scipy(len(self) if targets is None else targets).T)

    def padded(self, rows: int) -> Self:
        """With empty rows added, up to `rows`."""
        if rows == len(self):
            return self
        return type(self)(np.append(self.starts, self.starts[-1:].repeat(rows - len(self))), self.targets, self.weights)

    def with_rows(self, rows: Ints | Offsets, new: Self) -> Self:
        """A copy in which the ascending `rows` are those of `new`. Rows past the end are appended."""
        grown = self.padded(max(len(self), int(rows.max(initial=-1)) + 1))
        lengths, replaced = grown.lengths, np.zeros(len(grown), bool)
        lengths[rows], replaced[rows] = new.lengths, True
        # Whole runs of rows are copied at once: kept ones and replaced ones take turns.
        turns = np.flatnonzero(np.diff(replaced, prepend=False, append=False))
        old_cuts = [0, *grown.starts[turns].tolist(), None]
        new_cuts = [*new.starts[rows.searchsorted(turns[::2])].tolist(), None]

        def spliced(old: NDArray[Any], replacement: NDArray[Any]) -> NDArray[Any]:
            runs = [old[start:stop] for start, stop in pairwise(old_cuts)]
            runs[1::2] = [replacement[start:stop] for start, stop in pairwise(new_cuts)]
            return np.concatenate(runs, dtype=old.dtype)

        return type(self)(starts_of(lengths), spliced(self.targets, new.targets), spliced(self.weights, new.weights))
