"""What the benchmarks share: timing, scoring, and running a peer in its own environment."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import coursewise

PAIR = ["learner_id", "course_id"]


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[Any, float]:
    """The result, and the least time in seconds."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def table(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False)


def read_set(folder: Path) -> coursewise.Dataset:
    return coursewise.read(courses=folder / "courses.csv", enrolments=folder / "enrolments.csv.gz")


def warm_up() -> None:
    """Load the libraries and the compiled code, as the peers' imports are not timed either."""
    coursewise.fit(coursewise.sample_data()).recommend("L1")


def ndcg(lists: pl.DataFrame, wanted: pl.DataFrame) -> float:
    """NDCG@10 over every learner in `wanted`, answered or not."""
    wanted = wanted.select(PAIR).unique()
    best = np.cumsum(1 / np.log2(np.arange(10) + 2))
    sizes = wanted.group_by("learner_id").len()
    hits = lists.filter(pl.col("rank") <= 10).join(wanted, on=PAIR).join(sizes, on="learner_id")
    gains = 1 / np.log2(hits["rank"].to_numpy() + 1) / best[np.minimum(hits["len"].to_numpy(), 10) - 1]
    return gains.sum() / len(sizes)


def run_peer(python: Path, script: str, data: coursewise.Dataset, learners: pl.Series, *arguments: str) -> dict:
    """What a script in `peers/` prints, with the lists that it writes under "lists"."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data.enrolments.select(PAIR).write_csv(folder / "enrolments.csv")  # each learner's rows are in order
        learners.to_frame("learner_id").write_csv(folder / "learners.csv")
        command = [python, Path(__file__).parent / "peers" / script, folder, *arguments]
        result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])
        if (folder / "lists.csv").exists():
            result["lists"] = table(folder / "lists.csv").cast({"rank": pl.Int64})
        return result
