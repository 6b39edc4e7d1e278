"""Where an answer is worked out: on the event loop, in a thread, or in another process."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import thread_time
from typing import Any

from app.api import media
from app.api.answers import Summary, UseCase
from app.api.bodies import TINY, Spool
from app.api.heavy import HeavyPool, read_training
from app.api.orders import Call, Order, read_order
from app.jobs import Upload
from app.registry import Registry
from app.schemas.options import PredictOptions, TrainOptions
from app.settings import MB, Settings

LOOP_SECONDS = 0.003  # work expected to take less is not worth the trip to a thread
THREAD_BYTES = 3 * MB  # of body and reply; more would hold the GIL for long
THREADS = 16
MAX_PACES = 4096
_BYTES_PER_NUMBER = 20
_SLOW_TO_WRITE = frozenset({media.PNG, media.SVG, media.XLSX})

Kind = tuple[str, str, str]  # the model, and the media types of body and reply


class Dispatcher:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        self._registry = registry
        self._threads = ThreadPoolExecutor(THREADS, "answer")
        self._heavy = HeavyPool(settings)
        self._paces: dict[Kind, tuple[int, float]] = {}  # the last prediction's size and CPU time

    def close(self) -> None:
        self._threads.shutdown()
        self._heavy.close()

    async def answer(
        self, case: UseCase, call: Call, accept: str, spool: Spool
    ) -> tuple[Summary, bytes | Path]:
        if isinstance(call.body, Path) or accept in _SLOW_TO_WRITE:
            return await self._heavy.answer(case, call, accept, spool.folder)
        loop = asyncio.get_running_loop()
        if call.media == media.FORM and len(call.body) > TINY:
            order = await loop.run_in_executor(self._threads, read_order, case.schema, call)
        else:
            order = read_order(case.schema, call)
        size = _size(len(call.body), order)
        if size is None or size > THREAD_BYTES:
            return await self._heavy.answer(case, call, accept, spool.folder)
        options = order.options
        kind = (options.model, call.media, accept) if isinstance(options, PredictOptions) else None
        work = case, order, accept, kind, size
        if kind and self._is_quick(kind, size):
            return self._work(*work)
        return await loop.run_in_executor(self._threads, self._work, *work)

    async def read_training(self, call: Call) -> tuple[TrainOptions, Upload]:
        if isinstance(call.body, Path):
            return await self._heavy.read_training(call)
        return await asyncio.get_running_loop().run_in_executor(self._threads, read_training, call)

    def _is_quick(self, kind: Kind, size: int) -> bool:
        """Models differ a thousandfold in cost, so the last answer of this kind is the guide."""
        if kind not in self._paces:
            return False
        last_size, seconds = self._paces[kind]
        expected = seconds * max(1, size / last_size)
        return expected < LOOP_SECONDS and self._registry.is_ready(kind[0])

    def _work(
        self, case: UseCase, order: Order[Any], accept: str, kind: Kind | None, size: int
    ) -> tuple[Summary, bytes]:
        started = thread_time()
        summary, pieces = case.answer(self._registry, order, accept)
        body = b"".join(pieces)
        if kind:
            if len(self._paces) > MAX_PACES:
                self._paces = {}
            self._paces[kind] = size, thread_time() - started
        return summary, body


def _size(body_bytes: int, order: Order[Any]) -> int | None:
    """About how many bytes the body and its reply come to, if that can be told."""
    rows, options, numbers = order.most_rows(), order.options, 5
    if rows is None:
        return None
    if isinstance(options, PredictOptions):
        numbers += 2 * len(options.levels or ())
        numbers += len(options.quantiles or ()) + len(options.thresholds or ())
    return body_bytes + rows * numbers * _BYTES_PER_NUMBER
