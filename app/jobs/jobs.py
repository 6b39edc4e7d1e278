"""Training jobs as callers see them, wherever they run."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from uuid import uuid4

from app.errors import Conflict, Unavailable
from app.jobs import recovery
from app.jobs.queues import LocalQueue, Queue
from app.jobs.records import Records, Request
from app.registry import Registry
from app.registry.catalog import Json
from app.registry.periodic import Periodic
from app.registry.schema import UNFINISHED
from app.registry.store import checksum
from app.schemas.options import TrainOptions
from app.settings import Settings
from app.tables import Format

TIDY_SECONDS = 600
# A job that ends in another process is found by polling, less often the longer it takes.
FIRST_POLL, LAST_POLL = 0.02, 0.5


@dataclass(frozen=True)
class Upload:
    """A table as it was sent. A path is copied, so its owner may delete it after `submit`."""

    content: bytes | Path
    format: Format | Literal["request"] | None  # "request": a JSON object with rows or columns
    fingerprint: str | None = None  # of the table, where other bytes can mean the same one


class Jobs:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        self._registry = registry
        self._records = Records(registry)
        self._room = settings.max_queued_jobs
        self._waiters: dict[Callable[[], object], str] = {}
        self._queue: Queue
        if settings.broker_url is None:
            self._queue = LocalQueue(settings, registry, self._wake)
        else:
            from app.jobs.broker import BrokerQueue

            self._queue = BrokerQueue(settings, registry)
        self._chores = [
            recovery.watch(settings, self._records, self._queue),
            Periodic("Clearing old jobs and files", TIDY_SECONDS, self.tidy, first=5),
        ]

    def submit(
        self, upload: Upload, options: TrainOptions, idempotency_key: str | None = None
    ) -> str:
        """Queue a training, and return its job. Once this returns, no crash loses it."""
        asked = options.model_dump(mode="json", exclude_none=True, exclude={"wait"})
        stored = checksum(upload.content)
        request = Request(stored, upload.fingerprint or stored, upload.format, asked)
        key = checksum(idempotency_key.encode()) if idempotency_key else None
        if earlier := self._records.admit(request, key, self._room):
            return earlier
        job, file = uuid4().hex, self._registry.files.new_key("uploads")
        self._registry.store.put(file, upload.content)
        try:
            recorded = self._records.add(job, file, request, key, self._room)
            if recorded == job:
                self._announce(job)
                return job
        except Exception:
            self._registry.files.release(file)
            raise
        self._registry.files.discard(file)
        return recorded

    def get(self, job: str) -> Json:
        """The job's record. Its `error` is a `Problem` or None."""
        problem = self._queue.failure(job)
        record = self._records.get(job)
        if problem and record["status"] in UNFINISHED:
            return record | {"status": "failed", "error": problem}
        if record["result"]:  # whoever hears of the version must get it from this replica
            self._registry.catch_up()
        return record

    def cancel(self, job: str) -> Json:
        """A job that has finished stays as it is."""
        if self.get(job)["status"] in UNFINISHED:
            self._records.cancel(job)
            self._wake(job)
        return self.get(job)

    async def outcome(self, job: str) -> Json:
        """Wait for the card, or raise the job's problem."""
        loop, ended = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            loop.call_soon_threadsafe(ended.set)

        self._waiters[wake] = job
        pause = FIRST_POLL
        try:
            while (record := await asyncio.to_thread(self.get, job))["status"] in UNFINISHED:
                with suppress(TimeoutError):
                    await asyncio.wait_for(ended.wait(), pause)
                ended.clear()
                pause = min(1.2 * pause, LAST_POLL)
        finally:
            del self._waiters[wake]
        if record["status"] == "cancelled":
            raise Conflict("job_cancelled", f"Job {job} was cancelled. Train again if you need it.")
        if record["error"]:
            raise record["error"]
        card: Json = record["result"]
        return card

    def counts(self) -> dict[str, int]:
        return self._records.counts()

    def tidy(self) -> None:
        self._records.prune()
        self._registry.files.sweep()

    def close(self) -> None:
        """Unfinished jobs stay queued, for another process or the next start."""
        for chore in self._chores:
            chore.stop()
        self._queue.close()

    def _announce(self, job: str) -> None:
        try:
            self._queue.announce(job)
        except Unavailable:
            if self._records.withdraw(job):  # else the message got through after all
                raise

    def _wake(self, job: str) -> None:
        for wake, awaited in self._waiters.copy().items():
            if awaited == job:
                wake()
