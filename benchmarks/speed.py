"""One request in process and as a whole command, on a log and on ten copies of it, and the first run after an install.

python benchmarks/speed.py DATA/xuetang --rectools PYTHON

Run it from a plain `pip install . lightgbm`: with pandas or scikit-learn beside it, the reference import is slower.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import read_set, run_peer, timed, warm_up
from scale import tenfold

import coursewise

COMMAND = str(Path(sys.executable).with_name("coursewise"))


def process_time(command: list[str], repeats: int = 7, **environment: str) -> float:
    run = partial(subprocess.run, command, check=True, capture_output=True, env=os.environ | environment)
    return timed(run, repeats)[1]


def requests(name: str, data: coursewise.Dataset, rectools: Path) -> coursewise.Model:
    model = coursewise.fit(data)
    learners = model.learner_ids.sample(1000, seed=0)
    model.recommend(learners[0])
    ours = statistics.median(timed(partial(model.recommend, learner))[1] for learner in learners)
    peer = run_peer(rectools, "rectools_models.py", data, learners[:200], "request")["seconds"]
    print(f"one request, {name}: {ours * 1e3:.2f} ms, RecTools {peer * 1e3:.1f} ms: {peer / ours:.1f} times as fast")
    return model


def other_calls(model: coursewise.Model) -> None:
    ids, title = model.catalogue.ids, model.catalogue.titles[0]
    calls = {
        "a history of every course but 100": partial(model.recommend, taken=ids[100:]),
        "interests": partial(model.recommend, interests=title),
        "similar": partial(model.similar, ids[0]),
        "search": partial(model.search, title),
        "path": partial(model.path, ids[0], taken=ids[1:5]),
        "with_course": partial(model.with_course, {"course_id": "added", "title": title}),
    }
    for name, call in calls.items():
        print(f"{name}: {timed(call, 5)[1] * 1e3:.1f} ms")


def commands(model: coursewise.Model) -> None:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        model.save(folder)
        reference = process_time([sys.executable, "-c", "import numpy, polars, lightgbm"])
        print(f"importing numpy, polars and lightgbm: {reference:.2f} s")
        for arguments in (["--help"], ["recommend", folder, "--learner", model.learner_ids[0]]):
            seconds = process_time([COMMAND, *arguments])
            print(f"coursewise {arguments[0]}: {seconds:.2f} s, {seconds / reference:.2f} times that")
        first, later = (process_time([COMMAND, "demo"], 1, NUMBA_CACHE_DIR=cache) for _ in range(2))
        print(f"coursewise demo: {first:.1f} s when nothing is compiled yet, then {later:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rectools", type=Path, required=True, help="a Python with rectools[torch]")
    options = parser.parse_args()
    warm_up()
    data = read_set(options.data)
    model = requests("the log", data, options.rectools)
    other_calls(model)
    commands(model)
    requests("ten times the log", tenfold(data), options.rectools)


if __name__ == "__main__":
    main()
