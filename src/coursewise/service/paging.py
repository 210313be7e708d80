"""Pages that neither repeat nor skip a course, even when the list changes between them.

A cursor holds a checksum of each course shown so far. The next page is the best of the current list without those,
so it needs no state on the server, and holds across events, workers and model swaps.
"""

import base64
import binascii
import zlib
from collections.abc import Callable

from coursewise.errors import InputError
from coursewise.recommender.results import Recommendation

DEEPEST = 1000
_MARK = 4  # bytes
LONGEST_CURSOR = 2 * _MARK * DEEPEST

Lister = Callable[..., list[Recommendation]]  # takes k and offset


def page_of(listing: Lister, k: int, offset: int = 0, cursor: str = "") -> tuple[list[Recommendation], str | None]:
    """A page, and the cursor of the next if there may be one."""
    shown = _marks_in(cursor)
    if cursor and offset:
        raise InputError("Page with a cursor or with an offset, not both.")
    if len(shown) + offset >= DEEPEST:
        raise InputError(f"A list ends after {DEEPEST:,} courses.")
    k = min(k, DEEPEST - len(shown) - offset)
    page = listing(k=len(shown) + k, offset=offset)
    if shown:
        seen = set(shown)
        page = [one for one in page if _mark(one) not in seen][:k]
    if offset or len(page) < k or len(shown) + k == DEEPEST:
        return page, None
    return page, base64.urlsafe_b64encode(b"".join([*shown, *map(_mark, page)])).decode().rstrip("=")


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
