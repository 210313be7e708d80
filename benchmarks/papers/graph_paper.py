"""The graph paper's experiments: KGMRM against CKE, DKN and popularity, its ablations, and sparser data."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.papers.cache import Cache, Result, grid
from benchmarks.papers.clicks import Scorer, load_clicks, measure, validation_auc
from coursewise.evaluation.baselines.inputs import Task
from coursewise.methods.kgmrm.settings import KgmrmSettings
from coursewise.methods.kgmrm.training import freeze, train

SEEDS = {"movielens": (0, 1, 2), "xuetang": (0,), "lastfm": (0,)}
SHARES = (0.1, 0.2, 0.4, 0.7, 1.0)
# MKR's penalty of 1e-6 is on half the squares beside a mean loss; ours is on the squares beside a sum over the batch.
PUBLISHED = {
    "movielens": {
        "dimensions": 8,
        "graph_interval": 3,
        "batch_size": 4096,
        "learning_rate": 0.02,
        "penalty": 0.002,
        "graph_weight": 0.5,
    },
    "lastfm": {"dimensions": 4, "graph_interval": 2, "low_layers": 2, "penalty": 0.0001, "graph_weight": 0.5},
}
# Under a large penalty KGMRM can rest at popularity's AUC for forty epochs. Stopping there would decide the ablations.
PATIENT = {"epochs": 100, "patience": 50}
GRIDS = {
    "popularity": [{}],
    "kgmrm": grid(penalty=[0.03, 0.1, 0.25, 0.6, 1.5], learning_rate=[0.003, 0.01]),
    "cke": grid(penalty=[0.003, 0.01, 0.03, 0.1], learning_rate=[0.003, 0.01]),
    "dkn": grid(learning_rate=[0.003, 0.01], filters=[32, 64]),
}


class Fitted(NamedTuple):
    score: Scorer
    graph_fit: float | None = None  # KGMRM alone


def fit_popularity(task: Task, settings: Result, seed: int) -> Fitted:
    counts = np.bincount(task.examples.histories.courses, minlength=task.examples.course_count).astype(np.float32)
    return Fitted(lambda rows: np.tile(counts, (len(rows), 1)))


def fit_kgmrm(task: Task, settings: Result, seed: int) -> Fitted:
    """As published: one negative for each positive, and the trained learners' vectors."""
    trained = train(task.examples, task.triples, KgmrmSettings(negatives=1, **PATIENT, **settings), seed)
    learners = np.vstack([trained.learners, trained.learners.mean(axis=0)])
    return Fitted(lambda rows: learners[rows] @ trained.courses.T, trained.graph_fit)


def fit_without_graph(task: Task, settings: Result, seed: int) -> Fitted:
    return fit_kgmrm(task, settings | {"graph_weight": 0}, seed)


def fit_on_shuffled_graph(task: Task, settings: Result, seed: int) -> Fitted:
    """The graph keeps its shape, but every course stands in another's place."""
    rows, entities, relations = task.triples
    renamed, shuffled = np.arange(entities), rows.copy()
    np.random.default_rng(seed).shuffle(renamed[: task.examples.course_count])
    shuffled[:, [0, 2]] = renamed[rows[:, [0, 2]]]
    return fit_kgmrm(replace(task, triples=(shuffled, entities, relations)), settings, seed)


def fit_as_served(task: Task, settings: Result, seed: int) -> Fitted:
    """With further, sampled negatives, and each learner's vector solved from their history."""
    trained = train(task.examples, task.triples, KgmrmSettings(**settings), seed)
    model = freeze(trained, task.examples)
    return Fitted(lambda rows: model.score(task.examples.histories.select(rows)), trained.graph_fit)


def fit_cke(task: Task, settings: Result, seed: int) -> Fitted:
    from coursewise.evaluation.baselines import cke

    return Fitted(cke.fit_cke(task, cke.CkeSettings(**settings), seed))


def fit_dkn(task: Task, settings: Result, seed: int) -> Fitted:
    from coursewise.evaluation.baselines import dkn

    return Fitted(dkn.fit_dkn(task, dkn.DknSettings(**settings), seed))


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
        for share in reversed(SHARES if method in ON_SPARSER_DATA else SHARES[-1:]):
            if (settings := _settings(data / name, method, share, cache)) is None:
                continue
            for seed in SEEDS[name]:
                run = partial(_test, data / name, method, settings, share, seed)
                if result := cache.result(f"{name}/{method}/{share}/{seed}", settings, run):
                    yield {"data": name, "method": method, "share": share, "seed": seed, "settings": settings, **result}


def _settings(folder: Path, method: str, share: float, cache: Cache) -> Result | None:
    """Chosen by validation AUC. The ablations keep KGMRM's."""
    if method == "dkn" and folder.name == "lastfm":
        return None  # it has no titles
    if method == "kgmrm-published":
        return PUBLISHED.get(folder.name)
    if method == "kgmrm-served":
        return {}
    tuned = method.partition("-")[0]
    choices = GRIDS[tuned]
    if share < 1 and tuned == "cke":  # it is slow, so only its penalty is searched again
        if (whole := _settings(folder, tuned, 1.0, cache)) is None:
            return None
        choices = [settings for settings in choices if settings["learning_rate"] == whole["learning_rate"]]

    def validate(settings: Result) -> Result:
        clicks = load_clicks(folder, share)
        return validation_auc(FITS[tuned](clicks.task, settings, 0).score, clicks)

    return choices[0] if len(choices) == 1 else cache.best(f"{folder.name}/{tuned}/{share}/tuning", choices, validate)


def _test(folder: Path, method: str, settings: Result, share: float, seed: int) -> Result:
    clicks = load_clicks(folder, share)
    fitted = FITS[method](clicks.task, settings, seed)
    return measure(fitted.score, clicks) | {"graph_fit": fitted.graph_fit}
