"""CKE (Zhang et al., KDD 2016): matrix factorisation in which a course's vector adds its TransR entity vector."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from coursewise.data.arrays import Floats, Ints
from coursewise.evaluation.baselines.inputs import Task
from coursewise.evaluation.baselines.training import DEVICE, learn_pairs, sample_triples, seeded, table, tensor


@dataclass(frozen=True)
class CkeSettings:
    dimensions: int = 64
    entity_dimensions: int = 32
    graph_weight: float = 0.3
    penalty: float = 0.01
    learning_rate: float = 0.01


class Cke(nn.Module):
    def __init__(self, task: Task, settings: CkeSettings) -> None:
        super().__init__()
        rows, entities, relations = task.triples
        size, entity_size = settings.dimensions, settings.entity_dimensions
        self.settings, self.triples = settings, tensor(rows)
        self.learners = table(len(task.examples.histories), size)
        self.offsets = table(task.examples.course_count, size)
        self.entities = table(entities, entity_size)
        self.relations = table(relations, entity_size)
        self.projections = nn.Parameter(torch.eye(entity_size).repeat(relations, 1, 1))
        self.widen = nn.Linear(entity_size, size, bias=False)

    def course_vectors(self, courses: Tensor) -> Tensor:
        vectors: Tensor = embedding(courses, self.offsets) + self.widen(embedding(courses, self.entities))
        return vectors

    def forward(self, learners: Tensor, courses: Tensor) -> Tensor:
        return (embedding(learners, self.learners) * self.course_vectors(courses)).sum(dim=1)

    def other_loss(self, learners: Tensor, courses: Tensor) -> Tensor:
        """The penalty, and TransR's loss on a sample of triples."""
        squares = embedding(learners, self.learners).square().sum() + self.course_vectors(courses).square().sum()
        loss = self.settings.penalty * squares / len(learners)
        if not len(self.triples):
            return loss
        ends, relations = sample_triples(self.triples, min(len(learners), 2048), len(self.entities))
        heads, tails = torch.split(embedding(ends, self.entities), [1, 2], dim=1)
        groups = torch.split(heads - tails, relations.bincount(minlength=len(self.relations)).tolist())
        gaps = torch.cat([group @ projection for group, projection in zip(groups, self.projections, strict=True)])
        true, false = (gaps + embedding(relations, self.relations)[:, None]).square().sum(dim=2).T
        return loss + self.settings.graph_weight * nn.functional.softplus(true - false).mean()


def fit_cke(task: Task, settings: CkeSettings, seed: int) -> Callable[[Ints], Floats]:
    """A function from learner rows to every course's logit. Row -1 is the average learner."""
    with seeded(seed):
        model = Cke(task, settings).to(DEVICE)
        learn_pairs(model, task.examples, settings.learning_rate, seed, model.other_loss)
    courses = model.course_vectors(torch.arange(len(model.offsets), device=DEVICE)).numpy(force=True)
    learners = model.learners.numpy(force=True)
    learners = np.vstack([learners, learners.sum(axis=0) / max(len(learners), 1)])
    return lambda rows: learners[rows] @ courses.T
