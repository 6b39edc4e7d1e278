"""Names for array types, and the one way that kernels are compiled."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

# NumPy's stubs cannot follow element types through arithmetic, so these names are for the reader.
Floats = NDArray[Any]
Ints = NDArray[Any]
Flags = NDArray[Any]

# Dicts, lists, strings, numbers and arrays: all that a model file may hold.
State = dict[str, Any]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with Numba on first use, keep the result on disk, and run without the GIL."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    jit = numba.njit(cache=True, **options)

    def compiled(function: Function) -> Function:
        try:
            return cast(Function, jit(function))
        except RuntimeError:  # none of the folders that Numba tries can be written
            _use_temporary_cache()
            return cast(Function, jit(function))

    return compiled


def _use_temporary_cache() -> None:
    """Private, since Numba runs what it finds there. Child processes share it."""
    folder = tempfile.mkdtemp(prefix="giveortake-kernels-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = folder
    numba.config.reload_config()  # type: ignore[no-untyped-call]


def chunks(count: int, size: int = 2048) -> list[slice]:
    """Slices that cover `count` rows, so that work per row needs bounded memory."""
    return [slice(start, start + size) for start in range(0, count, size)]
