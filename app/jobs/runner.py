"""Runs jobs in this machine's fitting processes, and sees each run to an outcome."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, PriorityQueue
from threading import Event, Lock, Timer

from app.errors import Invalid, Problem, Unavailable
from app.jobs.fitter import Fitted, Fitter, Order
from app.jobs.records import Records, Run
from app.registry import Registry
from app.registry.periodic import Periodic
from app.settings import Settings

log = logging.getLogger(__name__)

BEAT_SECONDS = 0.25
WARM_SECONDS = 1.0  # the first wait leaves the cores to the server while it starts
LONG_FIT_SECONDS = 30  # after one, a new process gives the memory back


class Watch:
    """A run in progress: how far it is, and the means to stop it."""

    def __init__(self, fitter: Fitter, time_limit: float) -> None:
        self.progress = 0.0
        self.interrupted = self.timed_out = self._over = False
        self._lock = Lock()
        self._fitter = fitter
        self._began = math.inf
        self._timer = Timer(time_limit, self._time_out)
        self._timer.daemon = True

    def fit(self, order: Order) -> Fitted:
        try:
            return self._fitter.fit(order, self._advance)
        finally:
            self._timer.cancel()
            with self._lock:
                self._over = True
            if self.interrupted or time.monotonic() - self._began > LONG_FIT_SECONDS:
                self._fitter.stop()

    def interrupt(self) -> None:
        with self._lock:
            if not self._over:  # by now the process may be fitting another job
                self.interrupted = True
                self._fitter.kill()

    def _advance(self, share: float) -> None:
        if self.interrupted:  # before there was a process to kill
            self._fitter.kill()
        if self._began == math.inf:  # the wait for a cold process does not count
            self._began = time.monotonic()
            self._timer.start()
        self.progress = min(max(self.progress, share), 0.99)

    def _time_out(self) -> None:
        self.timed_out = True
        self.interrupt()


class Runner:
    def __init__(
        self, settings: Settings, registry: Registry, on_end: Callable[[str], None]
    ) -> None:
        # Failures that the catalog could not take yet: its disk is full, say.
        self.unrecorded: dict[str, Problem] = {}
        self._settings = settings
        self._files = registry.files
        self._records = Records(registry)
        self._on_end = on_end
        self._shared = settings.database_url is not None
        self._watches: dict[str, Watch] = {}
        self._closing = Event()
        self._idle = PriorityQueue[Fitter]()
        for _ in range(settings.train_workers):
            self._idle.put(Fitter())
        self._chores = [
            Periodic("Reporting on jobs", BEAT_SECONDS, self._beat),
            Periodic("Warming a fitting process", WARM_SECONDS, self._warm_spare),
        ]

    def run(self, job: str) -> None:
        """Run the job if it is still queued. A second call for the same job does nothing."""
        fitter = self._idle.get()
        try:
            if self._closing.is_set() or job in self.unrecorded:
                return
            if run := self._records.claim(job):
                self._see_through(run, Watch(fitter, self._settings.train_timeout))
        except Unavailable as problem:
            log.error("Job %s: %s", job, problem)
            if not self._shared:  # a shared job is queued again once the catalog is back
                self.unrecorded[job] = problem
        finally:
            self._idle.put(fitter)
            self._on_end(job)

    def close(self) -> None:
        """Stop the fits in progress, and queue their jobs again."""
        self._closing.set()
        for watch in list(self._watches.values()):
            watch.interrupt()
        for fitter in [self._idle.get() for _ in range(self._settings.train_workers)]:
            fitter.stop()
            self._idle.put(fitter)
        for chore in self._chores:
            chore.stop()

    def _see_through(self, run: Run, watch: Watch) -> None:
        key = self._files.new_key("versions")
        self._watches[run.id] = watch
        try:
            if self._closing.is_set():
                watch.interrupt()
            if self._publish(run, watch.fit(Order(self._settings, run, key))):
                self._files.discard(run.upload)
            else:
                self._files.release(key)
        except Problem as problem:
            self._files.release(key)
            self._settle(run, watch, problem)
        finally:
            del self._watches[run.id]

    def _publish(self, run: Run, fitted: Fitted) -> bool:
        while True:
            try:
                return self._records.succeed(run, fitted.card, fitted.file)
            except Unavailable:
                # PostgreSQL comes back, and the fit may have taken an hour.
                if not self._shared or self._closing.wait(1):
                    raise

    def _settle(self, run: Run, watch: Watch, problem: Problem) -> None:
        if watch.timed_out:
            self._records.fail(run.id, _too_slow(self._settings.train_timeout))
        elif watch.interrupted:
            self._records.hand_back(run.id)  # leaves a cancelled job as it is
        elif isinstance(problem, Unavailable):
            log.error("Job %s: %s %s", run.job, problem, "".join(getattr(problem, "__notes__", [])))
            if self._settings.broker_url:  # another machine may fare better
                self._records.lose(run.id, problem)
            else:
                self._records.fail(run.id, problem)
        else:
            self._records.fail(run.id, problem)

    def _beat(self) -> None:
        for job, problem in list(self.unrecorded.items()):
            self._records.abandon(job, problem)
            del self.unrecorded[job]
        if watches := dict(self._watches):
            wanted = self._records.beat({run: watch.progress for run, watch in watches.items()})
            for run in watches.keys() - wanted:
                watches[run].interrupt()

    def _warm_spare(self) -> None:
        """Keep the process that the next job will get running. The others start when needed."""
        if self._idle.qsize() < self._settings.train_workers:
            return  # a second process takes hundreds of megabytes, so it waits for a second job
        with suppress(Empty):
            fitter = self._idle.get_nowait()
            try:
                if not self._closing.is_set():
                    fitter.warm()
            finally:
                self._idle.put(fitter)


def _too_slow(seconds: float) -> Invalid:
    return Invalid(
        "train_timeout",
        f"The training passed its limit of {seconds:g} seconds. Use fewer rows or a quicker "
        "method, or raise GIVEORTAKE_TRAIN_TIMEOUT.",
    )
