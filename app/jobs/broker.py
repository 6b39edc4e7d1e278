"""The queue between replicas and workers: Celery over Redis. A message is only a job's id."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import Celery
from kombu.exceptions import ChannelError, KombuError
from redis import RedisError

from app.errors import Problem
from app.registry import Registry
from app.registry.outages import outage
from app.settings import Settings

TASK = "giveortake.train"
TIMEOUT_SECONDS = 3


def celery_app(settings: Settings, registry: Registry) -> Celery:
    app = Celery("giveortake", set_as_current=False, fixups=[])
    app.conf.update(
        # Unlike `broker_url`, these two are not overridden by CELERY_BROKER_URL.
        broker_read_url=settings.broker_url,
        broker_write_url=settings.broker_url,
        task_default_queue=f"giveortake-{registry.database.id}",
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_max_retries=None,
        # A late acknowledgement and a prefetch of one: a worker takes only what it can start.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        broker_transport_options={
            # Redis delivers a message again when it has gone this long without acknowledgement.
            "visibility_timeout": settings.train_timeout + 600,
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
        },
    )
    return app


class BrokerQueue:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        self._app = celery_app(settings, registry)

    def announce(self, job: str) -> None:
        with self._connected() as connection:
            self._app.send_task(TASK, [job], connection=connection, ignore_result=True)

    def remind(self, queued: list[str]) -> None:
        # Repeats do no harm, but must not pile up while no worker runs.
        if queued and self._messages() < len(queued):
            for job in queued:
                self.announce(job)

    def failure(self, job: str) -> Problem | None:
        return None

    def close(self) -> None:
        self._app.close()

    def _messages(self) -> int:
        with self._connected() as connection:
            name = self._app.conf.task_default_queue
            try:
                return int(connection.default_channel.queue_declare(name, True).message_count)
            except ChannelError:  # Redis keeps no empty list
                return 0

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        """A new connection each time: trainings are rare, and none is stale after a restart."""
        try:
            with self._app.connection_for_write(transport_options={"max_retries": 0}) as connection:
                yield connection
        except (KombuError, RedisError, OSError) as error:
            raise outage("Redis", error) from None
