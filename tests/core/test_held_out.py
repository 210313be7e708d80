"""No held-out answer reaches the signals that describe it to the ranker."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import coursewise
from coursewise.data.states import STATE_TYPE
from coursewise.ranking.shortlist import NO_DENSE
from coursewise.signals.recent import Candidates, recent_histories
from coursewise.training import blend, sequence

NAMESAKES = ["N1", "N2", "N3"]


class Seen(Exception):
    """Stops a fit early."""


def synthetic(timed):
    """A text names a title that three courses share. The most taken are meant, and N3 is only ever taken last."""
    random, ordinary = np.random.default_rng(0), [f"C{number:02}" for number in range(30)]
    courses = pl.DataFrame(
        [(name, f"Gardening {name}", "Linear algebra") for name in ordinary]
        + [(name, "Linear algebra", "") for name in NAMESAKES],
        ["course_id", "title", "prerequisites"],
        orient="row",
    )
    rows = [(f"{name} {number}", name, min(3 * number, 100)) for name in NAMESAKES[:2] for number in range(40)]
    for learner in range(200):
        taken = [*random.choice(ordinary, 4, replace=False), "N3"][: 4 + learner % 2]
        rows += zip([f"L{learner}"] * 5, taken, np.sort(random.choice(100, 5, replace=False)).tolist(), strict=False)
    log = pl.DataFrame(rows, ["learner_id", "course_id", "day"], orient="row")
    log = log.with_columns(timestamp=pl.date(2024, 1, 1) + pl.duration(days="day"))
    return coursewise.read(courses=courses, enrolments=log.drop("day", *([] if timed else ["timestamp"])))


def as_the_ranker_sees(data, fold, monkeypatch):
    """Every score and feature of every course for each learner of one fold of a real fit, and that fold's answers."""
    calls, examples = [], blend.next_course_examples

    def watch(*arguments):
        calls.append(arguments)
        if len(calls) > fold:
            raise Seen
        return examples(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Seen):
        patch.setattr(blend, "next_course_examples", watch)
        coursewise.fit(data, settings={"penalty": (20, 1, 75, 0.3)})
    first_stage, features, _, past, future, _ = calls[fold]
    count, recent = len(data.courses), recent_histories(past)
    everything = Candidates(np.arange(len(past) + 1) * count, np.tile(np.arange(count, dtype=np.int32), len(past)))
    described = dict(zip(features.names, features.of(recent, everything), strict=True))
    return described | {"first stage": first_stage.score(NO_DENSE, recent, everything)}, future


@pytest.mark.parametrize(
    ("timed", "fold"),
    [(True, 0), (True, 1), (True, 2), (True, 5), (False, 0)],
    ids=["last steps", "latest days", "the days before", "steps before the last", "at random"],
)
def test_signals_are_the_same_when_the_answers_are_struck_out(timed, fold, monkeypatch):
    if fold == 0:  # the only fold of a log that is large enough for the sequence network
        monkeypatch.setattr(sequence, "FEWEST_LEARNERS", 1)
        monkeypatch.setattr(sequence, "FEWEST_TARGETS", 1)
    data = synthetic(timed)
    described, answers = as_the_ranker_sees(data, fold, monkeypatch)
    assert len(answers.courses) > 30
    assert ("sequence network: probability" in described) == (timed and fold == 0)

    # A dismissed course keeps its place in the splits, but no signal reads it.
    learners = data.enrolments["learner_id"].unique(maintain_order=True)
    pairs = pl.DataFrame([learners.gather(answers.owners), data.courses["course_id"].gather(answers.courses)])
    is_answer = pl.struct(pairs.columns).is_in(pairs.to_struct().implode())
    state = pl.when(is_answer).then(pl.lit("dismissed", STATE_TYPE)).otherwise("state")
    struck_out = replace(data, enrolments=data.enrolments.with_columns(state=state))
    again, left = as_the_ranker_sees(struck_out, fold, monkeypatch)
    assert not len(left.courses)
    assert [name for name in described if not np.array_equal(described[name], again[name])] == []
