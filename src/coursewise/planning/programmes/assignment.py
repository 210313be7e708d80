"""Assigns a learner's courses to a programme's requirements, in the way that is best for them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from coursewise.curriculum.programmes import Block, Programme
from coursewise.planning.programmes.counting import Counting, Use
from coursewise.planning.programmes.solver import IntegerProgram

SLACK = 1e-6  # sums of credits such as 0.1 are not exact
_SECONDS = 5.0


class Progress(IntEnum):
    PASSED = 0
    IN_PROGRESS = 1
    PLANNED = 2


class Held(NamedTuple):
    row: int  # the learner's course, which may be an equivalent of the listed one
    progress: Progress


def assign(programme: Programme, held: Mapping[int, Held], counting: Counting) -> list[Use]:
    """`held` is keyed by the rows that the learner's courses count as. No more are assigned than are needed."""
    uses = sorted(counting.uses(programme, held.__contains__), key=lambda use: progress_of(use, held))
    counts = Counter(counting.groups[row] for use in uses for row in use.rows)
    capped = any(not held.keys().isdisjoint(cap.rows) for cap in programme.caps)
    entries = Counter((use.block, use.entry) for use in uses if use.block.unit == "credits")
    if capped or max([*counts.values(), *entries.values()], default=0) > 1:
        uses = _best_of(uses, programme, held, counting)
    totals: dict[Block, float] = defaultdict(float)
    assigned: dict[tuple[Block, int], Use] = {}
    for use in uses:
        if totals[use.block] < use.block.amount - SLACK and (use.block, use.entry) not in assigned:
            totals[use.block] += counting.worth(use)
            assigned[use.block, use.entry] = use
    return list(assigned.values())


def progress_of(use: Use, held: Mapping[int, Held]) -> Progress:
    return max(held[row].progress for row in use.rows)


def _best_of(uses: list[Use], programme: Programme, held: Mapping[int, Held], counting: Counting) -> list[Use]:
    """In order: the least left to do, compulsory entries filled, most requirements met, and met by passed courses."""
    program = IntegerProgram()
    variables, shortfalls = counting.state_rules(program, programme, uses, {})
    unit = 100 / counting.offerings.usual
    costs = {variable: 1e3 * unit * counting.in_credits(block) for block, variable in shortfalls.items()}
    for use, variable in zip(uses, variables, strict=True):
        # Nothing else can fill a compulsory entry, so a course that does must not go to a list of electives.
        costs[variable] = -100 * use.block.needs_every_entry + 0.01 * (1 + progress_of(use, held))
    for block in programme.blocks:
        own = [(use, variable) for use, variable in zip(uses, variables, strict=True) if use.block is block]
        for progress, reward in ((Progress.IN_PROGRESS, 10), (Progress.PASSED, 1)):
            counted = [(variable, counting.worth(use)) for use, variable in own if progress_of(use, held) <= progress]
            if sum(worth for _, worth in counted) >= block.amount - SLACK:
                costs[met := program.variable()] = -reward
                program.at_least([*counted, (met, -block.amount)], 0)
    values = program.minimise(costs, _SECONDS).values
    return [use for use, variable in zip(uses, variables, strict=True) if values is not None and values[variable] > 0.5]
