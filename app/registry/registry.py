"""The registry: models by name, version and alias, whatever they are stored on."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from sqlalchemy import Connection

from app.errors import Invalid, Unavailable
from app.fitted.model import Model
from app.registry import catalog, model_file
from app.registry.backends import check_backends
from app.registry.cache import Cache
from app.registry.catalog import Json
from app.registry.database import Database
from app.registry.files import Files
from app.registry.mirror import Entry, Mirror
from app.registry.sqlite import Sqlite
from app.registry.store import PROMPT, Store, open_store, write_file
from app.schemas.options import ALIAS
from app.settings import MB, Settings

MODEL_OVERHEAD = 64_000  # bytes that a loaded model takes beyond its file's
LAST_VERSION = 2**31 - 1


class Version(NamedTuple):
    name: str
    version: int
    model: Model


class Registry:
    def __init__(self, database: Database, store: Store, cache_bytes: int) -> None:
        self.database = database
        self.store = store
        self.files = Files(database, store)
        self._cache = Cache[Version](cache_bytes)
        self._mirror = Mirror(database, on_deleted=self._cache.discard)

    def publish(self, name: str, card: Json, state: Json) -> Json:
        """Store a new version. Returns the whole card."""
        file = write_file(self.store, self.files.new_key("versions"), model_file.encode(state))
        try:
            with self.changing() as connection:
                return catalog.add_version(connection, name, card, file)
        except Exception:
            self.files.release(file.key)
            raise

    def load(self, reference: str) -> Version:
        entry = self._mirror.peek(reference) or self._mirror.find(reference)
        return self._cache.get(entry.file.key, lambda: self._read(entry))

    def loaded(self, reference: str) -> Version | None:
        """What `load` would give, if that is in memory. Never waits for storage."""
        entry = self._mirror.peek(reference)
        return entry and self._cache.peek(entry.file.key)

    def card(self, reference: str) -> Json:
        entry = self._mirror.find(reference)
        with self.database.reading() as connection:
            card = catalog.read_card(connection, entry.name, entry.version)
        return card or self.card(reference)  # deleted just now

    def models(self, limit: int = 100, after: str | None = None) -> Json:
        # PostgreSQL refuses a NUL in text. No name has one, so the order is the same without it.
        after = (after or "").partition("\0")[0]
        with self.database.reading() as connection:
            found = catalog.newest_versions(connection, limit + 1, after)
        return _page("models", found, limit, "model")

    def versions(self, name: str, limit: int = 100, after: int | None = None) -> Json:
        name = self._mirror.find(name).name
        with self.database.reading() as connection:
            found = catalog.versions_of(connection, name, limit + 1, min(after or 0, LAST_VERSION))
        return _page("versions", found, limit, "version")

    def set_alias(self, name: str, alias: str, version: int) -> Json:
        _check_alias(alias)
        with self._editing(f"{name}@{version}") as (connection, entry):
            catalog.point_alias(connection, entry.name, alias, entry.version)
        return {"model": name, "alias": alias, "version": version}

    def delete_alias(self, name: str, alias: str) -> None:
        _check_alias(alias)
        with self._editing(f"{name}@{alias}") as (connection, entry):
            catalog.point_alias(connection, entry.name, alias, None)

    def delete(self, reference: str, all: bool = False) -> None:
        if all == ("@" in reference):
            name = reference[:200].partition("@")[0]
            raise Invalid(
                "ambiguous_delete",
                f"Either name one version, as in '{name}@1', or give the bare name and all=true.",
            )
        with self._editing(reference) as (connection, entry):
            keys = catalog.delete_versions(connection, entry.name, None if all else entry.version)
        self.files.discard(*keys)

    def cache_stats(self) -> dict[str, int]:
        return self._cache.stats()

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        """A transaction whose changes this process sees as soon as it ends."""
        with self.database.writing() as connection:
            yield connection
        self.catch_up()

    def catch_up(self) -> None:
        """See every change made so far. In an outage, that happens when it is over."""
        with suppress(Unavailable):
            self._mirror.refresh()

    @contextmanager
    def _editing(self, reference: str) -> Iterator[tuple[Connection, Entry]]:
        with self.changing() as connection:
            self._mirror.apply(connection)
            yield connection, self._mirror.require(reference)

    def _read(self, entry: Entry) -> tuple[Version, int]:
        content = entry.file.read(self.store)
        if content is None:
            reference = f"{entry.name}@{entry.version}"
            self._mirror.find(reference)  # a version deleted just now is not damaged
            raise damaged(reference, entry.file.key)
        model = Model(model_file.decode(content))
        return Version(entry.name, entry.version, model), len(content) + MODEL_OVERHEAD


def open_registry(settings: Settings, patience: float = PROMPT) -> Registry:
    check_backends(settings)
    database: Database
    if settings.database_url is None:
        database = Sqlite(settings.models_dir)
    else:
        from app.registry.postgres import Postgres

        database = Postgres(settings.database_url)
    with ExitStack() as on_failure:
        on_failure.callback(database.close)
        database.migrate()
        store = open_store(settings, patience)
        registry = Registry(database, store, int(settings.cache_mb * MB))
        on_failure.pop_all()
    return registry


def damaged(reference: str, key: str) -> Unavailable:
    return Unavailable(
        "model_damaged",
        f"The file of {reference} is missing or fails its checksum. "
        f"Restore {key} from a backup, or train the model again.",
    )


def _check_alias(alias: str) -> None:
    if not re.fullmatch(ALIAS, alias):
        raise Invalid(
            "invalid_alias", "An alias is 1 to 64 of a-z, 0-9, '_' and '-', starting with a letter."
        )


def _page(title: str, found: list[Json], limit: int, cursor: str) -> Json:
    return {title: found[:limit], "next": found[limit - 1][cursor] if found[limit:] else None}
