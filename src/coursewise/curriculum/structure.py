"""Walks over a graph of courses: what can be reached, in which order, and where it has cycles."""

from collections.abc import Callable, Collection, Iterable, Mapping, Set
from graphlib import CycleError, TopologicalSorter

import numpy as np


def reachable(first: Iterable[int], following: Callable[[int], Iterable[int]], limit: int | None = None) -> list[int]:
    """`first` and all that follows from it, nearest first; the search stops once `limit` are found."""
    found = list(dict.fromkeys(first))
    seen = set(found)
    for node in found:
        if limit is not None and len(found) >= limit:
            break
        for other in following(node):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def components(edges: Mapping[int, Collection[int]]) -> list[list[int]]:
    """The strongly connected components among the keys of `edges`, each sorted, and after those it points to."""
    if not edges:
        return []
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    places = {node: place for place, node in enumerate(sorted(edges))}
    pairs = [(places[node], places[other]) for node in places for other in edges[node] if other in places]
    sources, targets = np.array(pairs, np.int32).reshape(-1, 2).T
    matrix = coo_array((np.ones(len(pairs)), (sources, targets)), shape=(len(places), len(places)))
    count, labels = connected_components(matrix, connection="strong")
    members: list[list[int]] = [[] for _ in range(count)]
    for node, label in zip(places, labels.tolist(), strict=True):
        members[label].append(node)
    earlier: dict[int, list[int]] = {label: [] for label in range(count)}
    for source, target in zip(labels[sources].tolist(), labels[targets].tolist(), strict=True):
        if source != target:
            earlier[source].append(target)
    return [members[label] for label in TopologicalSorter(earlier).static_order()]


def cycles(named: Mapping[int, Set[int]], earlier: Mapping[int, Set[int]]) -> list[list[int]]:
    """Courses that require one another, at least one as an `earlier` course. Mutual corequisites are no cycle."""
    try:
        TopologicalSorter(named).prepare()
    except CycleError:
        circles = map(set, components(named))
        return [sorted(circle) for circle in circles if any(earlier.get(one, set()) & circle for one in circle)]
    return []
