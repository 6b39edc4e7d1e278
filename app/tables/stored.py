"""Columns of large JSON tables, which as Python objects would take ten times their text."""

import marshal
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.tables.cells import EXACT, NUMBER_TYPES, Cells, Listed, ListedCells, NumberCells, Values

RowNumbers = range | NDArray[np.intp]
_WORD_TYPES = frozenset({str, bool, type(None)})


class _Part(NamedTuple):
    rows: RowNumbers
    values: NDArray[Any]  # numbers, or places among the entries
    entries: bytes | None = None  # a marshalled list of cells

    @property
    def where(self) -> slice | NDArray[np.intp]:
        return slice(self.rows.start, self.rows.stop) if isinstance(self.rows, range) else self.rows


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
        return self._parts[-1].entries is None

    def add(self, rows: RowNumbers, cells: Listed) -> None:
        types = set(map(type, cells))
        if types <= NUMBER_TYPES and max(map(abs, filter(None, cells)), default=0) < EXACT:
            self.add_numbers(rows, cells)
        elif types <= _WORD_TYPES:
            self.add_words(rows, cells)
        else:
            self._parts.append(_Part(rows, np.arange(len(cells)), marshal.dumps(cells)))

    def add_numbers(self, rows: RowNumbers, cells: Listed) -> None:
        self._parts.append(_Part(rows, np.fromiter(cells, np.float64, len(cells))))

    def add_words(self, rows: RowNumbers, cells: Listed) -> None:
        place_of: dict[Any, int] = defaultdict(count().__next__)
        places = np.fromiter(map(place_of.__getitem__, cells), np.intp, len(cells))
        self._parts.append(_Part(rows, places, marshal.dumps(list(place_of))))

    def filled(self, length: int) -> NDArray[np.bool_]:
        """Which of a table's rows have a cell here."""
        filled = np.zeros(length, bool)
        for part in self._parts:
            filled[part.where] = True
        return filled

    def cells(self, length: int) -> Cells:
        """The whole column, with None in the rows that lack it."""
        if all(part.entries is None for part in self._parts):
            values = np.full(length, np.nan)
            for part in self._parts:
                values[part.where] = part.values
            return NumberCells(values)
        entries: list[Any] = [None]
        places = np.zeros(length, np.intp)
        for part in self._parts:
            if part.entries is None:
                places[part.where] = len(entries) + np.arange(len(part.rows))
                entries += NumberCells(part.values).given()
            else:
                places[part.where] = len(entries) + part.values
                entries += marshal.loads(part.entries)
        return _CodedCells(ListedCells(entries), places)


class _CodedCells(Cells):
    """Cells held as places in a shorter list."""

    def __init__(self, entries: Cells, places: NDArray[np.intp]) -> None:
        self._entries = entries
        self._places = places
        self.is_text = self.was_text = entries.is_text

    def __len__(self) -> int:
        return len(self._places)

    def given(self) -> Sequence[Any]:
        return list(map(self._entries.given().__getitem__, self._places.tolist()))

    def take(self, rows: Sequence[int]) -> list[Any]:
        return self._entries.take(self._places[list(rows)].tolist())

    def head(self, count: int) -> Cells:
        return ListedCells(self.given()[:count])

    def tally(self) -> dict[Any, int]:
        return Counter(self._entries.take(self._places.tolist()))

    def distinct(self) -> Collection[Any]:
        return self._entries.distinct()

    def containing(self, characters: str) -> Iterable[str]:
        return self._entries.containing(characters)

    def has(self, character: str) -> bool:
        return self._entries.has(character)

    def plain_numbers(self, decimal: str) -> Values | None:
        values = self._entries.plain_numbers(decimal)
        return None if values is None else np.asarray(values, np.float64)[self._places]

    def convert(self, read: Callable[[Any], float]) -> Values:
        return np.asarray(self._entries.convert(read))[self._places]
