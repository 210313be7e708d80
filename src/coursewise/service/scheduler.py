"""Starts refits, one at a time among all the workers of a folder, and tells how the last one went."""

import logging
import os
import subprocess
import sys
import time
from datetime import UTC, datetime
from threading import Thread
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel

from coursewise.service.config import Config
from coursewise.service.notes import read_note, write_note

logger = logging.getLogger(__name__)


class Refit(BaseModel):
    state: Literal["running", "done", "failed"]
    started: datetime
    error: str | None = None


class Refits:
    def __init__(self, config: Config) -> None:
        self._config, self._note = config, config.home / "refit.json"
        self._running: tuple[subprocess.Popen[str], Thread] | None = None

    def last(self) -> Refit | None:
        refit = read_note(self._note, Refit)
        if refit is None or refit.state != "running":
            return refit
        try:
            with self._turn().acquire(blocking=False):
                refit = read_note(self._note, Refit) or refit
        except Timeout:
            return refit
        interrupted = Refit(state="failed", started=refit.started, error="The service stopped during the refit.")
        return interrupted if refit.state == "running" else refit

    def start(self) -> Refit | None:
        """None if one is running already."""
        turn = self._turn()
        try:
            turn.acquire(timeout=0.2)
        except Timeout:
            return None
        refit = Refit(state="running", started=datetime.now(UTC))
        write_note(self._note, refit)
        command = [sys.executable, "-P", "-m", "coursewise.service.refit_job"]
        environment = os.environ | self._config.environment()
        process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True)
        waiter = Thread(target=self._await, args=(process, refit, turn), daemon=True)
        waiter.start()
        self._running = process, waiter
        return refit

    def start_if_due(self, fitted: float) -> None:
        if self._config.refit_hours is not None:
            last = read_note(self._note, Refit)
            if time.time() - max(fitted, last.started.timestamp() if last else 0) > self._config.refit_hours * 3600:
                self.start()

    def stop(self) -> None:
        if self._running is not None:
            process, waiter = self._running
            process.terminate()
            waiter.join()

    def _turn(self) -> FileLock:
        return FileLock(self._config.home / "refit.lock", thread_local=False)

    def _await(self, process: "subprocess.Popen[str]", refit: Refit, turn: FileLock) -> None:
        try:
            said, _ = process.communicate()
            error = (said.strip() or f"Its process ended with {process.returncode}.") if process.returncode else None
            if error:
                logger.warning("The refit failed. %s", error)
            write_note(self._note, Refit(state="failed" if error else "done", started=refit.started, error=error))
        finally:
            turn.release()
