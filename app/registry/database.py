"""Transactions on the catalog. Writers take turns, so each sees all that came before it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import orjson
from sqlalchemy import URL, Connection, create_engine, exc, inspect, select, text

from app.errors import Conflict, Unavailable
from app.registry.schema import REVISION, identity


class Database(ABC):
    """What SQLite and PostgreSQL share. Call `migrate` before anything else."""

    write_lock: str  # the statement that starts a writer's turn
    id: str

    def __init__(self, url: URL, **options: Any) -> None:
        self.engine = create_engine(
            url,
            json_serializer=_to_json,
            json_deserializer=orjson.loads,
            hide_parameters=True,
            **options,
        )

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, exc.TimeoutError) as error:
            # Only the first line: the driver's later ones can quote a row.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise self.explain(cause) from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.reading() as connection:
            connection.exec_driver_sql(self.write_lock)
            yield connection
            connection.commit()

    @abstractmethod
    def explain(self, cause: str) -> Unavailable:
        """The problem to raise when the database fails."""

    @abstractmethod
    def follow(self, refresh: Callable[[], None]) -> Callable[[], None]:
        """Have `refresh` called after changes. The result must be called before each look-up."""

    def migrate(self) -> None:
        with self.reading() as connection:
            current = is_current(connection)
        if not current:
            from app.registry.migrations import upgrade

            with self.writing() as connection:
                upgrade(connection)
        with self.reading() as connection:
            self.id = connection.execute(select(identity.c.id)).scalar_one()

    def close(self) -> None:
        self.engine.dispose()


def is_current(connection: Connection) -> bool:
    """Whether the schema is this release's. A later release's is refused."""
    if not inspect(connection).has_table("alembic_version"):
        return False
    found: str = connection.scalar(text("SELECT version_num FROM alembic_version")) or "0"
    if not found.isdecimal() or int(found) > int(REVISION):
        raise Conflict(
            "newer_format",
            f"The catalog has format {found}, newer than this release's {REVISION}. "
            "It was left as it is. Upgrade giveortake, or restore an earlier backup.",
        )
    return found == REVISION


def _to_json(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
