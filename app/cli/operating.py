"""Commands for whoever runs the service."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from app.cli import terminal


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
    from app.api.keys import new_key

    print(new_key())


def worker() -> None:
    """Run training jobs from the broker."""
    from logging.config import dictConfig

    from app.api import logs
    from app.jobs.cluster import run_worker
    from app.settings import Settings

    settings = Settings()
    dictConfig(logs.configuration(settings.log_level))
    run_worker(settings)


def copy(
    source: Annotated[
        Path | None,
        Option("--from", exists=True, file_okay=False, help="A models folder to copy from."),
    ] = None,
    destination: Annotated[
        Path | None, Option("--to", file_okay=False, help="A models folder to copy to.")
    ] = None,
) -> None:
    """Copy models between a folder and the configured registry.

    With both --from and --to, from one folder to another. An interrupted copy can be run again.
    """
    if source is None and destination is None:
        raise BadParameter("give --from FOLDER or --to FOLDER.")

    from app.registry.copy import copy_registry
    from app.settings import Settings

    def place(folder: Path | None) -> Settings:
        if folder is None:
            return Settings()
        return Settings(models_dir=folder, database_url=None, store_url=None, broker_url=None)

    with terminal.progress_bar("Copying") as progress:
        copy_registry(place(source), place(destination), progress)
