"""A fitting process, seen from outside: warm, of low priority, and killed when in the way.

Each has its own pipes, so that killing one, busy or idle, harms no other. The pools of the
standard library and of Pebble share a queue, and break as a whole.
"""

import math
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from joblib import cpu_count

from app.errors import Problem, Unavailable
from app.jobs.records import Run
from app.registry.catalog import Json
from app.registry.store import File
from app.settings import ONE_NATIVE_THREAD, Settings

PROGRAM = "app.jobs.fitting"
NICENESS = 10
# Left alone, glibc and Polars' jemalloc keep freed memory, each thread's apart, and a fit's peak
# is then the sum of its steps and not the largest.
ALLOCATORS = {
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(4 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(16 * 2**20),
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:0,muzzy_decay_ms:0",
}


@dataclass(frozen=True)
class Order:
    settings: Settings
    run: Run
    key: str  # where the model file goes


@dataclass(frozen=True)
class Fitted:
    card: Json
    file: File


def fit_threads() -> int:
    """The cores that this process may use, within a container's quota."""
    return int(cpu_count())


class Fitter:
    """One thread at a time may warm, use or stop it; any thread may `kill` it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._started = math.inf

    def __lt__(self, other: "Fitter") -> bool:
        """The one whose process has run longest comes first: it is the likeliest to be warm."""
        return self._started < other._started

    def warm(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process, self._started = _start(), time.monotonic()
        return self._process

    def fit(self, order: Order, progress: Callable[[float], None]) -> Fitted:
        """The first call of `progress` tells that the process has begun."""
        try:
            process = self.warm()
            assert process.stdin and process.stdout
            pickle.dump(order, process.stdin)
            process.stdin.flush()
            while isinstance(message := pickle.load(process.stdout), float):
                progress(message)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            raise Unavailable(
                "fit_crashed",
                "The fitting process died. It may have run out of memory: "
                "train on fewer rows or features, or give the service more.",
            ) from None
        if isinstance(message, Problem):
            raise message
        assert isinstance(message, Fitted)
        return message

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        process, self._process, self._started = self._process, None, math.inf
        if process:
            with suppress(BrokenPipeError), process:  # closes its pipes and waits for it
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    environment = ONE_NATIVE_THREAD | {
        "POLARS_MAX_THREADS": str(fit_threads()),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=ALLOCATORS | os.environ | environment,
    )
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + NICENESS)
    return process
