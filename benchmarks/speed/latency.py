"""The time of one call, for every method, interface and shape of table."""

import os
import subprocess
from itertools import product

import polars as pl

from app.schemas.methods import METHODS
from benchmarks.harness import median_seconds, seconds_of
from benchmarks.speed.calls import INTERFACES, Call
from benchmarks.speed.peers.launch import LAYOUTS, PEERS, PLAIN, prediction
from benchmarks.speed.stage import Report, Stage
from benchmarks.speed.tables import SHAPES
from tests.servers import BIN

SIZES = (1, 1000, 100_000)
WORK = [*product(["predict", "evaluate"], SIZES), *product(["train"], SIZES[1:])]
WORK_ON_SHAPES = [*product(["predict"], SIZES), ("evaluate", 1000), ("train", 1000)]
PEER_MODELS = {"ols": "OLS", "mapie": "MAPIE"}


def interfaces(stage: Stage) -> Report:
    """Each method through each interface, on the narrow table."""
    yield ["Work", "Rows", "Method", *INTERFACES, "Command line"]
    with stage.service(warm=True) as server:
        for operation, count in WORK:
            rows = stage.rows(operation, "narrow", count)
            bodies = [encode(rows) for encode in INTERFACES.values()]
            for method in METHODS:
                times = [
                    _milliseconds(stage.call(server.url, operation, "narrow", method, body))
                    for body in bodies
                ]
                options = stage.options(server.url, operation, "narrow", method)
                times.append(_command_milliseconds(stage, operation, rows, options))
                yield [operation, f"{count:,}", f"`{method}`", *times]


def shapes(stage: Stage) -> Report:
    """Each method on each shape of table, beside the peer that takes the same JSON."""
    ours = [f"`{method}`" for method in METHODS]
    theirs = [f"Peer's {name}" for name in PEER_MODELS.values()]
    yield ["Work", "Rows", "Table", "Sent as", *ours, *theirs]
    with stage.service(warm=True) as server, stage.peers(*SHAPES) as urls:
        for (operation, count), peer, shape in product(WORK_ON_SHAPES, PEERS, SHAPES):
            if operation != "predict" and peer != PLAIN:  # with no peer to match, one layout does
                continue
            rows = stage.rows(operation, shape, count)
            body = INTERFACES[LAYOUTS[peer]](rows)
            calls = [stage.call(server.url, operation, shape, method, body) for method in METHODS]
            if operation == "predict":
                calls += [prediction(peer, urls[peer], f"{shape}-{m}", rows) for m in PEER_MODELS]
            blanks = [""] * (len(ours) + len(theirs) - len(calls))
            times = map(_milliseconds, calls)
            yield [operation, f"{count:,}", shape, LAYOUTS[peer], *times, *blanks]


def _milliseconds(call: Call) -> float:
    return 1000 * median_seconds(call.send, budget=0.1)


def _command_milliseconds(
    stage: Stage, operation: str, rows: pl.DataFrame, options: dict[str, str]
) -> float:
    """A whole process, from a CSV file, with no service."""
    rows.write_csv(file := stage.folder / "table.csv")
    flags = [f"--{name}={value}" for name, value in options.items()]
    command = [BIN / "giveortake", operation, file, *flags]
    env = os.environ | {"GIVEORTAKE_MODELS_DIR": str(stage.models_dir), "GIVEORTAKE_URL": ""}
    return 1000 * seconds_of(
        lambda: subprocess.run(command, env=env, capture_output=True, check=True)
    )
