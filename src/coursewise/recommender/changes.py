"""Add and change courses in a fitted model, any number at once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from coursewise.curriculum.build import build_curriculum
from coursewise.data.arrays import Ints
from coursewise.data.dataset import attributes_of
from coursewise.data.links import Links
from coursewise.ranking.scorer import content_links
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.fitted import PUBLISHED_TEXT_METHODS, Fitted
from coursewise.signals.base import CatalogueSources

_UNSCORED = ("hidden", "available_until", "url")
_PLACE = "@place"


def changed_courses(courses: pl.DataFrame, changes: Sequence[Mapping[str, object]]) -> pl.DataFrame:
    """`courses` with each change checked and applied in turn. Only the fields given change.

    Known courses keep their rows, and new ones are appended in order.
    """
    from coursewise.ingest.courses import check_courses

    if not changes:
        return courses
    batches = list(_checked(changes))
    ids = _in_order(batches, "course_id")["course_id"].unique(maintain_order=True)
    if new := ids.filter(~ids.is_in(courses["course_id"].implode())).to_list():
        courses = pl.concat([courses, check_courses({"course_id": new})], how="diagonal")
    for field in sorted({field for batch in batches for field in batch.columns} - {_PLACE, "course_id"}):
        latest = _in_order(batches, field).unique("course_id", keep="last")
        if field not in courses.columns:
            courses = courses.with_columns(pl.lit(None, latest[field].dtype).alias(field))
        courses = courses.update(latest, on="course_id", include_nulls=True)
    return courses.with_columns(pl.col(attributes_of(courses)).fill_null([])).rechunk()


def _checked(changes: Sequence[Mapping[str, object]]) -> Iterator[pl.DataFrame]:
    """A frame for each set of changes that give the same fields: their places in `changes`, and those fields."""
    from coursewise.ingest.courses import check_courses
    from coursewise.ingest.headers import snake_case

    alike = defaultdict(list)
    for place, change in enumerate(changes):
        alike[frozenset((name, type(value)) for name, value in change.items())].append(place)
    for places in alike.values():
        names = list(changes[places[0]])
        checked = check_courses({name: [changes[place][name] for place in places] for name in names})
        given = {"hidden" if name in ("visible", "status") else name for name in map(snake_case, names)}
        yield checked.select(*(checked[name] for name in given), pl.Series(_PLACE, places))


def _in_order(batches: list[pl.DataFrame], field: str) -> pl.DataFrame:
    """course_id and `field`, from each change that gives it."""
    columns = list(dict.fromkeys([_PLACE, "course_id", field]))
    return pl.concat(batch[columns] for batch in batches if field in batch.columns).sort(_PLACE).drop(_PLACE)


def with_catalogue(fitted: Fitted, courses: pl.DataFrame) -> Fitted:
    """The fitted arrays for `courses`, which holds the model's own courses in their rows, and any new ones after."""
    rows, old = _changed_rows(fitted.catalogue.courses, courses), fitted.catalogue.curriculum
    if not len(rows):
        return replace(fitted, catalogue=Catalogue(courses, old))
    catalogue = Catalogue(courses, build_curriculum(courses))
    knowledge = fitted.knowledge.with_courses(rows, courses, catalogue.curriculum)
    sources = knowledge.sources(catalogue.curriculum)
    scorer = fitted.scorer.with_courses(rows, catalogue.ids, sources, _catalogue_links(fitted.summary.method, sources))
    summary = replace(fitted.summary, courses=len(courses))
    return replace(fitted, catalogue=catalogue, scorer=scorer, knowledge=knowledge, summary=summary)


def _catalogue_links(method: str, sources: CatalogueSources) -> Links | None:
    """The first stage of a method that reads only the catalogue."""
    if method in PUBLISHED_TEXT_METHODS:
        return sources.content.text.listed_neighbours
    return content_links(sources) if method == "content" else None


def _changed_rows(before: pl.DataFrame, after: pl.DataFrame) -> Ints:
    """The rows that are new, or differ in a field that bears on scores."""
    changed = np.arange(len(after)) >= len(before)
    for now in after.head(len(before)).drop(_UNSCORED):
        differs = now.ne_missing(before[now.name]) if now.name in before.columns else now.list.len() > 0
        changed[: len(before)] |= differs.to_numpy()
    return np.flatnonzero(changed).astype(np.int32)
