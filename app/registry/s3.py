"""Files in an S3 bucket. Credentials, region and endpoint come from the `AWS_*` variables."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import S3Store

from app.registry.outages import outage

# Seconds to wait for a reply. The client counts the time spent on sending as part of that wait.
REPLY_SECONDS, LARGE_REPLY_SECONDS = 5, 120
LARGE = 2**20


class Bucket:
    def __init__(self, url: str, patience: float) -> None:
        with _explained():
            self._store = _client(url, patience, max(patience, REPLY_SECONDS))
            self._bulk = _client(url, patience, LARGE_REPLY_SECONDS)

    def put(self, key: str, content: bytes | Path) -> None:
        size = len(content) if isinstance(content, bytes) else content.stat().st_size
        with _explained():
            if size < LARGE:
                self._store.put(key, content)
            else:
                self.get(key)  # finds a silent server without the long wait
                self._bulk.put(key, content, max_concurrency=4)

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


def _client(url: str, patience: float, reply_seconds: float) -> S3Store:
    return S3Store.from_url(
        url,
        client_options={
            "allow_http": True,  # matters only for an endpoint that is given as http://
            "connect_timeout": timedelta(seconds=3),
            "read_timeout": timedelta(seconds=reply_seconds),
            "timeout": timedelta(hours=1),  # the default would cut off a large download
        },
        retry_config={
            "retry_timeout": timedelta(seconds=patience),
            "max_retries": 100,
            "backoff": {"max_backoff": timedelta(seconds=1)},
        },
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        raise outage("S3", error) from None
