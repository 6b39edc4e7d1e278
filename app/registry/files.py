"""The life of a stored file: it is written first, then named in the catalog, and deleted last."""

import time
from contextlib import suppress
from typing import Literal
from uuid import uuid4

from sqlalchemy import select

from app.errors import Unavailable
from app.registry.database import Database
from app.registry.schema import UNFINISHED, jobs, versions
from app.registry.store import Store

Kind = Literal["versions", "uploads"]

GRACE_SECONDS = 3600  # a younger file may be on its way into the catalog

_SUFFIXES: dict[Kind, str] = {"versions": ".joblib", "uploads": ""}
_NEEDED = (
    select(versions.c.file)
    .union_all(select(jobs.c.file).where(jobs.c.status.in_(UNFINISHED)))
    .subquery()
)


class Files:
    def __init__(self, database: Database, store: Store) -> None:
        self._database = database
        self._store = store

    def new_key(self, kind: Kind) -> str:
        return f"{kind}/{self._database.id}-{uuid4().hex}{_SUFFIXES[kind]}"

    def release(self, *keys: str) -> None:
        """Delete those of these files that nothing needs. After a failure, `sweep` does it."""
        with suppress(Unavailable):
            # A commit that seemed to fail may yet go through; a writer's turn comes after it.
            with self._database.writing() as connection:
                unneeded = [
                    key
                    for key in keys
                    if not connection.scalar(select(_NEEDED).where(_NEEDED.c.file == key))
                ]
            self.discard(*unneeded)

    def discard(self, *keys: str) -> None:
        """Delete files that are known to be unneeded."""
        with suppress(Unavailable):
            for key in keys:
                self._store.delete(key)

    def sweep(self) -> None:
        """Delete what crashes have left behind."""
        cutoff = time.time() - GRACE_SECONDS
        old = {
            key
            for kind in _SUFFIXES
            for key, written in self._store.listing(kind).items()
            if written < cutoff and key.startswith(f"{kind}/{self._database.id}-")
        }
        with self._database.reading() as connection:
            needed = set(connection.scalars(select(_NEEDED)))
        for key in old - needed:
            self._store.delete(key)
