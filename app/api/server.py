"""Run the service under uvicorn."""

import shutil
import signal
import socket
import sys

import uvicorn

from app.api import logs
from app.api.access import HOW_TO_OPEN, is_loopback
from app.api.metrics import shared_folder
from app.api.protocol import Protocol
from app.registry import open_registry
from app.settings import Settings

KEEP_ALIVE_SECONDS = 75  # longer than gateways keep an idle connection, so that they close first
WORKER_SILENCE_SECONDS = 60  # uvicorn's 5 would kill a worker that a busy machine starts slowly


def serve(host: str, port: int, workers: int) -> None:
    settings = Settings()
    if settings.is_local and not is_loopback(host):
        raise PermissionError(
            f"Serving on '{host}' with no keys would leave the models open to anyone who can "
            f"reach it. {HOW_TO_OPEN}",
        )
    _check_port(host, port)
    open_registry(settings).close()  # a fault here is one message, not a traceback from each worker
    # uvicorn drains its requests, then sends the signal again.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        uvicorn.run(
            "app.main:app",
            host=host,
            port=port,
            workers=workers,
            lifespan="on",
            http=Protocol,
            ws="none",
            log_config=logs.configuration(settings.log_level),
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_worker_healthcheck=WORKER_SILENCE_SECONDS,
        )
    finally:
        shutil.rmtree(shared_folder(), ignore_errors=True)


def _check_port(host: str, port: int) -> None:
    """uvicorn finds out only after the whole service has started."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise OSError(
            f"Cannot listen on {host}:{port}: {str(error.strerror).partition(' (')[0]}. "
            "Stop what holds the port, or choose another with --port or --host."
        ) from None
