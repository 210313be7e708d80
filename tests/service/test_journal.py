import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from coursewise.errors import InputError
from coursewise.record.events import Event
from coursewise.record.journal import Journal, OutageError
from coursewise.record.journal.connecting import VERSION_TABLE, checked_url
from coursewise.record.journal.schema import metadata
from coursewise.record.record import digest


@pytest.fixture
def store(database):
    with closing(Journal(checked_url(database))) as opened:
        yield opened


@contextmanager
def connected(database):
    engine = sqlalchemy.create_engine(
        checked_url(database), isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool
    )
    with engine.connect() as connection:
        yield connection


def all_events(journal):
    return [event for own in journal.entries().events.values() for event in own]


def event(learner, event_id, happened=1.0):
    return Event(learner, event_id, "课 1", "rate", 4.5, happened, 9.0)


def test_the_migrations_give_todays_schema(store, database):
    with connected(database) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


@pytest.mark.parametrize("writable", [False, True])
def test_a_database_from_the_first_version_opens_whole(tmp_path, writable):
    copy = shutil.copy(Path(__file__).with_name("released") / "version-1.db", tmp_path)
    with closing(Journal(checked_url(f"sqlite:///{copy}"), writable)) as store:
        assert all_events(store) == [
            Event("L7", "1", "CS 101", "enrol", None, 1_750_000_000, 1_750_000_001),
            Event("学员/8", "2", "AI 115", "rate", 4.5, 1_750_000_002, 1_750_000_003),
        ]
        changes = store.changes()
        assert changes.courses["BEE 1"] == {"title": "养蜂", "category": ["Farming"], "hidden": True}
        assert changes.erased == {digest(store.salt, "L9")}
        assert not writable or store.add_events([event("L7", "1"), event("L7", "3"), event("L9", "4")]) == (1, 1)


def test_a_database_from_a_later_version_is_refused(store, database):
    with connected(database) as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(InputError, match="newer Coursewise"):
        Journal(checked_url(database))


def test_events_come_back_in_order_and_once(store):
    late, early = event("学员", "a", happened=2.0), event("学员", "b")
    assert store.add_events([late, early, late, event("other", "a")]) == (3, 0)
    assert store.look_up("学员") == (0, [early, late])
    assert store.look_up("nobody") == store.look_up(None) == (0, [])
    assert store.add_events([]) == (0, 0)


def test_racing_writers_store_each_event_once_and_none_of_an_erased_learner(store, database):
    def write(number):
        writer = (store, other)[number % 2]
        if number == 20:
            writer.erase("erased")
        writer.change_course("C", {f"field_{number}": number})
        writer.add_events([event("kept", str(number // 4)), event("erased", str(number))])

    with closing(Journal(checked_url(database))) as other, ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(40)))
    assert [one.learner_id for one in all_events(store)] == ["kept"] * 10
    assert len(store.changes().courses["C"]) == 40


def test_changes_are_caught_up_with_from_any_revision(store):
    store.erase("a")
    earlier = store.changes()
    store.erase("b")
    store.erase("b")
    store.change_course("C", {"hidden": True})
    assert store.changes(earlier) == store.changes()
    assert store.changes().erased == {digest(store.salt, "a"), digest(store.salt, "b")}


@pytest.mark.parametrize("url", ["events.db", "mysql://localhost/db", "sqlite://"])
def test_other_databases_are_refused(url):
    with pytest.raises(InputError, match="sqlite:///"):
        checked_url(url)


def test_a_database_that_cannot_be_opened_says_so(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database" * 100)
    with pytest.raises(OutageError, match="cannot be opened"):
        Journal(checked_url(f"sqlite:///{tmp_path / 'notes.txt'}"))


def rides_out(client, outage):
    client.delete("/api/learner?learner=L8")
    starters = client.ids(learner="L8")
    with outage:
        writing = client.post("/api/events", json={"learner": "new", "course": "CS 101", "type": "enrol"})
        assert (writing.status_code, writing.headers["retry-after"]) == (503, "5")
        assert client.put("/api/course", json={"course_id": "CS 101", "hidden": True}).status_code == 503
        assert client.delete("/api/learner?learner=L7").status_code == client.post("/api/refit").status_code == 503
        assert client.ask(learner="L7")["stale"]
        assert client.ids(learner="L8") == starters
        assert client.get("/health").json()["status"] == "degraded"
        assert "cannot be reached" in client.get("/admin").text
    client.tell("new", "CS 101", "enrol")
    assert client.ids(learner="new", only=["CS 101"]) == []
    assert client.get("/health").json()["status"] == "ok"


def test_a_failing_database_refuses_writes_and_the_service_recovers(start, database):
    @contextmanager
    def outage():
        with connected(database) as connection:
            connection.exec_driver_sql("ALTER TABLE coursewise_state RENAME TO away")
            yield
            connection.exec_driver_sql("ALTER TABLE away RENAME TO coursewise_state")

    rides_out(start(database=database), outage())


@pytest.mark.extra
def test_the_same_when_postgres_drops_and_refuses_connections(start, postgres, postgres_server):
    name, run = checked_url(postgres).database, postgres_server.exec_driver_sql

    @contextmanager
    def outage():
        run(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        run(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'")
        yield
        run(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")

    rides_out(start(database=postgres), outage())


@pytest.mark.extra
def test_a_database_that_hangs_holds_up_no_request_for_long(start, postgres):
    client = start(database=postgres)
    with connected(postgres) as connection:
        connection.exec_driver_sql("BEGIN; LOCK TABLE coursewise_state")
        assert client.ask(learner="L7")["stale"]
        assert client.delete("/api/learner?learner=L7").status_code == 503
        connection.exec_driver_sql("COMMIT")
    assert not client.ask(learner="L7")["stale"]
