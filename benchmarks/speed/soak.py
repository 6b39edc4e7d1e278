"""A mixed load for minutes on end: does anything fail, and does memory level off?"""

import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from operator import methodcaller
from statistics import median

import httpx

from app.schemas.methods import METHODS
from benchmarks.memory import family_mb, resident_mb
from benchmarks.speed.calls import INTERFACES, Body, Call, as_csv, as_rows
from benchmarks.speed.stage import Report, Stage, verdict

PERIODS = 10
MOST_GROWTH = 0.02  # over the second half, for memory to count as level
MOST_REQUESTS = 200_000  # for one client in one period

Action = Callable[[httpx.Client], httpx.Response]


def soak(stage: Stage) -> Report:
    """Seven clients: three predict, two train, one uploads, and one manages or blunders."""
    yield ["Minute", "Requests", "4xx", "5xx", "Serving, MB", "All processes, MB"]
    seconds, memory = 60 * stage.soak_minutes / PERIODS, []
    with stage.service() as server:
        url = server.url
        small = _uses(stage, url, "predict", 1) * 10 + _uses(stage, url, "predict", 1000)
        large = _uses(stage, url, "predict", 50_000) + _uses(stage, url, "evaluate", 5000)
        training = _uses(stage, url, "train", 1000)
        clients = [small, small, small, large, training, training, _chores(stage, url)]
        with ThreadPoolExecutor(len(clients)) as pool:
            for period in range(1, PERIODS + 1):
                results = pool.map(partial(_client, seconds=seconds, seed=period), clients)
                memory.append(_usual_memory(server.process.pid, seconds))
                kinds = [status // 100 for statuses in results for status in statuses]
                counts = (f"{count:,}" for count in (len(kinds), kinds.count(4), kinds.count(5)))
                yield [f"{period * seconds / 60:g}", *counts, *memory[-1]]
    growth = map(_growth, memory[PERIODS // 2 - 1], memory[-1])
    yield ["Growth in the second half", "", "", "", *growth]


def _usual_memory(pid: int, seconds: float) -> list[float]:
    """Medians over that time: a single reading would mostly show which request was in flight."""
    deadline, readings = time.monotonic() + seconds, []
    while time.monotonic() < deadline:
        readings.append((resident_mb(pid), family_mb(pid)))
        time.sleep(0.25)
    return [median(each) for each in zip(*readings, strict=True)]


def _growth(halfway: float, end: float) -> str:
    share = end / halfway - 1
    return f"{share:+.1%}; " + verdict(f"under {MOST_GROWTH:.0%}", share < MOST_GROWTH)


def _client(actions: list[Action], seconds: float, seed: int) -> list[int]:
    choose, deadline, statuses = random.Random(seed).choice, time.monotonic() + seconds, []
    with httpx.Client(timeout=120, trust_env=False) as client:
        while time.monotonic() < deadline and len(statuses) < MOST_REQUESTS:
            reply = choose(actions)(client)
            statuses.append(reply.status_code)
            if reply.is_server_error:
                print(f"{reply.url} answered {reply.text}", file=sys.stderr)
    return statuses


def _uses(stage: Stage, url: str, operation: str, count: int) -> list[Action]:
    """Every method through every interface."""
    rows = stage.rows(operation, "labels", count)
    bodies = [encode(rows) for encode in INTERFACES.values()]
    return [
        _posting(stage.call(url, operation, "labels", method, body))
        for method, body in product(METHODS, bodies)
    ]


def _chores(stage: Stage, url: str) -> list[Action]:
    """These get the 4xx replies. The model `timed` is the one that comes and goes."""
    row = stage.rows("predict", "labels", 1)
    wrong = [Body(b'{"rows": [{'), as_csv(row.drop("x1")), Body(b"PAR1", "image/gif")]
    calls = [stage.call(url, "predict", "labels", "gbm", body) for body in wrong]
    calls.append(Call(f"{url}/predict?model=timed", as_rows(row)))
    reads = ["models", "models/timed/versions", "health/ready", "metrics", "jobs/none"]

    def tidy(client: httpx.Client) -> httpx.Response:
        time.sleep(0.2)
        listing = client.get(f"{url}/models/timed/versions")
        versions = sorted(entry["version"] for entry in listing.json().get("versions", []))
        return client.delete(f"{url}/models/timed@{versions[0]}") if len(versions) > 3 else listing

    return [*map(_posting, calls), *(methodcaller("get", f"{url}/{path}") for path in reads), tidy]


def _posting(call: Call) -> Action:
    return methodcaller("post", call.url, content=call.body.content, headers=call.headers)
