"""The methods without a ranker."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from coursewise.data.links import Links
from coursewise.data.strongest import summed
from coursewise.methods.kgmrm.shared import shared_enrolments
from coursewise.methods.kgmrm.training import fit_kgmrm
from coursewise.methods.linear import Penalty, solve_regressions
from coursewise.progress import stage
from coursewise.ranking.next_steps import content_links
from coursewise.ranking.scorer import Scorer
from coursewise.training.calibrating import SPARED_SHARE, set_aside
from coursewise.training.folds import Fold
from coursewise.training.job import PRIOR_WEIGHT, Job
from coursewise.training.penalty import choose_penalty
from coursewise.training.trained import Trained, assessed

NEGLIGIBLE_SHARE = 0.005  # of the enrolments


def train_popular(job: Job) -> Trained:
    return job.beside_knowledge(lambda: _with_fixed_links(job, "popular", Links.empty(job.course_count), weight=1))


def train_content(job: Job) -> Trained:
    links = content_links(job.sources, job.catalogue.curriculum, job.catalogue.outline)
    return _with_fixed_links(job, "content", links)


def train_published_text(job: Job) -> Trained:
    return _with_fixed_links(job, job.settings.method, job.knowledge.content.text.listed_neighbours)


def train_linear(job: Job) -> Trained:
    return job.beside_knowledge(lambda: _search_and_solve(job))


def train_kgmrm(job: Job) -> Trained:
    """It trains once, so it never learns from the pairs that calibrate it."""
    aside, settings = set_aside(job, SPARED_SHARE), job.settings
    sums = job.beside_knowledge(lambda: job.log.sums(aside.fold))
    past = shared_enrolments(aside.fold.split(job.learners.ids, job.learners.histories)[0], sums.pairs)
    triples, not_taken = job.knowledge.graph.numbered(), job.pair_rows(job.data.not_taken)
    model = fit_kgmrm(past, job.course_count, not_taken, aside.other_pairs, triples, settings.kgmrm, settings.seed)
    scorer = replace(job.scorer(sums.courses, Links.empty(job.course_count)), graph_model=model)
    notes = () if np.size(not_taken) else ("No enrolment has the label 0, so KGMRM's negatives are sampled.",)
    return replace(assessed(job, "kgmrm", scorer, scorer, aside), notes=notes)


def _with_fixed_links(job: Job, method: str, links: Links, weight: float = PRIOR_WEIGHT) -> Trained:
    return _built(job, method, lambda fold: job.scorer(job.log.course_sums(fold), links, weight))


def _search_and_solve(job: Job) -> Trained:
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
            return job.scorer(sums.courses, summed(*solve_regressions(sums.pairs, [penalty])[0]))

    trained = _built(job, "linear", build)
    return replace(trained, penalty=penalty, validation=validation | trained.validation)


def _built(job: Job, method: str, build: Callable[[Fold], Scorer]) -> Trained:
    """Build the method without the pairs that calibrate it. Unless they are negligible, build it again with them."""
    aside = set_aside(job, share=1)
    held_out = build(aside.fold)
    complete = aside.from_labels or len(aside.positives) <= NEGLIGIBLE_SHARE * len(job.log.sample.courses)
    return assessed(job, method, held_out if complete else build(job.whole), held_out, aside)
