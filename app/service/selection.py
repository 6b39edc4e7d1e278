"""Which column of a training table plays which part."""

from dataclasses import dataclass, replace

import numpy as np

from app.errors import Invalid
from app.fitted.questions import is_result_name
from app.fitted.rows import refuse_gaps
from app.schemas.options import ROW_ORDER, TrainOptions
from app.stats.arrays import Floats, Ints
from app.tables import Column, Table

_NEVER_FEATURES = ("target", "id", "weight", "group", "prediction")


@dataclass(frozen=True)
class Features:
    columns: list[Column]
    values: Floats  # (rows, features)
    ignored: list[dict[str, str]]

    def without(self, dropped: list[int], reason: str) -> "Features":
        if not dropped:
            return self
        kept = sorted(set(range(len(self.columns))) - set(dropped))
        ignored = [{"name": self.columns[j].name, "reason": reason} for j in dropped]
        values = np.ascontiguousarray(self.values[:, kept])
        return Features([self.columns[j] for j in kept], values, self.ignored + ignored)


def find_roles(table: Table, options: TrainOptions) -> dict[str, str]:
    """The table's name for the column that each of these options points to."""
    roles: dict[str, str] = {}
    for role in (*_NEVER_FEATURES, "time", "by"):
        given = getattr(options, role)
        if given is None or (role == "time" and given == ROW_ORDER and not table.find(given)):
            continue
        name = table.require(given, "the target" if role == "target" else f"option '{role}'")
        if name == roles.get("target"):
            raise _clash(name, "target", role)
        roles[role] = name
    if "by" in roles and roles["by"] == roles.get("group"):
        raise _clash(roles["by"], "group", "by")
    if "id" in roles and is_result_name(roles["id"]):
        detail = f"The id column '{roles['id']}' has the name of a result. Rename it."
        raise Invalid("invalid_option", detail, option="id")
    return roles


def read_features(
    table: Table, options: TrainOptions, roles: dict[str, str], rows: Ints
) -> Features:
    if "prediction" in roles:
        column = table.infer(roles["prediction"], "number")
        return Features([column], read_complete(table, column, rows)[:, None], [])

    def listed(option: str) -> set[str]:
        names = getattr(options, option) or ()
        role = f"option '{option}', which takes one name each time it is given"
        return {table.require(name, role) for name in names}

    chosen, labels = listed("features"), listed("categorical")
    for role in _NEVER_FEATURES:
        if roles.get(role) in chosen:
            raise _clash(roles[role], role, "features")
    asked = chosen | {roles[role] for role in ("time", "by") if role in roles}
    left_out = listed("exclude") | {roles.get(role) for role in _NEVER_FEATURES}

    columns, ignored = [], []
    for name in table.names:
        if name in left_out or (options.features is not None and name not in asked):
            continue
        if name not in asked | labels and (reason := table.unusable(name)):
            ignored.append({"name": name, "reason": reason})
        else:
            columns.append(table.infer(name, "category" if name in labels else None))
    values = _read(table, columns, rows)
    features = Features(_drop_unused_labels(columns, values), values, ignored)
    features = features.without(np.flatnonzero(np.isnan(values).all(axis=0)).tolist(), "empty")
    constant = (features.values == features.values[0]).all(axis=0)
    return features.without(constant.nonzero()[0].tolist(), "constant")


def read_column(table: Table, column: Column, rows: Ints) -> Floats:
    return _read(table, [column], rows)[:, 0]


def read_complete(table: Table, column: Column, rows: Ints) -> Floats:
    """A column that every row must fill."""
    values = read_column(table, column, rows)
    refuse_gaps(column, values, rows)
    return values


def _read(table: Table, columns: list[Column], rows: Ints) -> Floats:
    values = table.values(columns, absent_is_missing=True)
    return values if len(rows) == len(values) else values[rows]


def _drop_unused_labels(columns: list[Column], values: Floats) -> list[Column]:
    """A label found only in rows without a target was not trained on. Recodes in place."""
    found = []
    for column, cells in zip(columns, values.T, strict=True):
        if column.categories:
            known = ~np.isnan(cells)
            codes = cells[known].astype(np.int64)
            used = np.bincount(codes, minlength=len(column.categories)) > 0
            cells[known] = (used.cumsum() - 1)[codes]
            column = replace(column, categories=[column.categories[k] for k in used.nonzero()[0]])
        found.append(column)
    return found


def _clash(name: str, role: str, other: str) -> Invalid:
    detail = f"Column '{name}' is the {role}, so '{other}' cannot name it too. Drop it there."
    return Invalid("conflicting_options", detail, option=other, column=name)
