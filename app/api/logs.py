"""JSON logs on standard error, one object a line."""

import logging
import os
import stat
import threading
import time
import traceback
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson

from app.api.visit import Visit
from app.text import printable

BACKLOG = 50_000  # request lines that wait for a slow reader; past that, the oldest are dropped
PAUSE = 0.05
# The largest writes that stay whole, though several workers share the file or the pipe.
FILE_WRITE, PIPE_WRITE = 2**20, 4096


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": printable(record.getMessage().strip()),
            "request_id": getattr(record, "request_id", None),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own text may quote a table, so only its kind and place are kept.
            line["exception"] = type(error).__name__
            line["traceback"] = traceback.format_tb(error.__traceback__)
        return _encode(line).decode()


def configuration(level: str) -> dict[str, Any]:
    """For `logging.config.dictConfig`. uvicorn's own request line is off: it shows the query."""
    shown = {"handlers": ["json"], "level": level.upper(), "propagate": False}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JSONFormatter}},
        "handlers": {"json": {"class": "logging.StreamHandler", "formatter": "json"}},
        "loggers": {
            "app": shown,
            "celery": shown,
            "uvicorn": shown,
            "uvicorn.access": {"handlers": [], "propagate": False},
            "python_multipart": {"level": "CRITICAL"},  # it quotes the body that it refuses
        },
    }


class RequestLog:
    """A line per request. `logging` would cost as much as a prediction, and wait on the pipe."""

    def __init__(self, level: str) -> None:
        self._least_status = {"warning": 400, "error": 500}.get(level, 0)
        self._waiting: deque[tuple[float, Visit, str, str, int, float]] = deque(maxlen=BACKLOG)
        # As few writes as can be: after each, the writer contends with the event loop for the GIL.
        self._most_bytes = FILE_WRITE if stat.S_ISREG(os.fstat(2).st_mode) else PIPE_WRITE
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, name="log", daemon=True)
        self._writer.start()

    def add(self, visit: Visit, method: str, route: str, status: int, seconds: float) -> None:
        if status >= self._least_status:
            self._waiting.append((time.time(), visit, method, route, status, seconds))

    def close(self) -> None:
        self._closing.set()
        self._writer.join(timeout=2)

    def _keep_writing(self) -> None:
        while not self._closing.wait(PAUSE):
            self._write()
        self._write()

    def _write(self) -> None:
        lines = [_request_line(*self._waiting.popleft()) for _ in range(len(self._waiting))]
        count = max(self._most_bytes // max(map(len, lines), default=1), 1)
        with suppress(OSError):  # a full disk or a closed pipe loses these lines, not later ones
            for start in range(0, len(lines), count):
                os.write(2, b"".join(lines[start : start + count]))


def _request_line(
    when: float, visit: Visit, method: str, route: str, status: int, seconds: float
) -> bytes:
    line = {
        "time": datetime.fromtimestamp(when, UTC),
        "level": "info" if status < 400 else "warning" if status < 500 else "error",
        "message": "request",
        "request_id": visit.id,
        "method": method,
        "route": route,
        "status": status,
        "ms": int(seconds * 1e6) / 1e3,
        "model": visit.model,
        "rows": visit.rows,
        "job": visit.job,
        "code": visit.problem,
    }
    return _encode(line) + b"\n"


def _encode(line: dict[str, Any]) -> bytes:
    return orjson.dumps(line, option=orjson.OPT_UTC_Z)
