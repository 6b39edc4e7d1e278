"""Evaluate: how a model's intervals and means compare with known outcomes."""

from typing import Any, NamedTuple

import numpy as np

from app.errors import Invalid, Notice
from app.fitted.model import Model
from app.fitted.questions import Question, ask
from app.fitted.rows import Rows
from app.registry import Registry, Version
from app.schemas.options import EvaluateOptions
from app.service import slices
from app.service.cautions import cautions
from app.service.selection import read_column
from app.service.targets import Targets, read_targets
from app.stats import scores
from app.stats.arrays import Floats, Ints, chunks
from app.stats.hashing import hash_rows, overlap
from app.tables import Column, Table

CURVE_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
WORST_LISTED = 10


class Scored(NamedTuple):
    """One model on the rows that have the target."""

    model: Model
    numbers: Ints  # each row's place in the table
    actual: Floats
    mean: Floats
    lower: Floats
    upper: Floats
    report: dict[str, Any]


def evaluate(registry: Registry, table: Table, options: EvaluateOptions) -> dict[str, Any]:
    first, *others = score_models(registry, table, options)
    return first.report | {"against": [other.report for other in others]}


def score_models(registry: Registry, table: Table, options: EvaluateOptions) -> list[Scored]:
    """The model, then each one under `against`, on the same rows and at the same level."""
    versions = [registry.load(name) for name in (options.model, *(options.against or ()))]
    first = versions[0].model
    targets = read_targets(table, first.target)
    for name, _, model in versions[1:]:
        if table.find(model.target.name) != table.find(first.target.name):
            raise Invalid(
                "invalid_option",
                f"Model '{name}' predicts '{model.target.name}', not '{first.target.name}'. "
                "Compare models of one target.",
                option="against",
            )
    parts = None
    if options.by:
        column = _slicing_column(first, table, table.require(options.by, "option 'by'"))
        parts = slices.by_column(column, read_column(table, column, targets.numbers))
    level = options.level or first.level
    tolerance = (1 - level) / 5 if options.tolerance is None else options.tolerance
    return [_score(version, table, targets, level, tolerance, parts) for version in versions]


def _slicing_column(model: Model, table: Table, name: str) -> Column:
    """Read as the model reads it, but with any new labels."""
    for column in model.inputs.columns:
        if not column.categories and table.find(column.name) == name:
            return column
    return model.with_markers(table.infer(name))


def _score(
    version: Version,
    table: Table,
    targets: Targets,
    level: float,
    tolerance: float,
    parts: slices.Slices | None,
) -> Scored:
    model, y = version.model, targets.y
    values, weight, segment = model.read_values(table, targets.numbers)
    notices = targets.notices + _seen_before(model, hash_rows(*values.T, y), targets.numbers)
    rows = model.rows(values, weight, segment)
    (mean, lower, upper), curve = _answers(model, rows, y, level)
    notices += _renumbered(model, rows, ask(level), targets.numbers)

    below, above = int((y < lower).sum()), int((y > upper).sum())
    least, most = scores.share_bounds(len(y) - below - above, len(y))
    distance = scores.miss_distance(y, lower, upper)
    misses = distance.nonzero()[0]
    worst = misses[np.argsort(-distance[misses], kind="stable")[:WORST_LISTED]]
    report = {
        "model": version.name,
        "version": version.version,
        "method": model.method,
        "level": level,
        "rows": len(y),
        **scores.interval_scores(y, lower, upper, level),
        "coverage_lower": least,
        "coverage_upper": most,
        "below": below,
        "above": above,
        "verdict": scores.verdict(y, lower, upper, level, tolerance),
        **scores.mean_scores(y, mean),
        "calibration": [{"level": each, "coverage": share} for each, share in curve.items()],
        "slices": slices.score_slices(parts or slices.by_mean(mean), y, lower, upper),
        "worst": [
            {
                "row": int(targets.numbers[k]),
                "actual": float(y[k]),
                "pi_lower": float(lower[k]),
                "pi_upper": float(upper[k]),
            }
            for k in worst
        ],
        "against": [],
        "warnings": [notice.summary() for notice in notices],
    }
    return Scored(model, targets.numbers, y, mean, lower, upper, report)


def _answers(
    model: Model, rows: Rows, y: Floats, level: float
) -> tuple[Floats, dict[float, float]]:
    """Each row's mean and bounds, and the coverage at each level that the model reaches."""
    curve = sorted({level, *(each for each in CURVE_LEVELS if each <= (model.max_level or 1))})
    question = ask(level, tuple(curve))
    answers, inside = np.empty((3, len(y))), np.zeros(len(curve))
    for piece in chunks(len(y)):
        found = model.answer(rows.take(piece), question)
        answers[:, piece] = found[[0, 3, 4]]
        inside += ((found[5::2] <= y[piece]) & (y[piece] <= found[6::2])).sum(axis=1)
    return answers, dict(zip(curve, (inside / len(y)).tolist(), strict=True))


def _seen_before(model: Model, hashes: Ints, numbers: Ints) -> list[Notice]:
    for key, use in ("trained_on", "train"), ("calibrated_on", "recalibrate"):
        if model.state[key] and (found := overlap(model.state[key], hashes)):
            message = (
                f"About {found.share:.0%} of these rows were used to {use} the model, "
                "so the figures flatter it. Evaluate on rows that it has not seen."
            )
            return [Notice("training_rows", message, None, numbers[found.rows].tolist())]
    return []


def _renumbered(model: Model, rows: Rows, question: Question, numbers: Ints) -> list[Notice]:
    return [
        Notice(notice.code, notice.message, notice.column, numbers[list(notice.rows)].tolist())
        for notice in cautions(model, rows, question)
    ]
