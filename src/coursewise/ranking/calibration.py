"""From a method's ordinary scores to probabilities, without changing their order."""

from dataclasses import dataclass

import numpy as np

from coursewise.data.arrays import Doubles, Floats


@dataclass(frozen=True)
class Calibration:
    """A rising curve through these points."""

    scores: Doubles
    probabilities: Doubles
    from_labels: bool  # else from sampled negatives, one for each positive

    def probability(self, scores: Floats) -> Doubles:
        inside = np.interp(scores, self.scores, self.probabilities)
        # Past either end it closes in on 0 or 1 but keeps rising, so that no scores tie.
        width = max(self.scores[-1] - self.scores[0], 1e-9)
        below, above = (np.maximum(gap, 0) / width for gap in (self.scores[0] - scores, scores - self.scores[-1]))
        probabilities: Doubles = inside / (1 + below) + (1 - inside) * above / (1 + above)
        return probabilities
