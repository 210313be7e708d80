"""The default method: `linear` and content find candidates, and a small network ranks them on every signal."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from coursewise.data.links import Links
from coursewise.data.strongest import summed
from coursewise.methods.linear import Penalty, solve_regressions
from coursewise.progress import stage, track
from coursewise.ranking.features import TIMING, Features
from coursewise.ranking.network import Network
from coursewise.ranking.scorer import Ranker, Scorer
from coursewise.signals.base import Signal, Sources
from coursewise.signals.cold_start import borrow, cold_start_neighbours, narrowed
from coursewise.signals.pairs import TOGETHER, strongest_pairs
from coursewise.signals.recent import recent_histories
from coursewise.signals.registry import SIGNALS
from coursewise.signals.sequence import Sequence
from coursewise.signals.sums import LogSums
from coursewise.training.calibrating import SPARED_SHARE, CalibrationSet, set_aside
from coursewise.training.examples import Examples, joined, labelled_examples, new_course_examples, next_course_examples
from coursewise.training.folds import Fold, holds, with_new_courses
from coursewise.training.job import Job
from coursewise.training.network import measure_importance, sample_features, train_network
from coursewise.training.penalty import choose_penalty
from coursewise.training.sequence import choose_rows, train_sequence
from coursewise.training.trained import Trained, assessed

FEWEST_EXAMPLES = 150  # lists and labelled pairs that a ranker can learn from
ENOUGH_LISTS = 18_000  # of next courses
MOST_FOLDS = 12
FEWEST_AHEAD = 2000  # lists that look ahead from a day; from fewer, the ranker cannot learn what time away means
NEW_COURSE_LISTS = 25_000  # at most, and at most two for each list of next courses
RESEMBLANCE_WEIGHT = 0.008  # in the first stage


class _Fitted(NamedTuple):
    first_stage: Scorer
    features: Features

    def adding(self, signal: Signal) -> "_Fitted":
        return _Fitted(self.first_stage, replace(self.features, signals=(*self.features.signals, signal)))

    def as_of(self, today: float | None) -> "_Fitted":
        return _Fitted(self.first_stage, replace(self.features, today=today))

    def ranked_by(self, network: Network) -> Scorer:
        return replace(self.first_stage, ranker=Ranker(self.features, network))


def train_blend(job: Job) -> Trained:
    aside = set_aside(job, SPARED_SHARE)
    folds = [
        with_new_courses(fold, job.course_count, job.settings.seed + at)
        for at, fold in enumerate(job.folds(MOST_FOLDS))
    ]
    penalty, validation, held_out = _search_first_fold(job, folds[0])
    with stage("Fitting the signals"):
        whole = _fit_fold(job, job.whole, penalty)
    if job.settings.uses("sequence") and (networks := _train_networks(job, folds[0])):
        # The networks have learned the answers of any other fold, and such a large log needs no other.
        held_out, whole, folds = held_out.adding(networks[0]), whole.adding(networks[1]), folds[:1]

    examples, ahead = _held_out_examples(job, folds, held_out, penalty, aside)
    if ahead < FEWEST_AHEAD:
        examples.features[:, TIMING], whole = 0, whole.as_of(None)
    if len(pairs := aside.other_pairs) and np.ptp(pairs[:, 2]):
        examples = joined([examples, labelled_examples(whole.features, job.learners.histories, pairs)])
    # Enrolments that are set aside are among the first fold's answers, so its signals have not seen them.
    # Looking ahead shifts all of a learner's scores, so the probabilities are fitted as of the day that is served.
    checked = whole if aside.from_labels else held_out.as_of(whole.features.today)
    # The folds of a tiny log make many examples out of the same few enrolments.
    if min(len(examples.sizes), len(job.log.sample.courses) + len(pairs)) < FEWEST_EXAMPLES:
        note = "There are too few enrolments to train the ranker, so this model uses linear, helped by course content."
        trained = replace(assessed(job, "linear", whole.first_stage, checked.first_stage, aside), notes=(note,))
    else:
        sample = sample_features(examples)
        network = train_network(examples, job.settings.seed)
        trained = assessed(job, "blend", whole.ranked_by(network), checked.ranked_by(network), aside)
        trained = replace(trained, importance=measure_importance(network, sample, whole.features.names))
    return replace(trained, penalty=penalty, validation=validation | trained.validation)


def _search_first_fold(job: Job, fold: Fold) -> tuple[Penalty, dict[str, float], _Fitted]:
    def search() -> tuple[LogSums, Penalty, Links, dict[str, float]]:
        with stage("Choosing the penalty"):
            sums = job.log.sums(fold)
            return sums, *choose_penalty(job, fold, sums)

    sums, penalty, linear, validation = job.beside_knowledge(search)
    return penalty, validation, _fit_signals(job, fold, sums, linear)


def _train_networks(job: Job, fold: Fold) -> tuple[Sequence, Sequence] | None:
    """The sequence signal without the fold's answers, and then with them. None if the log is not fit for one."""
    past, seed = job.log.split(fold)[0], job.settings.seed
    if (rows := choose_rows(past, job.course_count)) is None:
        return None
    with stage("Training the sequence network"):
        held_out = train_sequence(past, rows, seed)
        return held_out, train_sequence(job.log.sample, rows, seed, held_out)


def _held_out_examples(
    job: Job, folds: list[Fold], first: _Fitted, penalty: Penalty, aside: CalibrationSet
) -> tuple[Examples, int]:
    """Examples from as many folds as it takes to have enough, and how many of their lists look ahead from a day.

    No enrolment that is set aside is ever an answer.
    """
    parts: list[Examples] = []
    lists = new_lists = ahead = 0
    # Over every course, so that no fold's answers shape them.
    mixes = cache(partial(cold_start_neighbours, job.knowledge.content, np.ones(job.course_count, bool)))
    reserved = job.log.split(aside.fold)[1]
    for seed, fold in enumerate(track(folds, "Preparing examples for the ranker"), job.settings.seed):
        if lists >= ENOUGH_LISTS:
            break
        fitted = _fit_fold(job, fold, penalty, mixes()) if parts else first
        past, future = job.log.split(fold)
        past = fold.visible(past)
        # Drop such a learner's whole list, or the course that is set aside would count in it as a negative.
        spared = future.owners[holds(reserved, future.owners, future.courses)]
        future = future.keep(~np.isin(future.owners, spared))
        parts.append(next_course_examples(*fitted, job.catalogue.curriculum, past, future, seed))
        lists += len(parts[-1].sizes)
        ahead += 0 if fold.today is None else len(parts[-1].sizes)
        past = past.keep(~holds(reserved, past.owners, past.courses))
        parts.append(new_course_examples(fitted.features, past, min(2 * lists, NEW_COURSE_LISTS) - new_lists, seed))
        new_lists += len(parts[-1].sizes)
    return joined(parts), ahead


def _fit_fold(job: Job, fold: Fold, penalty: Penalty, mixes: Links | None = None) -> _Fitted:
    sums = job.log.sums(fold)
    return _fit_signals(job, fold, sums, summed(*solve_regressions(sums.pairs, [penalty])[0]), mixes)


def _fit_signals(job: Job, fold: Fold, sums: LogSums, linear: Links, mixes: Links | None = None) -> _Fitted:
    """Given the whole catalogue's cold-start `mixes`, the fold narrows them instead of solving for its own."""
    content, taken = job.knowledge.content, sums.courses["learners"] > 0
    cold_start = cold_start_neighbours(content, taken) if mixes is None else narrowed(mixes, taken)
    together = strongest_pairs(sums.pairs, TOGETHER, 0.5, 0.5)
    past = job.log.split(fold)[0]
    sample = recent_histories(past.keep(taken[past.courses]))
    catalogue = job.sources_given(sums.courses["learners"].astype(np.int32)) if fold.holds_out else job.sources
    sources = Sources(content, catalogue.leads_to, sums, linear, together, cold_start, sample)
    links = summed(borrow(linear, cold_start, taken), content.resembles.scaled(RESEMBLANCE_WEIGHT))
    first_stage = replace(job.scorer(sums.courses, links, resemblance=RESEMBLANCE_WEIGHT), resembles=content.resembles)
    signals = tuple(fit(sources) for name, fit in SIGNALS.items() if job.settings.uses(name))
    return _Fitted(first_stage, Features(signals, taken, cold_start, fold.today))
