"""Names for array types, and the one way that kernels are compiled."""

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
    return cast(
        Callable[[Function], Function],
        numba.njit(cache=True, nogil=True, error_model="numpy", **options),
    )


def chunks(count: int, size: int = 2048) -> list[slice]:
    """Slices that cover `count` rows, so that work per row needs bounded memory."""
    return [slice(start, start + size) for start in range(0, count, size)]
