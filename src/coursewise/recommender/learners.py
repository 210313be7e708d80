"""The learners that a model knows."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from coursewise.data.aliases import spelling
from coursewise.data.arrays import Bytes, Doubles, Floats, Ints
from coursewise.data.dataset import ENROLMENT_ORDER, ENROLMENT_SCHEMA, Dataset
from coursewise.data.histories import Histories, index_enrolments
from coursewise.data.ids import clean_id
from coursewise.data.report import MOODLE_UPLOAD
from coursewise.data.states import MEANINGS, STATE_TYPE, State, stay_below
from coursewise.data.times import seconds_of

_STATES = list(State)


@dataclass(frozen=True)
class Reported:
    """For each entry of the histories, what its row in the export says. Events are settled against it."""

    states: Bytes  # before a low rating has changed them
    ratings: Floats  # NaN where unknown, as is the next
    state_at: Doubles  # in seconds since 1970


@dataclass(frozen=True)
class Learners:
    ids: pl.Series  # sorted
    histories: Histories
    reported: Reported
    liked_from: float  # a lower rating is a dislike
    lower_case: bool  # whether the reader put ids in lower case
    programmes: pl.DataFrame  # a `Dataset`'s learner_programmes; it may name learners who have no history
    ordered: bool = True  # whether the log has an order; if not, none is assumed of a request either
    now: float | None = None  # the day on which the log ends, if it has times

    @cached_property
    def due_dates(self) -> dict[str, dict[str, date | None]]:
        """Each learner's programmes, and when they are due."""
        due_dates: dict[str, dict[str, date | None]] = {}
        for learner, programme, due in self.programmes.iter_rows():
            due_dates.setdefault(learner, {})[programme] = due
        return due_dates

    @cached_property
    def by_mailbox(self) -> dict[str, set[str]]:
        """The ids that are e-mail addresses, each under its hash, as an `email` alias is spelt."""
        found: dict[str, set[str]] = {}
        for learner in self.ids.filter(self.ids.str.contains("@", literal=True)):
            found.setdefault(spelling("email", learner), set()).add(learner)
        return found

    def rows_of(self, ids: pl.Series) -> Ints:
        """-1 for a learner that is not known."""
        return rows_among(self.ids, ids)

    def row_of(self, learner: str) -> int:
        """As `rows_of`, without its cost for a single id."""
        place = bisect_left(range(len(self.ids)), learner, key=self.ids.item)
        return place if place < len(self.ids) and self.ids.item(place) == learner else -1

    def spelling(self, typed: object) -> str:
        """The id as the reader would have stored it. The reader drops the ".0" of a column that pandas wrote."""
        learner = clean_id(typed).lower() if self.lower_case else clean_id(typed)
        whole = learner.removesuffix(".0")
        return (
            whole
            if whole != learner and whole.isdigit() and self.row_of(learner) < 0 <= self.row_of(whole)
            else learner
        )

    def spellings(self, typed: pl.Series) -> pl.Series:
        """As `spelling`, which is needed only for the ids that are not known as they stand."""
        unknown = np.flatnonzero(self.rows_of(typed) < 0)
        return (
            typed.clone().scatter(unknown, list(map(self.spelling, typed.gather(unknown)))) if len(unknown) else typed
        )

    def history(self, learner: str | None) -> Histories:
        """One learner's history; empty for None, or for a learner that is not known."""
        row = -1 if learner is None else self.row_of(learner)
        return self.histories.between(row, row + 1) if row >= 0 else self._no_history

    @cached_property
    def _no_history(self) -> Histories:
        return self.histories.select(np.array([-1]))

    def with_histories(self, changed: Mapping[str, Histories]) -> tuple[pl.Series, Histories]:
        """Everyone's id and history, with these in place of their own. Those with an empty one are left out."""
        if not changed:
            return self.ids, self.histories
        joined = Histories.joined([self.histories, *changed.values()])
        ids = pl.concat([self.ids, pl.Series(list(changed), dtype=pl.String)])
        kept = np.flatnonzero(ids.is_last_distinct().to_numpy() & (joined.lengths > 0))
        kept = kept[ids.gather(kept).arg_sort().to_numpy()]
        return ids.gather(kept), joined.select(kept)


def index_learners(data: Dataset, liked_from: float) -> Learners:
    """The learners and staff of `data`."""
    rows = _with_staff(data)
    states = rows["state"].to_physical().cast(pl.UInt8)
    state_at = rows.select(seconds_of(pl.coalesce("state_at", "timestamp")).fill_null(np.nan)).to_series()
    reported = Reported(states.to_numpy(), rows["rating"].to_numpy(), state_at.to_numpy())
    ids, histories = index_enrolments(rows, data.courses["course_id"], liked_from)
    lower_case = data.report.layout == MOODLE_UPLOAD and ids.equals(ids.str.to_lowercase())
    liked_from = -np.inf if stay_below(rows["rating"], liked_from) else liked_from
    return Learners(ids, histories, reported, liked_from, lower_case, data.learner_programmes)


def rows_among(ids: pl.Series, wanted: pl.Series) -> Ints:
    """The place of each of the `wanted` among the sorted `ids`; -1 for one that is not there."""
    if ids.is_empty():
        return np.full(len(wanted), -1, np.int32)
    places = ids.search_sorted(wanted).clip(upper_bound=len(ids) - 1)
    return np.where((ids.gather(places) == wanted).fill_null(False).to_numpy(), places.to_numpy().astype(np.int32), -1)


def states_in(history: Histories, course_ids: list[str]) -> dict[str, State]:
    """One learner's courses and states, oldest first."""
    entries = zip(history.courses.tolist(), history.states.tolist(), strict=True)
    return {course_ids[row]: _STATES[code] for row, code in entries}


def _with_staff(data: Dataset) -> pl.DataFrame:
    """The enrolments, with a row for each course that someone teaches, so that it is never offered to them."""
    if data.staff.is_empty():
        return data.enrolments
    pair = ["learner_id", "course_id"]
    teaching = data.staff.join(data.enrolments, on=pair, how="anti").with_columns(
        state=pl.lit(State.TEACHING, STATE_TYPE)
    )
    # A teacher who once took the course keeps any credit for it.
    also_enrolled = pl.struct(pair).is_in(data.staff.to_struct().implode())
    open_again = pl.col("state").is_in([state for state, meaning in MEANINGS.items() if not meaning.closes])
    state = pl.when(also_enrolled & open_again).then(pl.lit(State.TEACHING, STATE_TYPE)).otherwise("state")
    rows = pl.concat([data.enrolments.with_columns(state=state), teaching], how="diagonal")
    return rows.select(ENROLMENT_SCHEMA.names()).sort(ENROLMENT_ORDER)
