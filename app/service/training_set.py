"""A training table, read and checked: its targets, features, weights and structure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.errors import Invalid
from app.fitted.rows import check_weights
from app.schemas.options import TrainOptions
from app.service.selection import Features, find_roles, read_column, read_features
from app.service.structure import Structure, find_structure
from app.service.targets import Targets, check_possible, read_targets, refuse_empty
from app.stats.arrays import Floats, Ints
from app.tables import Column, Table

_LEAST_ROWS = 3
_WEIGHT_RANGE = 1e15


@dataclass(frozen=True)
class TrainingSet:
    roles: dict[str, str]
    targets: Targets
    features: Features
    structure: Structure
    weight_column: Column | None
    weight: Floats  # averages 1
    weight_unit: float
    by: tuple[Column, Floats] | None
    needs_calibrating: bool  # `group`, `time` and `by` have every method's PI calibrated

    @property
    def groups(self) -> Ints | None:
        return self.structure.clusters if "group" in self.roles else None

    @property
    def is_external(self) -> bool:
        return "prediction" in self.roles

    @cached_property
    def scored_rows(self) -> Ints:
        if self.is_external:  # nothing is fitted, so every row can be scored
            return np.arange(len(self.weight))
        tests = [fold.test for fold in self.structure.folds]
        return np.sort(np.concatenate([np.empty(0, np.int64), *tests]))

    def require_rows(self, needed: int) -> None:
        _require_rows(len(self.weight), needed)


def read_training_set(table: Table, options: TrainOptions) -> TrainingSet:
    refuse_empty(table)
    roles = find_roles(table, options)
    targets = read_targets(table, _target_column(table, roles["target"]))
    check_possible(targets, options.floor, options.ceiling, options.transform == "log")
    rows = targets.numbers
    features = read_features(table, options, roles, rows)
    if len(rows) < _LEAST_ROWS:
        _require_rows(len(rows), max(_LEAST_ROWS, len(features.columns) + 2))
    if not features.columns:
        reasons = "".join(
            f" '{c['name']}' is ignored ({c['reason']})." for c in features.ignored[:5]
        )
        raise Invalid(
            "no_features",
            f"No column is left to predict from.{reasons} Send a column that varies, "
            "or name one under 'features'.",
        )

    weight_column, weight = None, np.ones(len(rows))
    if "weight" in roles:
        weight_column = table.infer(roles["weight"], "number")
        weight = _read_weights(table, weight_column, rows)
    by = None
    if "by" in roles:
        column = table.infer(roles["by"], "category")
        by = column, read_column(table, column, rows)
    rng = np.random.default_rng(options.seed)
    ordered = options.time is not None
    structure = find_structure(table, roles, ordered, rows, features.values, targets.y, rng)
    unit = float(weight.mean())
    calibrated = bool(options.group or options.time or by) and options.calibrate is not False
    return TrainingSet(
        roles, targets, features, structure, weight_column, weight / unit, unit, by, calibrated
    )


def _target_column(table: Table, name: str) -> Column:
    try:
        return table.infer(name, "number")
    except Invalid as problem:
        if table.type_of(name) == "number" or problem.code != "not_a_number":
            raise
        detail = (
            f"The target must be a column of numbers, and '{name}' holds labels or dates. "
            "Choose another, or write its values as numbers."
        )
        raise Invalid("not_a_number", detail, **problem.facts) from None


def _read_weights(table: Table, column: Column, rows: Ints) -> Floats:
    weight = check_weights(column, read_column(table, column, rows), rows)
    if weight.min() * _WEIGHT_RANGE < weight.max():
        row = int(rows[weight.argmin()])
        detail = (
            f"Row {row}'s weight in '{column.name}' is under 1/{_WEIGHT_RANGE:g} of the largest, "
            "so rounding would lose it. Correct the weights, or leave such rows out."
        )
        raise Invalid("invalid_weight", detail, column=column.name, row=row)
    return weight


def _require_rows(count: int, needed: int) -> None:
    if count < needed:
        raise Invalid(
            "too_few_rows",
            f"Training needs {needed} rows that have the target, and there are {count}. Send more.",
            rows_needed=needed,
        )
