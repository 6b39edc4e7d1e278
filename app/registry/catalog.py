"""Queries on models, versions and aliases. Those that write need `Database.writing`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, func, select

from app.errors import Conflict
from app.registry.schema import aliases, models, versions
from app.registry.store import File

Json = dict[str, Any]


def add_version(connection: Connection, name: str, card: Json, file: File) -> Json:
    """Record a stored file as the model's next version. Returns the whole card."""
    stamp: Json = {
        "model": name,
        "version": last_version(connection, name) + 1,
        "created_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "aliases": [],
    }
    card = stamp | card | stamp  # first in order, and over the stamp of a card it came from
    insert_version(connection, card, file)
    return read_card(connection, name, card["version"]) or card


def insert_version(connection: Connection, card: Json, file: File) -> None:
    summary = {key: card[key] for key in ("model", "version", "method", "level", "created_at")}
    row = {
        "name": card["model"],
        "version": card["version"],
        "file": file.key,
        "checksum": file.checksum,
        "summary": summary | {"target": card["target"]["name"]},
        "card": card,
    }
    connection.execute(versions.insert(), row)
    mark_changed(connection, card["model"], card["version"])


def last_version(connection: Connection, name: str) -> int:
    """The highest number that the model has used."""
    return connection.scalar(select(models.c.last_version).where(models.c.name == name)) or 0


def mark_changed(connection: Connection, name: str, used: int = 0) -> None:
    """Tell every mirror to read the model again, and retire version numbers up to `used`."""
    last = last_version(connection, name)
    change = connection.scalar(select(func.max(models.c.changed))) or 0
    row = {"last_version": max(last, used), "changed": change + 1}
    if last:
        connection.execute(models.update().where(models.c.name == name), row)
    else:
        connection.execute(models.insert(), row | {"name": name})


def read_card(connection: Connection, name: str, version: int) -> Json | None:
    query = select(*versions.c["name", "version", "card"]).where(_of(versions, name, version))
    return next(iter(_with_aliases(connection, connection.execute(query).all())), None)


def newest_versions(connection: Connection, limit: int, after: str) -> list[Json]:
    other = versions.alias()
    newest = select(func.max(other.c.version)).where(other.c.name == models.c.name)
    query = (
        select(*versions.c["name", "version", "summary"])
        .join_from(models, versions, versions.c.name == models.c.name)
        .where(models.c.name > after, versions.c.version == newest.scalar_subquery())
        .order_by(models.c.name)
    )
    return _with_aliases(connection, connection.execute(query.limit(limit)).all())


def versions_of(connection: Connection, name: str, limit: int, after: int) -> list[Json]:
    query = (
        select(*versions.c["name", "version", "summary"])
        .where(versions.c.name == name, versions.c.version > after)
        .order_by(versions.c.version)
    )
    return _with_aliases(connection, connection.execute(query.limit(limit)).all())


def point_alias(connection: Connection, name: str, alias: str, version: int | None) -> None:
    """Without a version, the alias goes."""
    connection.execute(aliases.delete().where(aliases.c.name == name, aliases.c.alias == alias))
    if version is not None:
        connection.execute(aliases.insert(), {"name": name, "alias": alias, "version": version})
    mark_changed(connection, name)


def delete_versions(connection: Connection, name: str, version: int | None) -> Sequence[str]:
    """Without a version, all of them go. Returns the keys of their files."""
    pointer = connection.execute(aliases.select().where(_of(aliases, name, version))).first()
    if pointer:
        raise Conflict(
            "version_in_use",
            f"Alias '{pointer.alias}' points to {name}@{pointer.version}. "
            "Move or delete the alias first.",
        )
    mark_changed(connection, name)
    deletion = versions.delete().where(_of(versions, name, version))
    return connection.scalars(deletion.returning(versions.c.file)).all()


def _of(table: Table, name: str, version: int | None) -> ColumnElement[bool]:
    named = table.c.name == name
    return named if version is None else named & (table.c.version == version)


def _with_aliases(connection: Connection, rows: Sequence[Row[*tuple[Any, ...]]]) -> list[Json]:
    """Rows of name, version and a document become the documents, each with its aliases."""
    found = {(name, version): document | {"aliases": []} for name, version, document in rows}
    query = aliases.select().where(aliases.c.name.in_({name for name, _ in found}))
    for name, alias, version in connection.execute(query.order_by(aliases.c.alias)):
        if document := found.get((name, version)):
            document["aliases"].append(alias)
    return list(found.values())
