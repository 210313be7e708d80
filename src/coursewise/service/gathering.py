"""Work that requests wait for at the same moment is done once for all of them, since a batch costs less for each."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from coursewise.recommender.questions import Question, answer
from coursewise.recommender.results import Recommendation

Item = TypeVar("Item")
Result = TypeVar("Result")

LARGEST_BATCH = 32  # a larger one would save little more, and hold up the event loop for longer


class Gatherer(Generic[Item, Result]):
    """Hands the waiting items to `work`, one batch at a time. It never waits for more items to arrive.

    `work` returns a result or an exception for each item. If it raises, the whole batch fails.
    """

    def __init__(self, work: Callable[[list[Item]], Awaitable[Sequence[Result | Exception]]]) -> None:
        self._work = work
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    def submit(self, item: Item) -> asyncio.Future[Result]:
        """The item goes into a batch that starts after this call, so its result is never older than the call."""
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work_through())
        return future

    async def _work_through(self) -> None:
        while self._waiting:
            await asyncio.sleep(0)  # requests that have already been received can still join
            batch, self._waiting = self._waiting[:LARGEST_BATCH], self._waiting[LARGEST_BATCH:]
            try:
                results = await self._work([item for item, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for (_, future), result in zip(batch, results, strict=True):
                if future.cancelled():
                    continue
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)


async def answer_together(questions: list[Question]) -> list[list[Recommendation] | Exception]:
    """Each question's list, or its own error."""
    batches: list[list[Question]] = []
    for question in questions:
        if batch := next((batch for batch in batches if question.can_join(batch[0])), None):
            batch.append(question)
        else:
            batches.append([question])
    answers = {one: result for batch in batches for one, result in zip(batch, _answers_or_errors(batch), strict=True)}
    return [answers[question] for question in questions]


def _answers_or_errors(batch: list[Question]) -> Sequence[list[Recommendation] | Exception]:
    try:
        return answer(batch)
    except Exception as error:
        # One of them may be at fault, so each is asked again alone.
        return [error] if len(batch) == 1 else [_answers_or_errors([one])[0] for one in batch]
