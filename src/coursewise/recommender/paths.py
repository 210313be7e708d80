"""The way to a goal, for one history."""

from dataclasses import replace

import numpy as np

from coursewise.data.histories import Histories
from coursewise.data.states import CLOSES, CREDITS
from coursewise.planning.path import Path, plan_path
from coursewise.ranking.pipeline import score_pairs
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.search import interest_in


def path(fitted: Fitted, history: Histories, goal: str, interests: str) -> Path:
    catalogue = fitted.catalogue
    everything = np.arange(len(catalogue.ids), dtype=np.int32)
    scores = score_pairs(replace(fitted.scorer, ranker=None), history, np.zeros_like(everything), everything)
    interest = (scores - scores.min()) / max(np.ptp(scores), 1e-12)
    if (matches := interest_in(fitted, interests)) is not None:
        interest = interest / 10 + matches / matches.max()
    interest[history.courses[CLOSES[history.states]]] = 0
    advice, credited = fitted.knowledge.advice, history.courses[CREDITS[history.states]].tolist()
    row, offered = catalogue.row(goal), catalogue.offered()
    return plan_path(catalogue.curriculum, advice, catalogue.courses, row, credited, interest, offered)
