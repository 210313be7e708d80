"""What the log of lists costs one worker, when it is empty and when it holds 10 million impressions.

python benchmarks/list_log.py MODEL [--seconds 3] [--rounds 3] [--database URL]

Two services run on a copy of the model, during an experiment, and wrk loads them in turn. One is as released. The
other issues no list ids and notes no exposures. Give --database an empty database: the benchmark fills it.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from urllib.parse import quote

import httpx
import numpy as np
import psutil  # comes with Dask
from common import timed
from service import sampled_learners, serving, under_load
from sqlalchemy import insert, select

import coursewise
from coursewise.data.times import DAY
from coursewise.record.journal import Journal, open_journal
from coursewise.record.journal.list_ids import ListIds
from coursewise.record.journal.schema import lists

FILLED_LEARNERS, LISTS_EACH = 100_000, 10  # of ten courses
REPORTS = 20_000  # different ones, which is more than a round sends
_WITHOUT_LOGGING = """
from coursewise.cli import main
from coursewise.record.journal.list_ids import ListIds
from coursewise.service.list_log import ListLog
ListIds.issue = ListLog.expose = lambda *_: ""
main()
"""


def fill(journal: Journal, learners: list[str], courses: list[str]) -> None:
    """A weekly email to the learners that wrk asks about, and to many others. The database makes the copies."""
    everyone = [*learners, *(f"other-{number}" for number in range(FILLED_LEARNERS - len(learners)))]
    chosen = np.random.default_rng(0).choice(courses, (len(everyone), 10)).tolist()
    first = {"list_key": "0" * 15, "source": "batch", "happened": time.time()}
    with journal.writing(revising=False) as (connection, _):
        rows = [first | {"learner_id": one, "courses": own} for one, own in zip(everyone, chosen, strict=True)]
        connection.execute(insert(lists), rows)
        for week in range(1, LISTS_EACH):
            changed = {"list_key": lists.c.list_key + str(week), "happened": lists.c.happened - week * 7 * DAY}
            copies = select(*(changed.get(column.name, column) for column in lists.c))
            connection.execute(insert(lists).from_select(lists.c, copies.where(lists.c.list_key == first["list_key"])))


def reports(journal: Journal, learners: list[str], courses: list[str]) -> list[str]:
    """Requests for wrk, each of which says that the ten courses of a new list were seen."""
    ids, rng, made = ListIds(journal.salt), np.random.default_rng(0), []
    for learner, rows in zip(
        rng.choice(learners, REPORTS), rng.integers(len(courses), size=(REPORTS, 10)), strict=True
    ):
        shown = [courses[row] for row in rows]
        body = {"list_id": ids.issue(learner, shown, "recommendations"), "type": "impression", "courses": shown}
        made.append(f"/api/reports\t{json.dumps(body)}")
    return made


def loaded(client: httpx.Client, asking: list[str], seconds: float) -> dict[str, float]:
    """The service's CPU time includes what it writes afterwards, and depends less on the machine's other work."""
    server, started = psutil.Process(client.pid), time.perf_counter()
    before = sum(server.cpu_times()[:2])
    rate, _, p99, _, errors = under_load(client, asking, 4, lambda: time.sleep(seconds - 1))
    answered = rate * (time.perf_counter() - started)
    client.get("/api/totals").raise_for_status()  # waits for the writes
    return {"rate": rate, "p99": p99, "cpu": (sum(server.cpu_times()[:2]) - before) / answered, "errors": errors}


def show(name: str, runs: list[dict[str, float]]) -> None:
    rate, p99, cpu = (median(run[field] for run in runs) for field in ("rate", "p99", "cpu"))
    errors = sum(run["errors"] for run in runs)
    print(f"  {name:24} {rate:6.0f}/s  p99 {p99:5.1f} ms  {cpu * 1e6:5.0f} µs of CPU each  errors {errors}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--database")
    options = parser.parse_args()
    model, database = coursewise.load(options.model), options.database
    learners = sampled_learners(model)
    asking, courses = [f"/api/recommendations?learner={quote(one)}" for one in learners], model.catalogue.ids
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "model"
        model.save(folder)
        coursewise.Experiments(folder, database).start("same", [{"name": "a"}, {"name": "b"}])
        journal = stack.enter_context(closing(open_journal(folder, database)))
        logging = stack.enter_context(serving(folder, database))
        plain = stack.enter_context(serving(folder, database, [sys.executable, "-c", _WITHOUT_LOGGING]))
        for state in ("an empty log", "10 million impressions"):
            if state != "an empty log":
                fill(journal, learners, courses)
            print(f"With {state}:")
            # They take turns, so that a change in the machine's speed falls on both.
            runs = [loaded(one, asking, options.seconds) for _ in range(options.rounds) for one in (plain, logging)]
            show("lists, without logging", runs[::2])
            show("lists", runs[1::2])
            show("reports of ten courses", [loaded(logging, reports(journal, learners, courses), options.seconds)])
            print(f"  the admin page opens in {timed(lambda: logging.get('/admin').raise_for_status())[1]:.2f} s")
        if journal.embedded:
            print(f"An erasure rewrites the file in {timed(journal.scrub)[1]:.1f} s, and it holds", end=" ")
            print(f"{Path(journal.url.database).stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
