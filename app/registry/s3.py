"""Files in an S3 bucket. Credentials, region and endpoint come from the `AWS_*` variables."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import S3Store

from app.registry.outages import outage

LEAST_SILENCE = 5  # seconds without a byte before a request is given up


class Bucket:
    def __init__(self, url: str, patience: float) -> None:
        with _explained():
            self._store = S3Store.from_url(
                url,
                client_options={
                    "allow_http": True,  # matters only for an endpoint that is given as http://
                    "connect_timeout": timedelta(seconds=3),
                    "read_timeout": timedelta(seconds=max(patience, LEAST_SILENCE)),
                    "timeout": timedelta(hours=1),  # the default would cut off a large file
                },
                retry_config={
                    "retry_timeout": timedelta(seconds=patience),
                    "max_retries": 100,
                    "backoff": {"max_backoff": timedelta(seconds=1)},
                },
            )

    def put(self, key: str, content: bytes | Path) -> None:
        with _explained():
            self._store.put(key, content, max_concurrency=4)

    def get(self, key: str) -> bytes | None:
        with _explained(), suppress(FileNotFoundError):
            return self._store.get(key).bytes().to_bytes()
        return None

    def delete(self, key: str) -> None:
        with _explained():
            self._store.delete(key)

    def listing(self, folder: str) -> dict[str, float]:
        with _explained():
            files = self._store.list(folder).collect()
        return {file["path"]: file["last_modified"].timestamp() for file in files}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        raise outage("S3", error) from None
