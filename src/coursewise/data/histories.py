"""Learners' histories as flat arrays: the only thing that a signal knows about a learner."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Bytes, Doubles, Floats, Ints, Offsets, owners_of, pair_keys, spans, starts_of
from coursewise.data.states import CODES, CREDITS, EVIDENCE, State, rated_low, stay_below
from coursewise.data.times import DAY

FEWEST_LEARNERS = 5  # a smaller count could point to a person, so it is never kept


@dataclass(frozen=True)
class Histories:
    """Learner `i` owns the entries `starts[i]:starts[i + 1]`, oldest first, each course at most once."""

    starts: Offsets
    courses: Ints  # rows of the catalogue
    states: Bytes
    steps: Ints  # never falls within a learner; entries with one value are one unordered step
    days: Doubles  # since 1970, NaN where unknown

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The learners of each part, one after the other."""
        if len(parts) == 1:
            return parts[0]
        columns = [(part.lengths, part.courses, part.states, part.steps, part.days) for part in parts]
        lengths, *entries = map(np.concatenate, zip(*columns, strict=True))
        return cls(starts_of(lengths), *entries)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> Offsets:
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def owners(self) -> Ints:
        return owners_of(self.starts)

    @cached_property
    def evidence(self) -> Floats:
        return EVIDENCE[self.states]

    def select(self, learners: Ints | Offsets) -> Self:
        """These learners, in this order; -1 gives an empty history."""
        first = self.starts[learners]
        return self._gather(*spans(first, np.where(learners < 0, 0, self.starts[learners + 1] - first)))

    def between(self, start: int, stop: int) -> Self:
        """The learners from `start` up to `stop`, without a copy."""
        starts = self.starts[start : stop + 1]
        return self._gather(starts - starts[0], slice(starts[0], starts[-1]))

    def keep(self, entries: Bools) -> Self:
        """The same learners, with only the marked entries."""
        if entries.all():
            return self
        return self._gather(starts_of(entries.astype(np.int32))[self.starts], entries)

    def shown_interest(self) -> Self:
        """Only the entries that are evidence of interest."""
        return self.keep(self.evidence > 0)

    def taken(self) -> Self:
        """Only the entries that give credit and show interest."""
        return self.keep(CREDITS[self.states] & (self.evidence > 0))

    def entries_of(self, learners: Ints | Offsets, courses: Ints | Offsets) -> Offsets:
        """For each pair: the entry in which that learner has that course, or -1."""
        held, wanted = pair_keys(self.owners, self.courses), pair_keys(learners, courses)
        order = np.append(np.argsort(held), -1)
        found = order[held.searchsorted(wanted, sorter=order[:-1])]
        return np.where(np.append(held, -1)[found] == wanted, found, -1)

    def _gather(self, starts: Offsets, at: Offsets | Bools | slice) -> Self:
        return type(self)(starts, self.courses[at], self.states[at], self.steps[at], self.days[at])


def places_in(names: pl.Series, known: pl.Series) -> Ints:
    """The place of each name among the `known`, which must hold them all."""
    return names.cast(pl.Enum(known)).to_physical().cast(pl.Int32).to_numpy(writable=True)


def index_enrolments(
    enrolments: pl.DataFrame, course_ids: pl.Series, liked_from: float = 4.0
) -> tuple[pl.Series, Histories]:
    """The sorted learner ids and their histories. Entry `i` is row `i` of `enrolments`, a `Dataset`'s table."""
    learners = enrolments["learner_id"].rle().struct.unnest()
    states = enrolments["state"].to_physical().cast(pl.UInt8).to_numpy(writable=True)
    if not stay_below(enrolments["rating"], liked_from):
        low = (enrolments["rating"] < liked_from).fill_null(False).to_numpy()
        states[low] = np.array([CODES[rated_low(state)] for state in State], np.uint8)[states[low]]
    moved = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in ("timestamp", "position"))
    steps = enrolments.select(moved.cum_sum().cast(pl.Int32)).to_series().to_numpy(writable=True)
    days = (enrolments["timestamp"].to_physical() / (DAY * 1e6)).to_numpy(writable=True)
    starts = starts_of(learners["len"].to_numpy())
    histories = Histories(starts, places_in(enrolments["course_id"], course_ids), states, steps, days)
    return learners["value"].alias("learner_id"), histories
