"""Cells become floats: numbers, seconds or the codes of labels."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from app.errors import Invalid
from app.schemas.options import LARGEST_NUMBER, ReadOptions
from app.tables.cells import NESTED, Cells, Values
from app.tables.columns import UNSEEN, Column
from app.tables.conventions import date_order, decimal_mark
from app.tables.dates import looks_like_date, read_date, to_seconds
from app.tables.numbers import any_number, read_number
from app.tables.text import MISSING_WORDS, TRUTHS, is_missing, label, quoted

# The value of a cell that cannot be read. One check of the range then finds every bad cell.
UNREADABLE = math.inf
_DAY = 86_400


class ValueReader:
    """Reads the columns of one table. `file_shows` tells whether it shows a decimal mark."""

    def __init__(self, options: ReadOptions, file_shows: Callable[[str], bool]) -> None:
        self.options = options
        self._file_shows = file_shows

    def read(self, cells: Cells, column: Column) -> Values:
        markers = self.markers(column)
        if column.type == "category":
            return cells.convert(lambda cell: _code(cell, column, markers))
        if column.type == "datetime":
            day_first = bool(self.day_first(cells, column))
            return cells.convert(lambda cell: _seconds(cell, column, day_first, markers))
        values = self._numbers(cells, column, markers)
        if markers and (numeric := _as_numbers(markers, self.options.decimal or column.decimal)):
            values = np.array(values, dtype=np.float64)
            values[np.isin(values, numeric)] = np.nan
        return values

    def markers(self, column: Column) -> frozenset[str]:
        """The user's markers of a missing value, as lower-case labels."""
        if not column.missing and not self.options.missing:
            return frozenset()
        given = column.missing + (self.options.missing or [])
        return frozenset(label(marker).lower() for marker in given)

    def day_first(self, cells: Cells, column: Column) -> bool | None:
        given = self.options.day_first
        return date_order(cells, column) if given is None else given

    def decimal(self, cells: Cells, column: Column) -> str | None:
        """The decimal mark, or None if the cells are plain numbers."""
        if self.options.decimal or self._plain(cells, column) is not None:
            return self.options.decimal
        return decimal_mark(cells, column, self._file_shows)

    def _plain(self, cells: Cells, column: Column) -> Values | None:
        commas = cells.was_text and (
            "," in (self.options.decimal, column.decimal) or self._file_shows(",")
        )
        return None if commas else cells.plain_numbers(".")

    def _numbers(self, cells: Cells, column: Column, markers: frozenset[str]) -> Values:
        if (values := self._plain(cells, column)) is not None:
            return values
        decimal = self.options.decimal or decimal_mark(cells, column, self._file_shows) or "."
        if (values := cells.plain_numbers(decimal)) is not None:
            return values
        return cells.convert(lambda cell: _number(cell, column, decimal, markers))


def _as_numbers(markers: frozenset[str], decimal: str | None) -> list[float]:
    """The marker -200 also stands for -200.0 and -200,00."""
    values = (read_number(marker, decimal or ".") or any_number(marker) for marker in markers)
    return [value for value in values if value is not None]


def _number(cell: Any, column: Column, decimal: str, markers: frozenset[str]) -> float:
    if type(cell) is not str:
        return UNREADABLE if cell is NESTED else math.nan if cell is None else float(cell)
    if (value := read_number(cell, decimal)) is not None:
        return value
    word = label(cell).lower()
    if word in MISSING_WORDS or word in markers:
        return math.nan
    return TRUTHS.get(word, UNREADABLE) if column.binary else UNREADABLE


def _seconds(cell: Any, column: Column, day_first: bool, markers: frozenset[str]) -> float:
    text = label(cell)
    if markers and text.lower() in markers:
        return math.nan
    if not (moment := read_date(text, day_first)):
        return math.nan if is_missing(text) else UNREADABLE
    seconds = to_seconds(moment, column.utc_offset)
    if column.clock_only:
        return seconds % _DAY
    return UNREADABLE if 0 <= seconds < _DAY and is_clock(text) else seconds


def is_clock(text: str) -> bool:
    """Whether `text` is a time of day without a date."""
    return read_date(f"2000-01-01 {text}", True) is not None


def _code(cell: Any, column: Column, markers: frozenset[str]) -> float:
    if cell is NESTED:
        return UNREADABLE
    text = label(cell)
    if markers and text.lower() in markers:
        return math.nan
    code = column.code(text)
    return math.nan if code == UNSEEN and is_missing(text) else code


def refusal(name: str, column: Column, cell: Any, row: int, training: bool) -> Invalid:
    """Why a cell has no value, and what to do about it."""
    if cell is NESTED:
        return nested_refusal(name, row)
    text = label(cell)
    facts = {"column": name, "row": row, "value": text[:1000]}
    found = f"row {row} has {quoted(cell)}"
    cure = "Correct it, or list it under the option missing."
    if training:
        cure = f"Correct it, list it under missing, or list '{name}' under categorical."
    if column.type == "datetime":
        if looks_like_date(text):
            cure = "Write every cell in one form, such as 2024-01-31T09:30+01:00, or set day_first."
        detail = f"Column '{name}' holds dates or times, but {found}. {cure}"
        return Invalid("not_a_date", detail, **facts)
    value = any_number(text)
    if value is not None and abs(value) > LARGEST_NUMBER:
        detail = f"In column '{name}', {found}, beyond ±{LARGEST_NUMBER:g}. Correct or empty it."
        return Invalid("number_too_large", detail, **facts)
    if value is not None:
        cure = "Its decimal mark is not the column's: use one mark, or check the option decimal."
    elif row == 0:
        cure += " If that row holds units or headings, delete it."
    detail = f"Column '{name}' holds numbers, but {found}. {cure}"
    return Invalid("not_a_number", detail, **facts)


def nested_refusal(name: str, row: int) -> Invalid:
    return Invalid(
        "nested_value",
        f"In column '{name}', row {row} has a list or an object. "
        "Give each value a column of its own, or leave the column out.",
        column=name,
        row=row,
    )
