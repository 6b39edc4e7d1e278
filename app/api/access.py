"""Who may call what. A path needs an admin key unless it is listed here."""

from collections.abc import Callable
from functools import lru_cache
from ipaddress import IPv6Address, ip_address

from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.keys import Keyring
from app.api.problems import refusal
from app.api.visit import Visit
from app.errors import Forbidden, Problem
from app.settings import Settings

OPEN_PATHS = frozenset({"/", "/docs", "/openapi.json", "/health/live", "/health/ready"})
OPEN_FOLDERS = ("/assets/", "/docs/")
PREDICT_PATH = "/predict"

HOW_TO_OPEN = (
    "Make a key with 'giveortake key' and set GIVEORTAKE_ADMIN_KEYS to it, or set "
    "GIVEORTAKE_AUTH=gateway if something in front checks callers."
)
_PROXY_HEADERS = frozenset(
    {b"forwarded", b"via", b"x-real-ip", b"x-client-ip", b"true-client-ip", b"cf-connecting-ip"}
    | {b"x-forwarded-" + part for part in (b"for", b"host", b"proto", b"port", b"prefix")}
)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}

Check = Callable[[Scope, Visit], None]


class Guard:
    """Middleware that turns a request away when one of its checks raises."""

    def __init__(self, app: ASGIApp, *checks: Check) -> None:
        self._app = app
        self._checks = checks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            try:
                for check in self._checks:
                    check(scope, scope["visit"])
            except Problem as problem:
                app = refusal(problem, scope["visit"])
        await app(scope, receive, send)


class Checks:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._keyring = Keyring(settings)

    def loopback(self, scope: Scope, visit: Visit) -> None:
        """Without keys, only programs on this machine are answered."""
        # uvicorn may have taken `client` from X-Forwarded-For, but then that header is here too.
        # A foreign Host means that a web page has pointed its own name at this machine.
        client = scope.get("client")
        if not (
            client
            and is_loopback(client[0])
            and _is_loopback_host(visit.headers.get(b"host", b""))
            and _PROXY_HEADERS.isdisjoint(visit.headers)
        ):
            raise Forbidden(
                "loopback_only",
                "With no keys set, the service answers only its own machine, called as localhost "
                f"and not through a proxy. {HOW_TO_OPEN}",
            )

    def origin(self, scope: Scope, visit: Visit) -> None:
        """A browser acts for whatever page it shows, so foreign pages are turned away."""
        headers = visit.headers
        # A page's <img> or <script> makes a request without an Origin.
        from_page = b"origin" in headers or headers.get(b"sec-fetch-mode") == b"no-cors"
        # Only the browser can set Sec-Fetch-Site; "none" is the user's own doing.
        if not from_page or headers.get(b"sec-fetch-site") in (b"same-origin", b"none"):
            return
        origin, allowed = visit.header(b"origin").lower(), self._settings.cors_origins
        if not ("*" in allowed or origin in allowed or origin in self._own_origins(scope, visit)):
            raise Forbidden(
                "foreign_origin",
                f"A page from '{origin[:200] or 'another site'}' may not call this service. "
                "Add its origin to GIVEORTAKE_CORS_ORIGINS. If it is the service's own page, have "
                "the gateway send X-Forwarded-Host and X-Forwarded-Proto.",
            )

    def key(self, scope: Scope, visit: Visit) -> None:
        path = scope["path"]
        if is_open(path):
            return
        grant = self._keyring.identify(visit.headers.get(b"authorization", b""))
        if not grant.admin and path != PREDICT_PATH:
            raise Forbidden(
                "key_not_allowed", "A predict key can only call /predict. Use an admin key."
            )
        visit.models = grant.models

    def _own_origins(self, scope: Scope, visit: Visit) -> list[str]:
        """As seen through the gateway, which may end TLS unannounced."""
        host = _first(visit.header(b"x-forwarded-host") or visit.header(b"host"))
        schemes = [_first(visit.header(b"x-forwarded-proto")) or scope["scheme"]]
        if not self._settings.is_local:
            schemes.append("https")
        return [
            f"{scheme}://{host}".removesuffix(_DEFAULT_PORTS.get(scheme, "")) for scheme in schemes
        ]


def is_open(path: str) -> bool:
    return path in OPEN_PATHS or path.startswith(OPEN_FOLDERS)


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped.is_loopback
    return address.is_loopback


@lru_cache(maxsize=64)
def _is_loopback_host(header: bytes) -> bool:
    host, colon, port = header.decode("latin-1").rpartition(":")
    name = host if colon and port.isdigit() else host + colon + port
    return is_loopback(name.removeprefix("[").removesuffix("]"))


def _first(header: str) -> str:
    """Each proxy on the way may append its own value; the first is the browser's."""
    return header.partition(",")[0].strip().lower()
