"""Add and change courses in a fitted model, any number at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.outline import count_dependants
from coursewise.curriculum.programmes import compile_programmes
from coursewise.curriculum.update import update_curriculum
from coursewise.data.arrays import Ints
from coursewise.data.dataset import attributes_of, details_of
from coursewise.data.histories import places_in
from coursewise.data.links import Links
from coursewise.ranking.next_steps import content_links
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.fitted import PUBLISHED_TEXT_METHODS, Fitted
from coursewise.requirements.incremental import changed_rows
from coursewise.signals.base import CatalogueSources

_UNSCORED = ("hidden", "available_until", "url")


@dataclass(frozen=True)
class CourseChanges:
    """Checked changes, in order."""

    versions: pl.DataFrame  # a whole course for each, in which the fields not given are blank
    given: list[set[str]]  # the columns that each one sets

    def applied_to(self, courses: pl.DataFrame) -> pl.DataFrame:
        """Known courses keep their rows, and new ones are appended in order."""
        details = details_of(courses)
        versions = self.versions.with_columns(pl.col(name).list.join("|") for name in details if name in self.versions)
        table = pl.concat([courses, versions], how="diagonal").with_columns(pl.col(details).fill_null(""))
        if not (is_first := table["course_id"].is_first_distinct()).all():
            table = self._merged(table, is_first.arg_true().to_numpy())
        return table.with_columns(pl.col(attributes_of(table)).fill_null([])).rechunk()

    def _merged(self, table: pl.DataFrame, firsts: NDArray[np.uint32]) -> pl.DataFrame:
        """`table` ends in the versions. Each course keeps its first row, with the cells that later ones give."""
        ids, known = table["course_id"], len(table) - len(self.versions)
        rows = places_in(ids[known:], ids[firsts]).tolist()
        sources = {name: firsts.copy() for name in table.columns}  # the row of `table` that gives each cell
        for version, (row, names) in enumerate(zip(rows, self.given, strict=True), known):
            for name in names:
                sources[name][row] = version
        return pl.DataFrame([table[name][source] for name, source in sources.items()])


def changed_courses(courses: pl.DataFrame, changes: Sequence[Mapping[str, object]]) -> pl.DataFrame:
    """`courses` with each change checked and applied in turn. Only the fields given change."""
    return check_changes(changes).applied_to(courses) if changes else courses


def check_changes(changes: Sequence[Mapping[str, object]]) -> CourseChanges:
    """As `read` would check them. Those with the same fields, of the same types, are checked in one pass."""
    from coursewise.ingest import check_courses
    from coursewise.ingest.headers import snake_case

    alike = defaultdict(list)
    for place, change in enumerate(changes):
        form = frozenset((name, type(value)) for name, value in change.items())
        # `read` decides for a whole column whether "state" is a status or a place.
        alike[form, str(change.get("state"))].append(place)
    batches, given = [], []
    for places in alike.values():
        names = list(changes[places[0]])
        batch = check_courses({name: [changes[place][name] for place in places] for name in names})
        # A field that is no column, such as "published" or "status", was read into `hidden`.
        columns = {name if name in batch.columns else "hidden" for name in map(snake_case, names)}
        given += [columns | {"translations"} if translated else columns for translated in batch["translations"]]
        batches.append(batch)
    order = np.argsort(np.concatenate(list(alike.values())))
    return CourseChanges(pl.concat(batches, how="diagonal")[order], [given[at] for at in order])


def with_catalogue(fitted: Fitted, courses: pl.DataFrame, latest: Catalogue | None = None) -> Fitted:
    """The fitted arrays for `courses`, which holds the model's own courses in their rows, and any new ones after.

    `latest` is a catalogue that already has most of the changes. It only spares compiling their rules again.
    """
    rows, old = _changed_rows(fitted.catalogue.courses, courses), fitted.catalogue
    fitted = replace(fitted, programmes=compile_programmes(fitted.programmes.table, courses))
    if not len(rows):
        outline = replace(old.outline, dependants=count_dependants(courses, old.curriculum))  # hidden ones do not count
        return replace(fitted, catalogue=replace(old, courses=courses, outline=outline))
    catalogue = Catalogue.of(courses, _curriculum_of(courses, old, rows, latest))
    knowledge = fitted.knowledge.with_courses(rows, courses, catalogue.curriculum)
    sources = knowledge.sources(catalogue.curriculum)
    links = _catalogue_links(fitted.summary.method, sources, catalogue)
    scorer = fitted.scorer.with_courses(rows, catalogue.ids, sources, links)
    summary, added = replace(fitted.summary, courses=len(courses)), (*fitted.added, *catalogue.ids[len(old.ids) :])
    return replace(fitted, catalogue=catalogue, scorer=scorer, knowledge=knowledge, summary=summary, added=added)


def _curriculum_of(courses: pl.DataFrame, old: Catalogue, rows: Ints, latest: Catalogue | None) -> Curriculum:
    has_changes = latest is not None and latest.curriculum is not old.curriculum
    if latest and has_changes and courses["course_id"].head(len(latest.ids)).equals(latest.courses["course_id"]):
        old, rows = latest, _changed_rows(latest.courses, courses)
    return update_curriculum(old.curriculum, old.courses, courses, rows)


def _catalogue_links(method: str, sources: CatalogueSources, catalogue: Catalogue) -> Links | None:
    """The first stage of a method that reads only the catalogue."""
    if method in PUBLISHED_TEXT_METHODS:
        return sources.content.text.listed_neighbours
    return content_links(sources, catalogue.curriculum, catalogue.outline) if method == "content" else None


def _changed_rows(before: pl.DataFrame, after: pl.DataFrame) -> Ints:
    """The rows that are new, or differ in a field that bears on scores."""
    gained = (pl.lit([], after[name].dtype).alias(name) for name in after.columns if name not in before.columns)
    scored = [name for name in after.columns if name not in _UNSCORED]
    return changed_rows(before.with_columns(gained).select(scored), after.select(scored))
