"""Examples for the ranker: candidates of held-out learners, described by signals that never saw the answers."""

from typing import NamedTuple

import numpy as np

from coursewise import metrics, splits
from coursewise.curriculum.curriculum import Curriculum
from coursewise.data.arrays import Bools, Floats, Ints, Offsets
from coursewise.data.histories import Histories
from coursewise.kernels import map_slices
from coursewise.ranking.candidates import candidate_count, candidates_in, choose_candidates
from coursewise.ranking.eligibility import eligibility
from coursewise.ranking.features import Features
from coursewise.ranking.request import Request
from coursewise.ranking.scorer import Scorer
from coursewise.ranking.shortlist import NO_DENSE
from coursewise.signals.recent import RecentHistories, group_pairs, recent_histories

NEGATIVE_SHARE, MOST_NEGATIVES = 0.3, 60  # of a learner's candidates
RANDOM_NEGATIVES = 16


class Examples(NamedTuple):
    features: Floats  # a row for each example
    labels: Bools
    sizes: Offsets  # of the lists that the examples form; a labelled pair stands alone


def joined(parts: list[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def next_course_examples(
    first_stage: Scorer, features: Features, curriculum: Curriculum, past: Histories, future: Histories, seed: int
) -> Examples:
    """A list from each learner whose candidates hold something that they took next."""
    learners = np.flatnonzero((future.lengths > 0) & (past.lengths > 0))
    request = Request(np.ones_like(features.taken))
    negatives = min(int(NEGATIVE_SHARE * candidate_count(first_stage)), MOST_NEGATIVES)

    def describe(start: int, stop: int) -> Examples:
        histories, answers = past.select(learners[start:stop]), future.select(learners[start:stop])
        recent, eligible = (
            recent_histories(histories),
            eligibility(curriculum, request.allowed, histories, include_locked=True),
        )
        pool = choose_candidates(first_stage, NO_DENSE, recent, eligible, request)
        hits = metrics.hits_of(pool, answers.owners, answers.courses)
        draws = np.where(hits | (pool < 0), np.inf, np.random.default_rng([seed, start]).random(pool.shape))
        drawn = draws < np.partition(draws, negatives, axis=1)[:, [negatives]]
        return _lists(features, recent, pool, hits, drawn, as_new=False)

    return joined(map_slices(describe, len(learners), 1024))


def new_course_examples(features: Features, histories: Histories, count: int, seed: int) -> Examples:
    """Lists in which every course is described as if it were new: one of a learner's own, among some at random."""
    learners = np.flatnonzero(histories.lengths > 1)
    learners = np.random.default_rng(seed).permutation(learners)[:count]

    def describe(start: int, stop: int) -> Examples:
        whole = histories.select(learners[start:stop])
        held = splits.at_random(whole, 0, seed) & (whole.evidence > 0)
        drawn = np.random.default_rng([seed, start]).integers(len(features.taken), size=(len(whole), RANDOM_NEGATIVES))
        pool = np.sort(drawn.astype(np.int32), axis=1)
        pool[(np.diff(pool, axis=1, prepend=-1) == 0) | metrics.hits_of(pool, whole.owners, whole.courses)] = -1
        pool = np.hstack([np.full((len(whole), 1), -1, np.int32), pool])
        pool[whole.owners[held], 0] = whole.courses[held]
        own = np.arange(pool.shape[1]) == 0
        return _lists(
            features, recent_histories(whole.keep(~held)), pool, own & (pool >= 0), ~own & (pool >= 0), as_new=True
        )

    return joined(map_slices(describe, len(learners), 1024))


def labelled_examples(features: Features, histories: Histories, pairs: Ints) -> Examples:
    """From rows of learner, course and label."""
    learners, candidates, places = group_pairs(pairs[:, 0], pairs[:, 1])

    def describe(start: int, stop: int) -> Floats:
        return features.of(recent_histories(histories.select(learners[start:stop])), candidates.between(start, stop)).T

    labels = np.zeros(len(candidates.courses), bool)
    labels[places] = pairs[:, 2]
    described = np.ascontiguousarray(np.concatenate(map_slices(describe, len(learners), 256)))
    return Examples(described, labels, np.ones(len(labels), np.int64))


def _lists(
    features: Features, recent: RecentHistories, pool: Ints, right: Bools, wrong: Bools, as_new: bool
) -> Examples:
    useful = np.asarray(right.any(axis=1) & wrong.any(axis=1))
    chosen = (right | wrong) & useful[:, None]
    described = features.of(recent, candidates_in(pool, chosen), as_new)
    return Examples(np.ascontiguousarray(described.T), right[chosen], chosen.sum(axis=1)[useful])
