"""The outermost layer: each request gets an id, a count and a log line."""

import itertools
import logging
import re
import secrets
from collections.abc import Awaitable
from http import HTTPMethod
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import apology
from app.api.resources import Resources
from app.api.visit import Visit

_PLAIN_ID = re.compile(rb"[\w.:=-]{1,128}")
_METHODS = frozenset(HTTPMethod.__members__)
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")

log = logging.getLogger(__name__)


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._ids = itertools.count(secrets.randbits(63) + 2**63)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = perf_counter(), 0
        headers = dict(scope["headers"])
        request_id = headers.get(b"x-request-id")
        if not (request_id and _PLAIN_ID.fullmatch(request_id)):
            request_id = b"%x" % next(self._ids)
        scope["visit"] = visit = Visit(request_id.decode(), headers)

        def send_marked(message: Message) -> Awaitable[None]:
            nonlocal status
            if not status:
                status = message["status"]
                message["headers"] += ((b"x-request-id", request_id), _NO_SNIFFING)
            return send(message)

        try:
            await self._app(scope, receive, send_marked)
        except Exception:
            log.exception("A request failed unexpectedly.", extra={"request_id": visit.id})
            if not status:
                await apology(visit)(scope, receive, send_marked)
        _record(scope, visit, status, perf_counter() - started)
        return None


def _record(scope: Scope, visit: Visit, status: int, seconds: float) -> None:
    resources: Resources = scope["state"]["resources"]
    method = scope["method"] if scope["method"] in _METHODS else "other"
    route = scope["route"].path if "route" in scope else "none"
    resources.metrics.count(visit, method, route, status, seconds)
    resources.request_log.add(visit, method, route, status, seconds)
