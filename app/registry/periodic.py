"""Chores that repeat in the background."""

import logging
from collections.abc import Callable
from threading import Event, Thread

from app.errors import Problem

log = logging.getLogger(__name__)


class Periodic:
    """Calls `chore` every so many seconds, through outages, until it is stopped."""

    def __init__(
        self, name: str, seconds: float, chore: Callable[[], None], first: float = 0
    ) -> None:
        self._stopped = Event()
        self._thread = Thread(
            target=self._repeat, args=(name, first or seconds, seconds, chore), daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _repeat(self, name: str, pause: float, seconds: float, chore: Callable[[], None]) -> None:
        failing = False
        while not self._stopped.wait(pause):
            pause = seconds
            try:
                chore()
            except Exception as error:
                if not failing:
                    log.error("%s failed: %s", name, error, exc_info=not isinstance(error, Problem))
                failing = True
            else:
                if failing:
                    log.info("%s works again.", name)
                failing = False
