"""Progress of long work. The library is silent; the command puts a display in `display`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def _silent(description: str, total: int | None) -> Iterator[Advance]:
    yield lambda: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


def stage(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Show `description` while the block runs. Call the yielded function after each of `total` steps."""
    return display.get()(description, total)


def track(items: Sequence[T], description: str) -> Iterator[T]:
    with stage(description, len(items)) as advance:
        for item in items:
            yield item
            advance()
