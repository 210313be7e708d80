"""Compiles a catalogue's requirements into a `Curriculum`, and says what is wrong with them."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import polars as pl

from coursewise.curriculum.clauses import Clauses
from coursewise.curriculum.compiled import encode
from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.inference import implications
from coursewise.curriculum.pairs import named_pairs
from coursewise.curriculum.rules import Rule, derive_locks, derive_rules
from coursewise.curriculum.schooling import entry_courses, read_stages, schooled_rows
from coursewise.curriculum.structure import cycles
from coursewise.data.arrays import Bools, Ints
from coursewise.data.links import Links
from coursewise.data.rows import all_rows, links_from
from coursewise.data.wording import counted, some_of
from coursewise.requirements import Prerequisites, read_prerequisites
from coursewise.requirements.credits import stated_credits
from coursewise.requirements.logic import NOTHING, courses_in, restricted

_OVERSIZED = 4  # times the usual credits


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rules are many small objects, none of them garbage. Scanning them again and again took 40% of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def build_curriculum(courses: pl.DataFrame) -> Curriculum:
    prerequisites = read_prerequisites(courses)
    return compile_rules(courses, prerequisites, find_groups(prerequisites))


def find_groups(prerequisites: Prerequisites) -> Ints:
    rows = prerequisites.rows
    groups = all_rows(len(rows))
    groups[[rows[course] for course in prerequisites.equivalents]] = [
        rows[group[0]] for group in prerequisites.equivalents.values()
    ]
    return groups


def compile_rules(courses: pl.DataFrame, prerequisites: Prerequisites, groups: Ints) -> Curriculum:
    size, clauses, stages = len(courses), Clauses(groups), read_stages(courses, schooled_rows(prerequisites))
    rules = derive_rules(prerequisites, clauses, entry_courses(courses, prerequisites, stages))
    locks = derive_locks(rules)
    gated = [row for row, lock in locks.items() if lock]
    implies, implies_in_progress = implications(rules, clauses)
    bars: dict[int, set[int]] = defaultdict(set)
    for row, rule in rules.items():
        for other in {clauses.node_of(other) for other in rule.barred_by} - {clauses.node_of(row)}:
            bars[other].add(clauses.node_of(row))

    blank = pl.repeat("", size, eager=True).alias("")

    def texts(cells: Iterable[str]) -> pl.Series:
        return blank.clone().scatter(list(rules), pl.Series(list(cells), dtype=pl.String)) if rules else blank

    return Curriculum(
        ids=courses["course_id"],
        groups=groups,
        programs=_weighted({row: encode(rule.program) for row, rule in rules.items()}, size),
        placements=_weighted({row: encode(rule.placement) for row, rule in rules.items() if rule.placement}, size),
        locks=_weighted({row: encode(lock) for row, lock in locks.items()}, size),
        requires=_links({row: rule.requires for row, rule in rules.items()}, size),
        recommends=_links({row: rule.recommends for row, rule in rules.items()}, size),
        implies=_links(implies, len(clauses)),
        implies_in_progress=_links(implies_in_progress, len(clauses)),
        bars=_links({group: sorted(barred) for group, barred in bars.items()}, size),
        restricted=np.isin(np.arange(size), [row for row, rule in rules.items() if rule.restricted]),
        oversized=_oversized(courses),
        has_corequisites=np.isin(np.arange(size), [row for row, rule in rules.items() if rule.has_corequisites]),
        stated_conditions=texts(rule.conditions for rule in rules.values()),
        waivers=texts(rule.waiver for rule in rules.values()),
        quoted=texts(rule.quoted for rule in rules.values()),
        unknown=texts(", ".join(rule.unknown) for rule in rules.values()),
        excused=texts(", ".join(rule.excused) for rule in rules.values()),
        pairs=named_pairs({row: restricted(rules[row].program, clauses.is_course) or NOTHING for row in gated}),
        stages=stages,
        notes=_notes(rules, prerequisites, _cycles(rules, clauses, courses["course_id"])),
    )


def _weighted(rows: Mapping[int, Iterable[tuple[int, float]]], size: int) -> Links:
    if not rows:
        return Links.empty(size)
    table = np.array([(row, *link) for row, links in rows.items() for link in links], np.int32).reshape(-1, 3)
    return links_from(table[:, 0], table[:, 1], table[:, 2].astype(np.float32), size)


def _links(rows: Mapping[int, Iterable[int]], size: int) -> Links:
    return _weighted({row: [(target, 1) for target in targets] for row, targets in rows.items() if targets}, size)


def _oversized(courses: pl.DataFrame) -> Bools:
    credits = stated_credits(courses).fill_null(0).to_numpy()
    return credits >= (_OVERSIZED * np.median(credits[credits > 0]) if credits.any() else np.inf)


def _cycles(rules: Mapping[int, Rule], clauses: Clauses, ids: pl.Series) -> list[list[str]]:
    named: dict[int, set[int]] = defaultdict(set)
    earlier: dict[int, set[int]] = defaultdict(set)
    for row, rule in rules.items():
        for course in filter(clauses.is_course, courses_in(rule.program)):
            for edges in (named,) if course.concurrent else (named, earlier):
                edges[clauses.node_of(row)].add(clauses.node_of(course.key))
    return sorted(sorted(ids[group] for group in cycle) for cycle in cycles(named, earlier))


def _notes(rules: Mapping[int, Rule], prerequisites: Prerequisites, circular: list[list[str]]) -> tuple[str, ...]:
    notes = []
    if firm := sum(bool(rule.requires) for rule in rules.values()):
        notes.append(f"Prerequisites: {counted(firm, 'course requires', 'courses require')} other courses.")
    if partnered := sum(rule.has_corequisites for rule in rules.values()):
        notes.append(f"Corequisites: {counted(partnered, 'course goes', 'courses go')} with or after another.")
    if barred := sum(bool(rule.barred_by) for rule in rules.values()):
        notes.append(f"Exclusions: {counted(barred, 'course is', 'courses are')} barred by credit for another.")
    if equivalents := prerequisites.equivalents:
        groups = counted(len({group[0] for group in equivalents.values()}), "group")
        notes.append(f"Equivalents: {len(equivalents):,} courses form {groups}.")
    if unknown := sorted({name for rule in rules.values() for name in rule.unknown}):
        codes = counted(len(unknown), "unknown code")
        notes.append(f"Prerequisites name {codes}, which will neither lock nor open a course: {some_of(unknown)}.")
    if unknown := prerequisites.unknown_equivalents:
        notes.append(f"The same_as column names {counted(len(unknown), 'unknown code')}: {some_of(unknown)}.")
    if outdated := sorted(prerequisites.outdated):
        notes.append(f"Corrections are not used for {some_of(outdated)}, whose rules have since been rewritten.")
    if circular:
        listed = some_of([some_of(cycle) for cycle in circular], 3, "; ")
        notes.append(f"Prerequisites form {counted(len(circular), 'cycle')}: {listed}.")
    return tuple(notes)
