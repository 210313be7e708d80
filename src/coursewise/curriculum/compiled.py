"""Requirements as flat postfix programs, which can be stored, and run by a kernel.

A program is a row of `Links`. A course is (its row, 1 if it may be concurrent); a gate is (minus the number of
its parts, how many it needs).
"""

from collections.abc import Iterator

import numpy as np

from coursewise.data.arrays import Bytes, Floats, Ints, Offsets
from coursewise.data.links import Links
from coursewise.data.states import CLOSES, CREDITS
from coursewise.kernels import kernel
from coursewise.requirements.logic import NOTHING, Course, Gate, Logic

Rows = tuple[Offsets, Ints]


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


@kernel
def opened_by(
    starts: Offsets, courses: Ints, states: Bytes, groups: Ints, unlocks: Rows, programs: Rows, needs: Floats
) -> Rows:
    """For each learner, the courses whose program their credit meets. Only those that name a taken course are run."""
    credited, tried = np.zeros(len(groups), np.int32), np.zeros(len(groups), np.int32)  # hold the learner's number
    stack = np.empty(len(needs), np.int32)
    ends = np.zeros(len(starts), np.int64)
    found = [np.int32(0) for _ in range(0)]
    for learner in range(1, len(starts)):
        for entry in range(starts[learner - 1], starts[learner]):
            if CREDITS[states[entry]]:
                credited[groups[courses[entry]]] = learner
        for entry in range(starts[learner - 1], starts[learner]):
            group = groups[courses[entry]]
            for course in unlocks[1][unlocks[0][group] : unlocks[0][group + 1]]:
                if tried[course] == learner:
                    continue
                tried[course] = learner
                depth = 0
                for at in range(programs[0][course], programs[0][course + 1]):
                    target = programs[1][at]
                    if target >= 0:
                        stack[depth] = credited[groups[target]] == learner
                    else:
                        depth += target
                        stack[depth] = stack[depth : depth - target].sum() >= needs[at]
                    depth += 1
                if stack[0]:
                    found.append(course)
        ends[learner] = len(found)
    return ends, np.array(found, np.int32)


@kernel
def closed_by(starts: Offsets, courses: Ints, states: Bytes, groups: Ints, members: Rows, implies: Rows) -> Rows:
    """For each learner, the equivalents of their closing entries and all that their credit implies."""
    followed, listed = np.zeros(len(groups), np.int32), np.zeros(len(groups), np.int32)  # hold the learner's number
    queue = np.empty(2 * len(groups), np.int32)
    ends = np.zeros(len(starts), np.int64)
    found = [np.int32(0) for _ in range(0)]
    for learner in range(1, len(starts)):
        size = 0
        for entry in range(starts[learner - 1], starts[learner]):
            group = groups[courses[entry]]
            if CREDITS[states[entry]] and followed[group] != learner:
                followed[group], queue[size] = learner, group
                size += 1
        at = 0
        while at < size:
            for group in implies[1][implies[0][queue[at]] : implies[0][queue[at] + 1]]:
                if followed[group] != learner:
                    followed[group], queue[size] = learner, group
                    size += 1
            at += 1
        for entry in range(starts[learner - 1], starts[learner]):
            if CLOSES[states[entry]]:
                listed[courses[entry]], queue[size] = learner, groups[courses[entry]]
                size += 1
        for group in queue[:size]:
            for course in members[1][members[0][group] : members[0][group + 1]]:
                if listed[course] != learner:
                    listed[course] = learner
                    found.append(course)
        ends[learner] = len(found)
    return ends, np.array(found, np.int32)
