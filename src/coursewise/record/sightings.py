"""When each enrolment and completion happened, as far as events and exports tell."""

import polars as pl

from coursewise.data.dataset import PAIR_SCHEMA
from coursewise.data.states import State
from coursewise.data.times import end_of, seconds_of
from coursewise.record.export import Export

_PAIR = PAIR_SCHEMA.names()
_ENROLLED = [State.IN_PROGRESS, State.PASSED, State.FAILED, State.DROPPED]


def sightings_in(export: Export, before: Export, learners: pl.Series) -> pl.DataFrame:
    """These learners' enrolments and completions that are in `export` and were not in the one `before` it.

    Each has a `kind`, and the `earliest` and `latest` time at which it can have happened.
    """
    now, earlier = (
        one.tables().enrolments.filter(pl.col("learner_id").is_in(learners.implode()), pl.col("state").is_in(_ENROLLED))
        for one in (export, before)
    )
    rows = now.join(earlier.select(*_PAIR, was="state"), on=_PAIR, how="left")
    is_new, has_passed = pl.col("was").is_null(), pl.col("state") == State.PASSED
    # A row that was there already is dated by its enrolment, which does not say when it was passed.
    passed_at = pl.coalesce("state_at", pl.when(is_new).then("timestamp"))
    found = pl.concat(
        [
            rows.filter(is_new).select(*_PAIR, kind=pl.lit("enrol"), at="timestamp"),
            rows.filter(has_passed, pl.col("was").ne_missing(State.PASSED)).select(
                *_PAIR, kind=pl.lit("complete"), at=passed_at
            ),
        ]
    )
    seconds, arrived = seconds_of(pl.col("at")), export.times.arrived
    stated = pl.when(seconds <= arrived).then(seconds)  # a later date is that of a term, and not of the registration
    earliest, latest = stated.fill_null(before.times.arrived), pl.min_horizontal(end_of(stated), arrived)
    return found.select(*_PAIR, "kind", earliest=earliest, latest=latest)
