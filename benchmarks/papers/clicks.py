"""The graph paper's protocol: labelled pairs split 6:2:2, and what is measured on them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from benchmarks.papers.cache import Result
from coursewise import ingest, metrics
from coursewise.data.arrays import Floats, Ints
from coursewise.data.dataset import Dataset
from coursewise.evaluation.baselines.inputs import Task, task_of
from coursewise.settings import Settings
from coursewise.training.fitting import plan_job

Scorer = Callable[[Ints], Floats]  # from learner rows, where -1 is unknown, to every course's score

LIST_LENGTHS = (1, 2, 5, 10, 20, 50, 100)
LISTED_LEARNERS = 6000
SHORT_SHARE = 0.1


@dataclass(frozen=True)
class Clicks:
    task: Task
    validation: Ints  # rows of learner, course and label
    test: Ints


@cache
def load_clicks(folder: Path, share: float) -> Clicks:
    """The data set with this share of its training pairs. The graph is built from those alone."""
    data, test = _parts(folder)
    kept = {name: getattr(data, name) for name in ("enrolments", "not_taken")}
    kept = {name: rows.filter(np.random.default_rng(0).random(len(rows)) < share) for name, rows in kept.items()}
    # A data set that comes with a graph keeps just that one: its titles would add keywords to it.
    courses = data.courses.with_columns(title="course_id") if len(data.triples) else data.courses
    job = plan_job(replace(data, courses=courses, **kept), Settings())
    task = replace(task_of(job), titles=data.courses["title"])
    return Clicks(task, job.pair_rows(data.validation), job.pair_rows(test))


@cache
def _parts(folder: Path) -> tuple[Dataset, pl.DataFrame]:
    """What may be learnt from, and the test pairs."""
    if (folder / "triples.csv.gz").exists():
        train, validation, test = (_table(folder / f"{part}.csv.gz") for part in ("train", "valid", "test"))
        triples = folder / "triples.csv.gz"
    else:
        (train, validation, test), triples = _label_and_split(folder), None
    data = ingest.read(courses=folder / "courses.csv", enrolments=train, validation=validation, triples=triples)
    return data, test


def _table(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, schema_overrides={"learner_id": pl.String, "course_id": pl.String})


def _label_and_split(folder: Path) -> list[pl.DataFrame]:
    """Give each enrolment one course that its learner did not take, and split all the pairs at random."""
    random = np.random.default_rng(0)
    taken = _table(folder / "enrolments.csv.gz")
    course_ids = _table(folder / "courses.csv")["course_id"]
    others = taken.with_columns(course_ids[random.integers(len(course_ids), size=len(taken))])
    pairs = pl.concat([taken.with_columns(label=1), others.with_columns(label=0)])
    pairs = pairs.unique(["learner_id", "course_id"], keep="first", maintain_order=True)
    parts = random.choice(3, len(pairs), p=[0.6, 0.2, 0.2])
    return [pairs.filter(parts == part) for part in range(3)]


def validation_auc(score: Scorer, clicks: Clicks) -> Result:
    return {"validation": metrics.auc(clicks.validation[:, 2] > 0, _pair_scores(score, clicks.validation))}


def measure(score: Scorer, clicks: Clicks) -> Result:
    """Test figures. Accuracy is at the threshold that is best on validation, which popularity needs."""
    labels, scores = clicks.test[:, 2] > 0, _pair_scores(score, clicks.test)
    threshold = metrics.best_threshold(clicks.validation[:, 2] > 0, _pair_scores(score, clicks.validation))
    lengths = clicks.task.examples.histories.lengths
    short = np.append(lengths, 0)[clicks.test[:, 0]] <= np.quantile(lengths, SHORT_SHARE)
    return {
        "auc": metrics.auc(labels, scores),
        "accuracy": metrics.accuracy(labels, scores, threshold),
        "short_auc": metrics.auc(labels[short], scores[short]),
        **_measure_lists(score, clicks),
    }


def _pair_scores(score: Scorer, pairs: Ints) -> Floats:
    learners, places = np.unique(pairs[:, 0], return_inverse=True)
    scores = np.empty(len(pairs), np.float32)
    for start in range(0, len(learners), 4096):
        here = (start <= places) & (places < start + 4096)
        scores[here] = score(learners[start : start + 4096])[places[here] - start, pairs[here, 1]]
    return scores


def _measure_lists(score: Scorer, clicks: Clicks) -> Result:
    """Rank the whole catalogue, less each learner's training and validation positives."""
    wanted, seen = (pairs[(pairs[:, 2] > 0) & (pairs[:, 0] >= 0)] for pairs in (clicks.test, clicks.validation))
    learners = np.sort(np.random.default_rng(0).permutation(np.unique(wanted[:, 0]))[:LISTED_LEARNERS])
    wanted, seen = (pairs[np.isin(pairs[:, 0], learners)] for pairs in (wanted, seen))
    scores, histories = score(learners), clicks.task.examples.histories.select(learners)
    scores[histories.owners, histories.courses] = -np.inf
    scores[np.searchsorted(learners, seen[:, 0]), seen[:, 1]] = -np.inf
    best = np.argpartition(-scores, LIST_LENGTHS[-1], axis=1)[:, : LIST_LENGTHS[-1]]
    ranked = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1), axis=1)
    lines = np.searchsorted(learners, wanted[:, 0])
    hits = metrics.hits_of(ranked, lines, wanted[:, 1])
    return {
        "precision": [metrics.precision(hits[:, :k]).mean() for k in LIST_LENGTHS],
        "recall": [metrics.recall(hits[:, :k], np.bincount(lines)).mean() for k in LIST_LENGTHS],
        "coverage": metrics.coverage(ranked[:, :10], scores.shape[1]),
        "diversity": _diversity(ranked[:, :10], clicks.task),
    }


def _diversity(ranked: Ints, task: Task) -> float:
    """The mean cosine distance between two courses of a list, each taken as the set of its tails in the graph."""
    (rows, entities, _), count = task.triples, task.examples.course_count
    tails = csr_array((np.ones(len(rows), np.float32), (rows[:, 0], rows[:, 2])), shape=(entities, entities))[:count]
    shared = (tails @ tails.T).toarray()
    lengths = np.sqrt(np.maximum(shared.diagonal(), 1))
    first, second = (ranked[:, places] for places in np.triu_indices(ranked.shape[1], 1))
    return float(1 - np.mean(shared[first, second] / lengths[first] / lengths[second]))
