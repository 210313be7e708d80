"""The time of one request to RecTools' EASE, on FOLDER's enrolments.

python rectools_request.py FOLDER
"""

import json
import os
import statistics
import sys
import time
from pathlib import Path

import pandas as pd
from rectools.dataset import Dataset
from rectools.models import EASEModel


def main(folder: Path) -> None:
    os.chdir(folder)
    log = pd.read_csv("enrolments.csv", dtype=str).set_axis(["user_id", "item_id"], axis=1)
    order = pd.to_datetime(log.groupby("user_id").cumcount(), unit="s")
    dataset = Dataset.construct(log.assign(weight=1.0, datetime=order))
    model, seconds = EASEModel(regularization=30).fit(dataset), []
    for learner in pd.read_csv("learners.csv", dtype=str)["learner_id"]:
        start = time.perf_counter()
        model.recommend([learner], dataset, k=10, filter_viewed=True)
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"seconds": statistics.median(seconds)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
