"""Pages that neither repeat nor skip a course, even when the list changes between them.

A cursor holds a checksum of each course shown so far. The next page is the best of the current list without those,
so it needs no state on the server, and holds across events, workers and model swaps.
"""

import base64
import binascii
import zlib

from coursewise.errors import InputError
from coursewise.recommender.results import Recommendation

DEEPEST = 1000
_MARK = 4  # bytes
LONGEST_CURSOR = 2 * _MARK * DEEPEST


class Window:
    """The part of a list that a request asks for: `length` courses from `offset` on hold its page."""

    def __init__(self, k: int, offset: int = 0, cursor: str = "") -> None:
        self._shown, self.offset = _marks_in(cursor), offset
        if cursor and offset:
            raise InputError("Page with a cursor or with an offset, not both.")
        if len(self._shown) + offset >= DEEPEST:
            raise InputError(f"A list ends after {DEEPEST:,} courses.")
        self.length = min(len(self._shown) + k, DEEPEST - offset)

    def page_of(self, listed: list[Recommendation]) -> tuple[list[Recommendation], str | None]:
        """The page, and the cursor of the next if there may be one."""
        seen, k = set(self._shown), self.length - len(self._shown)
        page = [one for one in listed if _mark(one) not in seen][:k] if seen else listed
        if self.offset or len(page) < k or self.length == DEEPEST:
            return page, None
        return page, base64.urlsafe_b64encode(b"".join([*self._shown, *map(_mark, page)])).decode().rstrip("=")


def _mark(recommendation: Recommendation) -> bytes:
    return zlib.crc32(recommendation.course_id.encode()).to_bytes(_MARK)


def _marks_in(cursor: str) -> list[bytes]:
    try:
        marks = base64.b64decode(cursor + "=" * (-len(cursor) % 4), b"-_", validate=True)
    except (binascii.Error, ValueError):
        marks = b"?"
    if len(marks) % _MARK:
        raise InputError("The cursor is not one that this service gave. Pass on `next` as it came.")
    return [marks[start : start + _MARK] for start in range(0, len(marks), _MARK)]
