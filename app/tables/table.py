"""A table whose columns are found by name."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from app.errors import Invalid
from app.schemas.results import ColumnType
from app.tables.columns import UNSEEN, Column


def _label(cell: Any) -> str:
    return str(cell).strip().removesuffix(".0")


def _number(cell: Any) -> float | None:
    try:
        return np.nan if cell in (None, "", "NA") else float(cell)
    except (TypeError, ValueError):
        return None


class Table:
    def __init__(self, cells: dict[str, list[Any]], layout: Literal["rows", "columns"]) -> None:
        self._cells = cells
        self.names = list(cells)
        self.layout = layout

    def __len__(self) -> int:
        return len(next(iter(self._cells.values()), []))

    def find(self, name: str) -> str | None:
        if name in self._cells:
            return name
        return next((n for n in self.names if n.strip().lower() == name.strip().lower()), None)

    def require(self, name: str, role: str) -> str:
        if (found := self.find(name)) is None:
            raise Invalid("missing_column", f"There is no column '{name}' ({role}).", column=name)
        return found

    def infer(self, name: str, as_type: ColumnType | None = None) -> Column:
        cells = [cell for cell in self.cells(name) if cell not in (None, "")]
        numbers = sum(_number(cell) is not None for cell in cells)
        if (as_type or ("number" if 2 * numbers > len(cells) else "category")) == "number":
            return Column(name, "number")
        return Column(name, "category", sorted({_label(cell) for cell in cells}))

    def unusable(self, name: str) -> str | None:
        column = self.infer(name)
        return "identifier" if len(column.categories) == len(self) else None

    def values(self, columns: Sequence[Column], absent_is_missing: bool = False) -> NDArray[Any]:
        values = np.empty((len(self), len(columns)))
        for place, column in enumerate(columns if len(self) else ()):
            for row, cell in enumerate(self.cells(column.name)):
                value = _number(cell)
                if column.type == "category" and cell not in (None, ""):
                    value = column.codes.get(_label(cell), UNSEEN)
                if value is None:
                    detail = f"Column '{column.name}' holds numbers, but row {row} has {cell!r}."
                    raise Invalid("not_a_number", detail, column=column.name, row=row)
                values[row, place] = value
        return values

    def cells(self, name: str) -> list[Any]:
        return self._cells[self.require(name, "a feature")]
