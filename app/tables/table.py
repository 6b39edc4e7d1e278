"""A table whose columns are found by name, whatever format it came in."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from app.errors import Invalid
from app.schemas.options import LARGEST_NUMBER, ReadOptions
from app.schemas.results import ColumnType
from app.tables import inference
from app.tables.cells import EXACT, NESTED, NUMBER_TYPES, Cells, Listed, ListedCells, Values
from app.tables.columns import Column
from app.tables.conventions import shows_mark
from app.tables.matrix import in_range, is_binary, side_by_side
from app.tables.stored import StoredColumn
from app.tables.text import PADDING, fold, quoted
from app.tables.values import ValueReader, nested_refusal, refusal

# A list or tuple is wrapped only when it turns out to hold more than numbers.
Source = Listed | StoredColumn | Cells
_LISTS = (list, tuple)
_NAMES_LISTED = 12


class Table:
    """`repeated` holds the names that more than one column has: using one is an error."""

    def __init__(
        self,
        sources: Mapping[str, Source],
        length: int,
        options: ReadOptions,
        layout: Literal["rows", "columns"] = "rows",
        repeated: frozenset[str] = frozenset(),
    ) -> None:
        self._sources = sources
        self._length = length
        self._options = options
        self._repeated = repeated
        self.layout = layout
        self._shown_marks: dict[str, bool] = {}
        # Training asks about a column several times running. Keeping all would take much memory.
        self._last_wrapped: dict[str, Cells] = {}
        self._types: dict[str, ColumnType | None] = {}
        self._inferred: dict[str, tuple[Column, Values]] = {}

    def __len__(self) -> int:
        return self._length

    @property
    def names(self) -> list[str]:
        return list(self._sources)

    def find(self, name: str) -> str | None:
        """The table's own spelling of a name: the exact one, else one in another case."""
        if name in self._sources:
            return name
        spellings = self._spellings.get(fold(name), [])
        if len(spellings) > 1:
            raise _duplicate(name)
        return spellings[0] if spellings else None

    def require(self, name: str, role: str) -> str:
        """As `find`, but an absent column is refused. `role` says why it is needed."""
        found = self.find(name)
        if found is None:
            raise self._absence(name, role)
        return found

    def type_of(self, name: str) -> ColumnType | None:
        """What most of a column's cells are; None if all are missing."""
        if name not in self._types:
            markers = self._reader().markers(Column(name, "number"))
            self._types[name] = inference.column_type(self._cells(name), markers)
        return self._types[name]

    def infer(self, name: str, as_type: ColumnType | None = None) -> Column:
        """How to read a column from now on. A stray cell or an ambiguity is refused."""
        name = self.require(name, "a column to read")
        cells, reader = self._cells(name), self._reader()
        column = inference.describe(cells, name, as_type or self.type_of(name) or "number", reader)
        values = np.asarray(reader.read(cells, column), dtype=np.float64)
        if not in_range(values):
            self._refuse_unreadable(values[:, None], [column], training=True)
        if column.type == "number" and is_binary(values):
            column = replace(column, binary=True)
        self._inferred[name] = column, values
        return column

    def unusable(self, name: str) -> str | None:
        """Why training leaves a column out unless it is asked for."""
        name = self.require(name, "a column to read")
        kind, cells = self.type_of(name), self._cells(name)
        if kind is None:
            return "empty"
        if kind == "category":
            return inference.unusable_labels(name, cells)
        if kind == "number" and inference.may_number_rows(name):
            values = self._reader().read(cells, Column(name, "number"))
            return inference.unusable_numbers(name, np.asarray(values, dtype=np.float64))
        return None

    def values(self, columns: Sequence[Column], absent_is_missing: bool = False) -> NDArray[Any]:
        """A row of floats for each row: numbers, seconds or codes, and NaN where missing."""
        if not self._length or not columns:
            return np.empty((self._length, len(columns)))
        names, no_markers = self._locate(columns), not self._options.missing
        if not absent_is_missing:
            self._refuse_absent_keys(names)
        parts = [
            source
            if column.takes_numbers_as_given
            and no_markers
            and isinstance(source := self._sources[name], _LISTS)
            and NUMBER_TYPES.issuperset(map(type, source))
            else self._read(name, column)
            for name, column in zip(names, columns, strict=True)
        ]
        values, readable = side_by_side(parts, self._length)
        if not readable:
            self._refuse_unreadable(values, columns, training=False)
        return values

    def cells(self, name: str) -> list[Any]:
        """A column as it was given, fit for JSON."""
        name = self.require(name, "a column to echo")
        cells = self._cells(name).given()
        if NESTED in cells:
            raise nested_refusal(name, cells.index(NESTED))
        return list(map(_echo, cells))

    def head(self, count: int) -> "Table":
        sources = {name: self._wrap(name).head(count) for name in self._sources}
        return Table(sources, min(count, self._length), self._options, self.layout, self._repeated)

    def row(self, number: int) -> dict[str, Any]:
        """The cells of one row, unread."""
        return {
            name: source[number]
            if isinstance(source, _LISTS)
            else self._wrap(name).take([number])[0]
            for name, source in self._sources.items()
        }

    def _locate(self, columns: Sequence[Column]) -> list[str]:
        names = [column.name for column in columns]
        found = names
        if not all(map(self._sources.__contains__, names)):
            found = [self.require(name, "which the model needs") for name in names]
            # Features `t` and `T` must not both be read from one column.
            owners = {name: name for name in names if name in self._sources}
            for name, spelling in zip(names, found, strict=True):
                if owners.setdefault(spelling, name) != name:
                    raise self._absence(name, "which the model needs")
        for name in self._repeated.intersection(found):
            raise _duplicate(name)
        return found

    def _refuse_absent_keys(self, names: list[str]) -> None:
        for name in names:
            source = self._sources[name]
            if type(source) is StoredColumn and len(source) < self._length:
                raise _absent_key(name, int(source.filled(self._length).argmin()))

    def _read(self, name: str, column: Column) -> Values:
        known = self._inferred.get(column.name)
        if known and known[0] is column:
            return known[1]
        return self._reader().read(self._wrap(name), column)

    def _reader(self) -> ValueReader:
        # Not kept: it points back here, and a cycle would hold a large table in memory.
        return ValueReader(self._options, self._shows_mark)

    def _shows_mark(self, mark: str) -> bool:
        if mark not in self._shown_marks:
            columns = map(self._wrap, self._sources)
            self._shown_marks[mark] = any(shows_mark(cells, mark) for cells in columns)
        return self._shown_marks[mark]

    def _cells(self, name: str) -> Cells:
        if name in self._repeated:
            raise _duplicate(name)
        return self._wrap(name)

    def _wrap(self, name: str) -> Cells:
        if name not in self._last_wrapped:
            self._last_wrapped = {name: _as_cells(self._sources[name], self._length)}
        return self._last_wrapped[name]

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self._sources:
            spellings.setdefault(fold(name), []).append(name)
        return spellings

    def _refuse_unreadable(
        self, values: NDArray[Any], columns: Sequence[Column], training: bool
    ) -> None:
        bad = (values > LARGEST_NUMBER) | (values < -LARGEST_NUMBER)
        row, place = divmod(int(bad.argmax()), len(columns))
        name = self._locate(columns)[place]
        cell = self._cells(name).head(row + 1).given()[row]
        raise refusal(name, columns[place], cell, row, training)

    def _absence(self, name: str, role: str) -> Invalid:
        names = self.names
        near = get_close_matches(fold(name)[:100], [key[:100] for key in self._spellings], 1)
        listed = ", ".join(map(quoted, names[:_NAMES_LISTED]))
        cure = f"Its columns are {listed}{', …' if len(names) > _NAMES_LISTED else '.'}"
        if near and near[0] in self._spellings:
            cure = f"Did you mean '{self._spellings[near[0]][0]}'?"
        if len(names) == 1 and len(names[0].split()) > 1:
            cure += " Separate the columns of a file by commas, semicolons, tabs or bars."
        detail = f"The table has no column '{name}' ({role}). {cure if names else 'It is empty.'}"
        return Invalid("missing_column", detail, column=name)


def _as_cells(source: Source, length: int) -> Cells:
    if isinstance(source, StoredColumn):
        return source.cells(length)
    return ListedCells(source) if isinstance(source, _LISTS) else source


def _absent_key(name: str, row: int) -> Invalid:
    detail = (
        f"Row {row} has no key '{name}', which the model needs. "
        "Add it, with null if its value is unknown."
    )
    return Invalid("missing_column", detail, column=name, row=row)


def _duplicate(name: str) -> Invalid:
    detail = f"More than one column is named '{name}'. Rename or delete all but one."
    return Invalid("duplicate_column", detail, column=name)


def _echo(cell: Any) -> Any:
    if type(cell) is str:
        return cell.strip(PADDING) or None
    if type(cell) is not float:
        return cell
    if cell.is_integer() and abs(cell) < EXACT:
        return int(cell)  # a workbook has no other kind of number
    return cell if math.isfinite(cell) else None
