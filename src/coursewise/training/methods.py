"""The methods without a ranker. Each says how to build its scorer from the whole log or from a fold of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from coursewise.data.links import Links
from coursewise.data.strongest import summed
from coursewise.methods.kgmrm.training import fit_kgmrm
from coursewise.methods.linear import Penalty, solve_regressions
from coursewise.progress import stage
from coursewise.ranking.next_steps import content_links
from coursewise.ranking.scorer import Scorer
from coursewise.training.folds import Fold
from coursewise.training.job import Job
from coursewise.training.penalty import choose_penalty


@dataclass(frozen=True)
class Trained:
    method: str
    scorer: Scorer
    held_out: Callable[[], Scorer]  # the same method without the job's first fold, to calibrate on
    penalty: Penalty | None = None
    notes: tuple[str, ...] = ()
    validation: dict[str, float] = field(default_factory=dict)
    importance: dict[str, float] = field(default_factory=dict)


def train_popular(job: Job) -> Trained:
    return _trained(job, "popular", lambda fold: job.scorer(job.log.sums(fold), Links.empty(job.course_count), 1))


def train_content(job: Job) -> Trained:
    links = content_links(job.sources, job.catalogue.curriculum, job.catalogue.outline)
    return _trained(job, "content", lambda fold: job.scorer(job.log.sums(fold), links))


def train_published_text(job: Job) -> Trained:
    links = job.knowledge.content.text.listed_neighbours
    return _trained(job, job.settings.method, lambda fold: job.scorer(job.log.sums(fold), links))


def train_linear(job: Job) -> Trained:
    validation: dict[str, float] = {}
    if job.settings.penalty is None:
        with stage("Choosing the penalty"):
            [fold] = job.folds(1)
            penalty, _, validation = choose_penalty(job, fold, job.log.sums(fold))
    else:
        penalty = Penalty(*job.settings.penalty)

    def build(fold: Fold) -> Scorer:
        with stage("Solving for course weights"):
            sums = job.log.sums(fold)
            return job.scorer(sums, summed(*solve_regressions(sums.pairs, [penalty])[0]))

    return replace(_trained(job, "linear", build), penalty=penalty, validation=validation)


def train_kgmrm(job: Job) -> Trained:
    triples = job.knowledge.graph.numbered()
    not_taken, validation = job.pair_rows(job.data.not_taken), job.pair_rows(job.data.validation)
    settings = job.settings

    def build(fold: Fold) -> Scorer:
        past = fold.split(job.learners.ids, job.learners.histories)[0]
        model = fit_kgmrm(past, job.course_count, not_taken, validation, triples, settings.kgmrm, settings.seed)
        return replace(job.scorer(job.log.sums(fold), Links.empty(job.course_count)), graph_model=model)

    notes = () if np.size(not_taken) else ("No enrolment has the label 0, so KGMRM's negatives are sampled.",)
    return replace(_trained(job, "kgmrm", build), notes=notes)


def _trained(job: Job, method: str, build: Callable[[Fold], Scorer]) -> Trained:
    return Trained(method, build(job.whole), lambda: build(job.folds(1)[0]))
