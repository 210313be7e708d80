"""Courses that are not for everyone, which a route avoids even where they would shorten it."""

import re
from collections.abc import Iterable, Sequence

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.levels import GRADUATE
from coursewise.curriculum.outline import Outline
from coursewise.requirements.logic import is_met

_HONOURS = re.compile(r"\bhonou?rs\b|荣誉", re.IGNORECASE)


def avoided_courses(
    curriculum: Curriculum, rows: Iterable[int], goals: Iterable[int], titles: Sequence[str], outline: Outline
) -> set[int]:
    """Restricted and oversized courses, the way into an honours sequence, and graduate courses below a lower goal."""
    for_graduates = any(outline.levels[goal] >= GRADUATE for goal in goals)

    def begins_honours(row: int) -> bool:
        """Whoever has begun such a sequence may as well go on with it."""
        return bool(_HONOURS.search(titles[row])) and is_met(
            curriculum.logic(row), lambda one: not _HONOURS.search(titles[one.key])
        )

    return {
        row
        for row in rows
        if curriculum.restricted[row]
        or curriculum.oversized[row]
        or (outline.levels[row] >= GRADUATE and not for_graduates)
        or begins_honours(row)
    }
