"""Rows of totals and averages at the foot of a sheet."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.errors import Invalid
from app.tables.columns import Column
from app.tables.formats.header import is_value
from app.tables.table import Table
from app.tables.text import label, quoted

_TOTAL = re.compile(r"((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt)( \w+)?:?")
_SUBTOTAL = re.compile(r"^sub-?total| total$", re.IGNORECASE)
_AVERAGE = re.compile(r"(average|avg|mean):?")
_MOST_SUMMARIES = 3
_ROUNDING = 0.005


def without_totals(table: Table) -> Table:
    """The table up to the first of the summary rows that end it."""
    last = len(table) - 1
    first = last + 1
    while first > max(2, last + 1 - _MOST_SUMMARIES) and _heading(table.row(first - 1)):
        first -= 1
    for number in range(first, last + 1):
        if _is_summary(table, number):
            return table.head(number)
    return table.head(last) if first > last > 3 and _is_bare_total(table, last) else table


def _heading(row: dict[str, Any]) -> tuple[str, str] | None:
    """The column and the word that announce a summary, if the row starts with one."""
    name, text = next(((name, text) for name in row if (text := label(row[name]))), ("", ""))
    word = text.lower()
    return (name, text) if _TOTAL.fullmatch(word) or _AVERAGE.fullmatch(word) else None


def _is_summary(table: Table, number: int) -> bool:
    """`Total` and `Average` can be labels too, so the word alone does not decide."""
    row = table.row(number)
    name, word = _heading(row) or ("", "")
    others = set(map(label, table.head(number).cells(name)))
    if subtotal := min(filter(_SUBTOTAL.search, others), default=None):
        detail = f"Column '{name}' has subtotals such as {quoted(subtotal)}. Delete those rows."
        raise Invalid("ambiguous_total", detail, column=name)
    if word in others:
        return False
    is_total = bool(_TOTAL.fullmatch(word.lower()))
    summarise = np.sum if is_total else np.mean
    matches = [_near(value, summarise(above)) for value, above in _numbers(table, number)]
    if not is_total:
        return bool(matches) and all(matches)
    if any(matches) or not all(map(label, row.values())) or any(map(is_value, others - {""})):
        return True
    raise Invalid(
        "ambiguous_total",
        f"Row {number} starts with {quoted(word)}, but is not the sum of the rows above it. "
        "Delete it if it is a summary; if it is data, move it further up.",
        row=number,
    )


def _is_bare_total(table: Table, number: int) -> bool:
    """Sums under the numbers, and nothing under the other columns."""
    cells = [cell for cell in table.row(number).values() if cell is not None and cell != ""]
    if not 1 < len(cells) < len(table.names) or not all(map(is_value, cells)):
        return False
    sums = 0
    for value, above in _numbers(table, number):
        if not _near(value, above.sum()):
            return False
        sums += bool(np.count_nonzero(above) > 3 and value)
    return sums > 1


def _numbers(table: Table, number: int) -> Iterator[tuple[float, NDArray[Any]]]:
    """Each number of a row, with the numbers above it."""
    upper = table.head(number + 1)
    for name, cell in table.row(number).items():
        if cell is not None and is_value(cell):
            with suppress(Invalid):
                values = upper.values([Column(name, "number")])[:, 0]
                if len(above := values[:-1][~np.isnan(values[:-1])]):
                    yield values[-1], above


def _near(value: float, summary: float) -> bool:
    return bool(abs(value - summary) <= _ROUNDING * abs(summary))
