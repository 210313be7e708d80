"""Print the seconds that RecBole's MKR takes for an epoch. `benchmarks/kgmrm_epoch.py` runs this.

    python recbole_mkr.py MOVIELENS_FOLDER DIMENSIONS

It needs an environment of its own, with recbole 1.2.1 and numpy<2.
"""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from recbole.config import Config
from recbole.data import create_dataset, data_preparation
from recbole.utils import get_model, get_trainer, init_seed


def write_atomic_files(source: Path, target: Path) -> None:
    ids = pd.read_csv(source / "courses.csv")["course_id"]
    tables = {
        "inter": (pd.read_csv(source / "train.csv.gz"), ["user_id:token", "item_id:token", "label:float"]),
        "kg": (pd.read_csv(source / "triples.csv.gz"), ["head_id:token", "relation_id:token", "tail_id:token"]),
        "link": (pd.concat([ids, ids], axis=1), ["item_id:token", "entity_id:token"]),
    }
    target.mkdir()
    for suffix, (table, header) in tables.items():
        table.to_csv(target / f"{target.name}.{suffix}", sep="\t", header=header, index=False)


def time_epoch(dimensions: int) -> float:
    settings = {
        "data_path": ".",
        "load_col": {"inter": ["user_id", "item_id", "label"], "kg": "*", "link": "*"},
        "embedding_size": dimensions,
        "train_batch_size": 4096,
        "train_neg_sample_args": None,  # the pairs are labelled
        "eval_args": {"split": {"RS": [1, 0, 0]}, "group_by": None, "mode": "labeled"},
        "metrics": ["AUC"],
        "valid_metric": "AUC",
        "use_gpu": False,
    }
    config = Config(model="MKR", dataset="clicks", config_dict=settings)
    init_seed(0, reproducibility=False)
    config["train_neg_sample_args"]["distribution"] = "uniform"  # the triples' sampler reads it, and needs one
    batches = data_preparation(config, create_dataset(config))[0]
    trainer = get_trainer(config["MODEL_TYPE"], "MKR")(config, get_model("MKR")(config, batches._dataset))
    trainer._train_epoch(batches, 0)
    started = time.perf_counter()
    for epoch in (1, 2, 3):
        trainer._train_epoch(batches, epoch)
    return (time.perf_counter() - started) / 3


if __name__ == "__main__":
    source, dimensions = Path(sys.argv.pop(1)).resolve(), int(sys.argv.pop(1))  # RecBole reads what is left
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_atomic_files(source, Path("clicks"))
        print(time_epoch(dimensions))
