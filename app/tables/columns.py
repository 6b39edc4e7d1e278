"""What a model remembers about how to read a column."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from app.schemas.results import ColumnType

UNSEEN = -1
EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    categories: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    decimal: str | None = None
    day_first: bool | None = None

    @cached_property
    def codes(self) -> dict[str, int]:
        return {label: code for code, label in enumerate(self.categories)}


def show(column: Column, value: float) -> float | str | None:
    """A value as a user writes it."""
    if math.isnan(value):
        return None
    if column.type == "category":
        return None if value == UNSEEN else column.categories[int(value)]
    if column.type == "datetime":
        return (EPOCH + timedelta(seconds=float(value))).isoformat().removesuffix("T00:00:00")
    return float(value)
