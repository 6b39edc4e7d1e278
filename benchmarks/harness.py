"""What every benchmark needs: a load from wrk, a stopwatch, and Markdown tables."""

import json
import os
import platform
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

JSON = "application/json"
SCRIPT = Path(__file__).with_name("post.lua")


class Load(NamedTuple):
    rate: float  # requests per second
    median_ms: float
    p99_ms: float


def wrk(
    url: str,
    body: bytes,
    content_type: str = JSON,
    *,
    accept: str = JSON,
    connections: int = 16,
    seconds: int = 4,
) -> Load:
    """Post `body` as fast as it is answered. One failed request voids the measurement."""
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(body)
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", f"-s{SCRIPT}"]
        command = ["wrk", *options, url, "--", file.name, content_type, accept]
        output = subprocess.check_output(command, text=True)
    summary = json.loads(output.splitlines()[-1])
    if summary["failures"] or not summary["requests"]:
        raise RuntimeError(f"{url} did not answer every request:\n{output}")
    rate = 1e6 * summary["requests"] / summary["microseconds"]
    return Load(rate, summary["p50"] / 1000, summary["p99"] / 1000)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """The median time of as many runs as start within `budget` seconds, and at least one."""
    times = [seconds_of(work)]
    while sum(times) < budget:
        times.append(seconds_of(work))
    return statistics.median(times)


def figure(value: float) -> str:
    """Three digits, or the whole number where it has more."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def table_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield f"| {' | '.join(header)} |"
    yield "|---" * len(header) + "|"
    for row in rows:
        cells = (figure(cell) if isinstance(cell, float) else str(cell) for cell in row)
        yield f"| {' | '.join(cells)} |"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    for line in table_lines(header, rows):
        print(line, flush=True)
    print()


def hardware() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", details.read_text()) if details.exists() else None
    processor = named[1] if named else platform.machine()
    return f"{os.cpu_count()} cores, {processor}, Python {platform.python_version()}"
