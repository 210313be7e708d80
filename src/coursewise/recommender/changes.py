"""Add and change courses in a fitted model, any number at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from coursewise.curriculum.build import build_curriculum
from coursewise.data.arrays import Ints
from coursewise.data.dataset import attributes_of
from coursewise.data.histories import places_in
from coursewise.data.links import Links
from coursewise.ranking.next_steps import content_links
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.fitted import PUBLISHED_TEXT_METHODS, Fitted
from coursewise.signals.base import CatalogueSources

_UNSCORED = ("hidden", "available_until", "url")


def changed_courses(courses: pl.DataFrame, changes: Sequence[Mapping[str, object]]) -> pl.DataFrame:
    """`courses` with each change checked and applied in turn. Only the fields given change.

    Known courses keep their rows, and new ones are appended in order.
    """
    if not changes:
        return courses
    versions, given = _checked(changes)
    table = pl.concat([courses, versions], how="diagonal")
    ids = table["course_id"]
    firsts = ids.is_first_distinct().arg_true().to_numpy()
    rows = places_in(ids[len(courses) :], ids[firsts]).tolist()
    sources = {name: firsts.copy() for name in table.columns}  # the row of `table` that gives each cell
    for version, (row, names) in enumerate(zip(rows, given, strict=True), len(courses)):
        for name in names:
            sources[name][row] = version
    changed = pl.DataFrame([table[name][source] for name, source in sources.items()])
    return changed.with_columns(pl.col(attributes_of(changed)).fill_null([])).rechunk()


def _checked(changes: Sequence[Mapping[str, object]]) -> tuple[pl.DataFrame, list[set[str]]]:
    """A row for each change, and the columns that each one gives. Changes of one form are checked together."""
    from coursewise.ingest.courses import check_courses
    from coursewise.ingest.headers import snake_case

    alike = defaultdict(list)
    for place, change in enumerate(changes):
        alike[frozenset((name, type(value)) for name, value in change.items())].append(place)
    batches, given = [], []
    for places in alike.values():
        names = list(changes[places[0]])
        batches.append(check_courses({name: [changes[place][name] for place in places] for name in names}))
        columns = {"hidden" if name in ("visible", "status") else name for name in map(snake_case, names)}
        given += [columns] * len(places)
    order = np.argsort(np.concatenate(list(alike.values())))
    return pl.concat(batches, how="diagonal")[order], [given[at] for at in order]


def with_catalogue(fitted: Fitted, courses: pl.DataFrame) -> Fitted:
    """The fitted arrays for `courses`, which holds the model's own courses in their rows, and any new ones after."""
    rows, old = _changed_rows(fitted.catalogue.courses, courses), fitted.catalogue.curriculum
    if not len(rows):
        return replace(fitted, catalogue=Catalogue.of(courses, old))
    catalogue = Catalogue.of(courses, build_curriculum(courses))
    knowledge = fitted.knowledge.with_courses(rows, courses, catalogue.curriculum)
    sources = knowledge.sources(catalogue.curriculum)
    links = _catalogue_links(fitted.summary.method, sources, catalogue)
    scorer = fitted.scorer.with_courses(rows, catalogue.ids, sources, links)
    summary = replace(fitted.summary, courses=len(courses))
    return replace(fitted, catalogue=catalogue, scorer=scorer, knowledge=knowledge, summary=summary)


def _catalogue_links(method: str, sources: CatalogueSources, catalogue: Catalogue) -> Links | None:
    """The first stage of a method that reads only the catalogue."""
    if method in PUBLISHED_TEXT_METHODS:
        return sources.content.text.listed_neighbours
    return content_links(sources, catalogue.curriculum, catalogue.outline) if method == "content" else None


def _changed_rows(before: pl.DataFrame, after: pl.DataFrame) -> Ints:
    """The rows that are new, or differ in a field that bears on scores."""
    changed = np.arange(len(after)) >= len(before)
    for now in after.head(len(before)).drop(_UNSCORED):
        differs = now.ne_missing(before[now.name]) if now.name in before.columns else now.list.len() > 0
        changed[: len(before)] |= differs.to_numpy()
    return np.flatnonzero(changed).astype(np.int32)
