"""The enrolments that KGMRM may learn from without memorising one learner.

Its vectors are not sums, so no learner's part can be left out of them. Instead an enrolment counts only if some other
learner also took that course together with one of this learner's other courses.
"""

import numpy as np

from coursewise.data.arrays import Bools, Ints, Offsets
from coursewise.data.histories import Histories
from coursewise.kernels import allocating_kernel
from coursewise.signals.pairs import LONGEST_BLOCK, TOGETHER, PairSums, diagonal


def shared_enrolments(histories: Histories, pairs: PairSums) -> Histories:
    """`pairs` are the sums of `histories`. A history of one course needs only a second taker of it."""
    liked = histories.shown_interest()
    alone = (liked.lengths == 1)[liked.owners] & (diagonal(pairs, TOGETHER) > 0)[liked.courses]
    kept = histories.evidence == 0  # these teach nothing, but are never drawn as negatives
    kept[~kept] = alone | _in_a_pair(liked.starts, liked.courses, pairs)
    return histories.keep(kept)


@allocating_kernel
def _in_a_pair(starts: Offsets, courses: Ints, pairs: PairSums) -> Bools:
    paired = np.zeros(len(courses), np.bool_)
    for learner in range(len(starts) - 1):
        first, stop = starts[learner], starts[learner + 1]
        for entry in range(first, stop):
            partners = pairs.columns[pairs.starts[courses[entry]] : pairs.starts[courses[entry] + 1]]
            for other in range(max(first, entry - LONGEST_BLOCK), min(stop, entry + LONGEST_BLOCK)):
                place = np.searchsorted(partners, courses[other])
                if other != entry and place < len(partners) and partners[place] == courses[other]:
                    paired[entry] = True
                    break
    return paired
