"""What each reference points to, kept in memory so that a prediction needs no query."""

from collections.abc import Callable
from threading import Lock
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from app.errors import NotFound
from app.registry.database import Database
from app.registry.schema import aliases, models, versions
from app.registry.store import File

_CHANGES = (
    select(
        *models.c["name", "changed"], *versions.c["version", "file", "checksum"], aliases.c.alias
    )
    .outerjoin_from(models, versions, versions.c.name == models.c.name)
    .outerjoin(
        aliases, (aliases.c.name == versions.c.name) & (aliases.c.version == versions.c.version)
    )
    .where(models.c.changed > bindparam("since"))
    .order_by(versions.c.version)
)


class Entry(NamedTuple):
    name: str
    version: int
    file: File


class Mirror:
    def __init__(self, database: Database, on_deleted: Callable[[set[str]], None]) -> None:
        """`on_deleted` gets the file keys of versions that are gone, whoever deleted them."""
        self._database = database
        self._on_deleted = on_deleted
        self._entries: dict[str, dict[str, Entry]] = {}  # by name, then by reference
        self._seen = 0
        self._lock = Lock()
        self.refresh()
        self._catch_up = database.follow(self.refresh)

    def peek(self, reference: str) -> Entry | None:
        """Never waits for another machine."""
        self._catch_up()
        entries = self._entries.get(reference.partition("@")[0])
        return entries.get(reference) if entries else None

    def find(self, reference: str) -> Entry:
        """Asks the catalog itself."""
        self.refresh()
        return self.require(reference)

    def require(self, reference: str) -> Entry:
        if entry := self.peek(reference):
            return entry
        name, _, tag = reference[:200].partition("@")
        if not self._entries.get(name):
            raise NotFound(
                "model_not_found", f"There is no model '{name}'. List the models, or train it."
            )
        if tag.isdecimal():
            raise NotFound(
                "version_not_found",
                f"Model '{name}' has no version {tag}. List its versions to choose one.",
            )
        raise NotFound(
            "alias_not_found",
            f"Model '{name}' has no alias '{tag}'. Set it, or name a version by its number.",
        )

    def refresh(self) -> None:
        with self._database.reading() as connection:
            self.apply(connection)

    def apply(self, connection: Connection) -> None:
        """Take in the changes made since the last time."""
        rows = connection.execute(_CHANGES, {"since": self._seen}).all()
        changed: dict[str, dict[str, Entry]] = {row.name: {} for row in rows}
        for row in rows:
            name, version = row.name, row.version
            if version is not None:
                # The rows are in order, so the bare name ends up with the newest version.
                references = name, f"{name}@{version}", f"{name}@{row.alias or version}"
                entry = Entry(name, version, File(row.file, row.checksum))
                changed[name] |= dict.fromkeys(references, entry)
        latest = max((row.changed for row in rows), default=0)
        with self._lock:
            if latest > self._seen:  # else a later refresh has overtaken this one
                before = (self._entries.get(name, {}).values() for name in changed)
                files = {entry.file.key for entries in before for entry in entries}
                self._entries |= changed
                self._seen = latest
                self._on_deleted(files - {row.file for row in rows})
