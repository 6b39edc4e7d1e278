"""What the layers of the service note about one request."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request


@dataclass(slots=True)
class Visit:
    id: str
    headers: dict[bytes, bytes]
    prefix: str = ""  # the path prefix that the caller sees
    models: frozenset[str] | None = None  # all that the caller may use; None: any
    model: str | None = None
    rows: int | None = None
    warnings: Iterable[dict[str, Any]] = ()
    job: str | None = None
    problem: str | None = None

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")


def visit_of(request: Request) -> Visit:
    visit: Visit = request.scope["visit"]
    return visit
