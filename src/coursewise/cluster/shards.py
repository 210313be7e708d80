"""Connect to a cluster, and spread a log over it by learner."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from coursewise.errors import CoursewiseError, InputError, require_extra
from coursewise.ingest.shards import gather_shard, scatter_file

BYTES_A_SHARD = 64 << 20  # of Parquet: about 5 million enrolments
_CONNECT_SECONDS = 10


@contextmanager
def connected(address: str) -> Iterator[Any]:
    require_extra("dask", "distributed", "--cluster")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}. Give its address, as in tcp://HOST:8786.") from None
    with client:
        if not client.nthreads():
            raise InputError(f"The cluster at {address} has no workers. Start some with: dask worker {address}")
        try:
            yield client
        except KilledWorker:
            raise CoursewiseError("Workers died on one task again and again. Give them more memory.") from None


def task(function: Callable[..., Any], *arguments: Any, results: int | None = None) -> Any:
    """A deferred call. Dask keeps how each result was made, and makes it again if its worker is lost."""
    import dask

    # Wrapped, so that Dask does not take frames and dataclasses apart in search of tasks.
    whole = (one if dask.is_dask_collection(one) else dask.delayed(one, traverse=False) for one in arguments)
    return dask.delayed(function, nout=results)(*whole)


def reduced(combine: Callable[[Any, Any], Any], tasks: Sequence[Any]) -> Any:
    """Combine in pairs on the workers, in a fixed order."""
    half = len(tasks) // 2
    return task(combine, reduced(combine, tasks[:half]), reduced(combine, tasks[half:])) if half else tasks[0]


def log_files(folder: Path) -> list[Path]:
    files = [path for path in sorted(folder.resolve().rglob("*.parquet")) if path.is_file() and path.stem != "courses"]
    if not files:
        raise InputError(f"There are no Parquet files of enrolments in {folder}.")
    return files


def shard_log(client: Any, folder: Path, courses: pl.DataFrame, options: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    """Tasks that give a `Dataset` for each shard of the learners, and tasks that give each file's notes."""
    files = log_files(folder)
    count = max(sum(client.nthreads().values()), sum(path.stat().st_size for path in files) // BYTES_A_SHARD + 1)
    catalogue = task(pl.DataFrame.clone, courses)
    scattered = [task(scatter_file, path, catalogue, count, options, results=count + 1) for path in files]
    shards = [task(gather_shard, catalogue, *(parts[shard + 1] for parts in scattered)) for shard in range(count)]
    return shards, [parts[0] for parts in scattered]
