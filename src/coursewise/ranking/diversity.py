"""Trade some score for variety, by maximal marginal relevance (Carbonell and Goldstein, 1998)."""

import numpy as np

from coursewise.data.arrays import FloatTable, IntTable
from coursewise.kernels import allocating_kernel
from coursewise.ranking.suitability import LAST_RESORT


@allocating_kernel
def diversify(pool: IntTable, scores: FloatTable, vectors: FloatTable, diversity: float) -> None:
    """Reorder rows that are sorted best first. Each place keeps its score, so scores still fall down a list."""
    for line in range(len(pool)):
        courses, size = pool[line], 0
        while size < len(courses) and scores[line, size] > LAST_RESORT:
            size += 1
        if size < 3:
            continue
        merit = scores[line, :size].copy()
        for place in range(size):
            merit[place] = (merit[place] - scores[line, size - 1]) / max(
                scores[line, 0] - scores[line, size - 1], 1e-12
            )
        overlap = np.zeros(size, np.float32)  # with the nearest course that is already placed
        for place in range(1, size):
            best, best_value = place, -np.inf
            for other in range(place, size):
                similarity = np.float32(0)
                for axis in range(vectors.shape[1]):
                    similarity += vectors[courses[place - 1], axis] * vectors[courses[other], axis]
                overlap[other] = max(overlap[other], similarity)
                value = (1 - diversity) * merit[other] - diversity * overlap[other]
                if value > best_value:
                    best, best_value = other, value
            courses[place], courses[best] = courses[best], courses[place]
            merit[place], merit[best] = merit[best], merit[place]
            overlap[place], overlap[best] = overlap[best], overlap[place]
