"""Where a learner stands, and the courses among which a way to their goals is chosen."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.structure import reachable
from coursewise.data.arrays import Bools
from coursewise.data.histories import Histories
from coursewise.data.states import CODES, CREDITS, State
from coursewise.planning.stages import Bars, Needs
from coursewise.requirements.logic import Course, Logic, any_of, courses_in, replace_courses


@dataclass(frozen=True)
class Situation:
    curriculum: Curriculum
    goals: tuple[int, ...]  # rows, of distinct groups
    history: Histories  # of one learner
    offered: Bools
    excluded: Collection[int] = ()  # groups that the route must avoid

    def group(self, row: int) -> int:
        return int(self.curriculum.nodes[row])

    def equivalents(self, row: int) -> list[int]:
        """The courses of its group, itself among them."""
        return self.curriculum.members_of(self.group(row))

    @cached_property
    def held(self) -> dict[int, int]:
        """Each group with credit, and the course that gave it: a finished one, if any."""
        return {self.group(row): row for row in [*self._credited(True), *self._credited(False)]}

    @cached_property
    def in_progress(self) -> set[int]:
        """The groups of `held` that are not finished."""
        return set(map(self.group, self._credited(True))).difference(map(self.group, self._credited(False)))

    def _credited(self, in_progress: bool) -> list[int]:
        states = self.history.states
        chosen = CREDITS[states] & ((states == CODES[State.IN_PROGRESS]) == in_progress)
        return [int(row) for row in self.history.courses[chosen]]

    @cached_property
    def known(self) -> dict[int, int]:
        """Each node that counts as met, and the course that shows it: its own, or the latest that builds on it."""
        rows = self.history.courses.tolist()
        each = self.curriculum.known_to_each(replace(self.history, starts=np.arange(len(rows) + 1)))
        return {node: row for at, row in enumerate(rows) for node in each.row(at)[0].tolist()} | self.held

    @cached_property
    def barred(self) -> dict[int, int]:
        """Each group that the record bars, and a taken course that does so."""
        return {other: row for group, row in self.held.items() for other in self.curriculum.bars.row(group)[0].tolist()}

    @cached_property
    def open_goals(self) -> list[int]:
        return [goal for goal in self.goals if self.group(goal) not in self.held]

    def is_available(self, row: int) -> bool:
        return bool(self.offered[row]) and self.group(row) not in self.barred and self.group(row) not in self.excluded

    @cached_property
    def stand_ins(self) -> dict[int, list[int]]:
        """Each group that can lead to a goal, and its courses on offer, one for each distinct rule.

        They do not depend on the history, so a route keeps its courses as the learner completes it.
        """
        curriculum = self.curriculum
        found = {self.group(goal): [goal] for goal in self.goals}

        def earlier(row: int) -> list[int]:
            named = [one.key for one in courses_in(curriculum.logic(row))]
            for other in named:
                if (group := self.group(other)) not in found:
                    members = curriculum.members_of(group)
                    on_offer = [one for one in dict.fromkeys([other, *members]) if self.offered[one]]
                    distinct = {(curriculum.program(one), curriculum.restricted[one]): one for one in on_offer[::-1]}
                    found[group] = list(distinct.values()) or [other]
            return [one for other in named for one in found[self.group(other)]]

        reachable(self.goals, earlier)
        return found

    @cached_property
    def needs(self) -> Needs:
        """What the open goals, and all that leads to them, still ask for."""
        needs: dict[int, Logic[int]] = {}

        def any_stand_in(named: Course[int]) -> Logic[int]:
            return any_of(Course(row, named.concurrent) for row in self.stand_ins[self.group(named.key)])

        def read(row: int) -> list[int]:
            needs[row] = replace_courses(self.curriculum.logic(row, self.known), any_stand_in)
            return [one.key for one in courses_in(needs[row])]

        reachable(self.open_goals, read)
        return needs

    @cached_property
    def bars(self) -> Bars:
        """The exclusions among the courses of `needs`."""
        bars: dict[int, set[int]] = defaultdict(set)
        for row in self.needs:
            for group in self.curriculum.bars.row(self.group(row))[0].tolist():
                bars[row].update(other for other in self.stand_ins.get(group, ()) if other in self.needs)
        return dict(bars)
