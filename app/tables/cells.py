"""The cells of one column, before they have a meaning.

The rules for a cell are plain functions of one value. `Cells` applies them once to each
different value, and takes a column of plain numbers in one step.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from numpy.typing import NDArray

from app.tables.text import MISSING_WORDS

# One float for each row. NumPy will read None as NaN.
Values = Sequence[Any] | NDArray[Any]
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
    def distinct(self) -> Iterable[Any]:
        """The different cells, without None."""

    @abstractmethod
    def count_distinct(self) -> int: ...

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
        self._joined = "".join(self._texts())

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

    def count_distinct(self) -> int:
        return len(self.distinct())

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
        try:
            return list(map(float, map(_gap_or_cell, cells, cells)))
        except (TypeError, ValueError):
            return None

    def convert(self, read: Callable[[Any], float]) -> Values:
        values = {cell: read(cell) for cell in set(self._cells)}
        return list(map(values.__getitem__, self._cells))

    def _texts(self) -> Sequence[str]:
        if self._types == {str}:
            return self._cells
        return [cell for cell in self._cells if type(cell) is str] if self.is_text else ()


_gap_or_cell: Callable[[Any, Any], Any] = (_GAPS | {None: math.nan}).get


def _scalar(cell: Any) -> Any:
    if type(cell) is bool:  # as a key, True would be the same as 1
        return "true" if cell else "false"
    return cell if type(cell) in _SCALAR_TYPES else NESTED
