"""Prometheus metrics. A label is a route's pattern or a status, never anything that a caller wrote."""

import os

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector

from coursewise.service.live import Live

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # where several workers add up their counts

_COUNTS = CollectorRegistry()
REQUEST_SECONDS = Histogram(
    "coursewise_request_seconds",
    "Time to answer a request.",
    ["route", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5),
    registry=_COUNTS,
)
EVENTS = Counter("coursewise_events", "Events received.", ["result"], registry=_COUNTS)


class _Gauges:
    def __init__(self, live: Live) -> None:
        self._live = live

    def collect(self) -> list[Metric]:
        live, refit = self._live, self._live.scheduler.last()
        info, erasures = live.snapshot.info, len(live.snapshot.changes.erased)
        gauges = [
            ("database_up", "1 while the database answers and takes writes.", live.database_up and live.writable),
            ("erasures_pending", "Erased learners who are still in the files.", max(erasures - info.erasures, 0)),
            ("model_fitted_timestamp_seconds", "When the serving model was fitted.", info.fitted),
            ("model_held_back", "1 while the folder holds a model that was refused.", live.held_back is not None),
            ("refit_failed", "1 if the last refit failed.", refit is not None and refit.state == "failed"),
        ]
        return [GaugeMetricFamily(f"coursewise_{name}", meaning, float(value)) for name, meaning, value in gauges]


def exposition(live: Live) -> bytes:
    counts = MultiProcessCollector(None) if SHARED_FOLDER in os.environ else _COUNTS  # type: ignore[no-untyped-call]
    return generate_latest(counts) + generate_latest(_Gauges(live))
