"""Keeps the memory of a process that answers requests close to what it is using."""

import ctypes
import gc

from app.registry.periodic import Periodic

TRIM_SECONDS = 1
NEW_OBJECTS = 10_000  # between searches for cycles; more than a 1,000-row request makes
_M_ARENA_MAX = -8  # from malloc.h


def calm_collector() -> None:
    """Else Python seeks cycles in each parsed table, and now and then in all that is loaded."""
    gc.freeze()
    gc.set_threshold(NEW_OBJECTS)


def keep_heap_small() -> Periodic | None:
    """Left alone, glibc gives threads their own heaps, and each stays at the most it ever held."""
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "malloc_trim"):  # not glibc
        return None
    libc.mallopt(_M_ARENA_MAX, 1)
    return Periodic("Returning free memory", TRIM_SECONDS, lambda: libc.malloc_trim(0))
