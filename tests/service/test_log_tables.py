"""The log's tables: batches, exposures, pruning, and their way through migrations and moves."""

import time
from contextlib import closing

import pytest
import sqlalchemy
from alembic import command
from alembic.config import Config

from coursewise.data.times import DAY
from coursewise.record.events import Event
from coursewise.record.journal import Journal
from coursewise.record.journal.connecting import VERSION_TABLE, checked_url
from coursewise.record.journal.impressions import Exposure, Report, add_exposures, add_reports
from coursewise.record.journal.list_ids import ListIds
from coursewise.record.journal.retention import periods_of, prune_some, set_periods
from coursewise.record.journal.schema import exposures
from coursewise.record.journal.totals import read_totals
from coursewise.record.record import digest


@pytest.fixture
def journal(database):
    with closing(Journal(checked_url(database))) as opened:
        yield opened


def click(journal, learner, course, days_ago=0, experiment=None):
    ids = ListIds(journal.salt)
    listed = ids.open(ids.issue(learner, [course], "recommendations", experiment))
    with journal.writing(revising=False) as (connection, _):
        add_reports(journal, connection, [Report(listed, learner, "click", course, time.time() - days_ago * DAY)])


def sizes(journal, learner):
    return {name: len(rows) for name, rows in journal.rows_of(learner).items() if rows}


def test_pruning_spares_what_an_experiment_needs_until_it_is_deleted(journal):
    add_exposures(journal, [Exposure("in", "trial", "control", 1.0), Exposure("in", "trial", "other", 2.0)])
    click(journal, "in", "A", days_ago=91, experiment="trial")
    click(journal, "in", "B", days_ago=91)
    click(journal, "out", "A", days_ago=91, experiment="trial")
    click(journal, "out", "B", days_ago=89)
    assert prune_some(journal)
    assert not prune_some(journal)
    assert sizes(journal, "in") == {"actions": 1, "exposures": 1}
    assert sizes(journal, "out") == {"actions": 1, "lists": 1}
    assert journal.rows_of("in")["exposures"][0]["arm"] == "control"
    with journal.writing() as (connection, _):
        connection.execute(sqlalchemy.delete(exposures))
    assert prune_some(journal)
    assert sizes(journal, "in") == {}


def test_the_log_its_periods_and_its_ids_move_to_another_database(journal, tmp_path):
    with closing(Journal(checked_url(f"sqlite:///{tmp_path / 'earlier.db'}"))) as earlier:
        set_periods(earlier, 30, 7)
        click(earlier, "学员", "课 1")
        assert journal.is_empty()
        assert not earlier.is_empty()
        journal.copy_from(earlier)
        assert journal.rows_of("学员") == earlier.rows_of("学员")
        assert (periods_of(journal), journal.exposure()) == ((30, 7), {"课 1": (1, 1, 0)})
        assert ListIds(journal.salt).open(ListIds(earlier.salt).issue("学员", [], "batch")).learner == "学员"


@pytest.mark.parametrize("version", ["0001", "0002"])
def test_an_earlier_database_is_read_and_then_migrated_with_nothing_lost(database, version):
    engine = sqlalchemy.create_engine(checked_url(database), poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
        config.set_main_option("script_location", "coursewise.record.journal:migrations")
        command.upgrade(config, version)
        salt = connection.exec_driver_sql("UPDATE coursewise_state SET revision = 2 RETURNING salt").scalar_one()
        for statement in (
            "events (learner_id, event_id, course_id, kind, happened, received) VALUES ('L7', '1', 'A', 'enrol', 1, 2)",
            """courses VALUES ('A', '{"hidden": true}', 1)""",
            f"erasures VALUES ('{digest(salt, 'L9')}', 2)",
        ):
            connection.exec_driver_sql(f"INSERT INTO coursewise_{statement}")
    for writable in (False, True):
        with closing(Journal(checked_url(database), writable)) as journal, journal.reading() as connection:
            entries = journal.entries()
            assert entries.events == {"L7": [Event("L7", "1", "A", "enrol", None, 1, 2)]}
            assert (entries.salt, entries.revision, entries.courses) == (salt, 2, {"A": {"hidden": True}})
            assert entries.is_erased("L9")
            assert read_totals(connection).is_empty()
    with closing(Journal(checked_url(database))) as journal:
        click(journal, "L7", "B")
        assert (sizes(journal, "L7"), periods_of(journal)) == ({"events": 1, "lists": 1, "actions": 1}, (90, 14))
