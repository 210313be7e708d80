"""Fitting KGMRM: passes over the enrolments and over the triples alternate, until validation stops improving."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from threadpoolctl import threadpool_limits

from coursewise import metrics, progress
from coursewise.data.arrays import Floats, Ints
from coursewise.data.histories import Histories
from coursewise.errors import InputError
from coursewise.methods.adam import Adam
from coursewise.methods.kgmrm import layers
from coursewise.methods.kgmrm.examples import Examples, gather_examples
from coursewise.methods.kgmrm.model import Kgmrm
from coursewise.methods.kgmrm.network import Network, final_vectors, graph_fit, initial_network, pair_loss, triple_loss
from coursewise.methods.kgmrm.settings import KgmrmSettings

# Rows of head, relation and tail; the number of entities; the number of relations. Entity `i < courses` is course `i`.
Triples = tuple[Ints, int, int]

BACKGROUND_DRAWS = 256
CHECKED_TRIPLES = 8192
PRIOR_WIDTH = 10.0  # the penalty has shrunk the trained vectors, so their spread understates the learners'


@dataclass(frozen=True)
class Trained:
    """The vectors of the best epoch. A pair's logit is their inner product."""

    learners: Floats
    courses: Floats
    validation_auc: float  # NaN without validation pairs of both labels
    graph_fit: float  # on a sample of the triples that it learnt from; NaN without any
    epochs: int
    negatives: int  # for each positive


def fit_kgmrm(
    histories: Histories,
    course_count: int,
    not_taken: Ints,
    validation: Ints,
    triples: Triples,
    settings: KgmrmSettings,
    seed: int,
) -> Kgmrm:
    """`not_taken` has rows of learner and course, and `validation` of learner, course and label; both may be empty."""
    examples = gather_examples(histories, course_count, not_taken, validation, seed)
    return freeze(train(examples, triples, settings, seed), examples)


def train(examples: Examples, triples: Triples, settings: KgmrmSettings, seed: int) -> Trained:
    checks, best = examples.validation, None
    facts, false_tails = (part[:CHECKED_TRIPLES] for part in _contrasted(triples[0], np.random.default_rng(seed)))
    # The products are small: more threads would only wait on each other, and could change the rounding.
    with threadpool_limits(1, "blas"), progress.stage("Training KGMRM") as advance:
        for epoch, network in enumerate(islice(epochs(examples, triples, settings, seed), settings.epochs), 1):
            learners, courses = final_vectors(network)
            if not (np.isfinite(learners).all() and np.isfinite(courses).all()):
                raise InputError("KGMRM's training diverged. Lower kgmrm.learning_rate or kgmrm.low_layers.")
            logits = layers.dots(learners, checks.learners, courses, checks.courses)
            auc = metrics.auc(checks.labels > 0, logits)
            if best is None or np.isnan(auc) or auc > best.validation_auc:
                known = graph_fit(network, facts, false_tails) if len(facts) else np.nan
                best = Trained(learners, courses, auc, known, epoch, network.settings.negatives or 1)
            elif epoch - best.epochs >= settings.patience:
                break
            advance()
    assert best is not None
    return best


def epochs(examples: Examples, triples: Triples, settings: KgmrmSettings, seed: int) -> Iterator[Network]:
    """One network, after each further pass over the enrolments and any pass over the triples that was due."""
    rows, entities, relations = triples
    settings = settled(settings, examples)
    assert settings.batch_size and settings.negatives
    # Separate streams, so that turning the graph off changes nothing else.
    start_random, pair_random, triple_random = np.random.default_rng(seed).spawn(3)
    sizes = len(examples.histories), examples.course_count, max(entities, examples.course_count), relations
    network = initial_network(*sizes, settings, start_random)
    on_pairs = Adam(network.tables, settings.learning_rate)
    on_triples = Adam(network.tables, settings.graph_learning_rate)
    for epoch in count():
        if settings.graph_weight and len(rows) and epoch % settings.graph_interval == 0:
            shuffled, false_tails = _contrasted(rows, triple_random)
            for batch in _batches(len(rows), settings.batch_size):
                on_triples.step(triple_loss(network, shuffled[batch], false_tails[batch])[1])
        pairs = examples.epoch(settings.negatives, pair_random)
        for batch in _batches(len(pairs), settings.batch_size):
            on_pairs.step(pair_loss(network, pairs.take(batch))[1])
        yield network


def settled(settings: KgmrmSettings, examples: Examples) -> KgmrmSettings:
    """Fill in the settings that follow from the size of the log."""
    # With one fixed negative each, as published, a rare course that happens to have none would top every list.
    negatives = settings.negatives or min(max(400_000 // max(examples.positives, 1), 4), 16)
    usual = {
        "negatives": negatives,
        "dimensions": 16 if examples.positives < 500_000 else 32,
        "batch_size": examples.batch_size(negatives),
        # The penalty that suits a large log outweighs all the evidence in a small one.
        "penalty": 0.2 * min(max(examples.positives / 200_000, 0.01), 1) ** 0.5,
    }
    return settings.model_copy(update=usual | settings.model_dump(exclude_none=True))


def freeze(trained: Trained, examples: Examples) -> Kgmrm:
    """Keep the courses' vectors, and of the learners' only their mean and spread."""
    given, size = examples.given, trained.courses.shape[1]
    seen = trained.learners[np.unique(given.learners)] if len(given) else np.zeros((1, size), np.float32)
    mean = seen.mean(axis=0, dtype=np.float64)
    covariance = (seen - mean).T @ (seen - mean) / len(seen)
    covariance += (0.01 * np.trace(covariance) / size + 1e-4) * np.eye(size)
    precision = np.linalg.inv(PRIOR_WIDTH * covariance)

    # An importance sample of training's negatives: courses that score highly matter most, so they are drawn more often
    # and weigh less. It is systematic, in even steps through the courses by score, which varies less than random draws.
    negatives = given.courses[given.labels == 0]
    drawn = examples.shortfall(trained.negatives) + examples.course_count
    shares = np.bincount(negatives, minlength=examples.course_count) + drawn / examples.course_count
    interest = layers.sigmoid(trained.courses @ mean.astype(np.float32)) + 0.05
    order = np.argsort(interest, kind="stable")
    reach = np.cumsum((shares * interest)[order])
    steps = (np.arange(BACKGROUND_DRAWS) + 0.5) / BACKGROUND_DRAWS * reach[-1]
    background, draws = np.unique(order[np.searchsorted(reach, steps)], return_counts=True)
    return Kgmrm(
        trained.courses,
        mean.astype(np.float32),
        precision.astype(np.float32),
        background.astype(np.int32),
        (draws / interest[background]).astype(np.float32),
        trained.negatives,
    )


def _contrasted(rows: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """The triples, shuffled, and a false tail for each.

    Tails change places within a relation. Neither a tail's kind nor its frequency then tells a true triple from a
    false one, so the module has to learn about the head.
    """
    shuffled, others = rows[random.permutation(len(rows))], rows[random.permutation(len(rows))]
    false_tails = np.empty(len(rows), rows.dtype)
    false_tails[np.argsort(shuffled[:, 1], kind="stable")] = others[np.argsort(others[:, 1], kind="stable"), 2]
    return shuffled, false_tails


def _batches(total: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, total, size))
