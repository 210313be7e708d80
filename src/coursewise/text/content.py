"""`content`: shared terms find a course's closest few, and diffusion over those links finds its subject.

Two courses with no word in common still end up close if the courses around them are the same.
"""

import numpy as np

from coursewise.data.arrays import Floats, Ints, unit_rows
from coursewise.data.links import Links
from coursewise.data.rows import all_rows
from coursewise.text.neighbours import closest_vectors, nearest, sharing_terms, two_steps
from coursewise.text.series import Series
from coursewise.text.similarity import Mix
from coursewise.text.space import TermSpace

DIMENSIONS = 64
_LINKS = 25  # the closest few, which set a course's vector
_WITH_ENCODER = Mix(terms=0.7, vectors=0.3, vector_floor=0)  # how an encoder's vectors count in finding them
_COINCIDENCE = 0.03  # as close as two texts come by a chance likeness of words
_STEPS = 3
_STAY = 0.5  # a course's link to itself, so that a walk rarely leaves one whose other links are faint


def fit_content(space: TermSpace, series: Series, encoded: Floats | None, seed: int) -> tuple[Links, Floats, Mix]:
    """The neighbours, the vectors and their mix."""
    rows = all_rows(len(space.rows))
    graph, candidates = closest_few(rows, sharing_terms(rows, space, 2 * _LINKS), space, encoded)
    vectors, mix = _diffuse(graph, seed), Mix(terms=0.45, vectors=0.55, series=series, vector_floor=0)
    return nearest(rows, [*candidates, two_steps(graph, graph, len(rows))], space, vectors, mix), vectors, mix


def closest_few(rows: Ints, by_terms: Links, space: TermSpace, encoded: Floats | None) -> tuple[Links, list[Links]]:
    """Of the candidates `by_terms` and those by any encoder's vectors, the best for each of `rows`; and all of them."""
    vectors = np.zeros((len(space.rows), 0), np.float32) if encoded is None else encoded
    candidates = [by_terms, closest_vectors(rows, vectors)]
    mix = Mix(terms=1, vectors=0) if encoded is None else _WITH_ENCODER
    return nearest(rows, candidates, space, vectors, mix, _LINKS), candidates


def with_borrowed_vectors(vectors: Floats, rows: Ints, closest: Links) -> Floats:
    """Courses whose text came after the fit take the mean vector of their `closest`, which may be new themselves."""
    shares = closest.keep(closest.weights > _COINCIDENCE).to_scipy(len(vectors)).power(2)
    vectors = vectors.copy()
    vectors[rows] = 0
    for _ in range(_STEPS):
        vectors[rows] = unit_rows(shares @ vectors)
    return vectors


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
    for _ in range(4):  # subspace iteration, towards the walk's leading eigenvectors
        vectors = _orthonormal(step @ vectors)
    for _ in range(_STEPS):
        vectors = step @ vectors
    vectors = unit_rows(vectors)
    vectors[linked] -= 0.9 * vectors.sum(axis=0) / max(linked.sum(), 1)  # remove most of the common component
    return unit_rows(vectors)


def _orthonormal(vectors: Floats) -> Floats:
    """Unlike QR, this is quick for a tall table, and keeps a row of zeros at zero."""
    squares, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    squares[squares <= 1e-5 * squares[-1]] = np.inf  # fewer courses than dimensions leave some axes unused
    basis: Floats = vectors @ (axes / np.sqrt(squares)).astype(np.float32)
    return basis
