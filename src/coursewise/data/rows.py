"""Builds and changes `Links` many rows at a time."""

from collections.abc import Iterable, Mapping

import numpy as np

from coursewise.data.arrays import Floats, Ints, Offsets, owners_of, starts_of
from coursewise.data.links import Links


def links_from(rows: Ints | Offsets, targets: Ints | Offsets, weights: Floats, size: int) -> Links:
    """One link for each entry; those of one row keep their order."""
    order = np.argsort(rows, kind="stable")
    starts = starts_of(np.bincount(rows, minlength=size))
    return Links(starts, targets[order].astype(np.int32), weights[order].astype(np.float32))


def with_rows(links: Links, changes: Mapping[int, Iterable[tuple[int, float]]], size: int) -> Links:
    """`links` grown to `size` rows, with some replaced by new (target, weight) pairs."""
    new = np.array([(row, *link) for row, pairs in changes.items() for link in pairs], np.float64).reshape(-1, 3)
    owners = owners_of(links.starts)
    kept = ~np.isin(owners, list(changes))
    return links_from(
        np.concatenate([owners[kept], new[:, 0].astype(np.int32)]),
        np.concatenate([links.targets[kept], new[:, 1].astype(np.int32)]),
        np.concatenate([links.weights[kept], new[:, 2].astype(np.float32)]),
        size,
    )
