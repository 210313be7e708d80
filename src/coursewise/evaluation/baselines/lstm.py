"""An LSTM that encodes course text, trained to match each title with its own overview among those of its batch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding, normalize

from coursewise import progress
from coursewise.data.arrays import Floats, Ints
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.evaluation.baselines.inputs import numbered_words
from coursewise.evaluation.baselines.training import DEVICE, descend, seeded, tensor

TITLE_WORDS, OVERVIEW_WORDS = 16, 128
BATCH = 128


@dataclass(frozen=True)
class LstmSettings:
    dimensions: int = 64
    word_dropout: float = 0.3
    temperature: float = 0.6
    learning_rate: float = 0.003
    epochs: int = 25


class Encoder(nn.Module):
    def __init__(self, words: Tensor, word_dropout: float) -> None:
        super().__init__()
        self.words, self.word_dropout = nn.Parameter(words), word_dropout
        self.lstm = nn.LSTM(words.shape[1], words.shape[1], batch_first=True)

    def forward(self, texts: Tensor) -> Tensor:
        """The mean of the states at each text's words, at unit length. Padding comes last, so it affects none."""
        kept = nn.functional.dropout(torch.ones(*texts.shape, 1, device=DEVICE), self.word_dropout, self.training)
        states, _ = self.lstm(embedding(texts, self.words) * kept)
        present = texts > 0
        present[:, 0] = True
        return normalize((states * present[:, :, None]).sum(dim=1))


def fit_lstm(courses: pl.DataFrame, settings: LstmSettings, seed: int) -> Floats:
    """A unit vector for each course, from its title and its overview."""
    vocabulary = dict[str, int]()
    title_words = numbered_words(courses["title"], TITLE_WORDS, vocabulary)
    overview_words = numbered_words(courses["description"], OVERVIEW_WORDS, vocabulary)
    titles, overviews = tensor(title_words), tensor(overview_words)
    paired = torch.where((titles[:, 0] > 0) & (overviews[:, 0] > 0))[0]
    words = _latent_words(np.hstack([title_words, overview_words]), len(vocabulary) + 1, settings.dimensions, seed)
    with seeded(seed):
        encoder = Encoder(tensor(words), settings.word_dropout).to(DEVICE)
        optimiser = torch.optim.Adam(encoder.parameters(), settings.learning_rate)
        for _ in progress.track(range(settings.epochs if len(paired) else 0), "Training the LSTM"):
            for batch in torch.split(paired[torch.randperm(len(paired))], BATCH):
                logits = encoder(titles[batch]) @ encoder(overviews[batch]).T / settings.temperature
                own = torch.arange(len(batch), device=DEVICE)
                descend(optimiser, cross_entropy(logits, own) + cross_entropy(logits.T, own))
    encoder.eval().requires_grad_(False)
    title, overview = (
        torch.cat([encoder(part) for part in torch.split(texts, BATCH)]) for texts in (titles, overviews)
    )
    return normalize(title + overview * (overviews[:, :1] > 0)).numpy(force=True)


def history_scorer(vectors: Floats, histories: Histories) -> Callable[[Ints], Floats]:
    """A course scores its mean cosine with those in the history, or with everybody's where that is empty."""
    sums = Links(histories.starts, histories.courses, histories.evidence).to_scipy(len(vectors)) @ vectors
    totals = np.bincount(histories.owners, histories.evidence, len(histories))
    interests = np.tile(sums.sum(axis=0) / max(float(totals.sum()), 1), (len(histories) + 1, 1))
    known = np.flatnonzero(totals)
    interests[known] = sums[known] / totals[known, None]
    return lambda rows: interests[rows] @ vectors.T


def _latent_words(texts: Ints, vocabulary: int, size: int, seed: int) -> Floats:
    """Word vectors to start from, by a randomised SVD of TF-IDF: a catalogue is too small to learn them from noise."""
    rows, places = np.nonzero(texts)
    counts = csr_array((np.ones(len(rows)), (rows, texts[rows, places])), shape=(len(texts), vocabulary))
    holders = np.bincount(counts.indices, minlength=vocabulary)
    counts.data = np.log1p(counts.data) * np.log((len(texts) + 1) / holders[counts.indices])
    counts.data /= np.repeat(np.sqrt((counts * counts).sum(axis=1)), np.diff(counts.indptr))
    basis = np.random.default_rng(seed).standard_normal((len(texts), size))
    for _ in range(6):
        basis = np.linalg.qr(counts @ (counts.T @ basis))[0]
    words = np.zeros((vocabulary, size), np.float32)
    words[:, : basis.shape[1]] = counts.T @ basis
    # The square root keeps common words longer than rare ones, but not by so much that they saturate the gates.
    words /= np.sqrt(np.linalg.norm(words, axis=1, keepdims=True) + 1e-9)
    return words
