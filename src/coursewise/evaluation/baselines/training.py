"""What the PyTorch baselines share: the device, seeding, and learning from labelled pairs with early stopping."""

import copy
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from coursewise import metrics, progress
from coursewise.methods.kgmrm.examples import Examples

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
MOST_EPOCHS, PATIENCE = 100, 4  # patience is in spells without a gain
STEPS_A_SPELL = 80  # at least: the epochs of a small log are too short to judge by
LEAST_GAIN = 1e-4  # in validation AUC
SAMPLED_NEGATIVES = 4


def tensor(values: NDArray[Any]) -> Tensor:
    return torch.tensor(values, dtype=torch.int64 if values.dtype.kind == "i" else None, device=DEVICE)


def table(rows: int, size: int, spread: float = 0.05) -> nn.Parameter:
    return nn.Parameter(spread * torch.randn(rows, size))


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch, and afterwards give the caller's random state back."""
    with torch.random.fork_rng([DEVICE] if DEVICE.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()


def sample_triples(triples: Tensor, count: int, entities: int) -> tuple[Tensor, Tensor]:
    """Rows of a head, its tail and a false tail; and their relations, in ascending order."""
    drawn = triples[torch.randint(len(triples), (count,), device=DEVICE)]
    heads, relations, tails = drawn[drawn[:, 1].argsort(stable=True)].T
    return torch.stack([heads, tails, torch.randint(entities, (count,), device=DEVICE)], dim=1), relations


def learn_pairs(
    model: nn.Module,
    examples: Examples,
    rate: float,
    seed: int,
    other_loss: Callable[[Tensor, Tensor], Tensor] | None = None,
) -> None:
    """Minimise the cross-entropy of `model(learners, courses)` plus `other_loss`, and keep the best epoch.

    Each spell of whole epochs that gains nothing halves the learning rate.
    """
    random, optimiser = np.random.default_rng(seed), torch.optim.Adam(model.parameters(), rate, fused=True)
    checks = examples.validation
    negatives = SAMPLED_NEGATIVES if examples.given.labels.all() else 1  # labelled pairs are learnt as published
    batch_size = max(examples.batch_size(negatives), 512)  # a step costs about the same up to this size
    best_auc, best_epoch, best_state = -np.inf, 0, model.state_dict()
    with progress.stage(f"Training {type(model).__name__.upper()}") as advance:
        for epoch in range(MOST_EPOCHS if len(examples.given) else 0):
            pairs = examples.epoch(negatives, random)
            spell = math.ceil(STEPS_A_SPELL / math.ceil(len(pairs) / batch_size))
            columns = (torch.split(tensor(column), batch_size) for column in vars(pairs).values())
            model.train()
            for learners, courses, labels, weights in zip(*columns, strict=True):
                loss = nn.functional.binary_cross_entropy_with_logits(model(learners, courses), labels, weights)
                descend(optimiser, loss + other_loss(learners, courses) if other_loss else loss)
            auc = metrics.auc(checks.labels > 0, pair_logits(model, checks.learners, checks.courses))
            if np.isnan(auc) or auc > best_auc + LEAST_GAIN:
                best_auc, best_epoch, best_state = auc, epoch, copy.deepcopy(model.state_dict())
            elif epoch - best_epoch >= PATIENCE * spell:
                break
            elif (epoch - best_epoch) % spell == 0:
                optimiser.param_groups[0]["lr"] /= 2
            advance()
    model.load_state_dict(best_state)
    model.eval()


@torch.no_grad()
def pair_logits(model: nn.Module, learners: NDArray[np.int32], courses: NDArray[np.int32]) -> NDArray[np.float32]:
    model.eval()
    batches = zip(torch.split(tensor(learners), 8192), torch.split(tensor(courses), 8192), strict=True)
    return torch.cat([model(*batch) for batch in batches]).cpu().numpy()
