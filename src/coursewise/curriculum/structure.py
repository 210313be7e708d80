"""What follows from requirements taken together: their order, their cycles, and what a course implies."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping

from coursewise.requirements.logic import Course, Logic

# How far back the alternatives of an "or" are compared. It keeps a very deep catalogue from taking quadratic time.
_ANCESTORS_COMPARED = 200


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
    """The strongly connected components among the keys of `edges`, each after those it points to (Kosaraju)."""
    backwards: dict[int, list[int]] = {node: [] for node in edges}
    for node, targets in edges.items():
        for target in targets:
            if target in edges:
                backwards[target].append(node)
    finished: list[int] = []
    unvisited = dict(backwards)
    stack = [(-1, iter(edges))]
    while stack:
        node, others = stack[-1]
        if (other := next((other for other in others if other in unvisited), None)) is None:
            finished.append(stack.pop()[0])
        else:
            stack.append((other, iter(unvisited.pop(other))))
    found, unplaced = [], set(edges)
    for node in reversed(finished):
        if node in unplaced:
            found.append(reachable([node], lambda one: unplaced.intersection(edges[one])))
            unplaced.difference_update(found[-1])
    return found


def unavoidable(logic: Logic[int], implied: Callable[[int], Iterable[int]]) -> set[int]:
    """Courses that every way of meeting `logic` includes, less those that they imply in turn.

    A negative key is a course outside the catalogue: a way round its alternatives that implies nothing.
    """
    if isinstance(logic, Course):
        return {logic.key} if logic.key >= 0 else set()
    parts = [unavoidable(part, implied) for part in logic.parts]
    spare = len(parts) - logic.need
    if not spare:
        return set().union(*parts)
    counts = Counter(course for part in parts for course in reachable(sorted(part), implied, _ANCESTORS_COMPARED))
    common = {course for course, count in counts.items() if count > spare}
    return common.difference(*map(implied, common))
