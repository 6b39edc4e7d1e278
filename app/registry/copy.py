"""Copy every model from one registry into another, with its version numbers and aliases."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from sqlalchemy import Connection, Row, select

from app.errors import Conflict, NotFound
from app.registry import catalog
from app.registry.registry import Registry, damaged, open_registry
from app.registry.schema import aliases, models, versions
from app.registry.sqlite import CATALOG
from app.registry.store import PATIENT, File, write_file
from app.settings import Settings

_VERSIONS = select(*versions.c["name", "version", "file", "checksum"])


def copy_registry(
    source: Settings, destination: Settings, progress: Callable[[float], None]
) -> None:
    """Each version arrives whole or not at all, so a second run finishes an interrupted one."""
    if source.database_url is None and not (source.models_dir / CATALOG).exists():
        raise NotFound("no_registry", f"'{source.models_dir}' is not a models folder.")
    with (
        closing(open_registry(source, PATIENT)) as origin,
        closing(open_registry(destination, PATIENT)) as target,
    ):
        with origin.database.writing() as connection:  # so that the three agree
            stored = connection.execute(_VERSIONS.order_by(versions.c.version)).all()
            pointers = connection.execute(aliases.select()).all()
            used = connection.execute(select(*models.c["name", "last_version"])).all()
        with target.database.reading() as connection:
            missing = [row for row in stored if _is_missing(connection, row)]
        for done, row in enumerate(missing):
            progress(done / len(missing))
            _copy_version(origin, target, row)
        for name, last_version in used:
            with target.changing() as connection:
                catalog.mark_changed(connection, name, last_version)
        for name, alias, version in pointers:
            target.set_alias(name, alias, version)
        progress(1)


def _is_missing(connection: Connection, row: Row[Any]) -> bool:
    """A number that the destination has used for anything else is a conflict."""
    if catalog.last_version(connection, row.name) < row.version:
        return True
    twin = _VERSIONS.filter_by(name=row.name, version=row.version, checksum=row.checksum)
    if connection.execute(twin).first() is None:
        raise Conflict(
            "copy_conflict",
            f"The destination has another {row.name}@{row.version}, or has deleted it, and a "
            "version's number is never used again. Delete that version at the source, or copy "
            "into an empty registry.",
        )
    return False


def _copy_version(origin: Registry, target: Registry, row: Row[Any]) -> None:
    reference = f"{row.name}@{row.version}"
    card = origin.card(reference)
    content = File(row.file, row.checksum).read(origin.store)
    if content is None:
        raise damaged(reference, row.file)
    file = write_file(target.store, target.files.new_key("versions"), content)
    with target.changing() as connection:
        if _is_missing(connection, row):
            catalog.insert_version(connection, card, file)
