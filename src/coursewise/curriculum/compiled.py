"""Requirements as flat postfix programs, which can be stored, and run by a kernel.

A program is a row of `Links`. A course or clause is (its number, 1 if it may be concurrent); a gate is (minus the
number of its parts, how many it needs).
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from coursewise.data.arrays import Bytes, Floats, Ints, Offsets
from coursewise.data.links import Links
from coursewise.data.states import CLOSES, CODES, CREDITS, State
from coursewise.kernels import inner_kernel, kernel
from coursewise.requirements.logic import NOTHING, Course, Gate, Logic

_IN_PROGRESS = CODES[State.IN_PROGRESS]


class Rows(NamedTuple):
    """`Links` without their weights."""

    starts: Offsets
    targets: Ints


def encode(logic: Logic[int]) -> Iterator[tuple[int, float]]:
    if isinstance(logic, Course):
        yield logic.key, logic.concurrent
    elif logic:
        for part in logic.parts:
            yield from encode(part)
        yield -len(logic.parts), logic.need


def decode(programs: Links, row: int) -> Logic[int]:
    stack: list[Logic[int]] = []
    targets, weights = programs.row(row)
    for target, weight in zip(targets.tolist(), weights.tolist(), strict=True):
        if target >= 0:
            stack.append(Course(target, bool(weight)))
        else:
            stack[target:] = [Gate(int(weight), tuple(stack[target:]))]
    return stack[0] if stack else NOTHING


def known_from(
    starts: Offsets, courses: Ints, states: Bytes, groups: Ints, implies: Rows, implies_in_progress: Rows
) -> Rows:
    """For each learner, the nodes of their credit and all that those imply."""
    marks = np.zeros(len(implies.starts), np.int32)
    return _collect(partial(_find_known, starts, courses, states, groups, implies, implies_in_progress), starts, marks)


def opened_by(known: Rows, nodes: Ints, unlocks: Rows, programs: Rows, needs: Floats) -> Rows:
    """For each learner, the courses whose program is met. Only those that name a known node are run."""
    met, tried, stack = np.zeros(len(nodes), np.int32), np.zeros(len(nodes), np.int32), np.empty(len(needs), np.int32)
    return _collect(partial(_find_opened, known, nodes, unlocks, programs, needs, stack, met), known.starts, tried)


def closed_by(
    starts: Offsets, courses: Ints, states: Bytes, known: Rows, groups: Ints, members: Rows, bars: Rows
) -> Rows:
    """For each learner, the equivalents of their closing entries, the known courses, and those their credit bars."""
    marks = np.zeros(len(groups), np.int32)
    return _collect(partial(_find_closed, starts, courses, states, known, groups, members, bars), starts, marks)


def _collect(find: Callable[[Ints, Rows, int], int], starts: Offsets, marks: Ints) -> Rows:
    """Run a kernel that adds a row for a learner, with at most one entry for each of `marks`.

    Learners are numbered from 1, and a mark holds that number, so nothing is cleared between learners. The kernel
    goes on from the given learner while there is room for a full row, and returns the learner that it stopped at.
    """
    ends, found, learner = np.zeros(len(starts), np.int64), np.empty(len(marks) + 32 * len(starts), np.int32), 1
    while (learner := find(marks, Rows(ends, found), learner)) < len(starts):
        found = np.concatenate([found, np.empty_like(found)])
    return Rows(ends, found[: ends[-1]])


@kernel
def _find_known(
    starts: Offsets,
    courses: Ints,
    states: Bytes,
    groups: Ints,
    implies: Rows,
    implies_in_progress: Rows,
    marks: Ints,
    rows: Rows,
    first: int,
) -> int:
    ends, found = rows
    for learner in range(first, len(ends)):
        at = ends[learner] = ends[learner - 1]
        if at + len(marks) > len(found):
            return learner
        for entry in range(starts[learner - 1], starts[learner]):
            group = groups[courses[entry]]
            if states[entry] == _IN_PROGRESS:
                _add_row(implies_in_progress, group, marks, learner, rows)
            elif CREDITS[states[entry]]:
                _add(group, marks, learner, rows)
        while at < ends[learner]:
            _add_row(implies, found[at], marks, learner, rows)
            at += 1
        # Courses in progress come last, so that `implies` is not followed from them.
        for entry in range(starts[learner - 1], starts[learner]):
            if states[entry] == _IN_PROGRESS:
                _add(groups[courses[entry]], marks, learner, rows)
    return len(ends)


@kernel
def _find_opened(
    known: Rows,
    nodes: Ints,
    unlocks: Rows,
    programs: Rows,
    needs: Floats,
    stack: Ints,
    met: Ints,
    tried: Ints,
    rows: Rows,
    first: int,
) -> int:
    ends, found = rows
    for learner in range(first, len(ends)):
        ends[learner] = ends[learner - 1]
        if ends[learner] + len(tried) > len(found):
            return learner
        for entry in range(known.starts[learner - 1], known.starts[learner]):
            met[known.targets[entry]] = learner
        for entry in range(known.starts[learner - 1], known.starts[learner]):
            node = known.targets[entry]
            for link in range(unlocks.starts[node], unlocks.starts[node + 1]):
                course = unlocks.targets[link]
                if tried[course] == learner:
                    continue
                tried[course] = learner
                depth = 0
                for at in range(programs.starts[course], programs.starts[course + 1]):
                    target = programs.targets[at]
                    if target >= 0:
                        stack[depth] = met[nodes[target]] == learner
                    else:
                        depth += target
                        for part in range(depth + 1, depth - target):
                            stack[depth] += stack[part]
                        stack[depth] = stack[depth] >= needs[at]
                    depth += 1
                if stack[0]:
                    found[ends[learner]] = course
                    ends[learner] += 1
    return len(ends)


@kernel
def _find_closed(
    starts: Offsets,
    courses: Ints,
    states: Bytes,
    known: Rows,
    groups: Ints,
    members: Rows,
    bars: Rows,
    marks: Ints,
    rows: Rows,
    first: int,
) -> int:
    ends, found = rows
    for learner in range(first, len(ends)):
        ends[learner] = ends[learner - 1]
        if ends[learner] + len(marks) > len(found):
            return learner
        for entry in range(starts[learner - 1], starts[learner]):
            if CLOSES[states[entry]]:
                marks[courses[entry]] = learner
        for entry in range(starts[learner - 1], starts[learner]):
            group = groups[courses[entry]]
            if CLOSES[states[entry]]:
                _add_row(members, group, marks, learner, rows)
            if CREDITS[states[entry]]:
                for link in range(bars.starts[group], bars.starts[group + 1]):
                    _add_row(members, bars.targets[link], marks, learner, rows)
        for entry in range(known.starts[learner - 1], known.starts[learner]):
            if known.targets[entry] < len(groups):
                _add_row(members, known.targets[entry], marks, learner, rows)
    return len(ends)


@inner_kernel
def _add_row(links: Rows, row: np.int32, marks: Ints, learner: int, rows: Rows) -> None:
    for link in range(links.starts[row], links.starts[row + 1]):
        _add(links.targets[link], marks, learner, rows)


@inner_kernel
def _add(node: np.int32, marks: Ints, learner: int, rows: Rows) -> None:
    ends, found = rows
    if marks[node] != learner:
        marks[node], found[ends[learner]] = learner, node
        ends[learner] += 1
