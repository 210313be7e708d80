"""A `Dataset` as the arrays that the baselines learn from. CKE and DKN get the same pairs and graph as KGMRM."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from coursewise.data.arrays import Ints
from coursewise.data.dataset import Dataset
from coursewise.data.histories import course_rows, index_enrolments
from coursewise.graph.advice import advisory_links
from coursewise.graph.curriculum import build_curriculum
from coursewise.graph.knowledge import build_graph
from coursewise.signals.kgmrm.examples import Examples, gather_examples
from coursewise.signals.kgmrm.training import Triples
from coursewise.text.fitting import fit_text
from coursewise.text.pipeline import Pipeline
from coursewise.text.settings import FusionSettings, TextSettings


@dataclass(frozen=True)
class Task:
    learner_ids: pl.Series
    titles: pl.Series
    examples: Examples
    triples: Triples


def task_of(data: Dataset, seed: int) -> Task:
    courses = data.courses
    learner_ids, histories = index_enrolments(data.enrolments, courses["course_id"])
    not_taken, validation = (pair_rows(pairs, learner_ids, courses) for pairs in (data.not_taken, data.validation))
    keywords = fit_text(courses, "content", TextSettings(), FusionSettings(), seed).keyword_lists()
    graph = build_graph(courses, data.triples, build_curriculum(courses), advisory_links(courses, histories), keywords)
    examples = gather_examples(histories, len(courses), not_taken, validation, seed)
    return Task(learner_ids, courses["title"], examples, graph.numbered())


def learner_rows(ids: pl.Series, learner_ids: pl.Series) -> Ints:
    """The place of each id in `learner_ids`, or -1."""
    return ids.replace_strict(learner_ids, range(len(learner_ids)), default=-1, return_dtype=pl.Int32).to_numpy()


def pair_rows(pairs: pl.DataFrame, learner_ids: pl.Series, courses: pl.DataFrame) -> Ints:
    """Rows of learner and course, and of the label where `pairs` has one."""
    rows = [learner_rows(pairs["learner_id"], learner_ids), course_rows(pairs["course_id"], courses["course_id"])]
    labels = [pairs["label"].to_numpy()] if "label" in pairs.columns else []
    return np.column_stack([*rows, *labels]).astype(np.int32)


def numbered_words(texts: Iterable[str], most: int, vocabulary: dict[str, int]) -> Ints:
    """The first `most` words of each text, padded with 0. New words join `vocabulary`, which counts from 1."""
    pipeline = Pipeline()
    stems = ([stem for stem in pipeline.stems(pipeline.words(text)) if stem][:most] for text in texts)
    lines = [[vocabulary.setdefault(stem, len(vocabulary) + 1) for stem in line] for line in stems]
    numbers = np.zeros((len(lines), max(1, *map(len, lines))), np.int32)
    for row, line in enumerate(lines):
        numbers[row, : len(line)] = line
    return numbers
