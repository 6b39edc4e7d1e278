"""Commands for whoever runs the service."""

from typing import Annotated

from typer import Option


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on.")] = 8000,
    workers: Annotated[int, Option(min=1, help="Serving processes.")] = 1,
) -> None:
    """Start the service and its web page."""
    from app.api import server

    server.serve(host, port, workers)


def key() -> None:
    """Print a new random key."""
    from app.api.access import new_key

    print(new_key())
