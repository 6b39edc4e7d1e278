"""Warnings about a training table."""

import numpy as np

from app.errors import Notice
from app.service.selection import Features
from app.service.targets import Targets
from app.stats.arrays import Floats, Ints
from app.stats.extremes import extreme_rows
from app.stats.scores import normal_scores, root_mean_square

_DUPLICATE_SHARE = 0.05
_NEAR_COPY = 0.998
_ROWS_COMPARED = 2000


def extreme_values(targets: Targets) -> list[Notice]:
    rows, name = extreme_rows(targets.y), targets.column.name
    if not len(rows):
        return []
    message = (
        f"Row {targets.numbers[rows[0]]} has {targets.y[rows[0]]:g} for '{name}', far beyond "
        "the other rows. If it is a typing error, correct it and send the table again."
    )
    return [Notice("extreme_value", message, name, targets.numbers[rows].tolist())]


def duplicate_rows(targets: Targets, copies: Ints) -> list[Notice]:
    if len(copies) < _DUPLICATE_SHARE * len(targets.y):
        return []
    message = (
        f"{len(copies)} rows repeat an earlier one. If they are copies, remove them: "
        "they add no information, and closed-form intervals count each as new."
    )
    return [Notice("duplicate_rows", message, None, targets.numbers[copies].tolist())]


def target_copies(targets: Targets, features: Features) -> list[Notice]:
    some = slice(None, None, len(targets.y) // _ROWS_COMPARED + 1)
    notices = []
    for column, cells in zip(features.columns, features.values[some].T, strict=True):
        x, y = cells[~np.isnan(cells)], targets.y[some][~np.isnan(cells)]
        if column.type != "number" or len(x) < max(10, len(cells) / 2):
            continue
        ranked = _correlation(normal_scores(x), normal_scores(y))
        if max(abs(_correlation(x, y)), abs(ranked)) > _NEAR_COPY:
            message = (
                f"'{column.name}' is nearly a copy of the target. If it is not known before "
                "the outcome, the intervals are too narrow: list it under 'exclude'."
            )
            notices.append(Notice("target_leak", message, column.name))
    return notices


def ordered_rows(y: Floats, positions: Floats) -> list[Notice]:
    """`positions` are held-out errors, in file order."""
    steps = np.diff(y)
    if len(y) < 30 or (steps >= 0).all() or (steps <= 0).all():
        return []  # sorting by the target orders the errors too, and does no harm
    scores = normal_scores(positions)
    if _correlation(scores[:-1], scores[1:]) < max(0.1, 3.5 / np.sqrt(len(y))):
        return []
    message = (
        "Neighbouring rows have similar errors, so intervals may be too narrow for later rows "
        "or new groups. If the rows are in time order, set 'time' (a column, or row_order); "
        "if they come in groups, set 'group'."
    )
    return [Notice("ordered_rows", message)]


def _correlation(a: Floats, b: Floats) -> float:
    if not np.ptp(a) or not np.ptp(b):
        return 0.0
    a, b = a - a.mean(), b - b.mean()
    return float(np.mean(a / root_mean_square(a) * (b / root_mean_square(b))))
