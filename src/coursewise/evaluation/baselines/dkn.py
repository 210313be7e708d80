"""DKN (Wang et al., WWW 2018): a convolution over a title's word and entity vectors, and attention over the history.

A title is taken as one mention of the course's own entity, so each of its words is aligned with that entity and with
the mean of its neighbours. Those two channels are the same at every word, so their part of the convolution is one
linear map, which can be added after pooling. Attention and the final score are inner products.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, normalize, pad

from coursewise.data.arrays import Floats, Ints
from coursewise.data.histories import Histories
from coursewise.evaluation.baselines.inputs import Task, numbered_words
from coursewise.evaluation.baselines.training import DEVICE, descend, learn_pairs, sample_triples, seeded, table, tensor
from coursewise.methods.kgmrm.training import Triples

TITLE_WORDS = 10
WINDOWS = (1, 2, 3)
TRANSE_PASSES, TRANSE_BATCH = 50, 4096
PRODUCTS_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class DknSettings:
    dimensions: int = 64
    filters: int = 32  # for each window
    history: int = 50
    learning_rate: float = 0.005


class Dkn(nn.Module):
    def __init__(self, task: Task, settings: DknSettings, seed: int) -> None:
        super().__init__()
        size, vocabulary = settings.dimensions, dict[str, int]()
        titles = tensor(numbered_words(task.titles, TITLE_WORDS, vocabulary))
        self.windows = pad(titles, (0, max(WINDOWS) - 1)).unfold(1, max(WINDOWS), 1)  # course, start, word
        self.histories = tensor(_latest(task.examples.without_validation(), settings.history, seed))
        self.knowledge = torch.stack(_transe(task.triples, size), dim=1)[: len(titles)] * size**0.5
        self.words = table(len(vocabulary) + 1, size, spread=0.3)
        self.align = nn.Linear(size, size)
        self.word_filters = nn.ModuleList(nn.Linear(width * size, settings.filters, bias=False) for width in WINDOWS)
        self.knowledge_filters = nn.Linear(2 * size, settings.filters * len(WINDOWS))
        # Attention can always fall on this stand-in for a course, so an empty history has a score too.
        self.anyone = table(1, settings.filters * len(WINDOWS))
        self.bias = nn.Parameter(torch.zeros(()))

    def encode(self, courses: Tensor) -> Tensor:
        windows = self.windows[courses]
        owners, starts = torch.where(windows[:, :, 0] > 0)
        words = embedding(windows[owners, starts], self.words)
        filters = zip(WINDOWS, self.word_filters, strict=True)
        found = torch.cat([layer(words[:, :width].flatten(1)) for width, layer in filters], dim=1)
        pooled = found.new_zeros(len(courses), found.shape[1])
        pooled = pooled.scatter_reduce(0, owners[:, None].expand_as(found), found, "amax", include_self=False)
        known: Tensor = self.knowledge_filters(torch.tanh(self.align(self.knowledge[courses])).flatten(1))
        # Unscaled, the first logits are so large that training takes several times as many epochs.
        return (pooled + known).relu() * float(pooled.shape[1] ** -0.25)

    def attend(self, candidates: Tensor, products: Tensor, shown: Tensor) -> Tensor:
        """Logits from each candidate's products with a history, along the last axis, of which only `shown` count."""
        with_anyone = (candidates @ self.anyone.T).expand(*products.shape[:-1], 1)
        attention = torch.cat([products.masked_fill(~shown, -torch.inf), with_anyone], dim=-1).softmax(dim=-1)
        return (attention * torch.cat([products, with_anyone], dim=-1)).sum(dim=-1) + self.bias

    def forward(self, learners: Tensor, courses: Tensor) -> Tensor:
        history = self.histories[learners]
        # A course must not see itself in the history. Other pairs lose an entry too, or length would tell the label.
        present, hidden = history >= 0, history == courses[:, None]
        if self.training:
            drawn = (torch.rand(len(history), 1, device=DEVICE) * present.sum(dim=1, keepdim=True)).long()
            hidden |= ~hidden.any(dim=1, keepdim=True) & (torch.arange(history.shape[1], device=DEVICE) == drawn)
        shown = present & ~hidden
        taken = history[shown]
        used = torch.cat([courses, taken]).bincount() > 0
        vectors, places = self.encode(torch.where(used)[0]), used.cumsum(0) - 1
        candidates = embedding(places[courses], vectors)
        return self.attend(candidates, _products(candidates, vectors, places[taken], shown), shown)


def fit_dkn(task: Task, settings: DknSettings, seed: int) -> Callable[[Ints], Floats]:
    """A function from learner rows to every course's logit. Row -1 has an empty history."""
    with seeded(seed):
        model = Dkn(task, settings, seed).to(DEVICE)
        learn_pairs(model, task.examples, settings.learning_rate, seed)
    return catalogue_scorer(model, tensor(_latest(task.examples.histories, settings.history, seed)))


def catalogue_scorer(model: Dkn, everybody: Tensor) -> Callable[[Ints], Floats]:
    """`everybody` holds the histories, laid out as the model's own."""
    model.requires_grad_(False)
    every_row = torch.arange(len(model.windows), device=DEVICE)
    courses = torch.cat([model.encode(rows) for rows in torch.split(every_row, 8192)])

    def score(rows: Ints) -> Floats:
        histories, logits = everybody[tensor(rows)], courses.new_empty(len(rows), len(courses))
        lengths = (histories >= 0).sum(dim=1)
        # Histories of one length go together, since most are far shorter than the longest.
        for length in set(lengths.tolist()):
            at_once = max(PRODUCTS_AT_ONCE // (len(courses) * (length + 1)), 1)
            for lines in torch.split(torch.where(lengths == length)[0], at_once):
                history = histories[lines, :length]
                logits[lines] = model.attend(courses, (courses[history] @ courses.T).mT, history[:, None] >= 0)
        return logits.numpy(force=True)

    return score


def _products(candidates: Tensor, vectors: Tensor, columns: Tensor, shown: Tensor) -> Tensor:
    """Each candidate times the `vectors` that `columns` names, one for each mark in its line of `shown`.

    Copying out each pair's history to multiply it would take seven times as long.
    """
    starts, shape = pad(shown.sum(dim=1).cumsum(0), (1, 0)), (len(candidates), len(vectors))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # that sparse tensors are in beta
        wanted = torch.sparse_csr_tensor(starts, columns, vectors.new_zeros(len(columns)), shape)
    products = torch.sparse.sampled_addmm(wanted, candidates, vectors.T).values()
    return vectors.new_zeros(shown.shape).masked_scatter(shown, products)


def _latest(histories: Histories, most: int, seed: int) -> Ints:
    """Each learner's latest courses, ascending and then padded with -1, and an empty row. Ties fall at random."""
    liked = histories.shown_interest()
    order = np.lexsort((np.random.default_rng(seed).random(len(liked.steps)), -liked.steps, liked.owners))
    places = np.arange(len(order)) - liked.starts[liked.owners]
    owners, courses = liked.owners[places < most], liked.courses[order[places < most]]
    latest = np.full((len(liked) + 1, min(most, liked.lengths.max(initial=1))), -1, np.int32)
    latest[owners, places[places < most]] = courses[np.lexsort((courses, owners))]
    return latest


def _transe(triples: Triples, size: int) -> tuple[Tensor, Tensor]:
    """TransE (Bordes et al., 2013): each entity's unit vector, and the mean of its neighbours'."""
    rows, entity_count = tensor(triples[0]), triples[1]
    entities, relations = (table(count, size).detach().to(DEVICE).requires_grad_() for count in triples[1:])
    optimiser = torch.optim.Adam([entities, relations], 0.01, fused=True)
    for _ in range(TRANSE_PASSES * -(-len(rows) // TRANSE_BATCH)):
        ends, kinds = sample_triples(rows, min(len(rows), TRANSE_BATCH), entity_count)
        heads, tails = torch.split(normalize(embedding(ends, entities), dim=2), [1, 2], dim=1)
        true, false = (heads + embedding(kinds, relations)[:, None] - tails).norm(dim=2).T
        descend(optimiser, (1 + true - false).relu().mean())
    vectors = normalize(entities.detach())
    ends, others = rows[:, [0, 2]].flatten(), rows[:, [2, 0]].flatten()
    sums = torch.zeros_like(vectors).index_add_(0, ends, vectors[others])
    return vectors, sums / ends.bincount(minlength=entity_count).clamp(min=1)[:, None]
