"""From ranked candidates to a list: each title once, a limit on some kinds, and a share for each course taken."""

from typing import NamedTuple

import numpy as np

from coursewise.data.arrays import Bools, Ints, IntTable
from coursewise.data.links import Rows
from coursewise.data.states import CREDITS
from coursewise.kernels import allocating_kernel, inner_kernel, kernel
from coursewise.ranking.shortlist import Eligibility, Lists, empty_lists
from coursewise.ranking.suitability import LAST_RESORT, Guide, Records, linked
from coursewise.signals.recent import RecentHistories

VERSIONS_IN_TEN, LOCKED_IN_TEN = 1, 3
_SHARING = 0.5  # after n places that one taken course led to, its next candidate counts 1 / (1 + this * n)
_RIVALLED = 0.1  # the factor for a course whose rival is listed


class Sharing(NamedTuple):
    """What keeps one interest, or one course in many variants, from filling a list."""

    sources: IntTable  # for each candidate, what it is listed for; -1 for one that is not to give way
    rivals: Rows  # each course to the groups that are no use beside it; no rows for none


class _Versions(NamedTuple):
    """The few parts of `Guide` that arranging needs, with the learners' records. Each further part slows compiling."""

    has_versions: Bools
    titles: Ints
    requires: Rows
    records: Records


def arrange(
    ranked: Lists, sharing: Sharing, repeats: Ints, eligible: Eligibility, guided: tuple[Guide, Records], k: int
) -> Lists:
    """Up to `k` of each row of `ranked`, with one course for each value of `repeats`."""
    shape = (len(ranked.courses), min(k, ranked.courses.shape[1]))
    lists = empty_lists(shape)
    known = _Versions(guided[0].has_versions, guided[0].titles, guided[0].requires, guided[1])
    marks = np.zeros((3, len(repeats) + 1), np.int32)
    _arrange(ranked, sharing, repeats, eligible.gated, eligible.groups, eligible.opened, known, marks, lists)
    return lists


@kernel
def _arrange(
    ranked: Lists,
    sharing: Sharing,
    repeats: Ints,
    gated: Bools,
    groups: Ints,
    opened: Rows,
    known: _Versions,
    marks: IntTable,
    lists: Lists,
) -> None:
    sources, rivals = sharing
    # Marks hold the learner's number plus one, so nothing is cleared between learners.
    listed_by, rivalled_for = marks[0], marks[1]
    places_of = marks[2]  # by source, and last for none
    for learner in range(len(sources)):
        courses, scores, mark = ranked.courses[learner], ranked.scores[learner], learner + 1
        for source in sources[learner]:
            places_of[source] = 0
        versions, locked, ceiling = 0, 0, np.inf
        for place in range(lists.courses.shape[1]):
            if place % 10 == 0:
                versions = locked = 0
            best, best_value, best_is_version, best_is_locked = -1, -np.inf, False, False
            for at in range(len(courses)):
                course, value = courses[at], scores[at]
                if value <= best_value:
                    break
                if listed_by[repeats[course]] == mark:
                    continue
                is_version = len(known.has_versions) > 0 and known.has_versions[course]
                is_version = is_version and _is_other_version(known, learner, course)
                if is_version and versions >= VERSIONS_IN_TEN:
                    continue
                is_locked = gated[course] and not linked(opened, learner, course)
                if is_locked and locked >= LOCKED_IN_TEN:
                    value = min(value, LAST_RESORT)
                elif sources[learner, at] >= 0 and value > 0:
                    value /= 1 + _SHARING * places_of[sources[learner, at]]
                    value *= _RIVALLED if rivalled_for[groups[course]] == mark else 1
                if value > best_value:
                    best, best_value, best_is_version, best_is_locked = at, value, is_version, is_locked
            if best < 0:
                break
            course, ceiling = courses[best], min(ceiling, scores[best] if best_value == LAST_RESORT else best_value)
            lists.courses[learner, place], lists.scores[learner, place] = course, ceiling
            listed_by[repeats[course]] = mark
            places_of[sources[learner, best]] += 1
            versions += best_is_version
            locked += best_is_locked
            if len(rivals.targets):
                for rival in rivals.targets[rivals.starts[course] : rivals.starts[course + 1]]:
                    rivalled_for[rival] = mark


@inner_kernel
def _is_other_version(known: _Versions, learner: int, course: int) -> bool:
    """Whether the learner has credit for a course of this title, which it does not build on."""
    _, titles, requires, records = known
    for entry in range(records.starts[learner], records.starts[learner + 1]):
        taken = records.courses[entry]
        if titles[taken] == titles[course] and CREDITS[records.states[entry]]:
            return not linked(requires, course, taken)
    return False


@allocating_kernel
def find_sources(links: Rows, recent: RecentHistories, pool: IntTable, sources: IntTable) -> None:
    """For each candidate, the place in the learner's history of the course that adds most to its score."""
    strongest, source_of = np.zeros(len(links.starts), np.float32), np.full(len(links.starts), -1, np.int32)
    for learner in range(len(pool)):
        for course in pool[learner]:
            strongest[course], source_of[course] = 0, -1
        for entry in range(recent.starts[learner], recent.starts[learner + 1]):
            for link in range(links.starts[recent.courses[entry]], links.starts[recent.courses[entry] + 1]):
                course, added = links.targets[link], recent.weights[entry] * links.weights[link]
                if added > strongest[course]:
                    strongest[course], source_of[course] = added, entry - recent.starts[learner]
        for place in range(pool.shape[1]):
            sources[learner, place] = source_of[pool[learner, place]]
