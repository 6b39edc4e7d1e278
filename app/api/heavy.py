"""Processes for large requests. Parsing holds the GIL, so a thread would stall the event loop."""

import asyncio
import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool
from starlette.concurrency import run_in_threadpool
from threadpoolctl import threadpool_limits

from app.api.answers import Summary, UseCase
from app.api.bodies import MAX_IN_MEMORY, append
from app.api.memory import keep_heap_small
from app.api.orders import Call, read_order
from app.errors import Busy, TooLarge, Unavailable
from app.fitted.warmup import compile_kernels
from app.registry import Registry, open_registry
from app.settings import Settings

Result = TypeVar("Result")

MAX_WAITING = 256
MAX_SECONDS = 600


class HeavyPool:
    """Started by the first request that needs it, and apart from the pool that fits."""

    def __init__(self, settings: Settings) -> None:
        self._workers = settings.answer_workers
        self._settings = settings.model_dump_json()
        self._waiting = 0
        self._scheduling = threading.Lock()
        self._pool = self._new_pool()

    async def answer(
        self, case: UseCase, call: Call, accept: str, folder: Path
    ) -> tuple[Summary, bytes | Path]:
        return await self.run(_answer, self._settings, case, call, accept, folder)

    def close(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        if self._waiting >= MAX_WAITING:
            raise Busy("too_many_uploads", "Too many large requests wait. Try again shortly.")
        self._waiting += 1
        try:
            task = await run_in_threadpool(self._schedule, work, arguments)
            return await asyncio.wrap_future(task)
        except TimeoutError:
            raise TooLarge(
                "answer_too_slow",
                f"The answer took over {MAX_SECONDS} seconds. Send fewer rows at a time.",
            ) from None
        except (ProcessExpired, BrokenProcessPool, MemoryError):
            raise Unavailable(
                "answer_crashed",
                "The process that answered this request ended, most likely for want of memory. "
                "Send fewer rows at a time, or give the service more memory.",
            ) from None
        finally:
            self._waiting -= 1

    def _schedule(self, work: Callable[..., Result], arguments: Any) -> Future[Result]:
        with self._scheduling:
            if not self._pool.active:  # Pebble gives up when a process is killed while idle
                self.close()
                self._pool = self._new_pool()
            return self._pool.schedule(work, arguments, timeout=MAX_SECONDS)

    def _new_pool(self) -> ProcessPool:
        spawning: Any = multiprocessing.get_context("spawn")
        return ProcessPool(self._workers, initializer=_settle_in, context=spawning)


def _answer(
    settings: str, case: UseCase, call: Call, accept: str, folder: Path
) -> tuple[Summary, bytes | Path]:
    """A large reply goes to a file, so that the serving process never holds it."""
    summary, pieces = case.answer(_registry(settings), read_order(case.schema, call), accept)
    file, held, size = folder / "reply", [], 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size > MAX_IN_MEMORY:
            append(file, held)
            held.clear()
    return summary, file if size > MAX_IN_MEMORY else b"".join(held)


@cache
def _registry(settings: str) -> Registry:
    return open_registry(Settings.model_validate_json(settings))


def _settle_in() -> None:
    os.nice(5)  # small predictions go first
    threadpool_limits(1)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    keep_heap_small()
    compile_kernels()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
