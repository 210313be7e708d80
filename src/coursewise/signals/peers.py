"""What the learners with the most similar recent histories took, such as a learner's classmates.

It sees combinations of courses, which links between pairs cannot. The method follows STAN (Garg et al., 2019).
Votes follow the rule in `privacy`, so one peer, however alike, recommends nothing.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from coursewise.data.arrays import (
    FloatCube,
    Floats,
    FloatTable,
    Ints,
    Offsets,
    owners_of,
    pair_keys,
    scramble,
    starts_of,
)
from coursewise.data.by_course import entries_by_course
from coursewise.data.strongest import least_of_best
from coursewise.kernels import inner_kernel, kernel
from coursewise.signals.base import Change, Sources
from coursewise.signals.privacy import add_part
from coursewise.signals.recent import Candidates, RecentHistories, step_starts

_PEERS = 80
_MATCHED = 10  # of the learner's latest courses
_MOST_TAKERS = 2500  # kept of each course, which bounds the cost of a request
_REACH = 14  # courses on either side of a match that get a peer's vote
_MATCH_DECAY = 0.8


class _Index(NamedTuple):
    starts: Offsets
    courses: Ints
    taker_starts: Offsets
    takers: Ints
    taken_at: Ints


class _Matches(NamedTuple):
    """Room for those who share a recent course with one learner."""

    peers: Ints
    anchors: Ints  # each peer's entry for the latest course that they share with the learner
    likeness: Floats
    lengths: Floats  # of their histories
    overlaps: Floats  # for every learner in the index; all 0 between learners


@dataclass(frozen=True)
class Peers:
    needs_enrolments: ClassVar[bool] = True

    starts: Offsets  # of each peer's entries
    courses: Ints
    taker_starts: Offsets  # of each course's takers
    takers: Ints
    taken_at: Ints  # each taker's entry
    rarity: Floats  # of each course

    @classmethod
    def fit(cls, sources: Sources) -> Self:
        log = _in_course_order(sources.sample, sources.content.places)
        counts = np.bincount(log.courses, minlength=len(sources.linear))
        starts = starts_of(counts)
        entries = entries_by_course(log.courses, starts)
        takers = owners_of(log.starts)[entries]
        # One draw a learner, so that those kept for a popular course are kept for their other courses too.
        draws = scramble(takers.astype(np.uint64)) / 2.0**64
        kept = draws * counts[log.courses[entries]] < _MOST_TAKERS
        rarity = np.log1p(len(log.starts) / (counts + 1), dtype=np.float32)
        return cls(
            log.starts, log.courses, starts_of(kept.astype(np.int32))[starts], takers[kept], entries[kept], rarity
        )

    @property
    def names(self) -> list[str]:
        details = ("share next", "share before", "share near", "second closest", "votes next", "votes near")
        return [f"similar learners: {detail}" for detail in details]

    def features(self, recent: RecentHistories, candidates: Candidates) -> Floats:
        index = _Index(self.starts, self.courses, self.taker_starts, self.takers, self.taken_at)
        count, most = len(candidates.courses), min(len(self.starts), 2 * _MATCHED * _MOST_TAKERS)
        numbers, sizes = np.empty((2, most), np.int32), np.empty((2, most), np.float32)
        matches = _Matches(numbers[0], numbers[1], sizes[0], sizes[1], np.zeros(len(self.starts), np.float32))
        slots, features = np.full(len(self.rarity), -1, np.int32), np.empty((6, count), np.float32)
        tallies = np.zeros((count + len(recent.starts), 4, 2), np.float32)
        _vote(index, self.rarity, recent, candidates, matches, slots, tallies, features)
        return features

    def with_courses(self, change: Change) -> Self:
        added = (0, change.course_count - len(self.rarity))
        return replace(self, taker_starts=np.pad(self.taker_starts, added, "edge"), rarity=np.pad(self.rarity, added))


def _in_course_order(log: RecentHistories, places: Floats) -> RecentHistories:
    """Votes fade with distance, so the courses of one step must not stay in the order of ids that are not trusted."""
    ranks = np.lexsort((scramble(np.arange(len(places), dtype=np.uint64)), places)).argsort()
    order = np.argsort(pair_keys(step_starts(log), ranks[log.courses]), kind="stable")
    return log._replace(courses=log.courses[order])


@kernel
def _vote(
    index: _Index,
    rarity: Floats,
    recent: RecentHistories,
    candidates: Candidates,
    matches: _Matches,
    slots: Ints,
    votes: FloatCube,
    features: FloatTable,
) -> None:
    """`slots` holds each candidate's number, and a negative mark on the learner's own courses.

    `votes` has a row for each candidate, and then one for all the votes of each learner's peers. A row holds the
    tallies of votes after, before and near a match, and then the runner-up and the best in closeness.
    """
    peers, anchors, likeness, lengths, _ = matches
    for learner in range(len(recent.starts) - 1):
        first, stop, own = candidates.starts[learner], candidates.starts[learner + 1], -2 - learner
        for slot in range(first, stop):
            slots[candidates.courses[slot]] = slot
        for course in recent.courses[recent.starts[learner] : recent.starts[learner + 1]]:
            slots[course] = own

        found = _match(index, rarity, recent, learner, matches)
        bar, tied = least_of_best(likeness[:found], _PEERS, lengths) if found > _PEERS else 0.0, 0
        cast = votes[len(candidates.courses) + learner]
        for place in range(found):
            tied += likeness[place] == bar
            if likeness[place] < bar or (likeness[place] == bar and tied > _PEERS):
                continue
            vote, anchor, peer, near = likeness[place] ** 5, anchors[place], peers[place], np.float32(0)
            for side in range(2):
                direction, fading, on_side = 1 - 2 * side, np.float32(1), np.float32(0)
                room = anchor - index.starts[peer] if side else index.starts[peer + 1] - anchor - 1
                for distance in range(1, min(room, _REACH) + 1):
                    slot = slots[index.courses[anchor + direction * distance]]
                    if slot == own:
                        continue
                    if slot >= first:
                        _add_vote(votes[slot, side], vote * fading)
                        _add_vote(votes[slot, 2], vote)
                        closeness = likeness[place] * fading * (1 - side)
                        votes[slot, 3, 0] = max(votes[slot, 3, 0], min(closeness, votes[slot, 3, 1]))
                        votes[slot, 3, 1] = max(votes[slot, 3, 1], closeness)
                    on_side, near = on_side + vote * fading, near + vote
                    fading *= np.float32(0.6 if side else 0.4)
                _add_vote(cast[side], on_side)
            _add_vote(cast[2], near)
        for slot in range(first, stop):
            for kind in range(3):
                features[kind, slot] = votes[slot, kind, 0] / (cast[kind, 0] + np.float32(1e-9))
            features[3, slot] = votes[slot, 3, 0]
            features[4, slot], features[5, slot] = votes[slot, 0, 0], votes[slot, 2, 0]


@inner_kernel
def _add_vote(tally: Floats, vote: np.float32) -> None:
    tally[0], tally[1] = add_part(tally[0], tally[1], vote)


@inner_kernel
def _match(index: _Index, rarity: Floats, recent: RecentHistories, learner: int, matches: _Matches) -> int:
    """Fill `matches` with those who share a recent course, and count them."""
    oldest, end = recent.starts[learner], recent.starts[learner + 1]
    peers, anchors, likeness, lengths, overlaps = matches
    count, whole = np.uint64(0), np.float32(1e-9)
    for entry in range(end - 1, max(oldest, end - _MATCHED) - 1, -1):
        course = recent.courses[entry]
        weight = np.float32(rarity[course] * _MATCH_DECAY ** float(recent.back[entry]))
        whole += weight
        for place in range(np.uint64(index.taker_starts[course]), np.uint64(index.taker_starts[course + 1])):
            peer = np.uint32(index.takers[place])
            peers[count], anchors[count] = peer, index.taken_at[place]
            count += np.uint64(overlaps[peer] == 0)
            overlaps[peer] += weight
    found = np.int64(count)
    for place in range(found):
        peer = np.uint32(peers[place])
        likeness[place], lengths[place] = overlaps[peer], index.starts[peer + np.uint32(1)] - index.starts[peer]
        overlaps[peer] = 0
    for place in range(found):  # a loop of its own, so that it vectorises
        likeness[place] /= whole * np.sqrt(np.sqrt(lengths[place] + np.float32(end - oldest)))
    return int(found)
