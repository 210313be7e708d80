"""The pool that a list is chosen from: the first stage's best, and what the request asks for."""

from typing import NamedTuple

import numpy as np

from coursewise.data.arrays import Bools, Floats, Ints, starts_of
from coursewise.data.links import Links
from coursewise.ranking.request import Request
from coursewise.ranking.scorer import Scorer
from coursewise.ranking.shortlist import NO_DENSE, Eligibility, Lists, shortlist
from coursewise.ranking.suitability import UNGUIDED, Guide, Records
from coursewise.search.interests import TRUE_MATCH
from coursewise.signals.recent import Candidates, RecentHistories

REQUESTED_CANDIDATES = 32  # for interests, and again for boosted courses
LOCKED_CANDIDATES = 12
ALL_RANKED = 256  # where filters leave no more courses, all are candidates: the first stage may know little of them


class Source(NamedTuple):
    """One way to find candidates."""

    links: Links
    dense: Floats
    eligible: Eligibility
    guided: tuple[Guide, Records]
    size: int

    def best(self, scorer: Scorer, recent: RecentHistories, listed: Ints) -> Lists:
        prior = scorer.first_order
        return shortlist(self.links.rows, self.dense, prior, recent, self.eligible, listed, self.size, self.guided)


def candidate_count(scorer: Scorer) -> int:
    """Choices are more spread out in a larger catalogue, so a ranker needs more candidates to find them."""
    if scorer.resembles is None:  # only the first stage of a blend has it
        return 64
    return 64 if len(scorer.prior) < 2000 else 96 * min(len(scorer.prior) // 2000, 4)


def choose_candidates(
    scorer: Scorer,
    dense: Floats,
    recent: RecentHistories,
    eligible: Eligibility,
    request: Request,
    guided: tuple[Guide, Records] = UNGUIDED,
) -> Ints:
    """A row for each learner, with -1 in empty places."""
    width, allowed = candidate_count(scorer), int(np.count_nonzero(request.allowed))
    if scorer.ranker is not None and allowed <= ALL_RANKED < len(request.allowed):
        width = max(width, allowed)
    sources = [Source(scorer.links, dense, eligible, guided, width - width // 8)]
    if scorer.resembles is not None:
        sources.append(Source(scorer.resembles, NO_DENSE, eligible, guided, width // 8))
    if request.boost is not None:
        for some in (request.boost > 1, request.boost >= 1):
            among = eligible._replace(allowed=eligible.allowed & some)
            sources.append(Source(scorer.links, dense, among, guided, REQUESTED_CANDIDATES))
    if request.interest is not None:
        matches = matches_of(request.interest, eligible, guided, REQUESTED_CANDIDATES)
        sources.insert(0, matches)
        if request.include_locked is None:
            wanted = eligible.allowed & eligible.gated & (request.interest >= TRUE_MATCH)
            locked = eligible._replace(allowed=wanted, gated=np.zeros_like(wanted))
            sources.insert(1, matches._replace(eligible=locked, size=LOCKED_CANDIDATES))
    pool = np.empty((len(recent.starts) - 1, 0), np.int32)
    for source in sources:
        pool = np.hstack([pool, source.best(scorer, recent, pool).courses])
    return pool


def candidates_in(pool: Ints, chosen: Bools) -> Candidates:
    return Candidates(starts_of(chosen.sum(axis=1)), pool[chosen])


def matches_of(interest: Floats, eligible: Eligibility, guided: tuple[Guide, Records], size: int) -> Source:
    matching = eligible._replace(allowed=eligible.allowed & (interest > 0))
    asked_for = guided[0]._replace(asked_for=True), guided[1]
    return Source(Links.empty(len(interest)), interest[None], matching, asked_for, size)
