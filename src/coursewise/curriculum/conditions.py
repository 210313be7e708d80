"""What a learner is asked to check about a course: the parts of its rule that never lock it."""

import re
from functools import lru_cache

from coursewise.curriculum.curriculum import Curriculum

_PHRASES = {
    "between": ("; ", "；"),
    "or": (", or ", "，或 "),
    "waiver": ("in place of a prerequisite: ", "可代替先修课："),
    "corequisites": ("take with or after ", "需同时或先修读 "),
    "unknown": ("not in the catalogue: ", "课程目录中没有："),
}
_OR = re.compile(r"(?:or\b|或者?)[\s,:]*(?:\([a-z]\)\s*)?", re.IGNORECASE)
_ALONGSIDE = re.compile(r"concurrent(?:ly)? \w+ (?:in|with) ", re.IGNORECASE)
_LEAD_IN = re.compile(r"^(?:pre-?requisites?\s*:\s*|and\s+)+", re.IGNORECASE)


def check_eligibility(
    curriculum: Curriculum,
    row: int,
    language: str,
    *,
    locked: bool = False,
    corequisites: str = "",
    stated: bool = True,
) -> str:
    """Empty when there is nothing to check.

    Ways round a prerequisite, such as consent or a retired course, matter only while the course is `locked`.
    `corequisites` are those still to take. `stated=False` leaves out what the catalogue says in its own words.
    """
    if not curriculum.has_conditions[row]:
        return ""
    written = curriculum.stated_conditions.item(row) if stated else ""
    demands, waivers = _split(written, bool(curriculum.waivers.item(row)))
    named = [curriculum.ids.item(one) for one in curriculum.requires.row(row)[0].tolist()] if waivers else []
    limiting = tuple(waiver for waiver in waivers if any(_limits(waiver, course) for course in named))
    # A piece of "A, B or C with a mark of 70" does not tell which courses it binds, so such a rule is quoted whole.
    if whole := curriculum.written.item(row) if limiting else "":
        demands, waivers = _LEAD_IN.sub("", whole), ()
    elif not locked:
        waivers = limiting
    side = language == "zh"
    remarks = {
        "waiver": _PHRASES["or"][side].join(waivers),
        "corequisites": corequisites,
        "unknown": (curriculum.unknown if locked else curriculum.excused).item(row),
    }
    worded = (_PHRASES[name][side] + text for name, text in remarks.items() if text)
    return _PHRASES["between"][side].join(filter(None, (demands, *worded)))


def _limits(waiver: str, course: str) -> bool:
    """Whether it also binds a learner who came by `course`, as "or MATH 101 with a mark of 70" does."""
    return course in waiver and not _ALONGSIDE.fullmatch(waiver.removesuffix(course))


@lru_cache(maxsize=4096)
def _split(stated: str, has_waivers: bool) -> tuple[str, tuple[str, ...]]:
    """The demands, and the clauses such as "or consent" that lost their start when the courses were taken out."""
    is_whole = not has_waivers or stated.casefold().startswith("either")
    demands, waivers = [], []
    for clause in [stated] if is_whole else stated.split("; "):
        if found := _OR.match(clause):
            waivers.append(clause[found.end() :])
        else:
            demands.append(clause)
    return _LEAD_IN.sub("", "; ".join(demands)), tuple(waivers)
