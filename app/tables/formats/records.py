"""Rows that are objects become columns."""

from collections import defaultdict
from operator import itemgetter
from typing import Any

import numpy as np

from app.errors import Invalid
from app.tables.cells import Listed
from app.tables.limits import check_shape
from app.tables.stored import StoredColumn
from app.tables.text import fold

_OBJECTS = frozenset({dict})
BATCH_BYTES = 2**18  # of text; its objects then fit the CPU's cache
_BYTES_PER_KEY = 2**10


class Records:
    """Takes rows a batch at a time, so that only one batch need exist as objects."""

    def __init__(self) -> None:
        self.length = 0
        self.by_key: dict[str, StoredColumn] = defaultdict(StoredColumn)

    @property
    def batch_bytes(self) -> int:
        """How much text to parse next: many rows, however wide they are."""
        return max(BATCH_BYTES, _BYTES_PER_KEY * len(self.by_key))

    def next_rows(self, count: int) -> range:
        self.length += count
        check_shape(self.length, len(self.by_key))
        return range(self.length - count, self.length)

    def add(self, rows: list[Any]) -> None:
        numbers = self.next_rows(len(rows))
        if (columns := as_columns(rows)) is None:
            self._add_uneven(rows, numbers)
        else:
            for key, cells in columns.items():
                self.by_key[key].add(numbers, cells)
        check_shape(self.length, len(self.by_key))

    def _add_uneven(self, rows: list[Any], numbers: range) -> None:
        found: dict[str, list[Any]] = defaultdict(list)  # row numbers and cells, in turn
        for number, row in zip(numbers, rows, strict=True):
            if type(row) is not dict:
                raise invalid_table(f"Row {number} is not an object.", row=number)
            check_shape(0, max(len(found), len(row)))
            for key, cell in row.items():
                found[key] += number, cell
        for key, pairs in found.items():
            self.by_key[key].add(np.array(pairs[::2]), pairs[1::2])

    def columns(self) -> dict[str, StoredColumn]:
        """Keys that differ only in case, and share no row, are one column."""
        columns, spellings = dict(self.by_key), defaultdict(list)
        for key in columns:
            spellings[fold(key)].append(key)
        for first, *others in spellings.values():
            merged = sum(map(columns.__getitem__, others), columns[first])
            if others and merged.filled(self.length).sum() == len(merged):
                columns[first] = merged
                for key in others:
                    del columns[key]
        return columns


def as_columns(rows: list[Any]) -> dict[str, Listed] | None:
    """The cells under each key, if all rows are objects with the same keys."""
    if not _OBJECTS.issuperset(map(type, rows)) or len(set(map(len, rows))) != 1:
        return None
    keys = rows[0]
    check_shape(len(rows), len(keys))
    try:
        if len(keys) < 2:  # `itemgetter` would give no tuples
            return {key: [row[key] for row in rows] for key in keys}
        return dict(zip(keys, zip(*map(itemgetter(*keys), rows))))  # noqa: B905  `strict` is slower
    except KeyError:
        return None


def invalid_table(cause: str, **facts: Any) -> Invalid:
    shapes = """'rows' is like [{"area": 120}, …]; 'columns' is like {"area": [120, …]}."""
    return Invalid("invalid_table", f"{cause} {shapes}", **facts)
