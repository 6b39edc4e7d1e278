"""The rows of a table that have an outcome."""

from typing import NamedTuple

import numpy as np

from app.errors import Invalid, Notice
from app.stats.arrays import Flags, Floats, Ints
from app.tables import Column, Table


class Targets(NamedTuple):
    column: Column
    y: Floats
    numbers: Ints  # each row's place in the user's table
    notices: list[Notice]

    def refuse(self, wrong: Flags, code: str, why: str) -> None:
        if wrong.any():
            first, name = int(wrong.argmax()), self.column.name
            row = int(self.numbers[first])
            detail = f"Row {row} has {self.y[first]:g} for '{name}', {why}"
            raise Invalid(code, detail, column=name, row=row)


def refuse_empty(table: Table) -> None:
    if not len(table):
        raise Invalid("empty_table", "The table has no rows. Send rows that have the target.")


def read_targets(table: Table, column: Column) -> Targets:
    refuse_empty(table)
    name = column.name
    table.require(name, "the target")
    y = table.values([column], absent_is_missing=True)[:, 0]
    lacking = np.isnan(y)
    if lacking.all():
        raise Invalid(
            "empty_table", f"No row has a value for '{name}'. Send rows that do.", column=name
        )
    notices = []
    if lacking.any():
        message = f"Rows without a value for '{name}' were left out."
        notices.append(Notice("missing_target", message, name, lacking.nonzero()[0].tolist()))
    return Targets(column, y[~lacking], (~lacking).nonzero()[0], notices)


def check_possible(targets: Targets, floor: float | None, ceiling: float | None, log: bool) -> None:
    for limit, name, past in (floor, "floor", np.less), (ceiling, "ceiling", np.greater):
        if limit is not None:
            why = f"which is past the {name} of {limit:g}. Correct the row or the {name}."
            targets.refuse(past(targets.y, limit), code="target_past_limit", why=why)
    if log:
        why = "but transform=log needs targets above 0. Correct the row, or train without it."
        targets.refuse(targets.y <= 0, code="target_not_positive", why=why)
