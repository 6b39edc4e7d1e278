"""PostgreSQL, Redis and an S3 server (moto's), started on loopback in a temporary folder."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import httpx
import psutil
import psycopg
import pytest

from tests.registry.support import eventually
from tests.servers import free_port

HOST = "127.0.0.1"


class Daemon:
    """A server that can be stopped and started again, on the same port."""

    def __init__(self, command, port, stop_signal=signal.SIGKILL, **process):
        self.port = port
        self._command = [str(part) for part in command]
        self._stop_signal = stop_signal
        self._options = process | {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def __enter__(self):
        self.process = subprocess.Popen(self._command, **self._options)
        eventually(self._answers)
        return self

    def __exit__(self, *_):
        self.process.send_signal(self._stop_signal)
        self.process.wait()

    @contextmanager
    def stopped(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    @contextmanager
    def frozen(self):
        """It takes connections and never answers, as behind a broken network."""
        parent = psutil.Process(self.process.pid)
        parent.suspend()
        family = [parent, *parent.children(recursive=True)]
        try:
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.suspend()
            yield
        finally:
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.resume()

    def _answers(self):
        assert self.process.poll() is None, f"{self._command} ended"
        with suppress(OSError), socket.create_connection((HOST, self.port)):
            return True


class Cluster:
    def __init__(self, postgres, redis, s3):
        self.postgres, self.redis, self.s3 = postgres, redis, s3

    def connect(self, database="postgres"):
        return psycopg.connect(self._database_url(database), autocommit=True)

    def new_urls(self):
        """The three settings of an empty registry."""
        name = f"test_{uuid4().hex}"
        with eventually(self._try_to_connect) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return {
            "database_url": self._database_url(name),
            "store_url": f"s3://models/{name}",
            "broker_url": f"redis://{HOST}:{self.redis.port}/0",
        }

    def _try_to_connect(self):
        with suppress(psycopg.OperationalError):
            return self.connect()

    def _database_url(self, name):
        return f"postgresql://postgres@{HOST}:{self.postgres.port}/{name}"


@contextmanager
def cluster():
    """While it lasts, this process and its children have `AWS_*` settings for its S3 alone."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(_postgres(folder))
        port = free_port()
        command = ["redis-server", "--bind", HOST, "--port", port, "--save", "", "--dir", folder]
        redis = stack.enter_context(Daemon(command, port))
        port = free_port()
        endpoint = f"http://{HOST}:{port}"
        _point_aws_at(endpoint, stack.enter_context(pytest.MonkeyPatch.context()))
        command = [sys.executable, "-m", "moto.server", "--host", HOST, "--port", port]
        s3 = stack.enter_context(Daemon(command, port))
        httpx.put(f"{endpoint}/models", trust_env=False, timeout=120).raise_for_status()
        yield Cluster(postgres, redis, s3)


def _postgres(folder):
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    owner = {"cwd": folder}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root
        shutil.chown(folder, "nobody")
        owner["user"] = "nobody"
    data, port = folder / "postgres", free_port()
    setup = [initdb, "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
    # A locale that sorts unlike bytes, as most installations have.
    setup += ["--locale=C", "--locale-provider=icu", "--icu-locale=en"]
    subprocess.run(setup, check=True, capture_output=True, **owner)
    command = [Path(initdb).with_name("postgres"), "-D", data, "-h", HOST, "-p", port, "-k", ""]
    return Daemon(command, port, signal.SIGINT, **owner)


def _point_aws_at(endpoint, patch):
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            patch.delenv(name)
    patch.setenv("AWS_ENDPOINT_URL", endpoint)
    patch.setenv("AWS_ACCESS_KEY_ID", "test")
    patch.setenv("AWS_SECRET_ACCESS_KEY", "test")
    patch.setenv("AWS_REGION", "us-east-1")
    patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
