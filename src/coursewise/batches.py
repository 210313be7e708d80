"""Lists that are sent to many learners, as by a weekly email. What is sent is logged, so that the next can differ."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Self, Unpack

import polars as pl

from coursewise.data.times import DAY
from coursewise.errors import InputError
from coursewise.explain.wording import Language
from coursewise.model import Model, load
from coursewise.recommender.described import described
from coursewise.recommender.rules import Rules
from coursewise.record.journal import Journal, open_journal
from coursewise.record.journal.entering import enter
from coursewise.record.journal.impressions import Sent, has_log, record_sent, sent_since
from coursewise.record.journal.list_ids import ListIds
from coursewise.record.journal.locating import existing_journal
from coursewise.record.journal.retention import periods_of, prune_some
from coursewise.record.model_store import ModelStore
from coursewise.record.ranking import recommend_many

LONGEST_SENT = 100  # courses in one list


@dataclass(frozen=True)
class Batch:
    """Lists that are ranked, and do not count as sent until `record` is called."""

    model: Model
    learners: pl.Series
    lists: pl.DataFrame  # as `recommend_many` gives them
    journal: Journal | None  # None in a dry run

    @classmethod
    def of(
        cls,
        model: Model,
        journal: Journal | None,
        learners: pl.Series,
        k: int,
        rotate_days: int,
        dry_run: bool,
        began: float,
        **asked: Any,
    ) -> Self:
        """The `learners`' lists, without what was sent in the `rotate_days` before the batch `began`."""
        if isinstance(k, Integral) and k > LONGEST_SENT:
            raise InputError(f"A list that is sent holds at most {LONGEST_SENT} courses.")
        learners = learners.filter(~learners.is_in(model.record.journal.erased_among(learners)))
        ranked, sent = learners, _sent_before(journal, began, rotate_days, learners)
        if asked.get("programme_only") and not asked.get("programme") and model.fitted.learners.due_dates:
            # The others get no list, and a page that holds only them is no mistake.
            ranked = pl.Series([one for one in learners if model.programmes_of(one)], dtype=pl.String)
        lists = recommend_many(model.roster, ranked.alias("learner_id"), k, sent=sent, **asked)
        return cls(model, learners, lists, None if dry_run else journal)

    @cached_property
    def sent(self) -> list[Sent]:
        """Each list that holds a course, with its id; none in a dry run."""
        if self.journal is None:
            return []
        ids, tag = ListIds(self.journal.salt), self.model.experiment.tag if self.model.experiment else None
        lists = self.lists.group_by("learner_id", maintain_order=True).agg("course_id").iter_rows()
        return [Sent(learner, ids.issue(learner, courses, "batch", tag), courses, tag) for learner, courses in lists]

    def rows(self, attributes: bool, course_url: str, service_url: str) -> pl.DataFrame:
        ids = pl.DataFrame([one[:2] for one in self.sent], dict.fromkeys(("learner_id", "list_id"), str), orient="row")
        rows = self.lists.join(ids, on="learner_id", how="left", maintain_order="left")
        return described(rows, self.model.catalogue, attributes, course_url, service_url)

    def enter(self) -> None:
        """Before any list goes out, or the enrolments that the first emails bring would be missed in their arm."""
        if self.journal is not None:
            enter(self.journal, self.model.roster, self.learners)

    def record(self) -> None:
        if self.journal is not None:
            record_sent(self.journal, self.sent)


@contextmanager
def open_batch(
    folder: str | os.PathLike[str],
    learners: Iterable[str] | None = None,
    k: int = 10,
    *,
    rotate_days: int = 0,
    dry_run: bool = False,
    interests: str = "",
    reasons: bool = True,
    attributes: bool = True,
    language: Language | None = None,
    course_url: str = "",
    service_url: str = "",
    database: str | None = None,
    **rules: Unpack[Rules],
) -> Iterator[pl.DataFrame]:
    """For a `with` block: a row for each learner and course. The rows count as sent if the block ends without an error.

    Args:
        folder: The folder of a saved model. Its journal keeps what was sent, and is made if there is none.
        learners: Their ids. By default, everyone. Those who were erased are left out.
        rotate_days: Leave out what each learner was sent today and on this many days before, in UTC; 0 for nothing.
        dry_run: Store nothing. The column `list_id` is then empty.
        attributes: Add a column for each attribute of the courses.
        course_url: For courses with no url of their own, as in "https://example.edu/{course_id}".
        service_url: Where the folder is served. It adds `tracked_url`, which counts a click on its way to the course.
        database: As for `load`.
        k, interests, reasons, language, rules: As for `Model.recommend_many`.
    """
    model, asked = load(folder, database), {"interests": interests, "reasons": reasons, "language": language, **rules}
    with ExitStack() as stack:
        if journal := (existing_journal if dry_run else open_journal)(Path(folder), database):
            stack.enter_context(closing(journal))
        if journal and model.experiment and not dry_run:  # so that what a new export holds counts as before this batch
            ModelStore(Path(folder)).take_up(journal)
        ids = model.roster.recipients(learners)
        if learners is not None:
            model.roster.warn_of_new(ids)
        batch = Batch.of(model, journal, ids, k, rotate_days, dry_run, time.time(), **asked)
        rows = batch.rows(attributes, course_url, service_url)
        batch.enter()
        yield rows
        batch.record()
        while journal and not dry_run and prune_some(journal):  # no service may be running to do it
            pass


def _sent_before(journal: Journal | None, moment: float, days: int, learners: pl.Series) -> pl.DataFrame | None:
    """It counts whole days, so that a weekly job leaves out last week's batch even if it runs a minute late."""
    if not isinstance(days, Integral) or days < 0:
        raise InputError(f"Rotation takes a whole number of days, not {days!r}.")
    if not days or journal is None or not has_log(journal):
        return None
    if days > (kept := periods_of(journal).keep_days):
        raise InputError(f"What was sent is kept for {kept} days, not for {days}. To change that: serve --keep-days.")
    return sent_since(journal, (moment // DAY - days) * DAY, moment, learners)
