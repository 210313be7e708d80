"""What counts toward a programme: one option of an entry, each course once, and no more than a cap allows."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from coursewise.curriculum.entries import Option
from coursewise.curriculum.offerings import Offerings
from coursewise.curriculum.programmes import Block, Programme
from coursewise.planning.programmes.solver import IntegerProgram


class Use(NamedTuple):
    """Some courses, counted for one entry of a requirement."""

    block: Block
    entry: int
    rows: Option


@dataclass(frozen=True)
class Counting:
    offerings: Offerings
    groups: Sequence[int]

    def uses(self, programme: Programme, at_hand: Callable[[int], bool]) -> Iterator[Use]:
        for block in programme.blocks:
            for at, entry in enumerate(block.entries):
                yield from (Use(block, at, option) for option in entry.options if all(map(at_hand, option)))

    def worth(self, use: Use) -> float:
        """In the unit of its requirement."""
        return sum(self.offerings.credits[row] for row in use.rows) if use.block.unit == "credits" else 1

    def in_credits(self, block: Block) -> float:
        """What one of its units weighs when shortfalls are added up."""
        return 1 if block.unit == "credits" else self.offerings.usual

    def under_cap(self, use: Use, cap: Block, capped: Container[int]) -> float:
        """How much of the cap it takes up."""
        return sum(self.offerings.credits[row] if cap.unit == "credits" else 1 for row in use.rows if row in capped)

    def state_rules(
        self, program: IntegerProgram, programme: Programme, uses: Sequence[Use], chosen: Mapping[int, list[int]]
    ) -> tuple[list[int], dict[Block, int]]:
        """Returns a variable for each use, and one for each requirement's shortfall.

        `chosen` gives, for a course still to take, the variables of which one must be set for it to count.
        """
        variables = [program.variable() for _ in uses]
        by_block, by_entry, by_group, by_row = (defaultdict[object, list[tuple[int, float]]](list) for _ in range(4))
        for use, variable in zip(uses, variables, strict=True):
            by_block[use.block].append((variable, self.worth(use)))
            by_entry[use.block, use.entry].append((variable, 1))
            for row in use.rows:
                by_group[self.groups[row]].append((variable, 1))
                by_row[row].append((variable, 1))
        for rivals in (*by_entry.values(), *by_group.values()):
            if len(rivals) > 1:
                program.at_most(rivals, 1)
        for row in chosen.keys() & by_row.keys():
            program.at_most([*by_row[row], *((variable, -1) for variable in chosen[row])], 0)
        for cap in programme.caps:
            blocks, capped = programme.capped_by(cap), set(cap.rows)
            taken_up = (self.under_cap(use, cap, capped) * (use.block in blocks) for use in uses)
            program.at_most((term for term in zip(variables, taken_up, strict=True) if term[1]), cap.amount)
        shortfalls = {block: program.variable(block.amount, whole=False) for block in programme.blocks}
        for block, shortfall in shortfalls.items():
            program.at_least([*by_block[block], (shortfall, 1)], block.amount)
        return variables, shortfalls
