"""When a server that we depend on fails, the caller learns which, and the log learns why."""

import logging
import math
import time

from app.errors import Unavailable

log = logging.getLogger(__name__)

QUIET_SECONDS = 10

_last_logged: dict[str, float] = {}


def outage(server: str, cause: object) -> Unavailable:
    """The cause names hosts and users, so it stays out of replies."""
    now = time.monotonic()
    if now - _last_logged.get(server, -math.inf) > QUIET_SECONDS:
        _last_logged[server] = now
        log.error("%s failed: %s", server, str(cause).partition("\n")[0])
    return Unavailable(
        "storage_unavailable", f"{server} is not available; the log says why. Try again shortly."
    )
