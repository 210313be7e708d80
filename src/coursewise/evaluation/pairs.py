"""Do predictions tell the pairs labelled 1 from those labelled 0?"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from coursewise import metrics
from coursewise.data.arrays import Bools, Doubles, Ints
from coursewise.evaluation.contenders import POPULAR, Contender, notes_of
from coursewise.evaluation.holdout import Holdout
from coursewise.evaluation.results import Chart, Comparison, Points, Slice, Standing
from coursewise.evaluation.scoring import standing_of
from coursewise.evaluation.slices import slices_of
from coursewise.progress import track

CURVE_POINTS = 100


def compare_pairs(contenders: Mapping[str, Contender], holdout: Holdout) -> Comparison:
    pairs = pl.concat([holdout.wanted, holdout.unwanted])
    labels = np.arange(len(pairs)) < len(holdout.wanted)
    learners = pairs["learner_id"].rank("dense").cast(pl.Int32).to_numpy()
    chances = {name: contenders[name].predict(pairs) for name in track(list(contenders), "Predicting")}

    standing = _by_auc(labels, chances, learners, np.ones(len(pairs), bool))
    right = {name: _judged_right(labels, chance, learners) for name, chance in chances.items()}
    curves = {name: _roc(labels, chance) for name, chance in chances.items()}
    commoner = f"Always answering {int(labels.mean() > 0.5)} is right about {max(labels.mean(), 1 - labels.mean()):.0%}"
    slices, notes = [], [*holdout.notes, f"{commoner} of the pairs."]
    for name, meaning, members in slices_of(holdout, pairs):
        if 0 < labels[members].mean() < 1:
            slices.append(Slice(name, meaning, _by_auc(labels, chances, learners, members)))
        else:
            notes.append(f"{name} have no AUC of their own: their {members.sum():,} held-out pairs share one label.")
    return Comparison(
        question="Labelled pairs",
        split=holdout.split,
        design=f"A random {labels.sum():,} pairs labelled 1 and {(~labels).sum():,} labelled 0 were held out.",
        cases="learners",
        baseline=POPULAR,
        headline="AUC",
        standing=standing,
        measures={"AUC": standing.scores, "Accuracy": standing_of(right, learners).scores},
        charts=(Chart("ROC", "False positive rate", "True positive rate", curves),),
        notes=(*notes, *notes_of(contenders)),
        slices=tuple(slices),
    )


def _by_auc(labels: Bools, chances: Mapping[str, Doubles], learners: Ints, members: Bools) -> Standing:
    parts = {name: metrics.auc_parts(labels[members], chance[members]) for name, chance in chances.items()}
    return standing_of(parts, learners[members])


def _judged_right(labels: Bools, chances: Doubles, learners: Ints) -> Doubles:
    """Each half of the learners gets the threshold that suits the other. 0.5 would suit only balanced labels."""
    odd = learners % 2 == 1
    for_even, for_odd = (metrics.best_threshold(labels[half], chances[half]) for half in (odd, ~odd))
    right: Doubles = ((chances >= np.where(odd, for_odd, for_even)) == labels).astype(float)
    return right


def _roc(labels: Bools, chances: Doubles) -> Points:
    """The curve at even steps along its length, so that its size does not grow with the data."""
    false, true = metrics.roc(labels, chances)
    along = np.linspace(0, 2, CURVE_POINTS + 1)
    return np.interp(along, false + true, false).tolist(), np.interp(along, false + true, true).tolist()
