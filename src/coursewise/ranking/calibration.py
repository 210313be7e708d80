"""From a method's ordinary scores to probabilities, without changing their order."""

from dataclasses import dataclass

import numpy as np

from coursewise.data.arrays import Doubles, Floats


@dataclass(frozen=True)
class Calibration:
    """A rising curve through these points. Past either end it stays level, since nothing was measured there."""

    scores: Doubles
    probabilities: Doubles
    from_labels: bool  # else from sampled negatives, one for each positive

    def probability(self, scores: Floats) -> Doubles:
        return np.interp(scores, self.scores, self.probabilities)
