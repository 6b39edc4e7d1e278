"""Install, start and call the peers. They listen on loopback only, and report no usage."""

import subprocess
import sys
from contextlib import AbstractContextManager
from pathlib import Path

import polars as pl

from benchmarks.speed.calls import Call, as_rows, as_tensors
from tests.servers import Server, free_port, running

PLAIN, MLSERVER = PEERS = "Plain FastAPI", "MLServer"
LAYOUTS = {PLAIN: "JSON rows", MLSERVER: "JSON columns"}  # the interface most like each one's
REQUIREMENTS = Path(__file__).with_name("requirements.txt")
PROJECT = Path(__file__).parents[3]


def install(environment: Path) -> None:
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([environment / "bin/pip", "install", "-qr", REQUIREMENTS], check=True)


def fit(environment: Path, folder: Path) -> None:
    command = [environment / "bin/python", "-m", "benchmarks.speed.peers.fit", folder]
    subprocess.run(command, cwd=PROJECT, check=True)


def start(peer: str, environment: Path, models: Path) -> AbstractContextManager[Server]:
    """One worker and one native thread. No access log, though giveortake writes its own."""
    port = free_port()
    env = {"PYTHONPATH": str(PROJECT), "OMP_NUM_THREADS": "1"}
    if peer == PLAIN:
        flags = ["--host=127.0.0.1", f"--port={port}", "--no-access-log"]
        command = [environment / "bin/uvicorn", "benchmarks.speed.peers.plain:app", *flags]
        ready = "/ready"
    else:
        ports = {"HTTP_PORT": port, "GRPC_PORT": free_port(), "METRICS_PORT": free_port()}
        settings = ports | {"HOST": "127.0.0.1", "DEBUG": False}
        env |= {f"MLSERVER_{name}": str(value) for name, value in settings.items()}
        command = [environment / "bin/mlserver", "start", models]
        ready = "/v2/health/ready"
    return running(command, f"http://127.0.0.1:{port}", ready=ready, env=env, cwd=models)


def prediction(peer: str, url: str, model: str, features: pl.DataFrame) -> Call:
    if peer == PLAIN:
        return Call(f"{url}/predict/{model}", as_rows(features))
    return Call(f"{url}/v2/models/{model}/infer", as_tensors(features))
