"""What the rules on levels, series and titles cost in accuracy: one fitted model, ranked with and without them.

    python benchmarks/lists.py DATA [--share 0.2]

DATA is a folder with courses.csv and enrolments.csv.gz. Each learner's last step is held out.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import coursewise
from coursewise import metrics
from coursewise.data.arrays import hash_texts
from coursewise.data.histories import places_in
from coursewise.evaluation import hold_out
from coursewise.ranking.pipeline import rank
from coursewise.recommender.lists import request_for


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--share", type=float, default=1, help="of the learners")
    arguments = parser.parse_args()
    data = coursewise.read(courses=arguments.data / "courses.csv", enrolments=arguments.data / "enrolments.csv.gz")
    sampled = hash_texts(data.enrolments["learner_id"].to_list()) % 1000 < 1000 * arguments.share
    holdout = hold_out(replace(data, enrolments=data.enrolments.filter(pl.Series(sampled))), "last")
    fitted = coursewise.fit(holdout.train).fitted

    learners = holdout.wanted["learner_id"].unique(maintain_order=True)
    histories = fitted.learners.histories.select(fitted.learners.rows_of(learners))
    lines = places_in(holdout.wanted["learner_id"], learners)
    targets = places_in(holdout.wanted["course_id"], data.courses["course_id"])
    ruled = request_for(fitted, "", {})
    requests = {
        "without the rules": replace(ruled, guide=None, repeats=None),
        "with them": ruled,
        "other_versions=False": request_for(fitted, "", {"other_versions": False}),
    }
    print(f"{len(learners):,} learners; {fitted.knowledge.habits}")
    for name, request in requests.items():
        lists = rank(fitted.scorer, fitted.catalogue.curriculum, histories, request, 10).courses
        print(f"{name}: NDCG@10 {metrics.ndcg(metrics.hits_of(lists, lines, targets), np.bincount(lines)).mean():.4f}")


if __name__ == "__main__":
    main()
