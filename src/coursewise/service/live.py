"""One worker's view of the whole: it keeps a snapshot current, and joins it with a learner's events."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from coursewise.data.states import State
from coursewise.errors import CoursewiseError
from coursewise.model import Model
from coursewise.service.config import Config
from coursewise.service.events import Event, states_after
from coursewise.service.scheduler import Refits
from coursewise.service.shelf import Shelf, warm
from coursewise.service.snapshot import Snapshot
from coursewise.service.store import OutageError, Store

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.5
READ_SECONDS = 3  # after which a silent database counts as away


@dataclass(frozen=True)
class View:
    """All that one request is answered from."""

    snapshot: Snapshot
    learner: str | None  # None for one who was erased, too
    states: dict[str, State]  # from events, to be laid over the model's history
    stale: bool  # the database did not answer, so events are missing

    @property
    def model(self) -> Model:
        return self.snapshot.model

    def history(self) -> dict[str, State]:
        return {} if self.learner is None else self.model.history(self.learner) | self.states


class Live:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.store, self.shelf, self.refits = Store(config.database_url), Shelf(config), Refits(config)
        self.held_back = self.shelf.take_up()
        self.database_up = True
        self.snapshot = Snapshot.of(*self.shelf.open_or_mend(), self.store.changes())
        warm(self.snapshot.model)
        self._readers = ThreadPoolExecutor(4)  # their own, so that a database that hangs holds up nothing else
        self._probing = False
        self._changing, self._swapping = asyncio.Lock(), asyncio.Lock()

    async def view(self, learner: str | None = None) -> View:
        """It reflects every write that any worker has acknowledged."""
        events = await self._events_of(learner)
        snapshot, states = self.snapshot, {}
        if learner is not None and snapshot.changes.erased and self.store.digest(learner) in snapshot.changes.erased:
            learner = None
        if learner is not None and events:
            history, courses = snapshot.model.history(learner), snapshot.model.catalogue.rows
            states = states_after(history, events, courses, snapshot.label.exported, snapshot.liked_from)
        return View(snapshot, learner, states, stale=events is None)

    async def swap(self, force: bool = False) -> None:
        """Serve the newest good model. It is loaded and warmed on the side, while the old one answers."""
        async with self._swapping:
            self.held_back = await asyncio.to_thread(self.shelf.take_up, force)
            if self.shelf.label() != self.snapshot.label:
                ready = await asyncio.to_thread(self._prepared)
                await self._advance(lambda: ready.after(self.snapshot.changes))
                logger.info("Model %s now serves.", ready.label.name)

    async def watch(self) -> None:
        """Follow the folder, the database and the clock, until cancelled."""
        complaint = None
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            try:
                await self.swap()
                await asyncio.to_thread(self.refits.start_if_due, self.snapshot.label.fitted)
                await self._read(None)
                complaint = None
            except Exception as error:
                said = str(error) if isinstance(error, CoursewiseError | OSError) else type(error).__name__
                if said != complaint:
                    logger.warning("The service could not look for a new model, and will go on trying: %s", said)
                complaint = said

    def close(self) -> None:
        self.refits.stop()
        self._readers.shutdown(wait=False, cancel_futures=True)
        self.store.close()

    async def _events_of(self, learner: str | None) -> list[Event] | None:
        if self.database_up:
            return await self._read(learner)
        # In an outage one request at a time waits for the database, and the others do without.
        if self._probing:
            return None
        self._probing = True
        try:
            return await self._read(learner)
        finally:
            self._probing = False

    async def _read(self, learner: str | None) -> list[Event] | None:
        events = None
        try:
            revision, events = await self._look_up(learner)
            if revision > self.snapshot.changes.revision:
                await self._advance(partial(self._caught_up, revision))
        except (OutageError, TimeoutError):
            events = None
        if self.database_up != (events is not None):
            self.database_up = events is not None
            logger.warning("The database is back." if self.database_up else "The database cannot be reached.")
        return events

    async def _look_up(self, learner: str | None) -> tuple[int, list[Event]]:
        if self.store.embedded:  # SQLite answers in less time than a thread takes to wake
            return self.store.look_up(learner)
        looking = asyncio.wrap_future(self._readers.submit(self.store.look_up, learner))
        return await asyncio.wait_for(looking, READ_SECONDS)

    async def _advance(self, following: Callable[[], Snapshot]) -> None:
        async with self._changing:
            self.snapshot = await asyncio.to_thread(following)

    def _caught_up(self, revision: int) -> Snapshot:
        snapshot = self.snapshot
        if snapshot.changes.revision >= revision:
            return snapshot
        return snapshot.after(self.store.changes(snapshot.changes))

    def _prepared(self) -> Snapshot:
        snapshot = Snapshot.of(*self.shelf.open(), self.snapshot.changes)
        warm(snapshot.model)
        return snapshot
