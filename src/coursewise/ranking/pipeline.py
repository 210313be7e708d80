"""From histories to ranked lists. A single request is a batch of one.

The candidates never depend on the length of the list, so a short list is the start of a longer one.
"""

from dataclasses import dataclass

import numpy as np

from coursewise.curriculum.curriculum import Curriculum
from coursewise.data.arrays import Bools, Floats, Ints, starts_of
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.kernels import map_slices
from coursewise.ranking.diversity import diversify
from coursewise.ranking.eligibility import eligibility
from coursewise.ranking.scorer import Scorer
from coursewise.ranking.shortlist import NO_DENSE, Eligibility, Lists, shortlist
from coursewise.signals.recent import Candidates, RecentHistories, group_pairs, recent_histories

REQUESTED_CANDIDATES = 32  # for interests, and again for boosted courses
HISTORY_AGAINST_INTERESTS = 0.4  # the history's best course scores this, and the best match for the interests 1


@dataclass(frozen=True)
class Request:
    """The rules of a request, as arrays over the catalogue."""

    allowed: Bools
    include_locked: bool = False
    interest: Floats | None = None
    boost: Floats | None = None
    diversity: float = 0.0
    vectors: Floats | None = None  # what `diversity` measures distance by
    starter: bool = True  # whether an empty history gets a list; not when its interests matched nothing


def rank(
    scorer: Scorer, curriculum: Curriculum, histories: Histories, request: Request, k: int, dense: Floats | None = None
) -> Lists:
    """Each learner's best `k`. `dense`, with a row for each learner, stands in for the scorer's own."""

    def rank_slice(start: int, stop: int) -> Lists:
        batch = histories if stop - start == len(histories) else histories.between(start, stop)
        eligible = eligibility(curriculum, request.allowed, batch, request.include_locked)
        scores = scorer.dense(batch) if dense is None else dense[start:stop]
        recent = recent_histories(batch)
        lists = _rank_batch(scorer, scores, recent, eligible, request, k)
        if not request.starter:
            lists.courses[np.diff(recent.starts) == 0] = -1
        return lists

    parts = map_slices(rank_slice, len(histories), batch_size(scorer))
    return parts[0] if len(parts) == 1 else Lists(*map(np.concatenate, zip(*parts, strict=True)))


def batch_size(scorer: Scorer) -> int:
    """Learners at a time: enough to hide Python's overhead, and few enough that their scores stay small."""
    if scorer.graph_model is not None:
        return max(1, 4_000_000 // len(scorer.prior))
    return 4096 if scorer.ranker is None else 512


def score_pairs(scorer: Scorer, histories: Histories, learners: Ints, courses: Ints) -> Floats:
    """The ordinary score of each pair, eligible or not. A learner is a row of `histories`, or -1 for none."""
    distinct, candidates, places = group_pairs(learners, courses)

    def score_slice(start: int, stop: int) -> Floats:
        batch = histories.select(distinct[start:stop])
        return scorer.score(scorer.dense(batch), recent_histories(batch), candidates.between(start, stop))

    return np.concatenate(map_slices(score_slice, len(distinct), batch_size(scorer)))[places]


def candidate_count(scorer: Scorer) -> int:
    """Choices are more spread out in a larger catalogue, so it takes more candidates to hold them."""
    return 64 * min(max(len(scorer.prior) // 2500, 1), 3)


def choose_candidates(
    scorer: Scorer, dense: Floats, recent: RecentHistories, eligible: Eligibility, request: Request
) -> Ints:
    """A row for each learner, with -1 in empty places."""
    width = candidate_count(scorer)
    sources = [(scorer.links, dense, eligible, width - width // 8)]
    if scorer.resembles is not None:
        sources.append((scorer.resembles, NO_DENSE, eligible, width // 8))
    if request.interest is not None:
        matching = eligible._replace(allowed=eligible.allowed & (request.interest > 0))
        sources.insert(0, (Links.empty(len(scorer.prior)), request.interest[None], matching, REQUESTED_CANDIDATES))
    if request.boost is not None:
        boosted = eligible._replace(allowed=eligible.allowed & (request.boost > 1))
        unharmed = eligible._replace(allowed=eligible.allowed & (request.boost >= 1))
        sources += [(scorer.links, dense, some, REQUESTED_CANDIDATES) for some in (boosted, unharmed)]
    pool = np.empty((len(recent.starts) - 1, 0), np.int32)
    for links, scores, among, count in sources:
        pool = np.hstack([pool, shortlist(links.rows, scores, scorer.first_order, recent, among, pool, count).courses])
    return pool


def candidates_in(pool: Ints, chosen: Bools) -> Candidates:
    return Candidates(starts_of(chosen.sum(axis=1)), pool[chosen])


def _rank_batch(
    scorer: Scorer, dense: Floats, recent: RecentHistories, eligible: Eligibility, request: Request, k: int
) -> Lists:
    pool, scores = np.empty((len(recent.starts) - 1, 0), np.int32), np.empty((len(recent.starts) - 1, 0), np.float32)
    if scorer.ranker is not None or request.interest is not None or request.boost is not None or request.diversity:
        pool = choose_candidates(scorer, dense, recent, eligible, request)
        pool, scores = _order(pool, _score(scorer, dense, recent, pool, request), request)
        if k <= pool.shape[1] and (pool[:, k - 1] >= 0).all():
            return Lists(pool[:, :k], scores[:, :k])
    rest = shortlist(scorer.links.rows, dense, scorer.first_order, recent, eligible, pool, k)
    if not pool.size:
        return rest
    # Past the candidates a list goes on in first-stage order, with scores that never rise.
    courses, scores = np.hstack([pool, rest.courses]), np.hstack([scores, rest.scores])
    filled = np.argsort(courses < 0, axis=1, kind="stable")[:, :k]
    courses, scores = (np.take_along_axis(table, filled, axis=1) for table in (courses, scores))
    return Lists(courses, np.minimum.accumulate(scores, axis=1))


def _score(scorer: Scorer, dense: Floats, recent: RecentHistories, pool: Ints, request: Request) -> Floats:
    real = pool >= 0
    scores = np.zeros(pool.shape, np.float32)
    scores[real] = scorer.score(dense, recent, candidates_in(pool, real))
    newcomers = recent.starts[1:] == recent.starts[:-1]
    if scorer.ranker is not None and newcomers.any():
        scores[newcomers] = scorer.prior[pool[newcomers]]
    if request.interest is not None:
        weights = np.where(newcomers, 0.05, HISTORY_AGAINST_INTERESTS) / np.abs(scores).max(axis=1).clip(1e-12)
        scores = scores * weights[:, None].astype(np.float32) + request.interest[pool] / request.interest.max()
    if request.boost is not None:
        factors = request.boost[pool]
        scores += np.abs(scores) * np.where(scores > 0, factors - 1, 1 - 1 / factors)
    scores[~real] = -np.inf
    return scores


def _order(pool: Ints, scores: Floats, request: Request) -> tuple[Ints, Floats]:
    lines, order = np.arange(len(pool))[:, None], np.argsort(-scores, axis=1, kind="stable")
    pool, scores = pool[lines, order], scores[lines, order]
    if request.vectors is not None:
        diversify(pool, scores, request.vectors, request.diversity)
    return pool, scores
