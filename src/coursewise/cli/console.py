"""What the command shows on stderr while it works: notices and progress."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from coursewise import progress

if TYPE_CHECKING:
    from coursewise.model import Model

logger = logging.getLogger("coursewise")


def note_new_learner(model: "Model", learner: str | None) -> None:
    if learner is not None and not model.history(learner):
        logger.warning("That learner is not in the fitted data, so they are treated as new.")


class _Notices(logging.Handler):
    """Gives each warning once, though a command may make several requests, and no line twice in a row."""

    def __init__(self) -> None:
        super().__init__()
        self._warned: set[str] = set()
        self._last = ""

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message == self._last or message in self._warned:
            return
        self._last = message
        if record.levelno >= logging.WARNING:
            self._warned.add(message)
        # Looked up each time, since a progress bar swaps stderr to keep lines above itself.
        print(self.format(record), file=sys.stderr)


@contextmanager
def reporting() -> Iterator[None]:
    handler, level = _Notices(), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    token = progress.display.set(_Bars().show if sys.stderr.isatty() else _line)
    try:
        yield
    finally:
        progress.display.reset(token)
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def _line(description: str, total: int | None) -> Iterator[progress.Advance]:
    logger.info("%s...", description)
    yield lambda: None


class _Bars:
    """One bar for each stage that is under way."""

    def __init__(self) -> None:
        self._bars: Any = None

    @contextmanager
    def show(self, description: str, total: int | None) -> Iterator[progress.Advance]:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        if self._bars is None:
            columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
            self._bars = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._bars.start()
        task = self._bars.add_task(description, total=total)
        try:
            yield lambda: self._bars.advance(task)
        finally:
            self._bars.remove_task(task)
            if not self._bars.tasks:
                self._bars.stop()
