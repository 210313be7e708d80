"""Times `read` on a synthetic log against a bare Polars read of the same CSV plus a sort.

python benchmarks/reading.py [--enrolments 10000000] [--repeats 3]
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from coursewise.ingest import read


def write_log(folder: Path, enrolments: int) -> None:
    """Shuffled rows with a long tail of courses, so some pairs repeat."""
    random = np.random.default_rng(0)
    courses = max(10, enrolments // 100)
    numbers = {
        "learner": random.integers(0, max(1, enrolments // 10), enrolments),
        "course": (courses * random.random(enrolments) ** 3).astype(int),
        "seconds": random.integers(1_500_000_000, 1_700_000_000, enrolments),
    }
    pl.DataFrame(numbers).select(
        learner_id=pl.format("L{}", "learner"),
        course_id=pl.format("C{}", "course"),
        timestamp=pl.from_epoch("seconds").dt.to_string("%F %T"),
    ).write_csv(folder / "enrolments.csv")
    pl.DataFrame({"course": np.arange(courses)}).select(
        course_id=pl.format("C{}", "course"), title=pl.format("Course {}", "course")
    ).write_csv(folder / "courses.csv")


def bare(folder: Path) -> None:
    pl.read_csv(folder / "enrolments.csv").sort("learner_id", "timestamp")


def measure(work: Callable[[Path], object], folder: Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and the process's peak memory in GB (on Linux)."""
    wall, cpu = time.perf_counter(), time.process_time()
    work(folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return time.perf_counter() - wall, time.process_time() - cpu, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--enrolments", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    # Each task has a process of its own, so that peak memory is that task's alone.
    with (
        tempfile.TemporaryDirectory() as name,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        pool.apply(write_log, (Path(name), options.enrolments))
        best = {}
        for label, work in (("Polars read and sort", bare), ("coursewise.read", read)):
            wall, cpu, peak = best[work] = min(pool.apply(measure, (work, Path(name))) for _ in range(options.repeats))
            print(f"{label:22} {wall:6.2f} s  {cpu:6.2f} s of CPU  {peak:5.2f} GB")
    wall, cpu, _ = np.divide(best[read], best[bare])
    print(f"{options.enrolments:,} enrolments: {wall:.2f} times the bare read ({cpu:.2f} in CPU time)")


if __name__ == "__main__":
    main()
