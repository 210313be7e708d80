"""How well a course suits a learner as a next step: neither behind them, far ahead, nor a placeholder.

It is a factor on the score, from the catalogue's outline. Where enrolments show that learners do otherwise, it is 1.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.levels import ENTRY, GRADUATE
from coursewise.curriculum.outline import Outline
from coursewise.data.arrays import Bools, BoolTable, Bytes, Floats, FloatTable, Ints, IntTable, Offsets
from coursewise.data.histories import FEWEST_LEARNERS, Histories
from coursewise.data.links import Links, Rows
from coursewise.data.states import CLOSES, CREDITS
from coursewise.kernels import inner_kernel, kernel
from coursewise.signals.habits import Habits

UNSUITABLE = 1e-6  # such a course is still listed, but after all that suit
_NEWCOMER, _UNKNOWN_LEVEL = 0.5, 2.0  # the level of a learner with no courses, and of a course that shows none
_NEXT_STEP, _FAR_AHEAD = 0.7, 2.1  # years above the learner
_WITHIN_SIGHT = 3.0  # the further years at which a course that was asked for loses half; twice that in one's subject
_FAR_BEHIND = 1.6  # years below the learner in the course's own subject
_FALL = 1.2  # a factor falls by e to this power for each year out of step
_WELL_PAST, _ELECTIVE = 1.5, 0.5  # a course that many years below the learner, in any subject, has that factor
_SKIPS_A_PART = 0.3
_FOREIGN_MATCH = 0.5  # for a course that was asked for, and is also given in the learner's own language
_FOR_OTHERS = 0.3  # limited to some students, in a subject that is new to the learner
LAST_RESORT = -100.0  # the scores of unsuitable courses lie below this


class Guide(NamedTuple):
    """The outline, and what the log shows against it, in the form that a kernel takes."""

    judged: Bools  # the courses that may be unsuitable for someone; empty for none
    levels: Floats
    subjects: Ints
    titles: Ints
    has_versions: Bools
    series: Ints
    parts: Ints
    previous_parts: Ints  # 0 where a requirement already says what comes first
    languages: Ints
    translations: Offsets  # see `find_translations`
    placeholders: Bools
    restricted: Bools  # limited to some students, or as large as a programme
    established: Bools  # taken by enough learners to be offered to a newcomer at any level
    requires: Rows
    co_enrolments: Rows
    comes_after: Rows  # each course to those that are taken before it, and hardly ever after
    goes_back: bool = False
    takes_versions: bool = False
    any_level: bool = False  # only series and versions are judged
    other_versions: bool = True  # whether another version of a taken course may be listed at all
    asked_for: bool = False  # the courses answer the learner's interests, so being ahead counts for less
    reserving: bool = False  # for a reserved place, which a low score would not keep a course out of


class Records(NamedTuple):
    """`Histories` in the form that a kernel takes."""

    starts: Offsets
    courses: Ints
    states: Bytes


def records_of(histories: Histories) -> Records:
    return Records(histories.starts, histories.courses, histories.states)


def build_guide(
    outline: Outline, curriculum: Curriculum, takers: Ints, co_enrolments: Links, advice: Links, habits: Habits
) -> Guide:
    levels = np.where(habits.ignores_levels & (outline.levels < GRADUATE), np.float32(np.nan), outline.levels)
    in_series = np.bincount(outline.series)[outline.series] > 1
    restricted, translations = curriculum.restricted | curriculum.oversized, find_translations(outline)
    return Guide(
        judged=~np.isnan(levels) | outline.placeholders | restricted | in_series | (translations > 0),
        levels=levels,
        subjects=outline.subjects,
        titles=outline.titles,
        has_versions=np.bincount(outline.titles)[outline.titles] > 1,
        series=outline.series,
        parts=outline.parts,
        previous_parts=outline.previous_parts * (curriculum.requires.lengths == 0),
        languages=outline.languages,
        translations=translations,
        placeholders=outline.placeholders,
        restricted=restricted,
        established=takers >= FEWEST_LEARNERS,
        requires=curriculum.requires.rows,
        co_enrolments=co_enrolments.rows,
        comes_after=advice.rows,
        goes_back=habits.goes_back,
        takes_versions=habits.takes_versions,
    )


def may_be_lowered(guide: Guide) -> Bools:
    """The courses that can have a factor below 1, which is when `comes_after` is asked about them."""
    lowered: Bools = ~np.isnan(guide.levels) | (guide.previous_parts > 0) | guide.restricted | guide.placeholders
    return lowered


def find_translations(outline: Outline, allowed: Bools | bool = True) -> Offsets:
    """For each course, a bit for each other language that an `allowed` equivalent or namesake is given in."""
    own = np.where(outline.languages >= 0, 1 << outline.languages.clip(0).astype(np.int64), 0)
    offered = np.zeros_like(own)
    np.bitwise_or.at(offered, outline.repeats, own * allowed)
    return np.where(own > 0, offered[outline.repeats] & ~own, 0)


NO_LINKS = Links.empty(0).rows
_EMPTY: dict[object, Any] = {
    Bools: np.empty(0, bool),
    Floats: np.empty(0, np.float32),
    Ints: np.empty(0, np.int32),
    Offsets: np.empty(0, np.int64),
    Rows: NO_LINKS,
}
UNGUIDED = (
    Guide(*(_EMPTY[kind] for kind in Guide.__annotations__.values() if kind is not bool)),
    Records(np.zeros(1, np.int64), _EMPTY[Ints], np.empty(0, np.uint8)),
)


@inner_kernel
def suitability(guide: Guide, records: Records, learner: int, course: int) -> float:
    """From 1 down to `UNSUITABLE`, or 0 for what is never listed, such as a part that the learner is past."""
    first, stop = records.starts[learner], records.starts[learner + 1]
    reached, reached_in_subject, last_part, repeats = _NEWCOMER, 0.0, 0, False
    for entry in range(first, stop):
        taken, credited = records.courses[entry], CREDITS[records.states[entry]]
        level = _UNKNOWN_LEVEL if np.isnan(guide.levels[taken]) else guide.levels[taken]
        if not credited:
            # Having tried or viewed a course shows that a learner may be ready for it, and no more.
            reached = max(reached, 0.0 if CLOSES[records.states[entry]] else level - _NEXT_STEP)
            continue
        reached = max(reached, level)
        if guide.subjects[taken] == guide.subjects[course] >= 0 and guide.levels[taken] > reached_in_subject:
            reached_in_subject = guide.levels[taken]
        if guide.series[taken] == guide.series[course]:
            last_part = max(last_part, guide.parts[taken])
            if guide.parts[course] > guide.parts[taken] or linked(guide.requires, course, taken):
                continue
            if guide.titles[course] == guide.titles[taken] and not guide.other_versions:
                return 0.0
            if guide.parts[course] < guide.parts[taken] and not guide.goes_back:
                return 0.0
            repeats |= guide.parts[course] == guide.parts[taken] and not guide.takes_versions
    own_languages = _languages_of(guide, records.courses[first:stop])
    is_foreign = own_languages > 0 and guide.languages[course] >= 0 and not own_languages >> guide.languages[course] & 1
    is_translated = is_foreign and own_languages & guide.translations[course] > 0
    if is_translated and not guide.asked_for:
        return 0.0
    if repeats or (is_foreign and guide.reserving):
        return UNSUITABLE
    most = _FOREIGN_MATCH if is_translated else 1.0
    if guide.any_level:
        return most

    factor = _in_step(guide.levels[course], reached, reached_in_subject, guide.asked_for)
    if guide.previous_parts[course] > last_part:
        factor *= 0.0 if guide.reserving else _SKIPS_A_PART
    if guide.restricted[course] and not reached_in_subject:
        factor *= 0.0 if guide.reserving else _FOR_OTHERS
    if reached == _NEWCOMER and guide.established[course]:
        factor = 1.0
    if guide.placeholders[course]:
        factor = UNSUITABLE
    if factor < 1 and guide.established[course]:
        for taken in records.courses[first:stop]:
            if _taken_after(guide, taken, course):
                return most
    return max(factor * most, UNSUITABLE)


@inner_kernel
def _languages_of(guide: Guide, history: Ints) -> int:
    """A bit for each language that the learner has had a course in. A newcomer is taken to read the commonest."""
    bits = int(len(history) == 0)
    for taken in history:
        if guide.languages[taken] >= 0:
            bits |= 1 << guide.languages[taken]
    return bits


@inner_kernel
def _in_step(level: float, reached: float, reached_in_subject: float, asked_for: bool) -> float:
    if np.isnan(level):
        return 1.0
    ahead, behind = level - reached, max(reached_in_subject - level, 0.0)
    if ahead > _NEXT_STEP and asked_for and (level < GRADUATE or reached == _NEWCOMER):
        return 1 / (1 + ((ahead - _NEXT_STEP) / _WITHIN_SIGHT / (2 if reached_in_subject else 1)) ** 2)
    if ahead > _FAR_AHEAD or behind > _FAR_BEHIND or (level == ENTRY and behind >= 1):
        return 0.0
    out_of_step = max(ahead - _NEXT_STEP, behind)
    out_of_step += level >= GRADUATE > reached
    return math.exp(-_FALL * out_of_step) * (_ELECTIVE if -ahead > _WELL_PAST else 1.0)


@inner_kernel
def _taken_after(guide: Guide, taken: int, course: int) -> bool:
    """Whether learners take both, and not only in the other order."""
    return linked(guide.co_enrolments, taken, course) and not linked(guide.comes_after, taken, course)


@inner_kernel
def linked(links: Rows, source: int, target: int) -> bool:
    found = False
    for link in range(np.uint64(links.starts[source]), np.uint64(links.starts[source + 1])):
        found |= links.targets[link] == target
    return found


@inner_kernel
def weighed(score: float, factor: float) -> np.float32:
    """The score, lowered by a factor of at most 1. Unsuitable courses keep their order, below all others."""
    if factor == UNSUITABLE:
        return np.float32(LAST_RESORT + min(score, 0.0) + LAST_RESORT / (1 + max(score, 0.0)))
    return np.float32(score * factor if score > 0 else score / factor)


@kernel
def weigh_pool(guide: Guide, records: Records, pool: IntTable, chosen: BoolTable, scores: FloatTable) -> None:
    """Weigh the `chosen` of each learner's candidates in place."""
    for learner in range(len(pool)):
        for place in range(pool.shape[1]):
            if chosen[learner, place] and guide.judged[pool[learner, place]]:
                factor = suitability(guide, records, learner, pool[learner, place])
                scores[learner, place] = weighed(scores[learner, place], factor)
