"""Runs plans and audits beside the event loop, a few at a time. The solver releases the GIL while it works."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.exceptions import HTTPException

AT_ONCE, MOST_WAITING = 2, 16  # in each worker process
T = TypeVar("T")


class Solving:
    """It has threads of its own, so that a queue of plans never takes those that read the journal."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(AT_ONCE, "solving")
        self._pending = 0

    async def run(self, work: Callable[[], T]) -> T:
        if self._pending >= AT_ONCE + MOST_WAITING:
            raise HTTPException(503, "Too many plans are waiting. Try again in a moment.", {"Retry-After": "2"})
        self._pending += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(work))
        finally:
            self._pending -= 1
