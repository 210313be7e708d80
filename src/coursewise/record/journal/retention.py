"""How long the log of lists is kept, and how long a list can earn credit. The database holds both, so all agree."""

import time
from typing import NamedTuple

from sqlalchemy import bindparam, delete, exists, select, update

from coursewise.data.times import DAY
from coursewise.errors import InputError
from coursewise.record.journal.journal import Journal
from coursewise.record.journal.schema import actions, exposures, lists, state

_PRUNED_AT_ONCE = 500  # rows of each table
_IN_EXPERIMENT = exists().where(
    exposures.c.learner_id == actions.c.learner_id, exposures.c.experiment == actions.c.experiment
)


class Periods(NamedTuple):
    keep_days: int
    credit_days: int

    def oldest_kept(self) -> float:
        return time.time() - self.keep_days * DAY


def periods_of(journal: Journal) -> Periods:
    with journal.reading() as connection:
        return Periods._make(connection.execute(select(state.c.keep_days, state.c.credit_days)).one())


def set_periods(journal: Journal, keep_days: int | None, credit_days: int | None) -> Periods:
    """None leaves a period as it is."""
    before = periods_of(journal)
    periods = Periods(keep_days or before.keep_days, credit_days or before.credit_days)
    if periods.credit_days > periods.keep_days:
        raise InputError(
            f"A list cannot earn credit for {periods.credit_days} days if it is kept for {periods.keep_days}. "
            "Lower --credit-days or raise --keep-days."
        )
    if periods != before:
        with journal.writing(revising=False) as (connection, _):
            connection.execute(update(state).values(periods._asdict()))
    return periods


def prune_some(journal: Journal) -> bool:
    """Delete a few rows that are past their time, and say whether there were any. Call it until there are none.

    A click or a credit stays for as long as its learner's exposure to the experiment does.
    """
    oldest, found = periods_of(journal).oldest_kept(), False
    for table, conditions in ((lists, ()), (actions, (~_IN_EXPERIMENT,))):
        # Found before the write begins, so that no writer waits for the search.
        query = select(*table.primary_key).where(table.c.happened < oldest, *conditions).limit(_PRUNED_AT_ONCE)
        with journal.reading() as connection:
            keys = [row._asdict() for row in connection.execute(query)]
        if keys:
            found, each = True, (column == bindparam(column.name) for column in table.primary_key)
            with journal.writing(revising=False) as (connection, _):
                connection.execute(delete(table).where(*each), keys)
    return found
