"""Where files are kept: model files, and tables that wait for a job."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from app.errors import Unavailable
from app.settings import Settings

# Seconds for which a failing bucket is tried again: when a caller waits, and when work is at stake.
PROMPT, PATIENT = 1, 30


class Store(Protocol):
    def put(self, key: str, content: bytes | Path) -> None:
        """Once this returns the file is durable; until then it is absent."""

    def get(self, key: str) -> bytes | None: ...

    def delete(self, key: str) -> None: ...

    def listing(self, folder: str) -> dict[str, float]:
        """The keys in a folder, and when each was written."""


class File(NamedTuple):
    key: str
    checksum: str

    def read(self, store: Store) -> bytes | None:
        """The content, or None when it is missing or is not what was written."""
        content = store.get(self.key)
        return content if content is not None and checksum(content) == self.checksum else None


def write_file(store: Store, key: str, content: bytes | Path) -> File:
    store.put(key, content)
    return File(key, checksum(content))


def checksum(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_store(settings: Settings, patience: float) -> Store:
    if settings.store_url is None:
        return Folder(settings.models_dir)
    from app.registry.s3 import Bucket

    return Bucket(settings.store_url, patience)


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root.absolute()

    def put(self, key: str, content: bytes | Path) -> None:
        path = self._root / key
        partial = path.with_name(f"{path.name}.partial")
        with _explained():
            if not path.parent.exists():
                path.parent.mkdir(exist_ok=True)
                _sync(self._root)
            try:
                if isinstance(content, bytes):
                    partial.write_bytes(content)
                else:
                    shutil.copyfile(content, partial)
                _sync(partial)
                partial.replace(path)
                _sync(path.parent)
            finally:
                partial.unlink(missing_ok=True)

    def get(self, key: str) -> bytes | None:
        with _explained(), suppress(FileNotFoundError):
            return (self._root / key).read_bytes()
        return None

    def delete(self, key: str) -> None:
        with _explained():
            (self._root / key).unlink(missing_ok=True)

    def listing(self, folder: str) -> dict[str, float]:
        found = {}
        with _explained():
            for path in self._root.glob(f"{folder}/*"):
                with suppress(FileNotFoundError):
                    found[f"{folder}/{path.name}"] = path.stat().st_mtime
        return found


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(
            "storage_unavailable",
            f"The models folder failed: {error.strerror}. "
            "Check that its disk has room and can be written, then try again.",
        ) from error
