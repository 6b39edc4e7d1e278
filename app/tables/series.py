"""Text of large files, held by Polars."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from app.tables.cells import Cells, Values
from app.tables.text import PADDING, is_missing

_SLICE = 2**14


class SeriesCells(Cells):
    is_text = was_text = True

    def __init__(self, texts: pl.Series) -> None:
        self._texts = texts
        self._numbers: dict[str, Values | None] = {}

    @cached_property
    def _distinct(self) -> pl.Series:
        return self._texts.unique().drop_nulls()

    def __len__(self) -> int:
        return len(self._texts)

    def given(self) -> Sequence[Any]:
        return self._texts.to_list()

    def take(self, rows: Sequence[int]) -> list[Any]:
        if len(rows) == 1:
            return [self._texts[rows[0]]]
        return self._texts.gather(list(rows)).to_list()

    def head(self, count: int) -> Cells:
        return SeriesCells(self._texts.head(count))

    def tally(self) -> dict[Any, int]:
        return dict(self._texts.rename("cell").value_counts().iter_rows())

    def distinct(self) -> list[Any]:
        return self._distinct.to_list()

    def count_distinct(self) -> int:
        return len(self._distinct)

    def containing(self, characters: str) -> Iterable[str]:
        seen: set[str] = set()
        # In slices, since callers mostly stop after a few.
        for start in range(0, len(self), _SLICE):
            texts = self._texts.slice(start, _SLICE)
            for text in texts.filter(texts.str.contains(f"[{characters}]")).to_list():
                if text not in seen:
                    seen.add(text)
                    yield text

    def has(self, character: str) -> bool:
        return bool(self._distinct.str.contains(character, literal=True).any())

    def plain_numbers(self, decimal: str) -> Values | None:
        if decimal not in self._numbers:
            # The first cells tell labels from numbers at a fraction of the cost.
            fits = _parse(self._texts.head(100), decimal) is not None
            self._numbers[decimal] = _parse(self._texts, decimal) if fits else None
        return self._numbers[decimal]

    def convert(self, read: Callable[[Any], float]) -> Values:
        values = np.array([*map(read, self.distinct()), read(None)], np.float64)
        place = pl.first().cast(pl.Enum(self._distinct)).to_physical().cast(pl.UInt32)
        # As a query it runs on every core.
        places = self._texts.to_frame().lazy().select(place.fill_null(len(self._distinct)))
        return values.take(places.collect(engine="streaming").to_series().to_numpy())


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
