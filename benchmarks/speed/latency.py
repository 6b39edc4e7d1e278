"""The time of one call, for every method, interface and shape of table."""

import os
import subprocess
from itertools import product

import polars as pl

from app.schemas.methods import METHODS
from benchmarks.harness import median_seconds, seconds_of
from benchmarks.speed.calls import INTERFACES, Call, as_rows
from benchmarks.speed.peers.launch import PEERS, prediction
from benchmarks.speed.stage import Report, Stage
from benchmarks.speed.tables import SHAPES
from tests.servers import BIN

PREDICTIONS = [("predict", 1), ("predict", 1000), ("predict", 100_000)]
SMALL_WORK = [("evaluate", 1000), ("train", 1000)]
PEER_MODELS = {"ols": "OLS", "mapie": "MAPIE"}


def interfaces(stage: Stage) -> Report:
    """Each method through each interface, on the narrow table."""
    yield ["Work", "Rows", "Method", *INTERFACES, "Command line"]
    with stage.service(warm=True) as server:
        for operation, count in [*PREDICTIONS, ("evaluate", 100_000), SMALL_WORK[-1]]:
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
    """Each method and each peer on each shape of table."""
    rivals = list(product(PEERS, PEER_MODELS))
    names = [f"{peer}, {PEER_MODELS[model]}" for peer, model in rivals]
    yield ["Work", "Rows", "Table", *(f"`{method}`" for method in METHODS), *names]
    with stage.service(warm=True) as server, stage.peers(*SHAPES) as urls:
        for (operation, count), shape in product(PREDICTIONS + SMALL_WORK, SHAPES):
            rows = stage.rows(operation, shape, count)
            body = as_rows(rows)
            calls = [stage.call(server.url, operation, shape, method, body) for method in METHODS]
            if operation == "predict":
                calls += [prediction(p, urls[p], f"{shape}-{model}", rows) for p, model in rivals]
            blanks = [""] * (len(METHODS) + len(rivals) - len(calls))
            yield [operation, f"{count:,}", shape, *map(_milliseconds, calls), *blanks]


def _milliseconds(call: Call) -> float:
    return 1000 * median_seconds(call.send, budget=0.2)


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
