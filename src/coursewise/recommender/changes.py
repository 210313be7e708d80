"""Add or change one course in a fitted model."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from coursewise.recommender.fitted import Fitted

_UNSCORED = ("hidden", "available_until", "url")


def with_course(fitted: Fitted, fields: Mapping[str, object]) -> Fitted:
    """Fields that are not given keep the values that a known course has."""
    from coursewise.ingest import check_course

    old = fitted.catalogue
    course = check_course(fields)
    row = old.rows.get(course["course_id"].item())
    if row is not None:
        course = _laid_over(old.courses[row], course, fields)
    catalogue, place = old.with_course(course)
    knowledge, scorer = fitted.knowledge, fitted.scorer
    if row is None or not catalogue.courses[row].drop(_UNSCORED).equals(old.courses[row].drop(_UNSCORED)):
        knowledge = knowledge.with_course(place, catalogue.courses, catalogue.curriculum)
        scorer = scorer.with_course(place, knowledge.content)
    summary = replace(fitted.summary, courses=len(catalogue.courses))
    return replace(fitted, catalogue=catalogue, scorer=scorer, knowledge=knowledge, summary=summary)


def _laid_over(known: pl.DataFrame, changed: pl.DataFrame, fields: Mapping[str, object]) -> pl.DataFrame:
    from coursewise.ingest.headers import snake_case

    names = {"hidden" if name in ("visible", "status") else name for name in map(snake_case, fields)}
    given = [column for column in changed.iter_columns() if column.name in names]
    cleared = [pl.Series(name, [[]], known[name].dtype) for name in names if name in known and name not in changed]
    return known.with_columns(*given, *cleared)
