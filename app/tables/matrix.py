"""Columns of values become one matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.schemas.options import LARGEST_NUMBER
from app.tables.cells import Values

_BLOCK = 2**16  # cells turned from columns into rows at a time, which the CPU's cache holds
_FEWEST_ROWS = 256


def in_range(values: NDArray[Any]) -> bool:
    """Whether no value is beyond the largest number. NaN is missing, and passes."""
    return not np.count_nonzero(np.abs(values) > LARGEST_NUMBER)


def is_binary(values: NDArray[Any]) -> bool:
    return all(
        ((part == 0) | (part == 1) | np.isnan(part)).all() for part in (values[:100], values)
    )


def side_by_side(columns: list[Values], length: int) -> tuple[NDArray[Any], bool]:
    """A new C-order matrix of the columns, and whether it is `in_range`."""
    step = max(_BLOCK // len(columns), _FEWEST_ROWS)
    if length <= step:
        matrix = np.array(columns, np.float64).T
        return np.ascontiguousarray(matrix), in_range(matrix)
    matrix, fits = np.empty((length, len(columns))), True
    for start in range(0, length, step):
        block = np.array([column[start : start + step] for column in columns], np.float64)
        matrix[start : start + step] = block.T
        fits = fits and in_range(block)
    return matrix, fits
