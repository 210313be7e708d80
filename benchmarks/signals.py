"""What each of blend's signals is worth: NDCG@10 on validation splits when the ranker is trained without it.

python benchmarks/signals.py DATA [--sets xuetang mars coco xuetang-new xuetang-small mars-small coco-small]

Each set is fitted once. The ranker is then trained again with a signal's features set to zero, which it ignores. That
is what the setting `signals` gives, in a fraction of the time.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from validation import Split, small_split, validation_split

import coursewise
from coursewise.ranking.scorer import Ranker
from coursewise.signals.registry import SIGNALS
from coursewise.training import blend
from coursewise.training.network import train_network

MOST_LEARNERS = 30_000  # that are scored
# How many rankers each figure is the mean of. A small set is a part of the whole one, in no order.
SEEDS = {"xuetang": 1, "mars": 4, "coco": 1, "xuetang-new": 1, "xuetang-small": 4, "mars-small": 4, "coco-small": 2}


def leave_each_out(case: str, split: Split) -> None:
    some = split.learners.shuffle(seed=0).head(MOST_LEARNERS).implode()
    split = split._replace(wanted=split.wanted.filter(pl.col("learner_id").is_in(some)))

    def on_a_copy(examples, seed):  # training overwrites the features
        return train_network(examples._replace(features=examples.features.copy()), seed)

    with patch.object(blend, "train_network", side_effect=on_a_copy) as training:
        model = coursewise.fit(split.train)
    examples, scorer = training.call_args.args[0], model.fitted.scorer
    features = scorer.ranker.features
    owners = [name for name, one in zip([*SIGNALS, "sequence"], features.signals, strict=False) for _ in one.names]

    def without(names: list[str], seed: int) -> float:
        blanked = examples.features.copy()
        blanked[:, np.flatnonzero(np.isin(owners, names))] = 0
        ranked = replace(scorer, ranker=Ranker(features, train_network(examples._replace(features=blanked), seed)))
        return split.score(coursewise.Model(model.record, replace(model.fitted, scorer=ranked)))

    for label, names in {"nothing": [], **{name: [name] for name in owners}}.items():
        figure = np.mean([without(names, seed) for seed in range(SEEDS[case])])
        print(f"{case:13} without {label:16} NDCG@10 {figure:.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SEEDS, default=list(SEEDS))
    options = parser.parse_args()
    for name in options.sets:
        cut = small_split if name.endswith("-small") else validation_split
        leave_each_out(name, cut(options.data / name.removesuffix("-small")))


if __name__ == "__main__":
    main()
