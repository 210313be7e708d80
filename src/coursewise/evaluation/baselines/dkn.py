"""DKN (Wang et al., WWW 2018): a convolution over a title's word and entity vectors, and attention over the history.

A title is taken as one mention of the course's own entity, so each of its words is aligned with that entity and with
the mean of its neighbours. Attention and the final score are inner products.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, normalize

from coursewise.data.arrays import Floats, Ints
from coursewise.data.histories import Histories
from coursewise.evaluation.baselines.inputs import Task, numbered_words
from coursewise.evaluation.baselines.training import DEVICE, descend, learn_pairs, sample_triples, seeded, table, tensor
from coursewise.signals.kgmrm.training import Triples

TITLE_WORDS = 10
WINDOWS = (1, 2, 3)
TRANSE_PASSES, TRANSE_BATCH = 50, 4096
SCORES_AT_ONCE = 1 << 24


@dataclass(frozen=True)
class DknSettings:
    dimensions: int = 64
    filters: int = 64  # for each window
    history: int = 50
    learning_rate: float = 0.001


class Dkn(nn.Module):
    def __init__(self, task: Task, settings: DknSettings, seed: int) -> None:
        super().__init__()
        size, vocabulary = settings.dimensions, dict[str, int]()
        self.titles = tensor(numbered_words(task.titles, TITLE_WORDS, vocabulary))
        self.histories = tensor(_latest(task.examples.histories, settings.history, seed))
        self.knowledge = [vectors[: len(self.titles)] * size**0.5 for vectors in _transe(task.triples, size)]
        self.words = table(len(vocabulary) + 1, size, spread=0.3)
        self.align = nn.Linear(size, size)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(3 * size, settings.filters, width, padding=width // 2) for width in WINDOWS
        )
        # Attention can always fall on this stand-in for a course, so an empty history has a score too.
        self.anyone = table(1, settings.filters * len(WINDOWS))
        self.bias = nn.Parameter(torch.zeros(()))

    def encode(self, courses: Tensor) -> Tensor:
        words = embedding(self.titles[courses], self.words)
        known = [torch.tanh(self.align(vectors[courses]))[:, None].expand_as(words) for vectors in self.knowledge]
        channels = torch.cat([words, *known], dim=2).mT.contiguous()
        return torch.cat([layer(channels).amax(dim=2).relu() for layer in self.convolutions], dim=1)

    def attend(self, candidates: Tensor, history: Tensor, hidden: Tensor) -> Tensor:
        """Logits [learners, candidates] from encoded candidates and histories. `hidden` marks what to leave out."""
        history = torch.cat([history, self.anyone.expand(len(history), 1, -1)], dim=1)
        products = candidates @ history.mT
        attention = products.masked_fill(nn.functional.pad(hidden, (0, 1)), -torch.inf).softmax(dim=2)
        return (attention * products).sum(dim=2) + self.bias

    def forward(self, learners: Tensor, courses: Tensor) -> Tensor:
        history = self.histories[learners]
        # A course must not see itself in the history. Other pairs lose an entry too, or length would tell the label.
        hidden = history == courses[:, None]
        if self.training:
            hidden[:, 0] |= ~hidden.any(dim=1)
        used, places = torch.unique(torch.cat([courses[:, None], history.clamp(min=0)], dim=1), return_inverse=True)
        vectors = embedding(places, self.encode(used))
        return self.attend(vectors[:, :1], vectors[:, 1:], (hidden | (history < 0))[:, None])[:, 0]


def fit_dkn(task: Task, settings: DknSettings, seed: int) -> Callable[[Ints], Floats]:
    """A function from learner rows to every course's logit. Row -1 has an empty history."""
    with seeded(seed):
        model = Dkn(task, settings, seed).to(DEVICE)
        learn_pairs(model, task.examples, settings.learning_rate, seed)
    model.requires_grad_(False)
    every_row = torch.arange(len(model.titles), device=DEVICE)
    courses = torch.cat([model.encode(rows) for rows in torch.split(every_row, 8192)])

    def score(rows: Ints) -> Floats:
        parts = torch.split(model.histories[tensor(rows)], max(SCORES_AT_ONCE // (len(courses) * settings.history), 1))
        return np.vstack(
            [model.attend(courses, courses[part], (part < 0)[:, None]).numpy(force=True) for part in parts]
        )

    return score


def _latest(histories: Histories, most: int, seed: int) -> Ints:
    """Each learner's latest courses, newest first and padded with -1, and then an empty row. Ties fall at random."""
    liked = histories.keep(histories.evidence > 0)
    order = np.lexsort((np.random.default_rng(seed).random(len(liked.steps)), -liked.steps, liked.owners))
    places = np.arange(len(order)) - liked.starts[liked.owners]
    latest = np.full((len(liked) + 1, min(most, liked.lengths.max(initial=1))), -1, np.int32)
    kept = places < most
    latest[liked.owners[kept], places[kept]] = liked.courses[order[kept]]
    return latest


def _transe(triples: Triples, size: int) -> tuple[Tensor, Tensor]:
    """TransE (Bordes et al., 2013): each entity's unit vector, and the mean of its neighbours'."""
    rows, entity_count = tensor(triples[0]), triples[1]
    entities, relations = (table(count, size).detach().to(DEVICE).requires_grad_() for count in triples[1:])
    optimiser = torch.optim.Adam([entities, relations], 0.01)
    for _ in range(TRANSE_PASSES * -(-len(rows) // TRANSE_BATCH)):
        heads, kinds, *tails = sample_triples(rows, min(len(rows), TRANSE_BATCH), entity_count)
        moved = normalize(embedding(heads, entities)) + embedding(kinds, relations)
        true, false = ((moved - normalize(embedding(ends, entities))).norm(dim=1) for ends in tails)
        descend(optimiser, (1 + true - false).relu().mean())
    vectors = normalize(entities.detach())
    ends, others = rows[:, [0, 2]].flatten(), rows[:, [2, 0]].flatten()
    sums = torch.zeros_like(vectors).index_add_(0, ends, vectors[others])
    return vectors, sums / ends.bincount(minlength=entity_count).clamp(min=1)[:, None]
