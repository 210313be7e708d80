"""The firm rules of a catalogue: which courses are locked, which are one and the same, and which imply others."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from coursewise.curriculum.compiled import Rows, closed_by, decode, encode, opened_by
from coursewise.curriculum.rules import derive_rules
from coursewise.curriculum.structure import reachable
from coursewise.data.arrays import Bools, Ints, owners_of
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.data.rows import links_from, with_rows
from coursewise.requirements import Prerequisites, read_prerequisites
from coursewise.requirements.logic import Logic, courses_in, describe, remaining

_UNKNOWN = pl.Schema({"row": pl.Int32(), "name": pl.String()})


@dataclass(frozen=True)
class Curriculum:
    ids: pl.Series
    groups: Ints  # equivalent courses share the row of one of them
    programs: Links  # each course's requirement, over the courses that the catalogue has
    locks: Links  # the same, less partners that can only be taken together with it
    requires: Links  # the courses named in each course's requirement
    implies: Links  # group to groups that it cannot be reached without; to be followed transitively
    eligibility: pl.Series
    read_from: pl.Series  # each course's code and prerequisites cell, to tell whether a change matters
    unknown: pl.DataFrame  # row, name: codes in a requirement that the catalogue lacks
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

    @cached_property
    def _unlocks(self) -> Links:
        """Group to the gated courses whose requirement names it."""
        owners = owners_of(self.requires.starts)
        kept = self.gated[owners]
        named = self.groups[self.requires.targets[kept]]
        return links_from(named, owners[kept], self.requires.weights[kept], len(self.groups))

    @cached_property
    def _closes_others(self) -> bool:
        return len(self.implies.targets) > 0 or bool((self.groups != np.arange(len(self.groups))).any())

    def standing(self, histories: Histories) -> tuple[Links, Links]:
        """For each learner: the gated courses that are open to them, and further courses never to offer them.

        The latter are the equivalents of their closing entries, and what a course they have credit for could not
        have been reached without. Such a course is not credit itself: only the record opens a course.
        """
        entries = (histories.starts, histories.courses, histories.states, self.groups)
        opened = closed = Links.empty(len(histories))
        if len(self.locks.targets):
            opened = _links(opened_by(*entries, _rows(self._unlocks), _rows(self.locks), self.locks.weights))
        if self._closes_others:
            closed = _links(closed_by(*entries, _rows(self.members), _rows(self.implies)))
        return opened, closed

    def logic(self, row: int) -> Logic[int]:
        return decode(self.programs, row)

    def missing(self, row: int, credited: Iterable[int]) -> str:
        """What a learner with credit for these rows still needs; empty when the course is open."""
        if not self.gated[row]:
            return ""
        held = {self.groups[course] for course in credited}
        left = remaining(decode(self.locks, row), lambda course: self.groups[course.key] in held)
        return describe(left, self.ids.item)

    def conditions(self, row: int) -> str:
        """What the logic cannot check, to be shown as "check eligibility"; empty when there is nothing."""
        return str(self.eligibility[int(row)])

    def with_course(self, row: int, courses: pl.DataFrame) -> "Curriculum":
        """After a change to this row of `courses`, or its addition. Only the courses that it bears on are reread."""
        prerequisites = read_prerequisites(courses)
        groups = _group_rows(prerequisites, len(courses))
        if np.array_equal(groups, self.groups) and _read_from(courses[row]).item() == self.read_from[row]:
            return self
        regrouped = (groups[: len(self.groups)] != self.groups) | np.isin(self.groups, self.groups[row : row + 1])
        names = [name for name in courses[row].select("course_id", "code").row(0) if name]
        naming = courses["prerequisites"].str.contains_any(names, ascii_case_insensitive=True)
        changed = [row, *np.flatnonzero(regrouped).tolist(), *naming.arg_true()]
        changed += [owner for owner, name in self.unknown.iter_rows() if prerequisites.names.resolve(name)]
        owners = owners_of(self.requires.starts)
        later = links_from(groups[self.requires.targets], groups[owners], self.requires.weights, len(groups))
        affected = reachable(groups[changed].tolist(), lambda group: later.row(group)[0].tolist())
        return self._reread(np.flatnonzero(np.isin(groups, affected)).tolist(), courses, prerequisites, groups)

    def _reread(self, rows: list[int], courses: pl.DataFrame, read: Prerequisites, groups: Ints) -> "Curriculum":
        """With new rules for `rows`, which hold whole groups and every course that builds on one of them."""
        ids, size = courses["course_id"], len(courses)
        implies = with_rows(self.implies, {}, size)
        rules, notes = derive_rules(dict(zip(rows, ids.gather(rows), strict=True)), read, groups, implies)
        named = {row: dict.fromkeys((one.key, 1.0) for one in courses_in(rule.logic)) for row, rule in rules.items()}
        eligibility = self.eligibility.extend_constant("", size - len(self.eligibility)).clone()
        unknown = [(row, name) for row, rule in rules.items() for name in rule.unknown]
        return Curriculum(
            ids,
            groups,
            with_rows(self.programs, {row: encode(rule.logic) for row, rule in rules.items()}, size),
            with_rows(self.locks, {row: encode(rule.lock) for row, rule in rules.items()}, size),
            with_rows(self.requires, named, size),
            with_rows(implies, {row: ((one, 1) for one in rule.implies) for row, rule in rules.items()}, size),
            eligibility.scatter(rows, [rules[row].conditions for row in rows]) if rows else eligibility,
            _read_from(courses),
            self.unknown.filter(~pl.col("row").is_in(rows)).vstack(pl.DataFrame(unknown, _UNKNOWN, orient="row")),
            self.notes if len(self.groups) else notes,
        )


def build_curriculum(courses: pl.DataFrame) -> Curriculum:
    prerequisites = read_prerequisites(courses)
    rows = sorted(prerequisites.rows[course] for course in {*prerequisites.texts, *prerequisites.equivalents})
    texts, links = pl.Series("eligibility", dtype=pl.String), Links.empty(0)
    empty = Curriculum(texts, np.empty(0, np.int32), links, links, links, links, texts, texts, _UNKNOWN.to_frame())
    return empty._reread(rows, courses, prerequisites, _group_rows(prerequisites, len(courses)))


def _read_from(courses: pl.DataFrame) -> pl.Series:
    return courses["code"] + "\n" + courses["prerequisites"]


def _group_rows(prerequisites: Prerequisites, size: int) -> Ints:
    groups = np.arange(size, dtype=np.int32)
    for course, group in prerequisites.equivalents.items():
        groups[prerequisites.rows[course]] = prerequisites.rows[group[0]]
    return groups


def _rows(links: Links) -> Rows:
    return links.starts, links.targets


def _links(rows: Rows) -> Links:
    return Links(*rows, np.ones(len(rows[1]), np.float32))
