"""One file for each experiment's result, so that parts can be run apart, on other machines too."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import product
from pathlib import Path
from typing import Any

Result = dict[str, Any]


@dataclass(frozen=True)
class Cache:
    folder: Path
    only: list[str]  # patterns for the names of the experiments that may be run

    def result(self, name: str, settings: Result, run: Callable[[], Result]) -> Result | None:
        """What `run` returned for this name and these settings; None if that is neither cached nor to be run."""
        spelt = ",".join(f"{key}={value}" for key, value in settings.items())
        path = self.folder / name / f"{spelt or 'defaults'}.json"
        if not path.exists():
            if not any(fnmatch(name, pattern) for pattern in self.only):
                return None
            started, result = time.perf_counter(), run()
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            partial.write_text(json.dumps(result))
            partial.replace(path)
            print(f"{name} {spelt}: {time.perf_counter() - started:.0f} s", file=sys.stderr)
        return json.loads(path.read_text())

    def best(self, name: str, grid: list[Result], run: Callable[[Result], Result]) -> Result | None:
        """The settings in `grid` whose result has the highest `validation`; None until all have been tried."""
        results = [self.result(name, settings, lambda settings=settings: run(settings)) for settings in grid]
        return None if None in results else max(zip(grid, results, strict=True), key=lambda x: x[1]["validation"])[0]


def grid(**choices: list[Any]) -> list[Result]:
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
