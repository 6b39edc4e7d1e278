"""Where an answer is worked out: on the event loop, in a thread, or in another process."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import thread_time
from typing import Any, TypeVar

from app.api import media
from app.api.answers import Summary, UseCase, predict_with
from app.api.bodies import TINY, Spool
from app.api.heavy import HeavyPool
from app.api.orders import Call, Order, read_order, read_training
from app.jobs import Upload
from app.registry import Registry, Version
from app.schemas.options import PredictOptions, TrainOptions
from app.settings import MB, Settings

LOOP_SECONDS = 0.003  # work expected to take less is not worth the trip to a thread
THREAD_BYTES = 3 * MB  # of table and reply; more would hold the GIL for long
THREADS = 16
MAX_PACES = 4096
_BYTES_PER_NUMBER = 20
_SLOW_TO_SIZE = frozenset({media.FORM, media.PARQUET})
_SLOW_TO_WRITE = frozenset({media.PNG, media.SVG, media.XLSX})

Result = TypeVar("Result")
Kind = tuple[str, str, str]  # the model, and the media types of body and reply


class Paces:
    """Models differ a thousandfold in cost, so each kind's last prediction is the guide."""

    def __init__(self) -> None:
        self._last: dict[Kind, tuple[float, float]] = {}

    def note(self, kind: Kind, size: float, seconds: float) -> None:
        if len(self._last) > MAX_PACES:
            self._last = {}
        self._last[kind] = size, seconds

    def is_quick(self, kind: Kind, size: float) -> bool:
        last_size, seconds = self._last.get(kind, (1, LOOP_SECONDS))
        return seconds < LOOP_SECONDS and seconds * size < LOOP_SECONDS * last_size


class Dispatcher:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        self._registry = registry
        self._threads = ThreadPoolExecutor(THREADS, "answer")
        self._heavy = HeavyPool(settings)
        self._paces = Paces()
        self._this_turn: dict[str, Version | None] = {}

    def close(self) -> None:
        self._threads.shutdown()
        self._heavy.close()

    async def answer(
        self, case: UseCase, call: Call, accept: str, spool: Spool
    ) -> tuple[Summary, bytes | Path]:
        if isinstance(call.body, Path) or accept in _SLOW_TO_WRITE:
            return await self._heavy.answer(case, call, accept, spool.folder)
        if call.media in _SLOW_TO_SIZE and len(call.body) > TINY:
            order, size = await self._in_thread(_sized_order, case, call)
        else:
            order, size = _sized_order(case, call)
        if size > THREAD_BYTES:
            return await self._heavy.answer(case, call, accept, spool.folder)
        if not isinstance(order.options, PredictOptions):
            return await self._in_thread(self._work, case, order, accept)
        reference = order.options.model
        kind = reference, call.media, accept
        if self._paces.is_quick(kind, size) and (loaded := self._loaded(reference)):
            return self._predict(order, kind, size, loaded)
        return await self._in_thread(self._predict, order, kind, size)

    async def read_training(self, call: Call, is_keyed: bool) -> tuple[TrainOptions, Upload]:
        if isinstance(call.body, Path):
            return await self._heavy.run(read_training, call, is_keyed)
        return await self._in_thread(read_training, call, is_keyed)

    def _loaded(self, reference: str) -> Version | None:
        """One look at the catalog serves a turn of the loop, whose requests all came before it."""
        if reference not in self._this_turn:
            self._this_turn[reference] = self._registry.loaded(reference)
            asyncio.get_running_loop().call_soon(self._this_turn.pop, reference)
        return self._this_turn[reference]

    def _in_thread(self, work: Callable[..., Result], *arguments: Any) -> Awaitable[Result]:
        return asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)

    def _work(self, case: UseCase, order: Order[Any], accept: str) -> tuple[Summary, bytes]:
        summary, pieces = case.answer(self._registry, order, accept)
        return summary, b"".join(pieces)

    def _predict(
        self, order: Order[PredictOptions], kind: Kind, size: float, loaded: Version | None = None
    ) -> tuple[Summary, bytes]:
        reference, _, accept = kind
        loaded = loaded or self._registry.load(reference)
        started = thread_time()  # wall time would include waiting for a core or for the GIL
        summary, pieces = predict_with(loaded, order, accept)
        body = b"".join(pieces)
        self._paces.note(kind, size, thread_time() - started)
        return summary, body


def _sized_order(case: UseCase, call: Call) -> tuple[Order[Any], float]:
    """With about how many bytes its table and reply come to; infinite if that cannot be told."""
    order = read_order(case.schema, call)
    rows, table_bytes = order.extent() or (0, math.inf)
    options, numbers = order.options, 5
    if isinstance(options, PredictOptions):
        numbers += 2 * len(options.levels or ())
        numbers += len(options.quantiles or ()) + len(options.thresholds or ())
    return order, table_bytes + rows * numbers * _BYTES_PER_NUMBER
