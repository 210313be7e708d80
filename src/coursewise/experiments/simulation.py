"""A simulated experiment for the demo. Its learners are synthetic, and its lifts are built in."""

import time
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from coursewise.data.times import DAY
from coursewise.experiments.definition import USUAL_LIFT
from coursewise.experiments.folder import Experiments
from coursewise.experiments.results import Results
from coursewise.recommender.arms import CURRENT, POPULAR, Arm, Experiment
from coursewise.record.journal import open_journal
from coursewise.record.journal.experiments import add_experiment
from coursewise.record.journal.schema import actions, exposures, sightings

NAME, LEARNERS, DAYS = "Simulated month", 24_000, 30
_ARMS = (Arm("popular", 1 / 3, POPULAR), Arm("personal", 1 / 3), Arm("varied", 1 / 3, CURRENT, {"diversity": 0.5}))
# For each arm: the mean of clicks and of enrolments, and the share of enrolments that are completed.
_TRUTH = np.array([(1.0, 0.8, 0.4), (1.6, 0.92, 0.4), (1.4, 0.82, 0.38)])


def simulate_experiment(folder: Path, courses: list[str], seed: int = 0) -> Results:
    """Store a finished experiment in the folder's journal. Its learners are not the model's, so no list changes."""
    if NAME in (experiments := Experiments(folder)).names():
        return experiments.results(NAME)
    rng, stopped = np.random.default_rng(seed), time.time()
    started = stopped - DAYS * DAY
    experiment = Experiment(NAME, _ARMS, USUAL_LIFT, started, stopped, simulated=True)
    arms, keenness = rng.integers(len(_ARMS), size=LEARNERS), rng.gamma(2, 1 / 2, LEARNERS)
    click_rate, enrol_rate, completing = _TRUTH[arms].T
    clicks, enrolments = (rng.poisson(keenness * rate) for rate in (click_rate, enrol_rate))
    learners = pl.DataFrame({"learner_id": [f"simulated-{number}" for number in range(LEARNERS)]})

    def rows(counts: np.ndarray, kind: str) -> pl.DataFrame:
        course = pl.lit(pl.Series(courses)).gather(pl.col("place") % len(courses))
        each = learners.with_columns(place=pl.int_ranges(pl.Series(counts))).explode("place").drop_nulls()
        return each.select("learner_id", course_id=course, kind=pl.lit(kind))

    done = pl.concat([rows(enrolments, "enrol"), rows(rng.binomial(enrolments, completing), "complete")])
    shared = {"experiment": pl.lit(experiment.tag), "happened": pl.lit(started)}
    tables = {
        exposures: learners.with_columns(arm=pl.Series([arm.name for arm in _ARMS]).gather(arms), **shared),
        actions: rows(clicks, "click").with_columns(list_key=pl.lit(""), source=pl.lit("simulated"), **shared),
        sightings: done.with_columns(earliest=stopped, latest=stopped),
    }
    with closing(open_journal(folder, None)) as journal:
        add_experiment(journal, experiment)
        with journal.writing(revising=False) as (connection, _):
            for table, frame in tables.items():
                connection.execute(table.insert(), frame.to_dicts())
    return experiments.results(NAME)
