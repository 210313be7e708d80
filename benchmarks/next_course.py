"""Accuracy and time of next-course lists, beside the peers. Each time covers the fit and every test learner's top 10.

A fit reads the course text if its lists depend on it. It leaves keywords, the search index and the graph until a
search, a reason or a save needs them, so only the row "and ready for reasons" has all of those in its clock.

python benchmarks/next_course.py DATA --peers PYTHON [--sets xuetang mars coco]

The sequence network runs in this Python, which needs the `neural` extra.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import polars as pl
from common import ndcg, read_set, run_peer, table, timed, warm_up
from sequence_peer import TUNED, run_network

import coursewise


def from_scratch(work: Callable[[], pl.DataFrame], repeats: int) -> tuple[pl.DataFrame, float]:
    """As `timed`. A process remembers its readings of the last catalogue, so another is fitted before each run."""
    runs = []
    for _ in range(repeats):
        warm_up()
        runs.append(timed(work))
    return min(runs, key=lambda run: run[1])


def ranked_and_ready(data: coursewise.Dataset, settings: object, learners: pl.Series) -> pl.DataFrame:
    model = coursewise.fit(data, settings=settings)
    model.recommend(learners[0])
    model.search(model.catalogue.titles[0])
    return model.recommend_many(learners)


def compare(folder: Path, peers: Path) -> None:
    data, wanted = read_set(folder), table(folder / "test.csv.gz")
    learners, seconds = table(folder / "learners.csv")["learner_id"], {}

    def report(name, lists, took):
        seconds[name] = took
        print(f"{folder.name:8} {name:24} NDCG@10 {ndcg(lists, wanted):.4f} {took:7.2f} s", flush=True)

    def ours(name, repeats, tables=data, **options):
        report(name, *from_scratch(lambda: coursewise.fit(tables, **options).recommend_many(learners), repeats))

    for name, method in (("irspack EASE", "ease"), ("implicit ALS", "als")):
        peer = run_peer(peers, "collaborative.py", data, learners, method, "3" if folder.name == "xuetang" else "1")
        report(name, peer["lists"], peer["seconds"])
    [peer] = run_network(data, learners, TUNED[folder.name])
    report("sequence network", peer["lists"], peer["seconds"])
    ours("popular", 1, method="popular")
    settings = coursewise.fit(data, "linear").settings
    # The peers are given no course text, and have no search, reasons or rules to build from it.
    bare = replace(data, courses=coursewise.read(courses=data.courses.select("course_id")).courses)
    ours("linear, ids alone", 3, bare, settings=settings)
    ours("linear, settings given", 3, settings=settings)
    report("and ready for reasons", *from_scratch(lambda: ranked_and_ready(data, settings, learners), 3))
    ours("linear", 3, method="linear")
    ours("blend", 1)
    ratios = [("linear, settings given", "irspack EASE"), ("linear, settings given", "implicit ALS")]
    ratios += [("linear, ids alone", "irspack EASE"), ("linear", "implicit ALS"), ("blend", "implicit ALS")]
    ratios.append(("blend", "sequence network"))
    for name, peer in ratios:
        print(f"{folder.name:8} {name} is {seconds[peer] / seconds[name]:.2f} times as fast as {peer}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", type=Path, required=True, help="a Python with irspack and implicit")
    parser.add_argument("--sets", nargs="+", default=["xuetang", "mars", "coco"])
    options = parser.parse_args()
    warm_up()
    for name in options.sets:
        compare(options.data / name, options.peers)


if __name__ == "__main__":
    main()
