"""Loaded models, up to a size. The one unused for longest goes first."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from threading import Lock
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Cache(Generic[Item]):
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._items: OrderedDict[str, tuple[Item, int]] = OrderedDict()
        self._loading: dict[str, Future[Item]] = {}
        self._lock = Lock()
        self._bytes = self._hits = self._misses = 0

    def peek(self, key: str) -> Item | None:
        with self._lock:
            return self._use(key)

    def get(self, key: str, load: Callable[[], tuple[Item, int]]) -> Item:
        """`load` gives the item and its size. Callers that miss together share one call."""
        with self._lock:
            if (found := self._use(key)) is not None:
                return found
            mine: Future[Item] = Future()
            loading = self._loading.setdefault(key, mine)
        if loading is mine:
            try:
                mine.set_result(self._keep(key, *load()))
            except BaseException as error:
                mine.set_exception(error)
            finally:
                del self._loading[key]
        return loading.result()

    def discard(self, keys: Iterable[str]) -> None:
        with self._lock:
            self._bytes -= sum(self._items.pop(key)[1] for key in keys if key in self._items)

    def stats(self) -> dict[str, int]:
        return {
            "models": len(self._items),
            "bytes": self._bytes,
            "hits": self._hits,
            "misses": self._misses,
        }

    def _use(self, key: str) -> Item | None:
        if key not in self._items:
            return None
        self._hits += 1
        self._items.move_to_end(key)
        return self._items[key][0]

    def _keep(self, key: str, item: Item, size: int) -> Item:
        with self._lock:
            self._misses += 1
            # An item larger than the limit stays, alone: it had to be in memory to be used.
            while self._items and self._bytes + size > self._limit:
                self._bytes -= self._items.popitem(last=False)[1][1]
            self._items[key] = item, size
            self._bytes += size
        return item
