"""Which courses of a history put each course on its list."""

from itertools import pairwise

import numpy as np

from coursewise.data.arrays import Floats, FloatTable, Ints, IntTable
from coursewise.data.links import Links, Rows
from coursewise.kernels import kernel
from coursewise.ranking.scorer import Scorer
from coursewise.signals.recent import RecentHistories

CAUSES = 3
_STRONG_LINKS = 20  # of a course


def strongest_causes(scorer: Scorer, recent: RecentHistories, lists: Ints, decay: float) -> Ints:
    """For each place of the flattened `lists`: the courses that added most to its first-stage score, then -1s."""
    causes = np.full((lists.size, CAUSES), -1, np.int32)
    _keep_strongest(first_stage_weights(scorer, recent, lists), recent, decay, np.empty(CAUSES, np.float32), causes)
    return causes


def is_strong(links: Links, source: int, target: int) -> bool:
    """Whether the link is among the strongest from `source`. A weaker one is not what puts a course on a list."""
    targets, weights = links.row(source)
    own = weights[targets == target]
    return len(own) > 0 and int((weights >= own[0]).sum()) <= _STRONG_LINKS


def first_stage_weights(scorer: Scorer, recent: RecentHistories, lists: Ints) -> Floats:
    """A row for each entry of the histories: the weight from its course to each place of its learner's list."""
    weights = np.zeros((len(recent.courses), lists.shape[1]), np.float32)
    if scorer.graph_model is None:
        places = np.full(len(scorer.links.starts), -1, np.int32)  # the last cell takes the -1 of an empty place
        _fill_link_weights(scorer.links.rows, recent, lists, places, weights)
        return weights
    vectors = scorer.graph_model.course_vectors
    centre = vectors.mean(axis=0)
    for listed, (first, stop) in zip(lists, pairwise(recent.starts.tolist()), strict=True):
        weights[first:stop] = (vectors[recent.courses[first:stop]] - centre) @ (vectors[listed] - centre).T
    return weights


@kernel
def _fill_link_weights(
    links: Rows, recent: RecentHistories, lists: IntTable, places: Ints, weights: FloatTable
) -> None:
    for learner in range(len(lists)):
        for place in range(lists.shape[1]):
            places[lists[learner, place]] = place
        for entry in range(recent.starts[learner], recent.starts[learner + 1]):
            source = recent.courses[entry]
            for link in range(np.uint64(links.starts[source]), np.uint64(links.starts[source + 1])):
                column = places[np.uint32(links.targets[link])]
                if column >= 0:
                    weights[entry, column] = links.weights[link]
        for place in range(lists.shape[1]):
            places[lists[learner, place]] = -1


@kernel
def _keep_strongest(
    weights: FloatTable, recent: RecentHistories, decay: float, amounts: Floats, causes: IntTable
) -> None:
    """An entry counts only if the score would fall without it, once the earlier steps have moved up in its place."""
    back, width = recent.back, weights.shape[1]
    for line in range(len(causes)):
        first, stop = recent.starts[line // width], recent.starts[line // width + 1]
        regained, found = 0.0, 0
        for entry in range(first, stop):
            added = weights[entry, line % width] * recent.weights[entry]
            shares_step = (entry > first and back[entry - 1] == back[entry]) or (
                entry + 1 < stop and back[entry + 1] == back[entry]
            )
            if added > 0 and (shares_step or added > regained) and (found < CAUSES or added > amounts[-1]):
                found = min(found + 1, CAUSES)
                at = found - 1
                while at and amounts[at - 1] < added:
                    amounts[at], causes[line, at] = amounts[at - 1], causes[line, at - 1]
                    at -= 1
                amounts[at], causes[line, at] = added, recent.courses[entry]
            regained += added * decay / (1 + decay * max(back[entry] - 1, 0))
