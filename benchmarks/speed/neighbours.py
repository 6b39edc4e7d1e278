"""How long one-row predictions wait while the service does something heavy."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

import httpx
import orjson
import polars as pl

from benchmarks.speed.calls import Body, Call, as_csv, as_parquet, as_rows, call
from benchmarks.speed.stage import Report, Stage, verdict

CONNECTIONS, SECONDS = 4, 6
UPLOAD_BYTES = 100_000_000
FIT_ROWS = 300_000


def neighbours(stage: Stage) -> Report:
    """One-row predictions beside a long fit, and beside large uploads."""
    yield ["Beside", "Requests per second", "Median, ms", "99th percentile, ms", "Goal"]
    with stage.service() as server:
        url = server.url

        def upload(operation: str, encode: Callable[[pl.DataFrame], Body]) -> Call:
            sample = len(encode(stage.rows(operation, "wide", 10_000)).content) / 10_000
            rows = stage.rows(operation, "wide", int(UPLOAD_BYTES / sample))
            return stage.call(url, operation, "wide", "ols", encode(rows))

        body = as_rows(stage.rows("predict", "diabetes", 1))
        row = stage.call(url, "predict", "diabetes", "ols", body)
        for name, neighbour, most_ms in [
            ("nothing", nullcontext(), None),
            ("a long `auto` fit", _fitting(stage, url), 20),
            ("100 MB of JSON rows to predict", _repeating(upload("predict", as_rows)), 100),
            ("100 MB of CSV to train on", _repeating(upload("train", as_csv)), 100),
        ]:
            with neighbour:
                load = row.load(CONNECTIONS, SECONDS)
            yield [name, *load, verdict(most_ms, load.p99_ms < most_ms) if most_ms else ""]


@contextmanager
def _fitting(stage: Stage, url: str) -> Iterator[None]:
    body = as_parquet(stage.rows("train", "gappy", FIT_ROWS))
    options = stage.options(url, "train", "gappy", "auto")
    accepted = orjson.loads(call(url, "train", body, **options, wait="false").send())
    job = f"{url}/jobs/{accepted['job']}"
    while httpx.get(job).json()["status"] == "queued":
        time.sleep(0.1)
    yield
    if (state := httpx.get(job).json())["status"] != "running":
        raise RuntimeError(f"The fit ended too soon: {state['status']}, {state['error']}")
    httpx.delete(job).raise_for_status()


@contextmanager
def _repeating(upload: Call) -> Iterator[None]:
    measured = threading.Event()

    def repeat() -> None:
        while not measured.is_set():
            upload.send()

    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(repeat)
        try:
            yield
        finally:
            measured.set()
        sending.result()
