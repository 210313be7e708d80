"""Places in each ten of a list that are kept for certain courses."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coursewise.data.arrays import Bools, Doubles, Floats, IntCube, Ints, IntTable
from coursewise.kernels import allocating_kernel, inner_kernel
from coursewise.ranking.request import Request
from coursewise.ranking.shortlist import Lists, empty_lists
from coursewise.ranking.suitability import LAST_RESORT

PLACES = (3, 6, 9, 5, 8, 2, 10, 4, 7, 1)  # in the order that they are given out; a short list still holds the first

_PRIOR_RESPONSES = 3.0  # a course starts as if it had drawn this many, at the usual rate
_PRIOR_SHOWINGS = 20.0
_SPREAD = 0.25  # a course that has been shown 16 times as often as another counts half
_MOST_WEIGHT = 30.0


class Reservation(NamedTuple):
    courses: Bools
    places: int  # in each ten
    weights: Floats | None = None  # factors on the scores of its courses


def exposure_weights(shown: Doubles, responses: Doubles) -> Floats:
    """Factors that favour the courses shown least, and those that learners respond to.

    A course's responses, against those expected from its showings, have a gamma posterior. Its mean plus one standard
    deviation is taken, so that a few unlucky showings do not bury a course.
    """
    expected = shown * responses.sum() / max(shown.sum(), 1) + _PRIOR_RESPONSES
    observed = responses + _PRIOR_RESPONSES
    weights = (observed + np.sqrt(observed)) / expected / (shown + _PRIOR_SHOWINGS) ** _SPREAD
    return np.asarray((weights / np.median(weights)).clip(1 / _MOST_WEIGHT, _MOST_WEIGHT), np.float32)


def rank_reserving(
    rank: Callable[[Request], Lists], request: Request, reservations: Sequence[Reservation]
) -> tuple[Lists, Ints]:
    """The lists that `rank` gives, with the reserved places filled; and for each place its reservation, or -1.

    A place depends only on those before it, so a short list is still the start of a longer one.
    """
    ordinary = rank(request)
    holders = np.full_like(ordinary.courses, -1)
    if not reservations or not ordinary.courses.size:
        return ordinary, holders
    queues = np.full((len(reservations), *holders.shape), -1, np.int32)
    for queue, reservation in zip(queues, reservations, strict=True):
        courses, scores = (table[:, : queue.shape[1]] for table in rank(_among(request, reservation)))
        queue[:, : courses.shape[1]] = np.where(scores > LAST_RESORT, courses, -1)
    places = np.array([reservation.places for reservation in reservations], np.int32)
    owners = np.full(len(PLACES), -1, np.int32)
    owners[np.array(PLACES[: places.sum()]) - 1] = np.repeat(np.arange(len(places)), places)
    repeats = np.arange(len(request.allowed), dtype=np.int32) if request.repeats is None else request.repeats
    lists = empty_lists(holders.shape)
    _merge(ordinary, queues, owners, places, repeats, lists, holders)
    return lists, holders


def _among(request: Request, reservation: Reservation) -> Request:
    """A reserved place is stricter than the list, in which a doubtful course merely comes later."""
    boost, weights = request.boost, reservation.weights
    return replace(
        request,
        allowed=request.allowed & reservation.courses,
        include_locked=False,
        boost=boost if weights is None else weights if boost is None else boost * weights,
        vectors=None,
        guide=request.guide and request.guide._replace(other_versions=False, reserving=True),
    )


@allocating_kernel
def _merge(
    ordinary: Lists, queues: IntCube, owners: Ints, places: Ints, repeats: Ints, lists: Lists, holders: IntTable
) -> None:
    """A reservation's next course fills its place early if the ordinary list comes to it first."""
    width = lists.courses.shape[1]
    listed_by = np.zeros(len(repeats), np.int32)  # the learner's number plus one, so nothing is cleared
    heads, filled, owed = np.zeros_like(places), np.zeros_like(places), np.zeros_like(places)
    for learner in range(len(lists.courses)):
        mark, at = learner + 1, 0
        heads.fill(0)
        for place in range(width):
            if place % 10 == 0:
                filled.fill(0)
                owed.fill(0)
            at = _next_unlisted(ordinary.courses[learner], at, repeats, listed_by, mark)
            if at == width or ordinary.courses[learner, at] < 0:
                break
            course, holder, owner = ordinary.courses[learner, at], -1, owners[place % 10]
            for one in range(len(places)):
                owed[one] += one == owner
                heads[one] = _next_unlisted(queues[one, learner], heads[one], repeats, listed_by, mark)
                waiting = queues[one, learner, heads[one]] if heads[one] < width else -1
                if waiting >= 0 and one == owner and filled[one] < owed[one]:
                    course, holder = waiting, one
                elif waiting == course and holder < 0 and filled[one] < places[one]:
                    holder = one
            if holder >= 0:
                filled[holder] += 1
            # It takes the score of the course that it goes before, so that scores still fall along the list.
            lists.courses[learner, place], lists.scores[learner, place] = course, ordinary.scores[learner, at]
            holders[learner, place], listed_by[repeats[course]] = holder, mark


@inner_kernel
def _next_unlisted(courses: Ints, at: int, repeats: Ints, listed_by: Ints, mark: int) -> int:
    while at < len(courses) and courses[at] >= 0 and listed_by[repeats[courses[at]]] == mark:
        at += 1
    return at
