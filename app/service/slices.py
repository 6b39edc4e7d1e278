"""Coverage and width in parts of a table."""

from typing import Any

import numpy as np

from app.stats.arrays import Floats, Ints
from app.stats.scores import covered, fifths, members
from app.tables import Column, show

MOST_SLICES = 200
_FEW_VALUES = 20
_MEAN = Column("mean", "number", [])

Slices = list[tuple[str, str | None, Ints]]  # the column, the value and the rows of each


def by_mean(mean: Floats) -> Slices:
    return _ranges(_MEAN, mean, np.arange(len(mean)))


def by_column(column: Column, values: Floats) -> Slices:
    """One slice per value, the largest ones first to be kept; or fifths of a continuous column."""
    known, lacking = (~np.isnan(values)).nonzero()[0], np.isnan(values).nonzero()[0]
    groups = [known[rows] for rows in members(values[known])] if len(known) else []
    if column.type != "category" and len(groups) > _FEW_VALUES:
        found = _ranges(column, values, known)
    else:
        largest = sorted(np.argsort([-len(rows) for rows in groups], kind="stable")[:MOST_SLICES])
        found = [(column.name, _text(column, values[groups[k][0]]), groups[k]) for k in largest]
    return [*found, (column.name, None, lacking)] if len(lacking) else found


def score_slices(slices: Slices, y: Floats, lower: Floats, upper: Floats) -> list[dict[str, Any]]:
    return [
        {
            "column": column,
            "value": value,
            "rows": len(rows),
            "coverage": covered(y[rows], lower[rows], upper[rows]),
            "mean_width": float(np.mean(upper[rows] - lower[rows])),
        }
        for column, value, rows in slices
    ]


def _ranges(column: Column, values: Floats, known: Ints) -> Slices:
    parts = [known[rows] for rows in fifths(values[known])]
    return [
        (column.name, " to ".join(_text(column, values[k], 6) for k in rows[[0, -1]]), rows)
        for rows in parts
    ]


def _text(column: Column, value: float, digits: int = 15) -> str:
    return f"{value + 0.0:.{digits}g}" if column.type == "number" else str(show(column, value))
