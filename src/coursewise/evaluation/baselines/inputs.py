"""A training job as the arrays that the baselines learn from. CKE and DKN get the same pairs and graph as KGMRM."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from coursewise.data.arrays import Ints
from coursewise.methods.kgmrm.examples import Examples, gather_examples
from coursewise.methods.kgmrm.training import Triples
from coursewise.text.pipeline import Pipeline
from coursewise.training.job import Job


@dataclass(frozen=True)
class Task:
    titles: pl.Series
    examples: Examples
    triples: Triples


def task_of(job: Job) -> Task:
    not_taken, validation = job.pair_rows(job.data.not_taken), job.pair_rows(job.data.validation)
    examples = gather_examples(job.learners.histories, job.course_count, not_taken, validation, job.settings.seed)
    return Task(job.data.courses["title"], examples, job.knowledge.graph.numbered())


def numbered_words(texts: Iterable[str], most: int, vocabulary: dict[str, int]) -> Ints:
    """The first `most` words of each text, padded with 0. New words join `vocabulary`, which counts from 1."""
    pipeline = Pipeline()
    stems = ([stem for stem in pipeline.stems(pipeline.words(text)) if stem][:most] for text in texts)
    lines = [[vocabulary.setdefault(stem, len(vocabulary) + 1) for stem in line] for line in stems]
    numbers = np.zeros((len(lines), max(1, *map(len, lines))), np.int32)
    for row, line in enumerate(lines):
        numbers[row, : len(line)] = line
    return numbers
