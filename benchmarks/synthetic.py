"""A synthetic platform of any size, for measuring time and memory. Accuracy on it says nothing about real learners.

Run `python benchmarks/synthetic.py FOLDER --courses 100000 --enrolments 10000000` to write one as Parquet.
"""

import argparse
from datetime import datetime
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

COURSES_A_TOPIC, TOPICS_A_CATEGORY, WORDS_A_TOPIC, COMMON_WORDS = 50, 20, 30, 5000
START, DAYS = datetime(2022, 1, 1), 1095
SYLLABLES = [first + second for first, second in product("bdfgklmnprtvz", "aiou")]


def generate(courses: int, enrolments: int, seed: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The two tables, with exactly this many rows and no learner and course pair twice."""
    if courses < 10 or enrolments < 1:
        raise ValueError("Ask for at least 10 courses and one enrolment.")
    rng = np.random.default_rng(seed)
    # Neighbouring rows share a topic. Shuffled ids keep that from flattering the processor's cache.
    ids = _labels("C", rng.permutation(courses))
    appeal = rng.lognormal(0, 1.5, courses) * np.repeat(rng.lognormal(0, 1, courses), COURSES_A_TOPIC)[:courses]

    batches, missing, learners = [], enrolments, 0
    while missing > 0:
        batch = _log(appeal, min(missing // 6 + 1, 200_000), rng).head(missing)
        batches.append(batch.with_columns(pl.col("learner") + learners))
        missing, learners = missing - len(batch), batches[-1]["learner"].max() + 1
    log = pl.concat(batches)
    return _catalogue(ids, rng), log.select(
        learner_id=_labels("L", log["learner"]),
        course_id=ids.gather(log["row"]),
        timestamp=START + pl.duration(seconds=(pl.col("day") * 86_400).cast(pl.Int64)),
    )


def _log(appeal: np.ndarray, learners: int, rng: np.random.Generator) -> pl.DataFrame:
    """Each choice is the sequel of the one before, a course from one of the learner's two topics, or any course."""
    lengths = np.clip(rng.lognormal(1.7, 1.0, learners).round(), 1, 500).astype(np.int64)
    learner = np.repeat(np.arange(learners), lengths)
    entries, first = np.arange(len(learner)), np.cumsum(lengths) - lengths
    total = np.append(0, np.cumsum(appeal))

    def draw(start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        return np.searchsorted(total, rng.uniform(total[start], total[np.minimum(stop, len(appeal))]), "right") - 1

    topics = rng.choice(len(appeal), (learners, 2), p=appeal / appeal.sum()) // COURSES_A_TOPIC
    start = topics[learner, (rng.random(len(learner)) < 0.3).astype(int)] * COURSES_A_TOPIC
    anywhere = rng.random(len(learner)) < 0.25
    chosen = draw(np.where(anywhere, 0, start), np.where(anywhere, len(appeal), start + COURSES_A_TOPIC))

    fresh = rng.random(len(learner)) > 0.25
    fresh[first] = True
    run_start = np.maximum.accumulate(np.where(fresh, entries, 0))
    row = (chosen[run_start] + entries - run_start) % len(appeal)

    joined = rng.uniform(0, DAYS, learners)
    active = np.minimum(lengths * rng.gamma(2, 12, learners), DAYS - joined)
    progress = (entries - first[learner] + rng.random(len(learner))) / lengths[learner]
    log = pl.DataFrame({"learner": learner, "row": row, "day": joined[learner] + progress * active[learner]})
    return log.unique(["learner", "row"], keep="first", maintain_order=True)


def _catalogue(ids: pl.Series, rng: np.random.Generator) -> pl.DataFrame:
    count = len(ids)
    topic = np.arange(count) // COURSES_A_TOPIC
    vocabulary = _vocabulary(COMMON_WORDS + (topic[-1] + 1) * WORDS_A_TOPIC, rng)

    def words(length: int, topical: float, separator: str = " ") -> pl.Series:
        # Log-uniform ranks follow Zipf's law.
        own = COMMON_WORDS + topic[:, None] * WORDS_A_TOPIC + WORDS_A_TOPIC ** rng.random((count, length)) - 1
        common = COMMON_WORDS ** rng.random((count, length)) - 1
        numbers = np.where(rng.random((count, length)) < topical, own, common).astype(np.int64)
        return vocabulary.gather(numbers.ravel()).reshape((count, length)).arr.join(separator)

    teacher = topic * 10 + rng.integers(15, size=count)  # some teach two neighbouring topics
    return pl.DataFrame(
        {
            "course_id": ids,
            "title": words(4, 0.7).str.to_titlecase(),
            "description": words(60, 0.3),
            "category": _labels("Category ", topic // TOPICS_A_CATEGORY),
            "school": _labels("School ", teacher * 7919 % (count // 200 + 3)),
            "teacher": _labels("Team ", teacher),
            "level": rng.choice(["Beginner", "Intermediate", "Advanced"], count, p=[0.5, 0.35, 0.15]),
            "concepts": words(3, 1.0, "|"),
        }
    )


def _vocabulary(size: int, rng: np.random.Generator) -> pl.Series:
    """Distinct words of four syllables."""
    shape = (len(SYLLABLES),) * 4
    digits = np.unravel_index(rng.choice(np.prod(shape), size, replace=False), shape)
    return pl.select(pl.concat_str(pl.Series(SYLLABLES).gather(digit) for digit in digits)).to_series()


def _labels(prefix: str, numbers: np.ndarray | pl.Series) -> pl.Series:
    return prefix + pl.Series(numbers).cast(pl.String)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--courses", type=int, default=10_000)
    parser.add_argument("--enrolments", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    tables = generate(options.courses, options.enrolments, options.seed)
    for name, table in zip(("courses", "enrolments"), tables, strict=True):
        table.write_parquet(options.folder / f"{name}.parquet")
