"""Examples for the ranker: candidates of held-out learners, described by signals that never saw the answers."""

from typing import NamedTuple

import numpy as np

from coursewise import metrics
from coursewise.data.arrays import Bools, Floats, Ints, Offsets
from coursewise.data.histories import Histories
from coursewise.graph.curriculum import Curriculum
from coursewise.kernels import map_slices
from coursewise.ranking.eligibility import eligibility
from coursewise.ranking.pipeline import Request, candidates_in, choose_candidates
from coursewise.ranking.scorer import Scorer
from coursewise.ranking.shortlist import NO_DENSE
from coursewise.signals.trails import group_pairs, trails_of

NEGATIVES = 15  # a learner


class Lessons(NamedTuple):
    features: Floats  # a row for each example
    labels: Bools
    groups: Offsets  # the number of examples in each list


def joined(parts: list[Lessons]) -> Lessons:
    return Lessons(*map(np.concatenate, zip(*parts, strict=True)))


def ranking_lessons(
    scorer: Scorer, curriculum: Curriculum, past: Histories, wanted: Histories, allowed: Bools, seed: int
) -> Lessons:
    """From each learner whose candidates, among the `allowed`, hold something that they `wanted`."""
    learners = np.flatnonzero((wanted.lengths > 0) & (past.lengths > 0))

    def teach(start: int, stop: int) -> Lessons:
        histories, answers = past.select(learners[start:stop]), wanted.select(learners[start:stop])
        trails, eligible = trails_of(histories), eligibility(curriculum, allowed, histories, include_locked=True)
        pool = choose_candidates(scorer, NO_DENSE, trails, eligible, Request(allowed))
        hits = metrics.hits_of(pool, answers.owners, answers.courses)
        draws = np.where(hits | (pool < 0), np.inf, np.random.default_rng([seed, start]).random(pool.shape))
        drawn = draws < np.partition(draws, NEGATIVES, axis=1)[:, [NEGATIVES]]
        useful = hits.any(axis=1) & drawn.any(axis=1)
        chosen = (hits | drawn) & useful[:, None]
        features = scorer.features(trails, candidates_in(pool, chosen))
        return Lessons(features.T, hits[chosen], chosen.sum(axis=1)[useful])

    return joined(map_slices(teach, len(learners), 1024))


def labelled_lessons(scorer: Scorer, histories: Histories, pairs: Ints) -> Lessons:
    """From rows of learner, course and label."""
    learners, candidates, places = group_pairs(pairs[:, 0], pairs[:, 1])

    def describe(start: int, stop: int) -> Floats:
        return scorer.features(trails_of(histories.select(learners[start:stop])), candidates.between(start, stop)).T

    labels = np.zeros(len(candidates.courses), bool)
    labels[places] = pairs[:, 2]
    return Lessons(np.concatenate(map_slices(describe, len(learners), 256)), labels, np.diff(candidates.starts))
