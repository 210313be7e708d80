"""Histories as signals read them: only the entries that show interest, weighed by how recent they are."""

from typing import NamedTuple

import numpy as np

from coursewise.data.arrays import Doubles, Floats, Ints, Offsets, owners_of, pair_keys, starts_of
from coursewise.data.histories import Histories
from coursewise.data.states import EVIDENCE
from coursewise.kernels import kernel

FARTHEST_BACK = 30  # steps; anything older adds only cost


class RecentHistories(NamedTuple):
    """Learner `i` owns the entries `starts[i]:starts[i + 1]`, oldest first."""

    starts: Offsets
    courses: Ints
    evidence: Floats
    back: Ints  # steps before the learner's latest
    weights: Floats  # evidence / (1 + back), or 0 past `FARTHEST_BACK`
    days: Doubles


class Candidates(NamedTuple):
    """Learner `i` is to be scored on `courses[starts[i]:starts[i + 1]]`, each at most once."""

    starts: Offsets
    courses: Ints

    def between(self, start: int, stop: int) -> "Candidates":
        starts = self.starts[start : stop + 1]
        return Candidates(starts - starts[0], self.courses[starts[0] : starts[-1]])


def group_pairs(learners: Ints, courses: Ints) -> tuple[Ints, Candidates, Offsets]:
    """The distinct learners, their candidates, and the place among those of each pair given."""
    pairs, places = np.unique(pair_keys(learners, courses), return_inverse=True)
    distinct, counts = np.unique(pairs >> 32, return_counts=True)
    return distinct.astype(np.int32), Candidates(starts_of(counts), (pairs & 0xFFFFFFFF).astype(np.int32)), places


def recent_histories(histories: Histories, by_state: Floats = EVIDENCE) -> RecentHistories:
    """`by_state` is the interest that each state shows."""
    evidence = by_state[histories.states]
    if not evidence.all():
        histories, evidence = histories.keep(evidence > 0), evidence[evidence > 0]
    back, weights = np.empty(len(evidence), np.int32), np.empty(len(evidence), np.float32)
    _look_back(histories.starts, histories.steps, evidence, back, weights)
    return RecentHistories(histories.starts, histories.courses, evidence, back, weights, histories.days)


def step_starts(recent: RecentHistories) -> Offsets:
    """For each entry, the first entry of its step."""
    entries = np.arange(len(recent.courses))
    begins_step = (entries == recent.starts[owners_of(recent.starts)]) | (recent.back != np.roll(recent.back, 1))
    return np.maximum.accumulate(entries * begins_step)


@kernel
def _look_back(starts: Offsets, steps: Ints, evidence: Floats, back: Ints, weights: Floats) -> None:
    for learner in range(len(starts) - 1):
        distance = 0
        for entry in range(starts[learner + 1] - 1, starts[learner] - 1, -1):
            if entry + 1 < starts[learner + 1] and steps[entry] != steps[entry + 1]:
                distance += 1
            back[entry] = distance
            weights[entry] = evidence[entry] / (1 + distance) if distance <= FARTHEST_BACK else 0
