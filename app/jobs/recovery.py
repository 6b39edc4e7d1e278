"""Finds the jobs that a crash or an outage has stranded, and sets them going again."""

import time

from app.jobs.queues import Queue
from app.jobs.records import Records, worker_lost
from app.registry.periodic import Periodic
from app.settings import Settings

LOOK_SECONDS = 1.0
# How long a run may go without a beat. Other machines get longer, for the network's sake.
LOCAL_SILENCE = 5.0
SHARED_SILENCE = 10.0


def watch(settings: Settings, records: Records, queue: Queue) -> Periodic:
    silence = SHARED_SILENCE if settings.database_url else LOCAL_SILENCE
    return Periodic("Recovering jobs", LOOK_SECONDS, Recovery(records, queue, silence).look)


class Recovery:
    def __init__(self, records: Records, queue: Queue, silence: float) -> None:
        self._records = records
        self._queue = queue
        self._silence = silence
        # When each beat was first seen, by this machine's clock: no two clocks need agree.
        self._seen: dict[tuple[str, int], float] = {}

    def look(self) -> None:
        # If the catalog is out of reach, the runs cannot beat either, so the count starts anew.
        before, self._seen = self._seen, {}
        jobs = self._records.unfinished()
        now = time.monotonic()
        beats = [(job.run, job.beats) for job in jobs if job.run]
        self._seen = {beat: before.get(beat, now) for beat in beats}
        for (run, _), since in self._seen.items():
            if now - since > self._silence:
                self._records.lose(run, worker_lost())
        self._queue.remind([job.id for job in jobs if not job.run])
