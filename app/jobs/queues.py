"""How a runner hears of a job. A queue may lose or repeat a message: the records make up for it."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from app.errors import Problem
from app.jobs.runner import Runner
from app.registry import Registry
from app.settings import Settings

log = logging.getLogger(__name__)


class Queue(Protocol):
    def announce(self, job: str) -> None: ...

    def remind(self, queued: list[str]) -> None:
        """Announce again any of these jobs that the queue may have lost."""

    def failure(self, job: str) -> Problem | None:
        """How the job failed, if its record could not be told."""

    def close(self) -> None: ...


class LocalQueue:
    """Runs jobs beside the server."""

    def __init__(
        self, settings: Settings, registry: Registry, on_end: Callable[[str], None]
    ) -> None:
        self._runner = Runner(settings, registry, on_end)
        self._threads = ThreadPoolExecutor(settings.train_workers, "job")
        self._waiting: set[str] = set()

    def announce(self, job: str) -> None:
        self._waiting.add(job)
        self._threads.submit(self._run, job)

    def remind(self, queued: list[str]) -> None:
        for job in queued:
            if job not in self._waiting:
                self.announce(job)

    def failure(self, job: str) -> Problem | None:
        return self._runner.unrecorded.get(job)

    def close(self) -> None:
        self._runner.close()
        self._threads.shutdown(cancel_futures=True)

    def _run(self, job: str) -> None:
        self._waiting.discard(job)
        try:
            self._runner.run(job)
        except Exception:
            log.exception("Job %s broke off.", job)
