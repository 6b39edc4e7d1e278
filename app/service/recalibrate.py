"""Recalibrate: a new version with the same fit, and bias and widths from fresh outcomes."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from app.errors import Invalid, Notice
from app.fitted.model import Model, check_reach
from app.fitted.questions import ask
from app.registry import Registry
from app.schemas.options import RecalibrateOptions
from app.service import card, checks
from app.service.calibrate import calibrate
from app.service.segments import NO_SEGMENTS, Segments, find_segments
from app.service.selection import read_column
from app.service.structure import find_clusters
from app.service.targets import Targets, check_possible, read_targets
from app.service.trial import Trial, estimator
from app.stats.arrays import Floats, Ints
from app.stats.hashing import hash_rows, overlap, remember
from app.tables import Table

_MOSTLY = 0.5
_TOLERATED = 0.05  # of training rows, where they cannot all be named and left out


class _Fresh(NamedTuple):
    targets: Targets
    values: Floats
    weight: Floats | None
    hashes: Ints


def recalibrate(registry: Registry, table: Table, options: RecalibrateOptions) -> dict[str, Any]:
    name, version, old = registry.load(options.model)
    old_card = registry.card(f"{name}@{version}")
    targets, values, weight, hashes = _fresh_rows(old, table)
    log = old_card["options"].get("transform") == "log"
    check_possible(targets, old.state["floor"], old.state["ceiling"], log)
    check_reach(len(targets.y), ask(old.level))

    by = options.by or (old.calibration.by.name if old.calibration.by else None)
    segments = _segments(old, table, by, targets.numbers) if by else NO_SEGMENTS
    rows = old.rows(values, weight, segments.of_row)
    group, time = (old_card["options"].get(name) for name in ("group", "time"))
    clusters = find_clusters(table, group, time, targets.numbers)
    trial = Trial(rows, targets.y, estimator(old.predictor, old.inputs, rows), clusters)

    outcomes = old.outcomes.confirmed_by(targets.y)
    rng = np.random.default_rng(old_card["options"]["seed"])
    calibration, _ = calibrate(
        trial, old.inputs, old.predictor, outcomes, old.level, rng, biased=True
    )
    state = old.state | {
        "calibration": old.state["calibration"] | calibration | segments.state,
        "outcomes": old.state["outcomes"] and asdict(outcomes),
        "calibrated_on": remember(hashes),
    }
    notices = targets.notices + segments.notices + checks.extreme_values(targets)
    changes = {
        "options": old_card["options"] | ({"by": by} if by else {}),
        "rows": {"received": len(table), "used": len(targets.y)},
        "recalibrated_from": version,
        **card.describe_calibration(Model(state), trial, calibrated=True),
        "guarantee": old_card["guarantee"] | {"pi": card.recalibrated_guarantee(by)},
        "warnings": [notice.summary() for notice in notices],
    }
    return registry.publish(name, card.plain(old_card | changes), state)


def _segments(model: Model, table: Table, by: str, numbers: Ints) -> Segments:
    column = model.with_markers(table.infer(table.require(by, "option 'by'"), "category"))
    if column.name == table.find(model.target.name):
        raise Invalid("conflicting_options", "'by' cannot be the target.", option="by")
    return find_segments(column, read_column(table, column, numbers), numbers, model.level)


def _fresh_rows(model: Model, table: Table) -> _Fresh:
    """The rows that have an outcome and were not trained on."""
    targets = read_targets(table, model.target)
    values, weight, _ = model.read_values(table, targets.numbers, segmented=False)
    hashes = hash_rows(*values.T, targets.y)
    found = overlap(model.state["trained_on"], hashes)
    if found is None:
        return _Fresh(targets, values, weight, hashes)
    if found.share > (_MOSTLY if found.complete else _TOLERATED):
        raise Invalid(
            "training_rows",
            f"About {found.share:.0%} of these rows are the model's training rows, on which its "
            "errors are too small. Send only rows that it has not seen.",
        )
    message = "Rows that the model was trained on were left out."
    notice = Notice("training_rows", message, None, targets.numbers[found.rows].tolist())
    kept = np.delete(np.arange(len(hashes)), found.rows)
    fresh = Targets(
        targets.column, targets.y[kept], targets.numbers[kept], [*targets.notices, notice]
    )
    return _Fresh(fresh, values[kept], None if weight is None else weight[kept], hashes[kept])
