"""Prometheus metrics. Every label comes from a fixed set, never from a caller's text."""

import hashlib
import multiprocessing
import os
import tempfile
from functools import cache
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest, values
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead

from app.api.visit import Visit

SECONDS = (0.00025, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 600)
_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"


def shared_folder() -> Path:
    """Where the workers of one server keep their counts. All inherit its secret `authkey`."""
    memory = Path("/dev/shm")  # counts are mapped files, which a full disk would break
    parent = memory if os.access(memory, os.W_OK) else Path(tempfile.gettempdir())
    name = hashlib.sha256(multiprocessing.current_process().authkey).hexdigest()[:24]
    return parent / f"giveortake-metrics-{name}"


class Metrics:
    def __init__(self) -> None:
        self._is_shared = multiprocessing.parent_process() is not None
        self._registry = own = CollectorRegistry()
        if self._is_shared:
            self._registry = _share()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"giveortake_{name}", meaning, labels, registry=own)

        self._requests = counter("requests", "Requests answered.", "method", "route", "status")
        self._seconds = Histogram(
            "giveortake_request_duration_seconds",
            "Time from a request's headers to the end of its reply.",
            ["route"],
            buckets=SECONDS,
            registry=own,
        )
        self._rows = counter("rows", "Rows of the tables that were answered.", "route")
        self._warnings = counter("warnings", "Warnings returned.", "code")
        self._problems = counter("errors", "Errors returned.", "code")
        self._cache = Gauge(
            "giveortake_model_cache",
            "The caches of loaded models, summed over the serving workers.",
            ["measure"],
            multiprocess_mode="livesum",
            registry=own,
        )
        # Looking up a series by its labels costs more than counting.
        self._series = cache(self._find_series)

    def _find_series(
        self, method: str, route: str, status: int
    ) -> tuple[Counter, Histogram, Counter]:
        requests = self._requests.labels(method, route, status)
        return requests, self._seconds.labels(route), self._rows.labels(route)

    def count(self, visit: Visit, method: str, route: str, status: int, seconds: float) -> None:
        requests, durations, rows = self._series(method, route, status)
        requests.inc()
        durations.observe(seconds)
        if visit.rows:
            rows.inc(visit.rows)
        for warning in visit.warnings:
            self._warnings.labels(warning["code"]).inc()
        if visit.problem:
            self._problems.labels(visit.problem).inc()

    def note_cache(self, measures: dict[str, int]) -> None:
        for measure, value in measures.items():
            self._cache.labels(measure).set(value)

    def expose(self) -> bytes:
        return generate_latest(self._registry)

    def close(self) -> None:
        if self._is_shared:
            mark_process_dead(os.getpid())  # type: ignore[no-untyped-call]


def _share() -> CollectorRegistry:
    """Keep counts in files from now on; the result reads those of every worker."""
    folder = Path(os.environ.setdefault(_FOLDER_VARIABLE, str(shared_folder())))
    folder.mkdir(mode=0o700, exist_ok=True)
    values.ValueClass = values.get_value_class()  # type: ignore[no-untyped-call]
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return registry
