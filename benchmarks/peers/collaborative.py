"""irspack's EASE or implicit's ALS on FOLDER's enrolments. The clock runs from a ready matrix to the top 10s.

python collaborative.py FOLDER ease|als REPEATS
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

PENALTIES = (3, 10, 30, 100, 300, 1000)


def ease(matrix, users, penalty):
    from irspack import DenseSLIMRecommender

    model, tops = DenseSLIMRecommender(matrix, reg=penalty).learn(), []
    for start in range(0, len(users), 2048):
        scores = model.get_score_remove_seen(users[start : start + 2048])
        best = np.argpartition(-scores, 10, axis=1)[:, :10]
        tops.append(np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1))
    return np.vstack(tops)


def als(matrix, users):
    from implicit.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):  # as implicit asks
        model = AlternatingLeastSquares(factors=64, regularization=10, alpha=10, random_state=0)
        model.fit(matrix, show_progress=False)
        return model.recommend(users, matrix[users], N=10)[0]


def tuned_penalty(users, items, shape):
    """The best on each learner's last row."""
    last = (users != np.roll(users, -1)) & (users == np.roll(users, 1))
    past = csr_matrix((np.ones((~last).sum(), np.float32), (users[~last], items[~last])), shape)
    judged = np.flatnonzero(last)[:: last.sum() // 10_000 + 1]
    discounts = 1 / np.log2(np.arange(10) + 2)
    return max(PENALTIES, key=lambda one: ((ease(past, users[judged], one) == items[judged, None]) @ discounts).sum())


def main(folder: Path, method: str, repeats: int) -> None:
    log = pd.read_csv(folder / "enrolments.csv", dtype=str)
    (users, learner_ids), (items, course_ids) = pd.factorize(log["learner_id"]), pd.factorize(log["course_id"])
    matrix = csr_matrix((np.ones(len(log), np.float32), (users, items)))
    asked = pd.read_csv(folder / "learners.csv", dtype=str)["learner_id"].to_numpy()
    rows = learner_ids.get_indexer(asked)
    rank = partial(ease, penalty=tuned_penalty(users, items, matrix.shape)) if method == "ease" else als
    rank(matrix[:50, :50], np.arange(5))  # imports
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        known = rank(matrix, rows[rows >= 0])
        seconds.append(time.perf_counter() - start)
    # Learners that the peer cannot score get the most popular courses.
    tops = np.tile(np.argsort(-np.bincount(items))[:10], (len(asked), 1))
    tops[rows >= 0] = known
    lists = {
        "learner_id": asked.repeat(10),
        "course_id": course_ids[tops.ravel()],
        "rank": np.tile(range(1, 11), len(asked)),
    }
    pd.DataFrame(lists).to_csv(folder / "lists.csv", index=False)
    print(json.dumps({"seconds": min(seconds)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
