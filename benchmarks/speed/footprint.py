"""What starting costs, and how time and memory grow with the table."""

import statistics
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

from app.schemas.methods import METHODS
from benchmarks.harness import median_seconds
from benchmarks.memory import Peaks, family_mb, resident_mb
from benchmarks.speed.calls import INTERFACES
from benchmarks.speed.peers import launch
from benchmarks.speed.stage import Report, Stage, settle, verdict
from tests.servers import Server, serving

STARTS = {"giveortake": 3, launch.PLAIN: 3, launch.MLSERVER: 1}  # no goal rests on the last
MOST_START_RATIO, MOST_IDLE_MB = 0.75, 300

SMALL, LARGE = 10_000, 100_000
MOST_TIME_RATIO = 13
MEMORY_FACTOR, MEMORY_SLACK_MB = 8, 100
GROWTH = [
    *(("train", method, "gappy", "CSV") for method in METHODS),
    ("train", "ols", "labels", "JSON rows"),
    *(("predict", "ols", "wide", interface) for interface in INTERFACES),
    ("predict", "gbm", "labels", "CSV"),
    ("predict", "auto", "gappy", "JSON rows"),
    ("evaluate", "auto", "gappy", "Parquet"),
]


def start(stage: Stage) -> Report:
    """From the command to ready, after the first start, and memory when idle."""
    yield ["Server", "Start, s", "Over plain FastAPI", "Serving, MB", "All processes, MB", "Goals"]
    with stage.service() as server:
        stage.options(server.url, "predict", "diabetes", "ols")
    models = stage.peer_models("diabetes")
    peers = {
        peer: _start_costs(peer, partial(launch.start, peer, stage.peer_environment, models))
        for peer in launch.PEERS
    }
    plain_seconds = peers[launch.PLAIN][0]
    seconds, own, total = _start_costs("giveortake", partial(serving, stage.models_dir))
    ratio = seconds / plain_seconds
    goals = (
        verdict(MOST_START_RATIO, ratio <= MOST_START_RATIO),
        verdict(f"{MOST_IDLE_MB} MB", own < MOST_IDLE_MB),
    )
    yield ["giveortake", seconds, ratio, own, total, "; ".join(goals)]
    for peer, (seconds, own, total) in peers.items():
        yield [peer, seconds, seconds / plain_seconds, own, total, ""]


def _start_costs(
    name: str,
    launcher: Callable[[], AbstractContextManager[Server]],
) -> tuple[float, float, float]:
    times = []
    for turn in range(STARTS[name]):
        begun = time.perf_counter()
        with launcher() as server:
            times.append(time.perf_counter() - begun)
            if turn == 0:
                settle(server)
                memory = resident_mb(server.process.pid), family_mb(server.process.pid)
    return statistics.median(times), *memory


def growth(stage: Stage) -> Report:
    """Ten times the rows, and the most that any one process then rises above idle."""
    sizes = [f"{count:,} rows, s" for count in (SMALL, LARGE)]
    yield ["Work", "Method", "Table", "Sent as", *sizes, "Ratio", "Peak, MB", "Bound, MB", "Goals"]
    for operation, method, shape, interface in GROWTH:
        measured = _grow(stage, operation, method, shape, interface)
        yield [operation, f"`{method}`", shape, interface, *measured]


def _grow(stage: Stage, operation: str, method: str, shape: str, interface: str) -> list[object]:
    rows = stage.rows(operation, shape, LARGE)
    bodies = [INTERFACES[interface](rows.head(count)) for count in (500, SMALL, LARGE)]
    # A new service each time: memory that earlier work left with the allocator would hide a peak.
    with stage.service(warm=True) as server:
        few, small, large = (stage.call(server.url, operation, shape, method, b) for b in bodies)
        few.send()
        peaks = Peaks(server.process.pid)
        before, after = (median_seconds(call.send, budget=0.5) for call in (small, large))
        peak = max(peaks.above_idle_mb().values())
    encoded_bytes = 8 * rows.height * rows.width
    bound = MEMORY_FACTOR * max(len(large.body.content), encoded_bytes) / 1e6 + MEMORY_SLACK_MB
    ratio = after / before
    goals = verdict("time", ratio <= MOST_TIME_RATIO), verdict("memory", peak <= bound)
    return [before, after, ratio, peak, bound, "; ".join(goals)]
