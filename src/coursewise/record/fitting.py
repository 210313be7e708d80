"""From a record to fitted arrays: by a fit, or by bringing earlier arrays up to date with changed courses."""

import logging
from collections.abc import Mapping
from dataclasses import replace

import polars as pl
import polars.selectors as cs

from coursewise.data.dataset import Dataset
from coursewise.progress import stage
from coursewise.recommender.arms import Experiment
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.changes import check_changes, with_catalogue
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.learners import index_learners
from coursewise.record.export import Export
from coursewise.record.record import Record

logger = logging.getLogger(__name__)


def fit_record(record: Record) -> tuple[Export, Fitted]:
    """The export comes back without erased learners, and with the settings that the fit searched for."""
    from coursewise.compiling import compiling_ahead
    from coursewise.settings import check_settings
    from coursewise.training.fitting import plan_job, run_job

    journal = record.journal
    exported = journal.without_erased(record.export.tables())
    export = record.export.with_tables(exported)
    data = Record(export, replace(journal, erased=frozenset())).tables()
    with compiling_ahead():
        fitted, settings = run_job(plan_job(data, check_settings(export.settings)))
    export = replace(export, settings=settings.model_dump())
    if added := journal.courses.keys() - set(export.courses["course_id"]):
        fitted = replace(fitted, added=tuple(sorted(added.intersection(fitted.catalogue.ids))))
    if journal.events:
        # The weights learn from events, but histories stay the export's, so that an event can still be undone.
        fitted = replace(with_learners(fitted, exported, settings.liked_from), erasures=len(journal.erased))
    return export, with_other_methods(Record(export, journal), fitted)


def with_course(record: Record, fitted: Fitted, course: Mapping[str, object]) -> tuple[Record, Fitted]:
    """With a course added to the export or changed in it, and no refit."""
    edited = record.journal.courses.get(str(course.get("course_id")), {})
    if overruled := (course.keys() & edited) - {"course_id"}:
        logger.warning(
            "The service has changed this course's %s too. In its folder, that change wins until it is discarded.",
            " and ".join(sorted(overruled)),
        )
    changes = check_changes([course])
    export = replace(record.export, courses=changes.applied_to(record.export.courses).sort("course_id"))
    return replace(record, export=export), with_catalogue(fitted, changes.applied_to(fitted.catalogue.courses))


def methods_lacking(experiment: Experiment | None, export: Export, fitted: Fitted) -> list[str]:
    """Those of the experiment's methods that have not been fitted."""
    needed = experiment.methods_beside(export.settings["method"]) if experiment else ()
    return [method for method in needed if method not in fitted.others]


def with_other_methods(record: Record, fitted: Fitted) -> Fitted:
    """With a fit of the record for each method that the running experiment lacks."""
    export, others = record.export, dict(fitted.others)
    for method in [] if export.log else methods_lacking(record.journal.experiment, export, fitted):
        settings, journal = export.settings | {"method": method}, replace(record.journal, experiment=None)
        with stage(f"Fitting {method} for the experiment"):
            others[method] = fit_record(Record(replace(export, settings=settings), journal))[1]
    return fitted if others.keys() == fitted.others.keys() else replace(fitted, others=others)


def with_learners(fitted: Fitted, data: Dataset, liked_from: float) -> Fitted:
    """The same weights, with the learners of `data`."""
    learners = index_learners(replace(data, courses=fitted.catalogue.courses), liked_from)
    return replace(fitted, learners=replace(learners, ordered=fitted.learners.ordered, now=fitted.learners.now))


def holds_erased(record: Record, fitted: Fitted) -> bool:
    """Whether the export names an erased learner, or the weights may have learnt from the events of one."""
    if not record.journal.erased:
        return False
    if fitted.erasures is not None and fitted.erasures < len(record.journal.erased):
        return True
    return record.names_erased()


def with_courses(fitted: Fitted, courses: pl.DataFrame, latest: Catalogue | None = None) -> Fitted:
    """For these courses, in any order. A fitted course that is not among them is hidden until the next fit."""
    fitted = fitted.with_others(lambda other: with_courses(other, courses, latest))
    known = fitted.catalogue.courses
    if courses.equals(known):
        return fitted
    gone = known.join(courses, on="course_id", how="anti").select("course_id", "title", hidden=True)
    # An attribute that only a discarded change brought stays, empty.
    rows = pl.concat([known.clear(), courses, gone], how="diagonal")
    rows = rows.with_columns(cs.string().fill_null(""), cs.list().fill_null([]))
    ids = pl.concat([known["course_id"], courses["course_id"]]).unique(maintain_order=True)
    return with_catalogue(fitted, ids.to_frame().join(rows, on="course_id", maintain_order="left"), latest)
