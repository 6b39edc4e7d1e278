"""Cells of large files, held by Polars."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from app.tables.cells import Cells, Values
from app.tables.text import PADDING, is_missing

_SLICE = 2**14


class PackedCells(Cells):
    """A series of text or of numbers. `spelling` fetches the text that numbers were read from."""

    def __init__(self, series: pl.Series, spelling: Callable[[], pl.Series] | None = None) -> None:
        self._series = series
        self._spelling = spelling
        self._numbers: dict[str, Values | None] = {}
        self.is_text = series.dtype == pl.String
        self.was_text = self.is_text or spelling is not None

    @cached_property
    def _written(self) -> pl.Series:
        return self._spelling().head(len(self)) if self._spelling else self._series

    @cached_property
    def _distinct(self) -> pl.Series:
        return self._written.unique().drop_nulls()

    def __len__(self) -> int:
        return len(self._series)

    def given(self) -> Sequence[Any]:
        return self._written.to_list()

    def take(self, rows: Sequence[int]) -> list[Any]:
        if len(rows) == 1:
            return [self._series[rows[0]]]
        return self._series.gather(list(rows)).to_list()

    def head(self, count: int) -> Cells:
        return PackedCells(self._series.head(count), self._spelling)

    def tally(self) -> dict[Any, int]:
        return dict(self._written.rename("cell").value_counts().iter_rows())

    def distinct(self) -> Iterable[Any]:
        return self._distinct.to_list()

    def count_distinct(self) -> int:
        return len(self._distinct)

    def containing(self, characters: str) -> Iterable[str]:
        seen: set[str] = set()
        # In slices, since callers mostly stop after a few.
        for start in range(0, len(self) if self.was_text else 0, _SLICE):
            texts = self._written.slice(start, _SLICE)
            for text in texts.filter(texts.str.contains(f"[{characters}]")).to_list():
                if text not in seen:
                    seen.add(text)
                    yield text

    def has(self, character: str) -> bool:
        if not self.is_text:
            return self.was_text and character == "." and any(self.containing("."))
        return bool(self._distinct.str.contains(character, literal=True).any())

    def plain_numbers(self, decimal: str) -> Values | None:
        if decimal not in self._numbers:
            if self.is_text or (self.was_text and decimal == ","):
                # The first cells tell labels from numbers at a fraction of the cost.
                fits = _parse(self._written.head(100), decimal) is not None
                self._numbers[decimal] = _parse(self._written, decimal) if fits else None
            else:
                self._series = self._series.rechunk()  # so that NumPy needs no copy
                self._numbers[decimal] = self._series.cast(pl.Float64).to_numpy()
        return self._numbers[decimal]

    def convert(self, read: Callable[[Any], float]) -> Values:
        values = np.array([*map(read, self.distinct()), read(None)], np.float64)
        if self.was_text:
            places = self._written.cast(pl.Enum(self._distinct)).to_physical().cast(pl.UInt32)
        else:
            order = pl.int_range(len(self._distinct), eager=True)
            places = self._written.replace_strict(self._distinct, order, default=None)
        return values.take(places.fill_null(len(self._distinct)).to_numpy())


def _parse(written: pl.Series, decimal: str) -> Values | None:
    texts = written
    if decimal == ",":
        if texts.str.contains(".", literal=True).any():
            return None
        texts = texts.str.replace(",", ".", literal=True)
    numbers = texts.cast(pl.Float64, strict=False)
    if numbers.null_count() > texts.null_count():
        numbers = texts.str.strip_chars(PADDING).cast(pl.Float64, strict=False)
        if not all(map(is_missing, written.filter(numbers.is_null()).unique())):
            return None
    return numbers.to_numpy()
