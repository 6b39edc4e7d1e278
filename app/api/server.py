"""Run the service under uvicorn."""

import shutil

import uvicorn

from app.api import logs
from app.api.access import HOW_TO_OPEN, is_loopback
from app.api.metrics import shared_folder
from app.errors import Invalid
from app.settings import Settings

KEEP_ALIVE_SECONDS = 75  # longer than gateways keep an idle connection, so that they close first


def serve(host: str, port: int, workers: int) -> None:
    settings = Settings()
    if settings.is_local and not is_loopback(host):
        raise Invalid(
            "keys_needed",
            f"Serving on '{host}' with no keys would leave the models open to anyone who can "
            f"reach it. {HOW_TO_OPEN}",
        )
    try:
        uvicorn.run(
            "app.main:app",
            host=host,
            port=port,
            workers=workers,
            lifespan="on",
            ws="none",
            log_config=logs.configuration(settings.log_level),
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
        )
    finally:
        shutil.rmtree(shared_folder(), ignore_errors=True)
