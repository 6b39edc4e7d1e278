"""The embedded catalog: one SQLite file, shared by every process on the machine."""

import fcntl
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from sqlalchemy import URL

from app.errors import Unavailable
from app.registry.database import Database, is_current

CATALOG = "catalog.sqlite"
BUSY_SECONDS = 15


class Sqlite(Database):
    write_lock = "BEGIN IMMEDIATE"

    def __init__(self, folder: Path) -> None:
        self._path = folder.absolute() / CATALOG
        url = URL.create("sqlite", database=str(self._path))
        super().__init__(url, creator=self._connect, max_overflow=-1)
        self._watching = Lock()
        self._data_version: object = None

    def migrate(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait for its turn when it changes the journal mode.
        with _locked(self._path.parent), self.reading() as connection:
            is_current(connection)
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        super().migrate()
        self._watcher = self._connect().cursor()

    def follow(self, refresh: Callable[[], None]) -> Callable[[], None]:
        def catch_up() -> None:
            with self._watching:
                try:
                    found = self._watcher.execute("PRAGMA data_version").fetchone()
                    if found != self._data_version:
                        refresh()
                        self._data_version = found
                except (sqlite3.Error, Unavailable):
                    pass  # loaded models go on; whatever needs the catalog reports the fault

        return catch_up

    def explain(self, cause: str) -> Unavailable:
        return Unavailable(
            "storage_unavailable",
            f"The catalog failed: {cause}. Check the disk of the models folder, then try again.",
        )

    def close(self) -> None:
        if hasattr(self, "_watcher"):
            self._watcher.connection.close()
        super().close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA synchronous = FULL")
        return connection


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
