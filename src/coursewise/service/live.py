"""One worker's view of the whole: it keeps a snapshot current, and joins it with a learner's events."""

import asyncio
import logging
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from coursewise.data.states import State
from coursewise.errors import CoursewiseError
from coursewise.model import Model
from coursewise.record.events import Event
from coursewise.record.journal import OutageError, open_journal
from coursewise.record.record import Entries
from coursewise.service.config import Config
from coursewise.service.gathering import Gatherer, answer_together
from coursewise.service.list_log import ListLog
from coursewise.service.scheduler import Scheduler
from coursewise.service.snapshot import Snapshot
from coursewise.service.warming import model_store, warm

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.5
EXPOSURE_SECONDS = 60  # after which the totals that reserved places follow are read again
READ_SECONDS = 3  # after which a silent database counts as away
LEAST_FREE_BYTES = 2**20  # below which the disk counts as full


@dataclass(frozen=True)
class View:
    """All that one request is answered from."""

    snapshot: Snapshot
    model: Model  # with the learner's events
    learner: str | None  # None for one who was erased, too
    stale: bool  # the database did not answer, so events are missing

    def history(self) -> dict[str, State]:
        return {} if self.learner is None else self.model.history(self.learner)


class Live:
    def __init__(self, config: Config) -> None:
        self.config, self.journal = config, open_journal(config.folder, config.database)
        self.store, self.scheduler = model_store(config), Scheduler(config)
        self.log = ListLog(self.journal, config.keep_days, config.credit_days)
        self.held_back = self.store.prepare(self.journal)
        self.database_up = True
        self.snapshot = self._loaded(replace(self.journal.changes(), exposure=self.journal.exposure()))
        self._readers = ThreadPoolExecutor(4)  # their own, so that a database that hangs holds up nothing else
        self.answers, self._look_ups = Gatherer(answer_together), Gatherer(self._look_up_together)
        self._probing = False
        self._changing, self._swapping = asyncio.Lock(), asyncio.Lock()

    @property
    def writable(self) -> bool:
        """Whether the journal takes writes, and the folder has room for a refit's."""
        return not self.journal.failing and shutil.disk_usage(self.config.home).free >= LEAST_FREE_BYTES

    async def view(self, learner: str | None = None, concealed: bool = False) -> View:
        """It reflects every write that any worker has acknowledged. If `concealed`, hidden courses have aliases."""
        learner = learner and self.snapshot.model.fitted.learners.spelling(learner)
        events = await self._events_of(learner)
        snapshot = self.snapshot
        record, fitted = snapshot.model.record, snapshot.concealed.fitted if concealed else snapshot.model.fitted
        if learner is not None and snapshot.changes.is_erased(learner):
            learner = None
        elif learner is not None and events:
            if concealed and (aliases := snapshot.concealed.aliases):
                events = [one._replace(course_id=aliases.get(one.course_id, one.course_id)) for one in events]
            record = record.with_events_of(learner, events)
        return View(snapshot, Model(record, fitted), learner, stale=events is None)

    def with_all_events(self) -> Model:
        """For a question about every learner. It reads the whole journal, so it belongs in a thread."""
        model = self.snapshot.model
        return Model(replace(model.record, journal=self.journal.entries()), model.fitted)

    async def change_course(self, course_id: str, fields: dict[str, Any] | None) -> None:
        """Change some fields of a course, or with None forget its changes.

        The new snapshot is made before the change is stored. So no request waits for it, and a change that cannot be
        applied is refused.
        """
        await self.view()

        def changed() -> Snapshot:
            known = self.snapshot.changes
            courses = {
                course: edits for course, edits in known.courses.items() if fields is not None or course != course_id
            }
            if fields is not None:
                courses[course_id] = courses.get(course_id, {}) | fields
            ready = self.snapshot.after(replace(known, revision=known.revision + 1, courses=courses))
            revision = self.journal.change_course(course_id, fields)
            return ready if revision == ready.changes.revision else self._caught_up(revision)

        await self._replace_snapshot(changed)

    async def swap(self, force: bool = False) -> None:
        """Serve the newest good model. It is loaded and warmed on the side, while the old one answers."""
        async with self._swapping:
            self.held_back = await asyncio.to_thread(self.store.take_up, self.journal, force)
            if (info := self.store.info()) is None or info.name != self.snapshot.info.name:
                ready = await asyncio.to_thread(self._loaded, self.snapshot.changes)
                await self._replace_snapshot(lambda: ready.after(self.snapshot.changes))
                logger.info("Model %s now serves.", ready.info.name)
            elif info != self.snapshot.info:
                await self._replace_snapshot(lambda: replace(self.snapshot, info=info))

    async def watch(self) -> None:
        """Follow the folder, the database and the clock, until cancelled."""
        complaint, counted = None, time.monotonic()
        while True:
            before = self.snapshot
            await asyncio.sleep(WATCH_SECONDS)
            try:
                await self._read_journal(None)
                await self.swap()
                if self.snapshot is before and not before.settled:
                    await self._settle()
                if self.journal.failing:
                    await asyncio.to_thread(self.journal.probe)
                if self.database_up:
                    info, changes = self.snapshot.info, self.snapshot.changes
                    lacks_methods = changes.experiment is not None and self.snapshot.model.experiment is None
                    await asyncio.to_thread(self.scheduler.start_if_due, info, len(changes.erased), lacks_methods)
                if self.database_up and time.monotonic() > counted + EXPOSURE_SECONDS:
                    counted = time.monotonic()
                    await self._count_exposure()
                complaint = None
            except Exception as error:
                said = str(error) if isinstance(error, CoursewiseError | OSError) else type(error).__name__
                if said != complaint:
                    logger.warning("The service's upkeep failed, and will be tried again: %s", said)
                complaint = said

    def close(self) -> None:
        self.scheduler.stop()
        self._readers.shutdown(wait=False, cancel_futures=True)
        self.log.close()
        self.journal.close()

    async def _count_exposure(self) -> None:
        if (exposure := await asyncio.to_thread(self.journal.exposure)) != self.snapshot.changes.exposure:
            await self._replace_snapshot(lambda: self.snapshot.after(replace(self.snapshot.changes, exposure=exposure)))

    async def _settle(self) -> None:
        unsettled = self.snapshot
        settled = await asyncio.to_thread(unsettled.settle)
        await self._replace_snapshot(lambda: settled if self.snapshot is unsettled else self.snapshot)

    async def _events_of(self, learner: str | None) -> list[Event] | None:
        if self.database_up:
            return await self._read_journal(learner)
        # In an outage one request at a time waits for the database, and the others do without.
        if self._probing:
            return None
        self._probing = True
        try:
            return await self._read_journal(learner)
        finally:
            self._probing = False

    async def _read_journal(self, learner: str | None) -> list[Event] | None:
        """The learner's events, or None in an outage. It also brings the snapshot up to the journal's revision."""
        events: list[Event] | None
        try:
            revision, events = await self._look_up(learner)
            if revision > self.snapshot.changes.revision:
                await self._replace_snapshot(partial(self._caught_up, revision))
        except (OutageError, TimeoutError):
            events = None
        if self.database_up != (events is not None):
            self.database_up = events is not None
            logger.warning("The database is back." if self.database_up else "The database cannot be reached.")
        return events

    async def _look_up(self, learner: str | None) -> tuple[int, list[Event]]:
        if self.journal.embedded:  # SQLite answers in less time than a thread takes to wake
            return self.journal.look_up(learner)
        async with asyncio.timeout(READ_SECONDS):
            return await self._look_ups.submit(learner)

    async def _look_up_together(self, learners: list[str | None]) -> list[tuple[int, list[Event]]]:
        async with asyncio.timeout(READ_SECONDS):  # a query that hangs must not hold up those after it
            return await asyncio.wrap_future(self._readers.submit(self.journal.look_up_together, learners))

    async def _replace_snapshot(self, make: Callable[[], Snapshot]) -> None:
        """Replace the snapshot with the one that `make` makes, in a thread and one change at a time."""
        async with self._changing:
            self.snapshot = await asyncio.to_thread(make)

    def _caught_up(self, revision: int) -> Snapshot:
        snapshot = self.snapshot
        if snapshot.changes.revision >= revision:
            return snapshot
        return snapshot.after(self.journal.changes(snapshot.changes))

    def _loaded(self, changes: Entries) -> Snapshot:
        info, saved = self.store.open()
        snapshot = Snapshot.of(info, *saved.opened(changes), changes)
        warm(snapshot.model)
        return snapshot
