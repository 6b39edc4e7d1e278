"""Rows as a model has read them."""

from typing import NamedTuple

import numpy as np

from app.errors import Invalid
from app.stats.arrays import Flags, Floats, Ints
from app.tables import Column


class Rows(NamedTuple):
    values: Floats  # (rows, features), with unknown values replaced
    flags: Ints  # (rows, features): see `app.fitted.inputs`
    raised: int  # the union of the flags
    weight: Floats
    segment: Ints | None  # which of the calibration's laws each row follows; 0 is the pooled one

    def take(self, index: Ints | slice) -> "Rows":
        segment = None if self.segment is None else self.segment[index]
        return Rows(self.values[index], self.flags[index], self.raised, self.weight[index], segment)

    def flagged(self, flag: int) -> list[tuple[int, Ints]]:
        """Each feature that has the flag, with the rows where it does."""
        if not self.raised & flag:
            return []
        found = self.flags & flag
        features = np.flatnonzero(found.any(axis=0)).tolist()
        return [(j, found[:, j].nonzero()[0]) for j in features]


def check_weights(column: Column, weight: Floats, numbers: Ints | None = None) -> Floats:
    """`numbers` are the rows' places in the user's table, where some were left out."""
    if not (weight > 0).all():
        row = _first(~(weight > 0), numbers)
        detail = f"Row {row} has no weight above 0 in '{column.name}'. Give every row one."
        raise Invalid("invalid_weight", detail, column=column.name, row=row)
    return weight


def refuse_gaps(column: Column, values: Floats, numbers: Ints | None = None) -> None:
    if np.isnan(values).any():
        row = _first(np.isnan(values), numbers)
        detail = f"Row {row} has no value for '{column.name}', which every row needs. Fill it in."
        raise Invalid("value_required", detail, column=column.name, row=row)


def _first(found: Flags, numbers: Ints | None) -> int:
    return int(found.argmax() if numbers is None else numbers[found.argmax()])
