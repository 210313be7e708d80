"""The graph paper's experiments: KGMRM against CKE, DKN and popularity, its ablations, and sparser data."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.papers.cache import Cache, Result, grid
from benchmarks.papers.clicks import Scorer, load_clicks, measure, validation_auc
from coursewise.evaluation.baselines.inputs import Task
from coursewise.signals.kgmrm.settings import KgmrmSettings
from coursewise.signals.kgmrm.training import freeze, train

SEEDS = {"movielens": (0, 1, 2), "xuetang": (0,), "lastfm": (0,)}
SHARES = (0.1, 0.2, 0.4, 0.7, 1.0)
# MKR's penalty of 1e-6 is on half the squares beside a mean loss; ours is on the squares beside a sum over the batch.
PUBLISHED = {
    "movielens": {"dimensions": 8, "batch_size": 4096, "learning_rate": 0.02, "penalty": 0.002},
    "lastfm": {"dimensions": 4, "low_layers": 2, "graph_interval": 2, "penalty": 0.0001},
}
GRIDS = {
    "popularity": [{}],
    "kgmrm": grid(penalty=[0.03, 0.1, 0.25], graph_learning_rate=[0.002, 0.01]),
    "cke": grid(penalty=[0.003, 0.01, 0.03, 0.1], graph_weight=[0.01, 0.3], learning_rate=[0.002, 0.01]),
    "dkn": grid(learning_rate=[0.001, 0.004]),
}
SMALLER_GRIDS = {("xuetang", "cke"): grid(penalty=[0.003, 0.01], graph_weight=[0.01], learning_rate=[0.002, 0.01])}


def fit_popularity(task: Task, settings: Result, seed: int) -> Scorer:
    counts = np.bincount(task.examples.histories.courses, minlength=task.examples.course_count).astype(np.float32)
    return lambda rows: np.tile(counts, (len(rows), 1))


def fit_kgmrm(task: Task, settings: Result, seed: int) -> Scorer:
    """As published: one negative for each positive, and the trained learners' vectors."""
    trained = train(task.examples, task.triples, KgmrmSettings(negatives=1, **settings), seed)
    learners = np.vstack([trained.learners, trained.learners.mean(axis=0)])
    return lambda rows: learners[rows] @ trained.courses.T


def fit_without_graph(task: Task, settings: Result, seed: int) -> Scorer:
    return fit_kgmrm(task, settings | {"graph_weight": 0}, seed)


def fit_on_shuffled_graph(task: Task, settings: Result, seed: int) -> Scorer:
    """The graph keeps its shape, but every course stands in another's place."""
    rows, entities, relations = task.triples
    renamed, shuffled = np.arange(entities), rows.copy()
    np.random.default_rng(seed).shuffle(renamed[: task.examples.course_count])
    shuffled[:, [0, 2]] = renamed[rows[:, [0, 2]]]
    return fit_kgmrm(replace(task, triples=(shuffled, entities, relations)), settings, seed)


def fit_as_served(task: Task, settings: Result, seed: int) -> Scorer:
    """With further, sampled negatives, and each learner's vector solved from their history."""
    model = freeze(train(task.examples, task.triples, KgmrmSettings(**settings), seed), task.examples)
    return lambda rows: model.score(task.examples.histories.select(rows))


def fit_cke(task: Task, settings: Result, seed: int) -> Scorer:
    from coursewise.evaluation.baselines import cke

    return cke.fit_cke(task, cke.CkeSettings(**settings), seed)


def fit_dkn(task: Task, settings: Result, seed: int) -> Scorer:
    from coursewise.evaluation.baselines import dkn

    return dkn.fit_dkn(task, dkn.DknSettings(**settings), seed)


FITS = {
    "popularity": fit_popularity,
    "dkn": fit_dkn,
    "cke": fit_cke,
    "kgmrm": fit_kgmrm,
    "kgmrm-off": fit_without_graph,
    "kgmrm-shuffled": fit_on_shuffled_graph,
    "kgmrm-published": fit_kgmrm,
    "kgmrm-served": fit_as_served,
}
ON_SPARSER_DATA = ("popularity", "cke", "kgmrm", "kgmrm-off")


def experiments(data: Path, cache: Cache) -> Iterator[Result]:
    """One record for each data set, method, share of the training pairs and seed."""
    for name, method in product(SEEDS, FITS):
        if (settings := _settings(data / name, method, cache)) is None:
            continue
        for share, seed in product(SHARES if method in ON_SPARSER_DATA else SHARES[-1:], SEEDS[name]):
            run = partial(_test, data / name, method, settings, share, seed)
            if result := cache.result(f"{name}/{method}/{share}/{seed}", settings, run):
                yield {"data": name, "method": method, "share": share, "seed": seed, "settings": settings, **result}


def _settings(folder: Path, method: str, cache: Cache) -> Result | None:
    """Chosen once, on all the training pairs and by validation AUC. The ablations keep KGMRM's."""
    if method == "dkn" and folder.name == "lastfm":
        return None  # it has no titles
    if method == "kgmrm-published":
        return PUBLISHED.get(folder.name)
    if method == "kgmrm-served":
        return {}
    tuned = method.partition("-")[0]

    def validate(settings: Result) -> Result:
        clicks = load_clicks(folder, 1.0)
        return validation_auc(FITS[tuned](clicks.task, settings, 0), clicks)

    choices = SMALLER_GRIDS.get((folder.name, tuned), GRIDS[tuned])
    return cache.best(f"{folder.name}/{tuned}/tuning", choices, validate)


def _test(folder: Path, method: str, settings: Result, share: float, seed: int) -> Result:
    clicks = load_clicks(folder, share)
    return measure(FITS[method](clicks.task, settings, seed), clicks)
