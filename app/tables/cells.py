"""The cells of one column, before they have a meaning.

The rules for a cell are plain functions of one value. `Cells` applies them once to each
different value, and takes a column of plain numbers in one step.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.tables.text import MISSING_WORDS

# One float for each row. NumPy will read None as NaN.
Values = Sequence[Any] | NDArray[Any]
Listed = list[Any] | tuple[Any, ...]
FIRST_ROWS = 2**12
EXACT = 2**53  # from here on, a float loses the last digits of a whole number
NUMBER_TYPES = frozenset({int, float, type(None)})
# Stands for a list, an object or anything else that is not one value.
NESTED = object()

_SCALAR_TYPES = NUMBER_TYPES | {str}
_GAPS = {
    spelling: math.nan for word in MISSING_WORDS for spelling in (word, word.upper(), word.title())
}


class Cells(ABC):
    """Each cell is text, a number, None or `NESTED`."""

    is_text: bool  # some cell is held as text
    was_text: bool  # some cell was written as text, so the decimal mark matters

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def given(self) -> Sequence[Any]:
        """Every cell, as it was written."""

    @abstractmethod
    def take(self, rows: Sequence[int]) -> list[Any]:
        """Some cells. Text that is a plain number may come as that number."""

    @abstractmethod
    def head(self, count: int) -> "Cells": ...

    @abstractmethod
    def tally(self) -> dict[Any, int]:
        """How often each cell occurs."""

    @abstractmethod
    def distinct(self) -> Collection[Any]:
        """The different cells, without None."""

    def count_distinct(self) -> int:
        return len(self.distinct())

    @abstractmethod
    def containing(self, characters: str) -> Iterable[str]:
        """The different texts that have one of the characters, in order."""

    @abstractmethod
    def has(self, character: str) -> bool: ...

    @abstractmethod
    def plain_numbers(self, decimal: str) -> Values | None:
        """The values, if every cell is missing or a number with no mark but `decimal`."""

    @abstractmethod
    def convert(self, read: Callable[[Any], float]) -> Values:
        """`read` of every cell."""


class ListedCells(Cells):
    """Cells held as Python objects."""

    def __init__(self, cells: Sequence[Any]) -> None:
        self._given = self._cells = cells
        self._types = set(map(type, cells))
        if not self._types <= _SCALAR_TYPES:
            self._cells = list(map(_scalar, cells))
            self._types = set(map(type, self._cells))
        self.is_text = self.was_text = str in self._types

    def __len__(self) -> int:
        return len(self._cells)

    def given(self) -> Sequence[Any]:
        return self._cells if object in self._types else self._given

    def take(self, rows: Sequence[int]) -> list[Any]:
        return [self._cells[row] for row in rows]

    def head(self, count: int) -> Cells:
        return ListedCells(self._given[:count])

    def tally(self) -> dict[Any, int]:
        return Counter(self._cells)

    def distinct(self) -> set[Any]:
        return set(self._cells) - {None}

    def containing(self, characters: str) -> Iterable[str]:
        wanted = set(characters)
        return (text for text in dict.fromkeys(self._texts()) if not wanted.isdisjoint(text))

    def has(self, character: str) -> bool:
        return character in self._joined

    def plain_numbers(self, decimal: str) -> Values | None:
        cells = self._cells
        if self._types <= NUMBER_TYPES:
            return cells
        # `float` would take 1_0 for ten.
        if "_" in self._joined or (decimal == "," and "." in self._joined):
            return None
        if decimal == ",":
            cells = [cell.replace(",", ".") if type(cell) is str else cell for cell in cells]
        # Looking each cell up among the gaps costs as much as parsing it, so that comes second.
        for texts in (cells, map(_gap_or_cell, self._cells, cells)):
            with suppress(TypeError, ValueError):
                return np.fromiter(map(float, texts), np.float64, len(cells))
        return None

    def convert(self, read: Callable[[Any], float]) -> Values:
        values = {cell: read(cell) for cell in set(self._cells)}
        return np.fromiter(map(values.__getitem__, self._cells), np.float64, len(self._cells))

    @cached_property
    def _joined(self) -> str:
        return "".join(self._texts())

    def _texts(self) -> Sequence[str]:
        if self._types == {str}:
            return self._cells
        return [cell for cell in self._cells if type(cell) is str] if self.is_text else ()


class NumberCells(Cells):
    """Cells held as floats, with NaN for an empty one.

    If they were parsed from text with the mark `decimal`, `spelling` fetches so many rows of it.
    """

    is_text = False

    def __init__(
        self,
        values: NDArray[np.float64],
        spelling: Callable[[int], Cells] | None = None,
        decimal: str = ".",
    ) -> None:
        self._values = values
        self._spelling = spelling
        self._decimal = decimal
        self.was_text = spelling is not None

    def __len__(self) -> int:
        return len(self._values)

    def given(self) -> Sequence[Any]:
        return self._spelling(len(self)).given() if self._spelling else _listed(self._values)

    def take(self, rows: Sequence[int]) -> list[Any]:
        return _listed(self._values.take(np.array(rows, np.intp)))

    def head(self, count: int) -> Cells:
        return NumberCells(self._values[:count], self._spelling, self._decimal)

    def tally(self) -> dict[Any, int]:
        return self._written().tally()

    def distinct(self) -> Collection[Any]:
        return self._written().distinct()

    def containing(self, characters: str) -> Iterable[str]:
        if self._spelling:
            # Callers mostly stop within the first rows, which spares reading the file again.
            first_rows = self._spelling(min(len(self), FIRST_ROWS))
            yield from first_rows.containing(characters)
            seen = set(first_rows.distinct())
            yield from filterfalse(seen.__contains__, self._written().containing(characters))

    def has(self, character: str) -> bool:
        return character == self._decimal and any(self.containing(character))

    def plain_numbers(self, decimal: str) -> Values | None:
        if decimal != self._decimal and self.has(self._decimal):
            return None
        return self._values

    def convert(self, read: Callable[[Any], float]) -> Values:
        return self._written().convert(read)

    def _written(self) -> Cells:
        return self._spelling(len(self)) if self._spelling else ListedCells(self.given())


def _listed(values: NDArray[np.float64]) -> list[Any]:
    cells = values.astype(object)
    cells[np.isnan(values)] = None
    return list(cells.tolist())


_gap_or_cell: Callable[[Any, Any], Any] = (_GAPS | {None: math.nan}).get


def _scalar(cell: Any) -> Any:
    if type(cell) is bool:  # as a key, True would be the same as 1
        return "true" if cell else "false"
    return cell if type(cell) in _SCALAR_TYPES else NESTED
