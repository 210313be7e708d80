"""Starts refits, one at a time among all the workers of a folder, and tells how the last one went."""

import logging
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from threading import Thread
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel

from coursewise.record.model_store import ModelInfo, ModelStore
from coursewise.record.notes import read_note, write_note
from coursewise.service.config import Config

logger = logging.getLogger(__name__)

ERASURE_DELAY = 5  # seconds, so that one refit serves a run of erasures
RETRY = 300  # seconds after a refit that failed


class Refit(BaseModel):
    state: Literal["running", "done", "failed"]
    started: datetime
    error: str | None = None


class Scheduler:
    def __init__(self, config: Config) -> None:
        self._config, self._note, self._store = config, config.home / "refit.json", ModelStore(config.folder)
        self._running: tuple[subprocess.Popen[str], Thread] | None = None
        self._unsaved: Refit | None = None  # an outcome that the disk had no room for
        self._erasure_due: float | None = None

    def last(self) -> Refit | None:
        """How the last refit went. If the note says "running" but nobody holds the lock, it has ended unrecorded."""
        refit = read_note(self._note, Refit)
        if refit is None or refit.state != "running":
            return refit
        try:
            with self._lock().acquire(blocking=False):
                refit = read_note(self._note, Refit) or refit
        except Timeout:
            return refit
        if refit.state != "running":
            return refit
        if self._unsaved is not None and self._unsaved.started == refit.started:
            return self._unsaved
        if (info := self._store.info()) is not None and info.fitted >= refit.started.timestamp():
            return Refit(state="done", started=refit.started)
        return Refit(state="failed", started=refit.started, error="The refit was interrupted.")

    def start(self, only_erasures: bool = False) -> Refit | None:
        """None if one is running already."""
        lock, refit = self._lock(), Refit(state="running", started=datetime.now(UTC))
        command = [sys.executable, "-P", "-m", "coursewise.service.refit_job", *["erasures"] * only_erasures]
        with ExitStack() as undo:
            try:
                lock.acquire(timeout=0.2)
            except Timeout:
                return None
            undo.callback(lock.release)
            write_note(self._note, refit)
            environment, pipe = os.environ | self._config.environment(), subprocess.PIPE
            process = subprocess.Popen(
                command, env=environment, stdin=pipe, stdout=pipe, text=True, start_new_session=True
            )
            undo.pop_all()
        waiter = Thread(target=self._record_outcome, args=(process, refit, lock), daemon=True)
        waiter.start()
        self._running = process, waiter
        return refit

    def start_if_due(self, info: ModelInfo, erasures: int, lacks_methods: bool = False) -> None:
        """By the schedule, for an experiment's methods, or soon after an erasure. The journal holds `erasures`."""
        now, last, hours = time.time(), read_note(self._note, Refit), self._config.refit_hours
        # A refit that succeeded shows in `info.fitted`, so only one that is running or has failed counts here.
        tried = last.started.timestamp() if last and last.state != "done" else 0
        may_retry = now - tried > RETRY
        is_scheduled = hours is not None and now - max(info.fitted, tried) > hours * 3600
        if is_scheduled or (lacks_methods and may_retry):
            self.start()
        elif info.erasures >= erasures:
            self._erasure_due = None
        elif self._erasure_due is None:
            self._erasure_due = now + ERASURE_DELAY
        elif now > self._erasure_due and (tried <= self._erasure_due or may_retry):
            self.start(only_erasures=True)

    def stop(self) -> None:
        if self._running is not None:
            process, waiter = self._running
            process.terminate()
            waiter.join()

    def _lock(self) -> FileLock:
        return FileLock(self._config.home / "refit.lock", thread_local=False)

    def _record_outcome(self, process: "subprocess.Popen[str]", refit: Refit, lock: FileLock) -> None:
        # Its stdin stays open until it ends, since it takes a closed one for the end of the service.
        with process:
            said = process.stdout.read().strip() if process.stdout else ""
            error = (said or f"Its process ended with {process.returncode}.") if process.wait() else None
        if error:
            logger.warning("The refit failed. %s", error)
        outcome = Refit(state="failed" if error else "done", started=refit.started, error=error)
        try:
            write_note(self._note, outcome)
        except OSError:
            self._unsaved = outcome
        finally:
            lock.release()
