"""Single requests, bulk lists, adding a course, the service and the first run after an install, each as a ratio.

python benchmarks/speed.py MODEL [--rectools PYTHON]

MODEL is a saved model, such as that of `coursewise fit DATA/xuetang`. The service is loaded with wrk. --rectools adds
that peer's requests, on the log and on ten copies of it, and takes several minutes more. Run it from a plain
`pip install . httpx lightgbm`: with pandas or scikit-learn beside it, the reference import is slower.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from common import run_peer, timed
from scale import tenfold
from service import (
    CONNECTIONS_A_WORKER,
    addresses_for,
    in_process_rate,
    new_course,
    sampled_learners,
    serving,
    under_load,
)

import coursewise

COMMAND = str(Path(sys.executable).with_name("coursewise"))


def process_time(command: list[str], repeats: int = 7, **environment: str) -> float:
    run = partial(subprocess.run, command, check=True, capture_output=True, env=os.environ | environment)
    return timed(run, repeats)[1]


def one_request(model: coursewise.Model) -> float:
    learners = sampled_learners(model)
    model.recommend(learners[-1])
    return statistics.median(timed(partial(model.recommend, learner))[1] for learner in learners[:1000])


def beside_rectools(name: str, model: coursewise.Model, rectools: Path) -> None:
    ours, learners = one_request(model), model.learner_ids.sample(200, seed=0)
    peer = run_peer(rectools, "rectools_request.py", model.data, learners)["seconds"]
    print(f"one request, {name}: {ours * 1e3:.2f} ms, RecTools {peer * 1e3:.1f} ms: {peer / ours:.1f} times as fast")


def other_calls(model: coursewise.Model) -> None:
    ids, title = model.catalogue.ids, model.catalogue.titles[0]
    calls = {
        "a history of every course but 100": partial(model.recommend, taken=ids[100:]),
        "interests": partial(model.recommend, interests=title),
        "similar": partial(model.similar, ids[0]),
        "search": partial(model.search, title),
        "path": partial(model.path, ids[0], taken=ids[1:5]),
    }
    for name, call in calls.items():
        print(f"{name}: {timed(call, 5)[1] * 1e3:.1f} ms")


def adding(model: coursewise.Model, request: float) -> None:
    """Each course is added to the model with the earlier ones. The first request counts, since it fills caches."""
    learner, grown, seconds = model.learner_ids[0], model, []
    for number in range(11):
        grown, added = timed(partial(grown.with_course, new_course(model, number)))
        seconds.append(added + timed(partial(grown.recommend, learner))[1])
    usual = statistics.median(seconds)
    print(f"adding a course, and the first request: {usual * 1e3:.0f} ms, {usual / request:.0f} times one request")


def bulk(folder: Path, scratch: Path) -> None:
    def seconds(output: str, *more: str) -> float:
        return process_time([COMMAND, "recommend", folder, "--all", "--output", scratch / output, *more], 1)

    plain = seconds("lists.csv")
    print(f"recommend --all, to CSV: {plain:.1f} s")
    for output in ("lists.csv", "lists.xlsx"):
        took = seconds(output, "--reasons")
        print(f"recommend --all --reasons, to {output}: {took:.1f} s, {took / plain:.2f} times that")


def commands(folder: Path, learner: str, scratch: Path) -> None:
    reference = process_time([sys.executable, "-c", "import numpy, polars, lightgbm"])
    print(f"importing numpy, polars and lightgbm: {reference:.2f} s")
    for arguments in (["--help"], ["recommend", folder, "--learner", learner]):
        seconds = process_time([COMMAND, *arguments])
        print(f"coursewise {arguments[0]}: {seconds:.2f} s, {seconds / reference:.2f} times that")
    first, later = (process_time([COMMAND, "demo"], times, NUMBA_CACHE_DIR=str(scratch / "cache")) for times in (1, 2))
    print(f"coursewise demo: {later:.1f} s; with nothing compiled yet {first:.1f} s, {first / later:.1f} times that")


def service(model: coursewise.Model, folder: Path) -> None:
    learners = sampled_learners(model)
    with serving(folder, None) as client:
        baseline = in_process_rate(model, learners, 5)
        rate, *_, errors = under_load(client, addresses_for(learners), CONNECTIONS_A_WORKER, lambda: time.sleep(5))
    print(f"the service: {rate:.0f} requests a second, {rate / baseline:.0%} of the rate in process; errors {errors}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--rectools", type=Path, help="a Python with rectools[torch]")
    options = parser.parse_args()
    model = coursewise.load(options.model)
    print(f"one request, with reasons: {(request := one_request(model)) * 1e3:.2f} ms")
    other_calls(model)
    adding(model, request)
    with tempfile.TemporaryDirectory() as name:
        scratch, folder = Path(name), Path(name, "model")
        model.save(folder)
        commands(folder, model.learner_ids[0], scratch)
        bulk(folder, scratch)
        service(model, folder)
    if options.rectools:
        beside_rectools("the log", model, options.rectools)
        beside_rectools("ten times the log", coursewise.fit(tenfold(model.data)), options.rectools)


if __name__ == "__main__":
    main()
