"""Cells of large files, held by Polars."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import polars as pl

from app.tables.cells import Cells, Values
from app.tables.text import PADDING, is_missing


class PackedCells(Cells):
    """A series of text or of numbers. `spelling` fetches the text that numbers were read from."""

    def __init__(self, series: pl.Series, spelling: Callable[[], pl.Series] | None = None) -> None:
        self._series = series
        self._spelling = spelling
        self._is_text = series.dtype == pl.String

    @cached_property
    def _written(self) -> pl.Series:
        return self._spelling().head(len(self)) if self._spelling else self._series

    @property
    def has_text(self) -> bool:
        return self._is_text or self._spelling is not None

    def __len__(self) -> int:
        return len(self._series)

    def given(self) -> Sequence[Any]:
        return self._written.to_list()

    def take(self, rows: Iterable[int]) -> list[Any]:
        return [self._series[row] for row in rows]

    def head(self, count: int) -> Cells:
        return PackedCells(self._series.head(count), self._spelling)

    def tally(self) -> dict[Any, int]:
        return dict(self._written.rename("cell").value_counts().iter_rows())

    def count_distinct(self) -> int:
        return self._series.n_unique()

    def containing(self, characters: str) -> Iterable[str]:
        if self.has_text:
            # In slices, since callers mostly stop after a few.
            seen: set[str] = set()
            for part in self._written.to_frame().iter_slices(2**14):
                texts = part.to_series()
                for text in texts.filter(texts.str.contains(f"[{characters}]")).to_list():
                    if text not in seen:
                        seen.add(text)
                        yield text

    def has_comma(self) -> bool:
        return self._is_text and bool(self._series.str.contains(",", literal=True).any())

    def plain_numbers(self, decimal: str) -> Values | None:
        if not self._is_text and (decimal == "." or not self._spelling):
            return self._series.cast(pl.Float64).to_numpy()
        texts = self._written
        if decimal == ",":
            texts = texts.str.replace_many([",", "."], [".", ","])
        numbers = texts.cast(pl.Float64, strict=False)
        if numbers.null_count() > texts.null_count():
            numbers = texts.str.strip_chars(PADDING).cast(pl.Float64, strict=False)
            if not all(map(is_missing, self._written.filter(numbers.is_null()).unique())):
                return None
        return numbers.to_numpy()

    def convert(self, read: Callable[[Any], float]) -> Values:
        distinct = self._written.unique()
        values = pl.Series([float(read(cell)) for cell in distinct.to_list()], dtype=pl.Float64)
        return self._written.replace_strict(distinct, values).to_numpy()
