"""The firm rules of a catalogue: which courses are locked, which are one and the same, and which imply or bar others.

A node is a group of equivalent courses, under the row of one of them, or else a clause (see `clauses`).
"""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from coursewise.curriculum.compiled import Rows, closed_by, decode, known_from, opened_by
from coursewise.data.arrays import Bools, Ints, owners_of
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.data.rows import links_from
from coursewise.requirements.logic import NOTHING, Logic, corequisites_in, describe, is_met, remaining, restricted


@dataclass(frozen=True, eq=False)
class Curriculum:
    ids: pl.Series
    groups: Ints  # equivalent courses share the row of one of them
    programs: Links  # each course's prerequisites and corequisites, over rows and clauses
    locks: Links  # what must be met before a course is offered: as `programs`, but a corequisite need only be open
    placements: Links  # the prerequisites of entry courses, which lock nothing since schooling stands in for them
    requires: Links  # the courses named in each course's prerequisites
    recommends: Links  # those that its text only recommends
    implies: Links  # a node to those that count as met once it is; to be followed transitively
    implies_in_progress: Links  # the same for a course in progress, whose corequisites may not be taken yet
    bars: Links  # a group to those that cannot be taken with it or after it
    restricted: Bools  # limited to some students
    oversized: Bools  # worth so many credits that it is a programme rather than a course
    has_corequisites: Bools
    stated_conditions: pl.Series  # standing, consent and the like, as written
    waivers: pl.Series  # those of them that stand in for prerequisites
    quoted: pl.Series  # the whole rule, where a waiver alone would mislead
    unknown: pl.Series  # the codes in its rules that the catalogue lacks, in words
    excused: pl.Series  # the unknown codes that have no alternative, and so are not demanded
    pairs: pl.DataFrame  # row, one, other, both: two courses that a gated one names, and whether it needs both
    stages: pl.DataFrame  # the titles and levels that decided which courses schooling opens
    notes: tuple[str, ...] = ()

    @cached_property
    def gated(self) -> Bools:
        """Locked for a learner who has taken nothing."""
        return np.diff(self.locks.starts) > 0

    @cached_property
    def members(self) -> Links:
        """The courses of each group."""
        size = len(self.groups)
        return links_from(self.groups, np.arange(size), np.ones(size, np.float32), size)

    def members_of(self, group: int) -> list[int]:
        rows: list[int] = self.members.row(group)[0].tolist()
        return rows

    @cached_property
    def nodes(self) -> Ints:
        """The node of each row and clause."""
        return np.append(self.groups, np.arange(len(self.groups), len(self.implies), dtype=np.int32))

    @cached_property
    def _unlocks(self) -> Links:
        """Each node to the courses whose lock names it."""
        named = self.locks.keep(self.locks.targets >= 0)
        return links_from(self.nodes[named.targets], owners_of(named.starts), named.weights, len(self.nodes))

    @cached_property
    def _has_rules(self) -> bool:
        has_equivalents = (self.groups != np.arange(len(self.groups))).any()
        return bool(len(self.programs.targets) or len(self.bars.targets) or has_equivalents)

    def standing(self, histories: Histories) -> tuple[Links, Links]:
        """For each learner: the gated courses that are open to them, and further courses never to offer them.

        The latter are the equivalents of courses that are closed to them, and what their credit implies or bars.
        """
        if not self._has_rules:
            return (nothing := Links.empty(len(histories))), nothing
        known, entries = _rows(self.known_to_each(histories)), (histories.starts, histories.courses, histories.states)
        opened = opened_by(known, self.nodes, _rows(self._unlocks), _rows(self.locks), self.locks.weights)
        closed = closed_by(*entries, known, self.groups, _rows(self.members), _rows(self.bars))
        return _links(opened), _links(closed)

    def known_to_each(self, histories: Histories) -> Links:
        """For each learner, the nodes that count as met: their credit, and all that it implies."""
        entries = histories.starts, histories.courses, histories.states
        return _links(known_from(*entries, self.groups, _rows(self.implies), _rows(self.implies_in_progress)))

    def known(self, history: Histories) -> frozenset[int]:
        """`known_to_each` for one learner."""
        return frozenset(self.known_to_each(history).targets.tolist())

    def program(self, row: int) -> Logic[int]:
        if row not in self._programs:
            self._programs[row] = decode(self.programs, row)
        return self._programs[row]

    @cached_property
    def _programs(self) -> dict[int, Logic[int]]:
        return {}

    def logic(self, row: int, known: Container[int] = ()) -> Logic[int]:
        """What the course asks for beyond the `known` nodes, over rows. A corequisite is a concurrent course."""
        left = remaining(self.program(row), lambda one: self.nodes[one.key] in known)
        return restricted(left, lambda one: one.key < len(self.groups)) or NOTHING

    def corequisites_left(self, row: int, known: Container[int], language: str = "en") -> str:
        """In words, the course's corequisites that the `known` nodes do not meet."""
        if not self.has_corequisites[row]:
            return ""
        return describe(corequisites_in(self.logic(row, known)), self.ids.item, language)

    def placement(self, row: int, known: Container[int] = ()) -> Logic[int]:
        """What an entry course still asks of someone without the schooling for it."""
        return remaining(decode(self.placements, row), lambda one: self.nodes[one.key] in known)

    def missing(self, row: int, known: Container[int] = (), language: str = "en") -> str:
        """In words, what the course asks for beyond the `known` nodes. Empty when it is open."""
        if not self.gated[row] or is_met(decode(self.locks, row), lambda one: self.nodes[one.key] in known):
            return ""
        return describe(self.logic(row, known), self.ids.item, language)

    @cached_property
    def has_conditions(self) -> list[bool]:
        """Whether a course's rule holds anything that does not lock it."""
        return ((self.stated_conditions != "") | (self.unknown != "") | pl.Series(self.has_corequisites)).to_list()


def _rows(links: Links) -> Rows:
    return Rows(links.starts, links.targets)


def _links(rows: Rows) -> Links:
    return Links(*rows, np.ones(len(rows.targets), np.float32))
