"""RecTools on FOLDER's enrolments: the time of one SASRec epoch, or of one request to its EASE.

python rectools_models.py FOLDER epoch|request
"""

import json
import os
import statistics
import sys
import time
from pathlib import Path

import pandas as pd
from rectools.dataset import Dataset
from rectools.models import EASEModel, SASRecModel


def main(folder: Path, job: str) -> None:
    os.chdir(folder)  # Lightning writes logs where it runs
    log = pd.read_csv("enrolments.csv", dtype=str).set_axis(["user_id", "item_id"], axis=1)
    order = pd.to_datetime(log.groupby("user_id").cumcount(), unit="s")
    dataset = Dataset.construct(log.assign(weight=1.0, datetime=order))
    if job == "epoch":
        model = SASRecModel(n_factors=128, n_heads=2, dropout_rate=0.3, session_max_len=SESSION, epochs=1)
        start = time.perf_counter()
        model.fit(dataset)
        print(json.dumps({"seconds": time.perf_counter() - start}))
        return
    model, seconds = EASEModel(regularization=30).fit(dataset), []
    for learner in pd.read_csv("learners.csv", dtype=str)["learner_id"]:
        start = time.perf_counter()
        model.recommend([learner], dataset, k=10, filter_viewed=True)
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"seconds": statistics.median(seconds)}))


SESSION = 50  # courses; RecTools' default of 100 is slower, and under 2% of learners have more

if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
