"""Give each course of a ranked list its evidence."""

import numpy as np

from coursewise.data.arrays import Floats, Ints
from coursewise.data.histories import Histories
from coursewise.data.states import CREDITS
from coursewise.explain.evidence import Evidence, Facts, link_evidence
from coursewise.kernels import kernel
from coursewise.ranking.request import Request, interests_of
from coursewise.ranking.scorer import Scorer
from coursewise.search.interests import TRUE_MATCH, split_interests
from coursewise.signals.co_enrolments import FEWEST_LEARNERS
from coursewise.signals.recent import RecentHistories

_CAUSES_TRIED = 3
_POPULAR = 0.05  # of the learners of the course that is most popular now


def explain_list(
    scorer: Scorer, facts: Facts, history: Histories, courses: Ints, request: Request, interests: str
) -> list[Evidence]:
    """Cite the course in one history that added most to the first-stage score, unless the interests are matched.

    Where that course has no link worth telling, the next is tried. Another version of a taken course always says so.
    """
    recent = interests_of(history, request.decay)
    added = _causes(scorer.pulls(recent.courses, courses), recent, request.decay)
    found: dict[int, Evidence | None] = dict.fromkeys(range(len(courses)))

    def cite(places: list[int], sources: Ints) -> None:
        found.update(zip(places, link_evidence(facts, sources, courses[places]), strict=True))

    credited, titles = history.courses[CREDITS[history.states]], facts.outline.titles
    if len((same := np.nonzero(titles[courses, None] == titles[credited]))[0]):
        cite(same[0].tolist(), credited[same[1]])
    if request.interest is not None:
        for place in np.flatnonzero(request.interest[courses] >= TRUE_MATCH).tolist():
            found[place] = found[place] or _by_interests(facts, int(courses[place]), interests)
    for causes in np.argsort(-added, axis=1, kind="stable").T[:_CAUSES_TRIED]:
        if places := [place for place, one in found.items() if one is None and added[place, causes[place]] > 0]:
            cite(places, recent.courses[causes[places]])
    if request.interest is not None:
        for place in np.flatnonzero(request.interest[courses]).tolist():
            found[place] = found[place] or Evidence("interests_related")
    starter = not len(recent.courses)
    return [one or _uncited(scorer, facts, int(courses[place]), starter) for place, one in found.items()]


def _by_interests(facts: Facts, course: int, interests: str) -> Evidence:
    """Name the interests that are keywords of the course. Half of one, such as "machine", would mislead."""
    wanted = {interest.strip().casefold() for interest in split_interests(interests)}
    named = (word for word in facts.knowledge.content.text.keywords(course) if word.casefold() in wanted)
    return Evidence("interests", keywords=tuple(named)[:3])


def _uncited(scorer: Scorer, facts: Facts, course: int, starter: bool) -> Evidence:
    takers, dependants = int(facts.knowledge.takers[course]), int(facts.outline.dependants[course])
    fewest = FEWEST_LEARNERS if starter else max(FEWEST_LEARNERS, _POPULAR * facts.knowledge.takers[scorer.order[0]])
    if takers >= fewest and scorer.prior[course] > scorer.prior[scorer.order[len(scorer.order) // 4]]:
        return Evidence("starter" if starter else "popular", learners=takers)
    if dependants > 1:
        return Evidence("starter" if starter else "foundation", dependants=dependants)
    keywords = tuple(facts.knowledge.content.text.keywords(course, 3))
    return Evidence("starter" if starter else "catalogue", keywords=keywords)


@kernel
def _causes(pulls: Floats, recent: RecentHistories, decay: float) -> Floats:
    """What each entry of one history adds to each course, from `pulls`: a course's weight from each entry.

    An entry counts only if the score would fall without it, once the earlier steps have moved up in its place.
    """
    counted = np.zeros(pulls.shape, np.float32)
    for line in range(len(pulls)):
        regained = 0.0
        for entry in range(len(recent.courses)):
            added = pulls[line, entry] * recent.weights[entry]
            shares_step = (entry > 0 and recent.back[entry - 1] == recent.back[entry]) or (
                entry + 1 < len(recent.courses) and recent.back[entry + 1] == recent.back[entry]
            )
            if shares_step or added > regained:
                counted[line, entry] = added
            regained += added * decay / (1 + decay * max(recent.back[entry] - 1, 0))
    return counted
