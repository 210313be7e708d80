"""How often lists hold something that an adviser would strike out. Accuracy does not show it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from coursewise.curriculum.levels import ENTRY, GRADUATE
from coursewise.data.arrays import Bools, Doubles, Ints, owners_of
from coursewise.data.histories import Histories
from coursewise.data.states import CODES, CREDITS, State
from coursewise.evaluation.results import Fault
from coursewise.metrics import hits_of, interval
from coursewise.model import Model
from coursewise.ranking.pipeline import rank
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.lists import request_for

MOST_LISTS = 5000
_OF_A_KIND = 300  # made-up learners


def count_faults(models: Mapping[str, Model], histories: Histories, k: int, seed: int) -> tuple[Fault, ...]:
    """For each model's lists, and for the last one's without the rules on levels, series and titles."""
    if len(histories) > MOST_LISTS:
        histories = histories.select(np.random.default_rng(seed).choice(len(histories), MOST_LISTS, replace=False))
    tables = {name: _lists(model, histories, k, ruled=True) for name, model in models.items()}
    name, model = list(models.items())[-1]
    tables[f"{name}, without the rules"] = _lists(model, histories, k, ruled=False)
    found = {name: _faults_in(table, histories, model.catalogue) for name, table in tables.items()}
    cases = {fault: int((~np.isnan(values)).sum()) for fault, values in found[name].items()}
    return tuple(
        Fault(fault, lists, {name: interval(faults[fault]) for name, faults in found.items()})
        for fault, lists in cases.items()
        if lists
    )


def made_up_learners(catalogue: Catalogue, seed: int) -> Histories:
    """Each took one course: an entry course, one that bars others, a later part of a series, or any."""
    outline, curriculum, rng = catalogue.outline, catalogue.curriculum, np.random.default_rng(seed)
    real = catalogue.offered() & ~outline.placeholders
    kinds = outline.levels == ENTRY, curriculum.bars.lengths[curriculum.groups] > 0, outline.previous_parts > 0, real
    rows = np.unique(np.concatenate([rng.permutation(np.flatnonzero(kind & real))[:_OF_A_KIND] for kind in kinds]))
    passed, steps = np.full(len(rows), CODES[State.PASSED], np.uint8), np.zeros(len(rows), np.int32)
    return Histories(np.arange(len(rows) + 1), rows.astype(np.int32), passed, steps, np.full(len(rows), np.nan))


def _lists(model: Model, histories: Histories, k: int, ruled: bool) -> Ints:
    request = request_for(model.fitted, "", {})
    request = request if ruled else replace(request, guide=None, repeats=None, rivals=None)
    return rank(model.fitted.scorer, model.catalogue.curriculum, histories, request, k).courses


def _faults_in(table: Ints, histories: Histories, catalogue: Catalogue) -> dict[str, Doubles]:
    """For each fault, each list's share of it; NaN for a list in which it cannot arise."""
    outline, groups, listed = catalogue.outline, catalogue.curriculum.groups, table >= 0
    credit = histories.keep(CREDITS[histories.states])
    owners, taken = credit.owners, credit.courses

    def having(entries: Bools) -> Bools:
        return np.bincount(owners[entries], minlength=len(table)) > 0

    def of_lists(wrong: Bools, possible: Bools) -> Doubles:
        return np.where(possible, (wrong & listed).any(axis=1), np.nan)

    def of_places(wrong: Bools, possible: Bools) -> Doubles:
        return np.where(possible & wrong.any(), (wrong[table] & listed).mean(axis=1), np.nan)

    bars = catalogue.curriculum.bars.select(groups[taken])
    barred = hits_of(groups[table], owners[owners_of(bars.starts)], bars.targets)
    first_year = having(outline.levels[taken] < ENTRY + 1) & ~having(~(outline.levels[taken] < ENTRY + 1))
    titles = np.sort(np.where(listed, outline.titles[table], -1 - np.arange(table.shape[1])), axis=1)
    has_versions = np.bincount(outline.titles)[outline.titles] > 1
    earlier = np.zeros_like(listed)
    same_series = outline.series[table[owners]] == outline.series[taken, None]
    np.logical_or.at(earlier, owners, same_series & (outline.parts[table[owners]] < outline.parts[taken, None]))
    return {
        "Lists with a course that the learner is barred from": of_lists(barred, having(bars.lengths > 0)),
        "A first-year's places that go to graduate courses": of_places(outline.levels >= GRADUATE, first_year),
        "A first-year's places that go to placeholders": of_places(outline.placeholders, first_year),
        "Lists with one title twice": np.where(has_versions.any(), (np.diff(titles) == 0).any(axis=1), np.nan),
        "Lists with an earlier part of a series": of_lists(earlier, having(outline.previous_parts[taken] > 0)),
        "Lists with another version of a course taken": of_lists(
            hits_of(outline.titles[table], owners, outline.titles[taken]), having(has_versions[taken])
        ),
        "Lists that are short": np.where(listed.all(axis=1), 0.0, 1.0),
    }
