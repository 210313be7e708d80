"""Replacing rows and columns of `Links` agrees with doing so in a dense table."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from coursewise.data.links import Links
from coursewise.data.rows import relinked


@pytest.mark.parametrize("seed", range(20))
def test_relinking_replaces_the_rows_and_the_columns(seed):
    random = np.random.default_rng(seed)
    size = random.integers(1, 12)
    before, new = (random.random((2, size, size)) * (random.random((2, size, size)) < 0.4)).astype(np.float32)
    rows = np.flatnonzero(random.random(size) < random.random()).astype(np.int32)
    expected = before.copy()
    expected[:, rows], expected[rows] = new[:, rows], new[rows]

    links, outgoing, incoming = (Links.from_scipy(csr_array(table)) for table in (before, new[rows], new.T[rows]))
    found = relinked(links, rows, outgoing, incoming, best=lambda lists: lists)
    assert np.array_equal(found.to_scipy(size).toarray(), expected)
    assert np.array_equal(links.to_scipy(size).toarray(), before)
