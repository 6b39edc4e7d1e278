"""Which training rows depend on which: copies, groups and order in time."""

from typing import NamedTuple

import numpy as np

from app.errors import Invalid
from app.fitted.calendar import find_cycles
from app.service.selection import read_column, read_complete
from app.stats.arrays import Floats, Ints
from app.stats.folds import FOLDS, Fold, rolling_folds, shuffled_folds
from app.stats.hashing import hash_rows, times_pasted
from app.tables import Table

_COMMON_ROWS = 20
_MANY_TIMES = 4


class Structure(NamedTuple):
    units: Ints
    clusters: Ints | None
    folds: list[Fold]
    rolling: bool
    copies: Ints  # rows that repeat an earlier one


def find_structure(
    table: Table,
    roles: dict[str, str],
    ordered: bool,
    rows: Ints,
    values: Floats,
    y: Floats,
    rng: np.random.Generator,
) -> Structure:
    units, copies = _merge_copies(values, y)
    groups = _groups(table, roles["group"], rows) if "group" in roles else None
    if groups is not None:
        units = groups
    if not ordered:
        return Structure(units, groups, shuffled_folds(units, rng), False, copies)

    time, start = rows.astype(float), 0.3
    if "time" in roles:
        column = table.infer(roles["time"])
        if column.type == "category":
            detail = f"Column '{column.name}' holds labels, and 'time' needs numbers or dates."
            raise Invalid("invalid_option", detail, option="time", column=column.name)
        time = read_complete(table, column, rows)
        if column.type == "datetime" and "year" in find_cycles(time):
            start = 0.5  # a fold must see a whole year to learn its seasons
    clusters = _stretches(time, roles.get("time")) if groups is None else groups
    return Structure(units, clusters, rolling_folds(time, start, groups, rng), True, copies)


def find_clusters(table: Table, group: str | None, time: str | None, rows: Ints) -> Ints | None:
    """The related rows of a later table, as far as it has the columns that show them."""
    if group and (name := table.find(group)):
        return _groups(table, name, rows)
    if time is None:
        return None
    name = table.find(time)
    moments = rows if name is None else read_column(table, table.infer(name), rows)
    return _stretches(moments, name) if len(np.unique(moments)) >= FOLDS else None


def _merge_copies(values: Floats, y: Floats) -> tuple[Ints, Ints]:
    """Identical rows become one unit, except where coarse data makes them by chance."""
    own = np.arange(len(y))
    _, first, codes = np.unique(hash_rows(*values.T, y), return_index=True, return_inverse=True)
    # A few rows, each many times over, are all the rows that there can be.
    if len(first) == len(y) or len(first) < min(_COMMON_ROWS, len(y) / _MANY_TIMES):
        return own, own[:0]
    _, pattern, rows = np.unique(hash_rows(*values.T), return_inverse=True, return_counts=True)
    by_chance = ((rows > _COMMON_ROWS) & (np.bincount(pattern[first]) > 1))[pattern]
    by_chance &= times_pasted(np.bincount(codes)) == 1
    leaders = np.where(by_chance, own, first[codes])
    return np.unique(leaders, return_inverse=True)[1], (leaders != own).nonzero()[0]


def _groups(table: Table, name: str, rows: Ints) -> Ints:
    labels = read_column(table, table.infer(name, "category"), rows)
    # A row without a group is a group of its own.
    groups = np.unique(labels, return_inverse=True, equal_nan=False)[1]
    _require_enough(int(groups.max()) + 1, "groups", name)
    return groups


def _stretches(time: Floats, name: str | None) -> Ints:
    """Runs of neighbouring times, long enough that errors in different runs are unrelated."""
    moments, codes = np.unique(time, return_inverse=True)
    _require_enough(len(moments), "times", name)
    return codes * max(FOLDS, int(np.sqrt(len(moments)) / 2)) // len(moments)


def _require_enough(count: int, things: str, name: str | None) -> None:
    if count < FOLDS:
        raise Invalid(
            "too_few_groups",
            f"Intervals for new {things} need rows from {FOLDS} {things} or more, "
            f"and there are {count}. Send more, or train without that option.",
            column=name,
        )
