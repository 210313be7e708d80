"""Held-out courses that no list can hold, because the catalogue's rules keep them from that learner."""

import numpy as np
import polars as pl

from coursewise.curriculum.curriculum import Curriculum
from coursewise.data.arrays import Bools, Ints, owners_of, pair_keys
from coursewise.data.dataset import Dataset
from coursewise.data.histories import Histories, index_enrolments, places_in
from coursewise.recommender.learners import rows_among


def put_out_of_reach(curriculum: Curriculum, histories: Histories, held: Bools) -> Bools:
    """The entries that a split with no regard for order would itself rule out.

    They are the prerequisites of a course that the learner keeps, and courses whose prerequisite is held out too.
    """
    pairs = histories.owners[held], histories.courses[held]
    locked, implied = _rulings(curriculum, histories.keep(~held), *pairs)
    locked_anyway, _ = _rulings(curriculum, histories, *pairs)
    ruled_out = np.zeros_like(held)
    ruled_out[held] = implied | locked & ~locked_anyway
    return ruled_out


def count_out_of_reach(curriculum: Curriculum, train: Dataset, wanted: pl.DataFrame, liked_from: float) -> int:
    ids, histories = index_enrolments(train.enrolments, curriculum.ids, liked_from)
    learners = wanted["learner_id"].unique(maintain_order=True)
    past = histories.select(rows_among(ids, learners))
    pairs = places_in(wanted["learner_id"], learners), places_in(wanted["course_id"], curriculum.ids)
    return int(np.logical_or(*_rulings(curriculum, past, *pairs)).sum())


def _rulings(curriculum: Curriculum, histories: Histories, learners: Ints, courses: Ints) -> tuple[Bools, Bools]:
    """For each pair: whether the course is locked, and whether the history makes it needless."""
    keys = pair_keys(learners, courses)
    opened, implied = (
        np.isin(keys, pair_keys(owners_of(links.starts), links.targets)) for links in curriculum.standing(histories)
    )
    return curriculum.gated[courses] & ~opened, implied
