"""A model's answers along one feature, with the others held at typical values."""

import numpy as np

from app.errors import Invalid
from app.fitted.calibration import segments
from app.fitted.model import Model
from app.fitted.questions import ask
from app.plots.subjects import Sweep
from app.service.evaluate import Scored
from app.stats.arrays import Floats, Ints
from app.tables import Column, Table, show
from app.tables.text import label
from app.text import figure

NUMBER_STEPS = 200
MOST_DATES = 1500
MOST_LABELS = 20
FEATURES_NAMED = 20


def sweep(scored: Scored, table: Table, feature: str | None) -> Sweep:
    model, inputs = scored.model, scored.model.inputs
    values = model.read_values(table, scored.numbers)[0]
    if not inputs.columns:
        raise Invalid("invalid_option", "The model has no feature. Use plot=sorted.", option="plot")
    j = _find(model, table, feature) if feature else _most_telling(model, values, scored.mean)
    column, x = inputs.columns[j], values[:, j]

    labels = []
    if column.type == "category":
        steps = _commonest(x, len(column.categories))
        labels = [column.categories[code] for code in steps]
        grid = np.arange(len(steps), dtype=float)
        x = np.where(np.isin(x, steps), np.searchsorted(steps, x), np.nan)
    else:
        steps = grid = _span(column, x, inputs.low[j], inputs.high[j])

    typical = np.tile(inputs.typical, (len(steps), 1))
    typical[:, j] = steps
    rows = model.rows(typical, None, _segments(model, typical))
    answers = model.answer(rows, ask(scored.report["level"]))
    return Sweep(column, labels, x, grid, answers, _held(model, column))


def _find(model: Model, table: Table, feature: str) -> int:
    names = [column.name for column in model.inputs.columns]
    for j, name in enumerate(names):
        if table.find(name) == table.find(feature):
            return j
    listed = ", ".join(names[:FEATURES_NAMED]) + (", …" if names[FEATURES_NAMED:] else "")
    raise Invalid(
        "invalid_option",
        f"Option 'feature' is '{feature}', which the model does not use. Choose from: {listed}.",
        option="feature",
    )


def _most_telling(model: Model, values: Floats, mean: Floats) -> int:
    """The number or date that the predicted mean follows most closely."""

    def closeness(j: int) -> float:
        known = ~np.isnan(values[:, j])
        if model.inputs.columns[j].categories or known.sum() < 2:
            return -1
        with np.errstate(all="ignore"):
            return float(np.nan_to_num(abs(np.corrcoef(values[known, j], mean[known])[0, 1])))

    return max(range(values.shape[1]), key=closeness)


def _commonest(codes: Floats, count: int) -> Ints:
    rows = np.bincount(codes[codes >= 0].astype(np.int64), minlength=count)
    return np.sort(np.argsort(-rows, kind="stable")[:MOST_LABELS])


def _span(column: Column, x: Floats, low: float, high: float) -> Floats:
    """Steps across the rows' values, or across the training range if they have no width."""
    seen = np.unique(x[~np.isnan(x)])
    if len(seen) < 2:
        seen = np.unique([*seen, low, high])
    if column.type == "datetime":
        # Only the rows' own dates: others would fall on hours and weekdays that never occur.
        return seen[np.unique(np.linspace(0, len(seen) - 1, MOST_DATES).astype(np.int64))]
    steps = np.linspace(seen[0], seen[-1], NUMBER_STEPS)
    return np.unique(steps.round()) if (seen == seen.round()).all() else steps


def _segments(model: Model, values: Floats) -> Ints | None:
    """Each row's segment, where the model is calibrated by one of its features."""
    by = model.calibration.by
    for column, cells in zip(model.inputs.columns, values.T, strict=True):
        if by and column.name == by.name:
            codes = [by.code(label(show(column, cell))) for cell in cells]
            return segments(model.calibration.segment_of, np.array(codes, dtype=float))
    return None


def _held(model: Model, swept: Column) -> dict[str, str]:
    pairs = zip(model.inputs.columns, model.inputs.typical, strict=True)
    held = {column.name: show(column, value) for column, value in pairs}
    if model.weight:
        held[model.weight.name] = float(model.state["weight_unit"])
    if model.calibration.by:
        held.setdefault(model.calibration.by.name, "any")
    del held[swept.name]
    return {
        name: figure(value) if isinstance(value, float) and value % 1 else label(value)
        for name, value in held.items()
    }
