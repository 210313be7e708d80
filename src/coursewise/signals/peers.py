"""What the learners with the most similar recent histories took, such as a learner's classmates.

It sees combinations of courses, which links between pairs cannot. The method follows STAN (Garg et al., 2019).
"""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from coursewise.data.arrays import Floats, Ints, Offsets, owners_of, scramble, starts_of
from coursewise.data.by_course import entries_by_course
from coursewise.data.strongest import least_of_best
from coursewise.kernels import kernel
from coursewise.signals.base import Change, Sources
from coursewise.signals.recent import Candidates, RecentHistories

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
        log = sources.sample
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
        details = ("share next", "share before", "share near", "closest", "votes next", "votes near")
        return [f"similar learners: {detail}" for detail in details]

    def features(self, recent: RecentHistories, candidates: Candidates) -> Floats:
        index = _Index(self.starts, self.courses, self.taker_starts, self.takers, self.taken_at)
        return _vote(index, self.rarity, recent, candidates)

    def with_courses(self, change: Change) -> Self:
        added = (0, change.course_count - len(self.rarity))
        return replace(self, taker_starts=np.pad(self.taker_starts, added, "edge"), rarity=np.pad(self.rarity, added))


@kernel
def _vote(index: _Index, rarity: Floats, recent: RecentHistories, candidates: Candidates) -> Floats:
    features = np.zeros((6, len(candidates.courses)), np.float32)
    most = min(len(index.starts), 2 * _MATCHED * _MOST_TAKERS)
    peers, anchors = np.empty(most, np.int32), np.empty(most, np.int32)
    likeness, lengths = np.empty(most, np.float32), np.empty(most, np.float32)
    overlaps = np.zeros(len(index.starts), np.float32)
    slots = np.full(len(rarity), -1, np.int32)  # of the candidates, or a negative mark on the learner's own courses
    for learner in range(len(recent.starts) - 1):
        oldest, end = recent.starts[learner], recent.starts[learner + 1]
        first, stop, own = candidates.starts[learner], candidates.starts[learner + 1], -2 - learner
        for slot in range(first, stop):
            slots[candidates.courses[slot]] = slot
        for course in recent.courses[oldest:end]:
            slots[course] = own

        # A peer's anchor is their entry for the latest course that they share with the learner.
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
        for place in range(found):  # apart, so that it vectorises
            likeness[place] /= whole * np.sqrt(np.sqrt(lengths[place] + np.float32(end - oldest)))

        bar, tied = least_of_best(likeness[:found], _PEERS) if found > _PEERS else 0.0, 0
        after = before = near = 1e-9
        for place in range(found):
            tied += likeness[place] == bar
            if likeness[place] < bar or (likeness[place] == bar and tied > _PEERS):
                continue
            vote, anchor, peer = likeness[place] ** 5, anchors[place], peers[place]
            for side in range(2):
                direction, fading = 1 - 2 * side, 1.0
                room = anchor - index.starts[peer] if side else index.starts[peer + 1] - anchor - 1
                for distance in range(1, min(room, _REACH) + 1):
                    slot = slots[index.courses[anchor + direction * distance]]
                    if slot == own:
                        continue
                    if slot >= first:
                        features[side, slot] += vote * fading
                        features[2, slot] += vote
                        features[3, slot] = max(features[3, slot], likeness[place] * fading * (1 - side))
                    after, before, near = after + vote * fading * (1 - side), before + vote * fading * side, near + vote
                    fading *= 0.6 if side else 0.4
        for slot in range(first, stop):
            features[4, slot], features[5, slot] = features[0, slot], features[2, slot]
            features[0, slot] /= after
            features[1, slot] /= before
            features[2, slot] /= near
    return features
