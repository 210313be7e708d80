"""`content`: shared terms find a course's closest few, and diffusion over those links finds its subject.

Two courses with no word in common still end up close if the courses around them are the same.
"""

import numpy as np

from coursewise.data.arrays import Floats, unit_rows
from coursewise.data.links import Links
from coursewise.text.neighbours import closest_vectors, nearest, sharing_terms, two_steps
from coursewise.text.series import Series
from coursewise.text.similarity import LINKS, WITH_ENCODER, Mix
from coursewise.text.space import TermSpace

DIMENSIONS = 64
_STEPS = 3
_STAY = 0.5  # a course's link to itself, so that one with only faint links keeps apart


def fit_content(space: TermSpace, series: Series, encoded: Floats | None, seed: int) -> tuple[Links, Floats, Mix]:
    """The neighbours, the vectors and their mix. An encoder's vectors help to find the closest few."""
    candidates = [sharing_terms(space, 2 * LINKS)]
    if encoded is None:
        graph = nearest(candidates, space, np.zeros((len(space.rows), 0), np.float32), Mix(1, 0), LINKS)
    else:
        candidates.append(closest_vectors(encoded))
        graph = nearest(candidates, space, encoded, WITH_ENCODER, LINKS)
    vectors, mix = _diffuse(graph, seed), Mix(terms=0.45, vectors=0.55, series=series, vector_floor=0)
    return nearest([*candidates, two_steps(graph, graph)], space, vectors, mix), vectors, mix


def _diffuse(graph: Links, seed: int) -> Floats:
    """Vectors whose cosines say how much short random walks from two courses overlap."""
    from scipy.sparse import diags_array

    links = graph.to_scipy(len(graph))
    links = (links + links.T) / 2
    linked = links.sum(axis=1) > 0
    links = links + diags_array(linked * np.float32(_STAY))
    scale = diags_array(np.maximum(links.sum(axis=1), 1e-9) ** -0.5)
    step = (scale @ links @ scale).astype(np.float32)

    vectors = np.random.default_rng(seed).standard_normal((len(graph), DIMENSIONS), np.float32)
    for _ in range(4):  # subspace iteration: keep the directions that a walk is slowest to lose
        vectors = _orthonormal(step @ vectors)
    for _ in range(_STEPS):
        vectors = step @ vectors
    vectors = unit_rows(vectors)
    vectors[linked] -= 0.9 * vectors.sum(axis=0) / max(linked.sum(), 1)  # what all courses share tells none apart
    return unit_rows(vectors)


def _orthonormal(vectors: Floats) -> Floats:
    """Unlike QR, this is quick for a tall table, and keeps a row of zeros at zero."""
    squares, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    squares[squares <= 1e-5 * squares[-1]] = np.inf  # fewer courses than dimensions leave some axes unused
    basis: Floats = vectors @ (axes / np.sqrt(squares)).astype(np.float32)
    return basis
