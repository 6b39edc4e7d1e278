"""Columns of large JSON tables, which as Python objects would take ten times their text."""

import marshal
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.tables.cells import EXACT, NUMBER_TYPES, Cells, Listed, ListedCells, NumberCells

RowNumbers = range | NDArray[np.intp]
_PLAIN_MARSHAL = 2  # later versions look for shared objects, which doubles the time


class _Part(NamedTuple):
    rows: RowNumbers
    cells: NDArray[np.float64] | bytes  # numbers, or else a marshalled sequence


class StoredColumn:
    """Cells that arrive in parts. A row that no part covers lacks the column."""

    def __init__(self, parts: Sequence[_Part] = ()) -> None:
        self._parts = list(parts)

    def __len__(self) -> int:
        return sum(len(part.rows) for part in self._parts)

    def __add__(self, other: "StoredColumn") -> "StoredColumn":
        return StoredColumn(self._parts + other._parts)

    @property
    def ends_in_numbers(self) -> bool:
        return not isinstance(self._parts[-1].cells, bytes)

    def add(self, rows: RowNumbers, cells: Listed) -> None:
        are_numbers = NUMBER_TYPES.issuperset(map(type, cells))
        if are_numbers and max(map(abs, filter(None, cells)), default=0) < EXACT:
            self.add_numbers(rows, cells)
        else:
            self.add_others(rows, cells)

    def add_numbers(self, rows: RowNumbers, cells: Listed) -> None:
        self._parts.append(_Part(rows, np.fromiter(cells, np.float64, len(cells))))

    def add_others(self, rows: RowNumbers, cells: Listed) -> None:
        self._parts.append(_Part(rows, marshal.dumps(cells, _PLAIN_MARSHAL)))

    def filled(self, length: int) -> NDArray[np.bool_]:
        """Which of a table's rows have a cell here."""
        filled = np.zeros(length, bool)
        for part in self._parts:
            filled[_index(part.rows)] = True
        return filled

    def cells(self, length: int) -> Cells:
        """The whole column, with None in the rows that lack it."""
        if any(isinstance(part.cells, bytes) for part in self._parts):
            objects = np.full(length, None, object)
            for rows, cells in self._parts:
                objects[_index(rows)] = np.fromiter(_objects(cells), object, len(rows))
            return ListedCells(objects.tolist())
        values = np.full(length, np.nan)
        for rows, cells in self._parts:
            values[_index(rows)] = cells
        return NumberCells(values)


def _objects(cells: NDArray[np.float64] | bytes) -> Sequence[Any]:
    return marshal.loads(cells) if isinstance(cells, bytes) else NumberCells(cells).given()


def _index(rows: RowNumbers) -> slice | NDArray[np.intp]:
    return slice(rows.start, rows.stop) if isinstance(rows, range) else rows
