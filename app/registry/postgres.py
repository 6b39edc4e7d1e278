"""The catalog that several machines share."""

from collections.abc import Callable
from typing import Any

import psycopg
from sqlalchemy import event, make_url

from app.errors import Invalid, Unavailable
from app.registry.database import Database
from app.registry.outages import outage
from app.registry.periodic import Periodic

POLL_SECONDS = 0.25
ANSWER_SECONDS = 5
LOCK_ID = int.from_bytes(b"giveorta")
_DEFAULTS = {"connect_timeout": "3", "application_name": "giveortake"}


class _Connection(psycopg.Connection[Any]):
    """libpq would wait for ever on a server that has frozen or been cut off."""

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or ANSWER_SECONDS)
        except psycopg.OperationalError:
            self.close()
            raise


class Postgres(Database):
    # A writer that freezes in its turn is cut off, so that it cannot hold up the others.
    write_lock = (
        "SELECT set_config('idle_in_transaction_session_timeout', '10s', true),"
        f" pg_advisory_xact_lock({LOCK_ID})"
    )

    def __init__(self, address: str) -> None:
        try:
            url = make_url(address)
        except ValueError:  # its message can quote the password
            raise Invalid(
                "invalid_setting",
                "GIVEORTAKE_DATABASE_URL is malformed. Percent-encode any sign in its password.",
            ) from None
        super().__init__(
            url.set(drivername="postgresql+psycopg", query=_DEFAULTS | dict(url.query)),
            isolation_level="READ COMMITTED",  # a writer must see what the one before it wrote
            pool_size=2,
            max_overflow=6,
            pool_timeout=3,
            pool_pre_ping=True,
        )
        event.listen(self.engine, "do_connect", _connect)
        self._followers: list[Periodic] = []

    def follow(self, refresh: Callable[[], None]) -> Callable[[], None]:
        self._followers.append(Periodic("Following the catalog", POLL_SECONDS, refresh))
        return lambda: None

    def explain(self, cause: str) -> Unavailable:
        return outage("PostgreSQL", cause)

    def close(self) -> None:
        for follower in self._followers:
            follower.stop()
        super().close()


def _connect(dialect: object, record: object, args: Any, keywords: Any) -> _Connection:
    return _Connection.connect(*args, **keywords)
