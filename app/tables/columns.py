"""What a model remembers about how to read a column."""

import math
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from functools import cached_property

from app.schemas.results import ColumnType
from app.tables.dates import EPOCH
from app.tables.text import TRUTHS, label

UNSEEN = -1
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d*)[.,]\d+")
_EARLIEST = (datetime.min - EPOCH).total_seconds()
_LATEST = (datetime.max - EPOCH).total_seconds() - 1


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    categories: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # markers, beside the usual words
    decimal: str | None = None
    thousands: bool = False  # the mark that is not `decimal` is known to group digits
    binary: bool = False  # only 0 and 1, so false and true can stand for them
    day_first: bool | None = None
    utc_offset: int = 0  # of the clock on which moments are counted, in seconds
    clock_only: bool = False  # times of day, without a date

    @cached_property
    def takes_numbers_as_given(self) -> bool:
        return self.type == "number" and not self.missing

    def code(self, text: str) -> int:
        """The place of a label among the categories, or `UNSEEN`."""
        code = self._codes.get(text)
        return self._codes.get(_by_value(text), UNSEEN) if code is None else code

    @cached_property
    def _codes(self) -> dict[str, int]:
        exact = {text: code for code, text in enumerate(self.categories)}
        aliases = {_by_value(text): code for text, code in exact.items()}
        if exact.keys() <= TRUTHS.keys():
            aliases = {label(TRUTHS[text]): code for text, code in exact.items()}
        return aliases | exact


def _by_value(text: str) -> str:
    """`2.50` and `2,5` are the label 2.5, unless the categories tell them apart."""
    return label(float(text.replace(",", "."))) if _DECIMAL.fullmatch(text) else text


def show(column: Column, value: float) -> float | str | None:
    """A value as a user writes it: a number, a label or an ISO date. None if there is none."""
    if math.isnan(value):
        return None
    if column.type == "number":
        return float(value)
    if column.type == "category":
        return None if value == UNSEEN else column.categories[int(value)]
    moment = EPOCH + timedelta(seconds=min(max(float(value), _EARLIEST), _LATEST))
    if column.utc_offset:
        moment = moment.replace(tzinfo=timezone(timedelta(seconds=column.utc_offset)))
    text = moment.isoformat()
    return text.partition("T")[2] if column.clock_only else text.removesuffix("T00:00:00")
