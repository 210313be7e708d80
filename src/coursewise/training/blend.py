"""The default method: `linear` and content find candidates, and boosted trees rank them on every signal."""

from dataclasses import replace

import numpy as np

from coursewise.data.strongest import summed
from coursewise.progress import stage, track
from coursewise.ranking.scorer import Scorer
from coursewise.signals.base import Sources
from coursewise.signals.borrowing import borrow
from coursewise.signals.linear import Penalty, Regressions, solve_regressions
from coursewise.signals.registry import SIGNALS
from coursewise.signals.sums import LogSums
from coursewise.signals.trails import trails_of
from coursewise.training.boosting import train_forest
from coursewise.training.folds import Fold, draw_new_courses
from coursewise.training.job import Job
from coursewise.training.lessons import Lessons, joined, labelled_lessons, ranking_lessons
from coursewise.training.methods import Trained
from coursewise.training.penalty import choose_penalty

FEWEST_LISTS = 300  # that a ranker can learn from
ENOUGH_LISTS = 30_000
MOST_FOLDS = 4
RESEMBLANCE_WEIGHT = 0.005  # in the first stage


def train_blend(job: Job) -> Trained:
    folds = [
        replace(fold, new=draw_new_courses(job.course_count, job.settings.seed + index))
        for index, fold in enumerate(job.folds(MOST_FOLDS))
    ]
    job.knowledge  # noqa: B018  Built here so that its progress shows first.
    with stage("Choosing the penalty"):
        sums = job.log.sums(folds[0])
        penalty, regressions, gain = choose_penalty(job, folds[0], sums)
        held_out = _with_signals(job, folds[0], sums, regressions)
        del sums, regressions
    with stage("Fitting the signals"):
        scorer = _fit_signals(job, job.whole, penalty)

    validation = job.pair_rows(job.data.validation)
    if min(validation[:, 2].sum(), (1 - validation[:, 2]).sum()) >= FEWEST_LISTS:
        lessons, objective = labelled_lessons(scorer, job.learners.histories, validation), "binary"
    else:
        lessons, objective = _held_out_lessons(job, folds, held_out, penalty), "lambdarank"
    if objective != "binary" and len(lessons.groups) < FEWEST_LISTS:
        note = "There are too few enrolments to train the ranker, so this model uses linear, helped by course content."
        simple, held_out = (replace(one, signals=(), resembles=None) for one in (scorer, held_out))
        return Trained("linear", simple, lambda: held_out, penalty, (note,))

    names = [name for signal in scorer.signals for name in signal.names]
    forest, importance = train_forest(lessons, names, objective, job.settings.seed)
    scorer, held_out = (replace(one, forest=forest) for one in (scorer, held_out))
    return Trained("blend", scorer, lambda: held_out, penalty, (), {"first stage ndcg@10": gain}, importance)


def _held_out_lessons(job: Job, folds: list[Fold], first: Scorer, penalty: Penalty) -> Lessons:
    parts: list[Lessons] = []
    curriculum, everything, seed = job.catalogue.curriculum, np.ones(job.course_count, bool), job.settings.seed
    for fold in track(folds, "Preparing examples for the ranker"):
        if sum(len(part.groups) for part in parts) >= ENOUGH_LISTS:
            break
        scorer = _fit_signals(job, fold, penalty) if parts else first
        past, future = fold.split(job.log.sample)
        visible = fold.visible(past)
        parts.append(ranking_lessons(scorer, curriculum, visible, future, everything, seed))
        if fold.new is not None:
            hidden = past.keep(fold.new[past.courses] & (past.owners % 3 == 0))
            parts.append(ranking_lessons(scorer, curriculum, visible, hidden, fold.new, seed))
    return joined(parts)


def _fit_signals(job: Job, fold: Fold, penalty: Penalty) -> Scorer:
    sums = job.log.sums(fold)
    return _with_signals(job, fold, sums, solve_regressions(sums.pairs, [penalty])[0])


def _with_signals(job: Job, fold: Fold, sums: LogSums, regressions: Regressions) -> Scorer:
    content = job.knowledge.content
    linear = borrow(summed(*regressions), content.resembles, sums.courses["learners"] > 0)
    sample = trails_of(fold.visible(fold.split(job.log.sample)[0]))
    course_ids = job.data.courses["course_id"]
    sources = Sources(course_ids, content, job.leads_to, sums, regressions, linear, sample, fold.now)
    first_stage = job.scorer(sums, summed(linear, content.resembles.scaled(RESEMBLANCE_WEIGHT)))
    return replace(first_stage, resembles=content.resembles, signals=tuple(kind.fit(sources) for kind in SIGNALS))
