"""Time and peak memory as the log and the catalogue grow, each in a process of its own.

python benchmarks/scale.py DATA [--only tenfold large dense cluster]
"""

import argparse
import multiprocessing
import resource
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from common import ndcg, read_set, table, timed, warm_up
from synthetic import generate

import coursewise
from coursewise.data.dataset import ENROLMENT_ORDER
from coursewise.data.histories import index_enrolments
from coursewise.data.links import Links
from coursewise.signals.pairs import AFTER, PREFIX, TOGETHER, sum_pairs
from coursewise.signals.recent import recent_histories

GIVEN = {"method": "linear", "penalty": (20, 1, 75, 0.3)}


def tenfold(data: coursewise.Dataset) -> coursewise.Dataset:
    copies = [data.enrolments.with_columns(pl.col("learner_id") + f"/{copy}") for copy in range(10)]
    return replace(data, enrolments=pl.concat(copies).sort(ENROLMENT_ORDER))


def apart(work, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(work, arguments)


def measure(name: str, folder: Path, settings: dict, grow: bool = False) -> float:
    warm_up()
    data = tenfold(coursewise.read(folder)) if grow else coursewise.read(folder)
    model, fitting = timed(lambda: coursewise.fit(data, settings=settings))
    # The blend on the large catalogue ranks a twentieth of its million learners, to keep the run short.
    learners = model.learner_ids.gather_every(20 if settings != GIVEN and model.summary.courses > 50_000 else 1)
    _, ranking = timed(lambda: model.recommend_many(learners))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{name}: fit {fitting:.1f} s, rank {len(learners):,} learners {ranking:.1f} s, {peak:.1f} GB", flush=True)
    if model.summary.method == "blend":
        request = np.median([timed(lambda one=one: model.recommend(one))[1] for one in learners.sample(300, seed=0)])
        print(f"{name}: one request {request * 1e3:.2f} ms", flush=True)
    return fitting + ranking


def growing_log(data: Path) -> None:
    for settings in (GIVEN, {"method": "blend"}):
        name = f"{settings['method']} on xuetang"
        once = apart(measure, name, data / "xuetang", settings)
        print(f"{apart(measure, f'{name} x 10', data / 'xuetang', settings, True) / once:.1f} times the time")


def write_synthetic(folder: Path, courses: int, enrolments: int) -> None:
    catalogue, log = generate(courses, enrolments)
    catalogue.write_parquet(folder / "courses.parquet")
    for number, part in enumerate(log.iter_slices(1_000_000)):
        part.write_parquet(folder / f"enrolments-{number}.parquet")


def large_catalogue(_: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        apart(write_synthetic, Path(name), 100_000, 10_000_000)
        for settings in (GIVEN, {"method": "blend"}):
            apart(measure, f"{settings['method']}, 100,000 courses, 10 million enrolments", Path(name), settings)


def against_dense(data: Path) -> None:
    """The regressions solved over all courses at once, ranked by the same path."""
    for folder in (data / "xuetang", data / "coco"):
        tables, wanted = read_set(folder), table(folder / "test.csv.gz")
        model, count = coursewise.fit(tables, "linear"), len(tables.courses)
        ids, histories = index_enrolments(tables.enrolments, tables.courses["course_id"])
        recent = recent_histories(histories)
        sums = sum_pairs(recent, count)
        together, prefix, after = (
            Links(sums.starts, sums.columns, sums.values[:, channel].copy()).to_scipy(count).toarray()
            for channel in (TOGETHER, PREFIX, AFTER)
        )
        a, a_share, b, b_share = model.settings.penalty
        inverse = np.linalg.inv(together + np.diag(a + a_share * together.diagonal()))
        weights = (
            np.linalg.solve(prefix + np.diag(b + b_share * prefix.diagonal()), after) - inverse / inverse.diagonal()
        )
        scores = Links(recent.starts, recent.courses, recent.weights).to_scipy(count) @ weights
        wanted = wanted.filter(pl.col("learner_id").is_in(ids.implode()))
        ours, dense = ndcg(model.recommend_many(), wanted), ndcg(model.rank_scores(ids, scores), wanted)
        print(f"{folder.name}: NDCG@10 {ours:.4f} against the dense {dense:.4f}: {ours / dense:.1%}", flush=True)


def on_cluster(_: Path) -> None:
    from distributed import LocalCluster

    from coursewise.cluster import fit_on_cluster, recommend_on_cluster

    local = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with local, tempfile.TemporaryDirectory() as name, tempfile.TemporaryDirectory() as out:
        log, address = Path(name), local.scheduler_address
        apart(write_synthetic, log, 2000, 3_000_000)
        catalogue = coursewise.read(courses=log / "courses.parquet")
        for method in ("linear", "blend"):
            model, fitting = timed(lambda m=method: fit_on_cluster(address, catalogue, log, {"method": m}))
            model.save(f"{out}/model")
            _, ranking = timed(lambda m=method: recommend_on_cluster(address, f"{out}/model", output=f"{out}/{m}"))
            print(
                f"{method}, 2 workers, {model.summary.learners:,} learners: fit {fitting:.0f} s, rank {ranking:.0f} s"
            )
    print(f"the client's peak: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")


def main() -> None:
    parts = {"cluster": on_cluster, "tenfold": growing_log, "large": large_catalogue, "dense": against_dense}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    for name in options.only:
        parts[name](options.data)


if __name__ == "__main__":
    main()
