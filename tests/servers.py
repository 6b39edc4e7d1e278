"""Ways to run the service in a test. Settings are given as keywords: `admin_keys="secret"`."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx

BIN = Path(sys.executable).parent
START_SECONDS = 180  # the first start compiles kernels


class Server(NamedTuple):
    url: str
    process: subprocess.Popen
    log: Path  # standard output and error


@contextmanager
def in_process(models_dir, **settings):
    """A client of an app that runs in this process."""
    from starlette.testclient import TestClient

    from app.main import create_app
    from app.settings import Settings

    app = create_app(Settings(**{"models_dir": models_dir, "log_level": "error"} | settings))
    with TestClient(app, "http://localhost", client=("127.0.0.1", 50000)) as client:
        yield client


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def serving(models_dir, *, workers=1, port=None, command=None, env=None, cwd=None, **settings):
    """A real `giveortake serve` on loopback, or another `command` that takes its flags."""
    port = port or free_port()
    flags = ["--port", str(port), "--workers", str(workers)]
    variables = {
        f"GIVEORTAKE_{name.upper()}": str(value)
        for name, value in (settings | {"models_dir": models_dir}).items()
    }
    command = [*(command or [BIN / "giveortake", "serve"]), *flags]
    return running(command, f"http://127.0.0.1:{port}", env=variables | (env or {}), cwd=cwd)


@contextmanager
def running(command, url, ready="/health/ready", env=None, cwd=None):
    """Any server, from when `url + ready` answers until the block ends."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIVEORTAKE_")}
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        process = subprocess.Popen(
            command,
            env=inherited | (env or {}),
            cwd=cwd,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        server = Server(url, process, Path(log.name))
        try:
            _wait_until_ready(server, ready)
            yield server
        finally:
            _stop(process)


def _wait_until_ready(server, path):
    deadline = time.monotonic() + START_SECONDS
    with httpx.Client(verify=False, trust_env=False) as client:
        while server.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if client.get(server.url + path).is_success:
                    return
            time.sleep(0.02)
    raise RuntimeError(f"The server did not start:\n{server.log.read_text()}")


def _stop(process):
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(20)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)  # its own group: whatever it left behind
    process.wait()
