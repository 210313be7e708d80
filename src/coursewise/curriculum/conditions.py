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
    if stated and (quoted := curriculum.quoted.item(row)):
        demands, waivers = _LEAD_IN.sub("", quoted), ()
    side = language == "zh"
    remarks = {
        "waiver": _PHRASES["or"][side].join(waivers if locked else ()),
        "corequisites": corequisites,
        "unknown": (curriculum.unknown if locked else curriculum.excused).item(row),
    }
    worded = (_PHRASES[name][side] + text for name, text in remarks.items() if text)
    return _PHRASES["between"][side].join(filter(None, (demands, *worded)))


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
