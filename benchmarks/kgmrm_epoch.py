"""Seconds for one training epoch on movielens: KGMRM, and RecBole's MKR if its environment's Python is given.

    python benchmarks/kgmrm_epoch.py DATA [--recbole PYTHON]

Both use L=1, t=3, batches of 4,096 and the same labelled pairs and triples. A figure is the mean over three epochs,
which hold one pass over the triples, after one epoch of warming up. It includes shuffling and leaves out validation.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

import polars as pl
from threadpoolctl import threadpool_limits

from coursewise import ingest
from coursewise.evaluation.baselines.inputs import Task, task_of
from coursewise.methods.kgmrm.settings import KgmrmSettings
from coursewise.methods.kgmrm.training import epochs
from coursewise.settings import Settings
from coursewise.training.fitting import plan_job

PEER = Path(__file__).parent / "peers" / "recbole_mkr.py"


def load(folder: Path) -> Task:
    files = {"enrolments": "train", "validation": "valid", "triples": "triples"}
    ids = pl.read_csv(folder / "courses.csv", columns=["course_id"])  # titles would add keywords to the graph
    data = ingest.read(courses=ids, **{kind: folder / f"{name}.csv.gz" for kind, name in files.items()})
    return task_of(plan_job(data, Settings()))


def time_kgmrm(task: Task, dimensions: int) -> float:
    settings = KgmrmSettings(dimensions=dimensions, graph_interval=3, batch_size=4096, negatives=1)
    training = epochs(task.examples, task.triples, settings, seed=0)
    with threadpool_limits(1, "blas"):  # as in a fit
        next(training)
        started = time.perf_counter()
        for _ in range(3):
            next(training)
    return (time.perf_counter() - started) / 3


def time_recbole(python: Path, folder: Path, dimensions: int) -> float:
    answer = subprocess.run([python, PEER, folder, str(dimensions)], check=True, stdout=subprocess.PIPE, text=True)
    return float(answer.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds movielens/")
    parser.add_argument("--recbole", type=Path, help="the Python of an environment with RecBole")
    parser.add_argument("--dimensions", type=int, nargs="+", default=[8, 64])
    arguments = parser.parse_args()
    folder = arguments.data.resolve() / "movielens"
    task = load(folder)
    for dimensions in arguments.dimensions:
        figures = {"dimensions": dimensions, "kgmrm_seconds": time_kgmrm(task, dimensions)}
        if arguments.recbole:
            figures["recbole_seconds"] = time_recbole(arguments.recbole, folder, dimensions)
            figures["times_faster"] = figures["recbole_seconds"] / figures["kgmrm_seconds"]
        print(json.dumps({name: round(value, 3) for name, value in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
