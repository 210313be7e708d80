"""Give each course of a ranked list its evidence."""

import numpy as np

from coursewise.data.arrays import Floats, Ints
from coursewise.explain.evidence import Evidence, link_evidence, strongest_causes
from coursewise.knowledge import Knowledge
from coursewise.ranking.pipeline import HISTORY_AGAINST_INTERESTS
from coursewise.ranking.scorer import Scorer
from coursewise.signals.co_enrolments import FEWEST_LEARNERS
from coursewise.signals.recent import RecentHistories


def explain_list(
    scorer: Scorer,
    knowledge: Knowledge,
    ids: list[str],
    recent: RecentHistories,
    courses: Ints,
    interest: Floats | None,
) -> list[Evidence]:
    """Cite the course in one history that added most to the first-stage score, unless interests did more."""
    causes = strongest_causes(scorer.pulls(recent.courses, courses), recent)
    by_interest = np.zeros(len(courses), bool)
    if interest is not None:
        by_interest = interest[courses] > np.where(causes < 0, 0, HISTORY_AGAINST_INTERESTS / 2 * interest.max())
    cited = (causes >= 0) & ~by_interest
    linked = iter(link_evidence(knowledge, ids, recent.courses[causes[cited]], courses[cited]))

    def uncited(course: int) -> Evidence:
        if not len(recent.courses):
            return Evidence("starter")
        popular = scorer.prior[course] > scorer.prior[scorer.order[len(scorer.order) // 4]]
        return Evidence("popular" if popular and knowledge.takers[course] >= FEWEST_LEARNERS else "catalogue")

    return [
        next(linked) if cites else Evidence("interests") if matches else uncited(course)
        for course, cites, matches in zip(courses.tolist(), cited.tolist(), by_interest.tolist(), strict=True)
    ]
