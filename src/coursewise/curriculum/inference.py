"""What a taken course implies: that its requirement was met, and so were the requirements of those courses in turn.

Where there was a choice, the choice counts as met, but none of its alternatives does.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

from coursewise.curriculum.clauses import Clauses
from coursewise.curriculum.rules import Rule
from coursewise.curriculum.structure import components, reachable
from coursewise.requirements.logic import NOTHING, Course, Logic, any_of, courses_in, remaining

# How far back the alternatives of a choice are compared. It keeps a very deep catalogue from taking quadratic time.
_NODES_COMPARED = 2000

Implications = dict[int, list[int]]


def implications(rules: Mapping[int, Rule], clauses: Clauses) -> tuple[Implications, Implications]:
    """Each node to those that it implies, to be followed transitively: once it is passed, and while in progress."""
    ways: dict[int, list[Logic[int]]] = defaultdict(list)
    for row, rule in rules.items():
        if rule.requires or rule.declared:
            ways[clauses.node_of(row)].append(rule.declared)
    # Equivalents are one course, reached by the requirement of any of them.
    logics = {group: any_of(some) if all(some) else NOTHING for group, some in ways.items()}
    named = {group: {clauses.node_of(one.key) for one in courses_in(logic)} for group, logic in logics.items()}
    implied = {node: list(some) for node, some in clauses.containing.items()}

    def follows_from(logic: Logic[int]) -> set[int]:
        return _unavoidable(logic, clauses, lambda node: implied.get(node, ()))

    def add(group: int, nodes: Iterable[int]) -> list[int]:
        return sorted({*clauses.containing.get(group, ()), *nodes})

    order = components(named)
    for component in order:
        for group in component:
            implied[group] = add(group, follows_from(logics[group]))
    # Courses that imply one another are corequisites or a mistake, so taking one does not imply the rest.
    circles = components({group: implied[group] for component in order if len(component) > 1 for group in component})
    circle_of = {group: members for members in map(set, circles) for group in members}
    for group, members in circle_of.items():
        implied[group] = [node for node in implied[group] if node not in members]

    in_progress = dict(implied)
    for group, logic in logics.items():
        if any(one.concurrent for one in courses_in(logic)):  # a corequisite may not have been taken yet
            before = follows_from(remaining(logic, lambda one: one.concurrent))
            in_progress[group] = add(group, before.difference(circle_of.get(group, ())))
    return implied, in_progress


def _unavoidable(logic: Logic[int], clauses: Clauses, implied: Callable[[int], Iterable[int]]) -> set[int]:
    """The nodes that every way of meeting `logic` implies, less those that they imply in turn."""
    if isinstance(logic, Course):
        return {clauses.node_of(logic.key)}
    parts = [_unavoidable(part, clauses, implied) for part in logic.parts]
    spare = len(parts) - logic.need
    if not spare:
        return set().union(*parts)
    counts: Counter[int] = Counter()
    for part in parts:
        counts.update(reachable(sorted(part), implied, _NODES_COMPARED))
    common = {node for node, count in counts.items() if count > spare}
    return common.difference(*map(implied, common))
