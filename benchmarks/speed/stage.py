"""The servers under test, and the models that they hold."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import psutil

from app.api.media import XLSX
from benchmarks.speed import tables
from benchmarks.speed.calls import INTERFACES, Body, Call, as_parquet, call
from benchmarks.speed.peers import launch
from tests.servers import Server, serving

Report = Iterator[list[object]]  # a table's header, then its rows


def verdict(goal: object, met: bool) -> str:
    return f"{goal}: {'met' if met else '**missed**'}"


def settle(server: Server) -> None:
    """Wait until its processes are idle: the fitting one starts a second after it is ready."""
    root = psutil.Process(server.process.pid)
    before = -math.inf
    time.sleep(1)
    for _ in range(200):
        now = sum(sum(each.cpu_times()[:2]) for each in [root, *root.children(recursive=True)])
        if now - before < 0.04:
            return
        before = now
        time.sleep(0.4)


@dataclass
class Stage:
    data: Path  # the public data sets
    folder: Path  # scratch space for this run
    peer_environment: Path
    soak_minutes: float
    trained: set[str] = field(default_factory=set)

    @property
    def models_dir(self) -> Path:
        return self.folder / "models"

    @contextmanager
    def service(self, workers: int = 1, warm: bool = False) -> Iterator[Server]:
        """`warm`: it has read every format, and so has started all that it starts on demand."""
        with serving(self.models_dir, workers=workers) as server:
            if warm:
                row = self.rows("predict", "narrow", 1)
                for encode in [*INTERFACES.values()] * 4:
                    small = self.call(server.url, "predict", "narrow", "ols", encode(row))
                    small.send()
                    small._replace(accept=XLSX).send()  # only an answering process writes one
            settle(server)
            yield server

    def options(self, url: str, operation: str, table: str, method: str) -> dict[str, str]:
        """Those of an operation with a method. A model that it needs is trained on first use."""
        if operation == "train":
            own = {"prediction": tables.GUESS} if method == "external" else {}
            return {"model": "timed", "target": tables.TARGET, "method": method} | own
        model = {"model": f"{table}-{method}"}
        if model["model"] not in self.trained:
            body = as_parquet(tables.training_table(table, self.data))
            call(url, "train", body, **self.options(url, "train", table, method) | model).send()
            self.trained.add(model["model"])
        return model

    def call(self, url: str, operation: str, table: str, method: str, body: Body) -> Call:
        return call(url, operation, body, **self.options(url, operation, table, method))

    def rows(self, operation: str, table: str, count: int) -> pl.DataFrame:
        """What to send: predictions get no target."""
        if table in tables.SHAPES:
            rows = tables.generate(table, count)
        else:
            known = tables.training_table(table, self.data)
            rows = known.sample(count, with_replacement=True, seed=0)
        return rows.drop(tables.TARGET) if operation == "predict" else rows

    def peer_models(self, *names: str) -> Path:
        """A folder with the peers' models of those tables."""
        folder = self.folder / "-".join(names)
        if not folder.exists():
            folder.mkdir()
            for name in names:
                tables.training_table(name, self.data).write_csv(folder / f"{name}.csv")
            launch.install(self.peer_environment)
            launch.fit(self.peer_environment, folder)
        return folder

    @contextmanager
    def peers(self, *names: str) -> Iterator[dict[str, str]]:
        """Each peer's URL, while it serves models of those tables."""
        models = self.peer_models(*names)
        with ExitStack() as stack:
            yield {
                peer: stack.enter_context(launch.start(peer, self.peer_environment, models)).url
                for peer in launch.PEERS
            }
