"""The model card: what was trained, how well it did, and what it promises."""

import math
from typing import Any

import numpy as np

from app.fitted.inputs import Inputs
from app.fitted.model import Model
from app.fitted.questions import ask
from app.service import slices
from app.service.targets import Targets
from app.service.trial import Trial
from app.stats.arrays import chunks
from app.stats.scores import interval_scores, members, root_mean_square
from app.tables import show

_VALIDATION_ROWS = 50_000
_HELD_OUT = "These rows were not seen by the fit that scored them."
_BY_CONSTRUCTION = (
    " They also set the widths, so the coverage is near the level by construction; "
    "the worst slice's is not."
)


def describe_target(targets: Targets) -> dict[str, Any]:
    y = targets.y
    return {"name": targets.column.name, "mean": y.mean(), "min": y.min(), "max": y.max()}


def describe_features(inputs: Inputs) -> list[dict[str, Any]]:
    found = []
    for j, column in enumerate(inputs.columns):
        entry: dict[str, Any] = {"name": column.name, "type": column.type}
        if column.type == "category":
            entry["categories"] = column.categories
        else:
            entry |= {"min": show(column, inputs.low[j]), "max": show(column, inputs.high[j])}
        typical = show(column, inputs.typical[j])
        found.append(entry | {"typical": typical, "missing": inputs.gaps[j]})
    return found


def describe_calibration(model: Model, trial: Trial, calibrated: bool) -> dict[str, Any]:
    """The fields that change when a model is recalibrated."""
    bias = model.calibration.bias
    return {
        "max_level": model.max_level,
        "outcomes": model.state["outcomes"],
        "bias": None if bias is None else bias[0, 0],
        "validation": _validation(model, trial, calibrated),
    }


def calibrated_guarantee(group: str | None, time: str | None, by: str | None) -> str:
    rows = "new rows drawn like the training rows"
    if group:
        rows = f"rows of new '{group}' groups"
    if time:
        rows = f"{rows if group else 'rows'} soon after the last, while errors stay as they were"
    return (
        f"Holds about its level {_where(by)}, over {rows}, but not for each single row; it is "
        "calibrated across folds, which lacks the exact guarantee of a separate calibration set."
    )


def recalibrated_guarantee(by: str | None) -> str:
    return f"Holds its level {_where(by)}, over new rows drawn like those it was recalibrated on."


def _where(by: str | None) -> str:
    return f"in each large segment of '{by}'" if by else "on average"


def plain(value: Any) -> Any:
    """Only what strict JSON holds: an undefined figure becomes null."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _validation(model: Model, trial: Trial, calibrated: bool) -> dict[str, Any]:
    index = trial.some_rows(_VALIDATION_ROWS, np.random.default_rng(0))
    # No widening for rare labels or gaps: it was learned from these very rows.
    rows = trial.rows.take(index)._replace(raised=0)
    answers = []
    for piece in chunks(len(index)):
        some = rows.take(piece)
        estimate = trial.estimate(index[piece], some.values)
        answers.append(model.answer_from(estimate, some, ask(model.level)))
    mean, _, _, lower, upper = np.hstack(answers)
    y = trial.y[index]

    parts = slices.by_mean(mean)
    if (by := model.calibration.by) and rows.segment is not None:
        laws = model.calibration.segment_of.tolist()
        labels = dict(zip(laws, [*by.categories, None, None], strict=True)) | {0: "(pooled)"}
        parts += [(by.name, labels[rows.segment[k[0]]], k) for k in members(rows.segment)]
    scored = slices.score_slices(parts, y, lower, upper)
    return {
        "rows": len(y),
        **interval_scores(y, lower, upper, model.level),
        "rmse": root_mean_square(y - mean),
        "worst_slice": min(scored, key=lambda part: part["coverage"]),
        "note": _HELD_OUT + _BY_CONSTRUCTION if calibrated else _HELD_OUT,
    }
