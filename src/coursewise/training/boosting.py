"""Train the ranker's trees with LightGBM."""

from collections import Counter

import numpy as np

from coursewise.kernels import CORES
from coursewise.progress import stage
from coursewise.ranking.forest import MOST_LEAVES, Forest
from coursewise.training.lessons import Lessons

TREES = 150


def train_forest(lessons: Lessons, names: list[str], objective: str, seed: int) -> tuple[Forest, dict[str, float]]:
    """The trees, and each signal's share of their gain. A feature's name is "signal: detail"."""
    import lightgbm

    parameters = {
        "objective": objective,
        "learning_rate": 0.08,
        "num_leaves": min(MOST_LEAVES, max(6, int(np.sqrt(lessons.labels.sum()) / 5))),
        "min_data_in_leaf": 50,
        "lambda_l2": 10,
        "feature_fraction": 0.5,
        "max_bin": 63,
        "use_missing": False,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": CORES,
        "seed": seed,
        "verbosity": -1,
    }
    with stage("Training the ranker", TREES) as advance:
        examples = lightgbm.Dataset(lessons.features, lessons.labels.astype(np.float32), group=lessons.groups)
        booster = lightgbm.train(parameters, examples, TREES, callbacks=[lambda _: advance()])
    gains: Counter[str] = Counter()
    for name, gain in zip(names, booster.feature_importance("gain").tolist(), strict=True):
        gains[name.partition(":")[0]] += gain
    shares = {name: gain / gains.total() for name, gain in gains.most_common() if gain}
    return Forest.from_lightgbm(booster.dump_model()), shares
