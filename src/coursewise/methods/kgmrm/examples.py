"""Labelled pairs to learn from and to stop on, for KGMRM and for the models that it is compared with."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from coursewise.data.arrays import Bools, Floats, Ints, Offsets, pair_keys
from coursewise.data.histories import Histories
from coursewise.splits import at_random

HELD_SHARE = 0.1
FEWEST_HELD, MOST_HELD = 100, 20_000  # fewer would stop training by chance


@dataclass(frozen=True)
class Pairs:
    learners: Ints
    courses: Ints
    labels: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.labels)

    @classmethod
    def labelled(cls, learners: Ints, courses: Ints, labels: Ints | float, weights: Floats | float = 1.0) -> Self:
        full_labels, full_weights = (np.full(len(learners), values, np.float32) for values in (labels, weights))
        return cls(learners.astype(np.int32), courses.astype(np.int32), full_labels, full_weights)

    def take(self, at: Offsets | Bools | slice) -> Self:
        return type(self)(self.learners[at], self.courses[at], self.labels[at], self.weights[at])

    def joined(self, other: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class Examples:
    """A log as labelled pairs. Where it has too few negatives, each epoch samples the rest afresh."""

    given: Pairs
    validation: Pairs  # has both labels, unless the log is too small or too full for that
    histories: Histories
    gaps: Offsets  # sorted, one an entry: the learner times `course_count`, plus their untaken courses below this one
    course_count: int

    @property
    def positives(self) -> int:
        return int(np.count_nonzero(self.given.labels))

    def without_validation(self) -> Histories:
        """The histories less the enrolments to stop on, for a model that reads histories while it learns."""
        checked = pair_keys(self.validation.learners, self.validation.courses)
        return self.histories.keep(~np.isin(pair_keys(self.histories.owners, self.histories.courses), checked))

    def batch_size(self, negatives: int) -> int:
        """About a hundredth of an epoch."""
        return min(max((1 + negatives) * self.positives // 100, 32), 65_536)

    def shortfall(self, negatives: int) -> int:
        return max((1 + negatives) * self.positives - len(self.given), 0)

    def epoch(self, negatives: int, random: np.random.Generator) -> Pairs:
        """One shuffled pass, with at least so many `negatives` for each positive."""
        pairs, positives = self.given, np.flatnonzero(self.given.labels)
        if short := self.shortfall(negatives):
            rounds, rest = divmod(short, len(positives))
            matched = np.append(np.repeat(positives, rounds), random.choice(positives, rest, replace=False))
            pairs = pairs.joined(self.negatives_for(pairs.take(matched), random))
        return pairs.take(random.permutation(len(pairs)))

    def negatives_for(self, positives: Pairs, random: np.random.Generator) -> Pairs:
        """For each positive, a course from outside that learner's history, if there is one."""
        untaken = self.course_count - self.histories.lengths[positives.learners]
        positives, untaken = positives.take(untaken > 0), untaken[untaken > 0]
        # Draw the n-th untaken course directly: rejection sampling would stall when few are left.
        places, firsts = random.integers(untaken), positives.learners.astype(np.int64) * self.course_count
        passed = np.searchsorted(self.gaps, firsts + places, "right") - self.histories.starts[positives.learners]
        courses = (places + passed).astype(np.int32)
        return Pairs.labelled(positives.learners, courses, 0, positives.weights)


def gather_examples(histories: Histories, course_count: int, not_taken: Ints, validation: Ints, seed: int) -> Examples:
    """`not_taken` has the columns learner and course, and `validation` a label too. A learner of -1 is left out."""
    random = np.random.default_rng(seed)
    owners, liked = histories.owners, histories.evidence > 0
    not_taken, validation = not_taken[not_taken[:, 0] >= 0], validation[validation[:, 0] >= 0]
    positives = Pairs.labelled(owners, histories.courses, 1, histories.evidence)
    checks = Pairs.labelled(validation[:, 0], validation[:, 1], validation[:, 2])
    if not checks.labels.any():
        held = np.flatnonzero(at_random(histories, HELD_SHARE, seed) & liked)
        held = random.permutation(held)[: min(MOST_HELD, int(HELD_SHARE * liked.sum()))]
        held = held if len(held) >= FEWEST_HELD else held[:0]
        checks, liked[held] = positives.take(held), False
    given = positives.take(liked).joined(Pairs.labelled(not_taken[:, 0], not_taken[:, 1], 0))
    ascending = np.sort(owners.astype(np.int64) * course_count + histories.courses)
    gaps = ascending - (np.arange(len(owners)) - histories.starts[owners])
    examples = Examples(given, checks, histories, gaps, course_count)
    if checks.labels.all():
        return replace(examples, validation=checks.joined(examples.negatives_for(checks, random)))
    return examples
