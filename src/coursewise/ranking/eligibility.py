"""Which courses a learner may be shown."""

import numpy as np

from coursewise.curriculum.curriculum import Curriculum
from coursewise.data.arrays import Bools
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.data.states import CLOSES
from coursewise.ranking.shortlist import Eligibility


def eligibility(curriculum: Curriculum, allowed: Bools, histories: Histories, include_locked: bool) -> Eligibility:
    opened, implied = curriculum.standing(histories)
    own = Links(histories.starts, histories.courses, histories.evidence).keep(CLOSES[histories.states])
    gated = np.zeros_like(allowed) if include_locked else curriculum.gated
    return Eligibility(allowed, gated, curriculum.groups, opened.rows, own.rows, implied.rows)
