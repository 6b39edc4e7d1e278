"""What the layers of the service note about one request."""

from dataclasses import dataclass

from starlette.requests import Request


@dataclass(slots=True)
class Visit:
    id: str
    headers: dict[bytes, bytes]
    prefix: str = ""  # the path prefix that the caller sees
    models: frozenset[str] | None = None  # all that the caller may use; None: any
    model: str | None = None
    rows: int | None = None
    job: str | None = None
    problem: str | None = None

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")


def visit_of(request: Request) -> Visit:
    visit: Visit = request.scope["visit"]
    return visit
