"""Train: a table becomes a model's state and its card. Runs only in a fitting process."""

from collections.abc import Callable
from dataclasses import asdict, replace
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from app.errors import Notice
from app.fitted.inputs import Inputs
from app.fitted.model import Model, check_reach
from app.fitted.outcomes import Outcomes
from app.fitted.predictors import load_predictor
from app.fitted.questions import ask
from app.fitted.rows import Rows
from app.methods.base import Fit, Sample
from app.schemas.methods import METHODS
from app.schemas.options import TrainOptions
from app.service import card, checks
from app.service.calibrate import calibrate
from app.service.labels import measure_labels
from app.service.segments import NO_SEGMENTS, Segments, find_segments
from app.service.selection import Features
from app.service.training_set import TrainingSet, read_training_set
from app.service.trial import Trial, estimator
from app.stats.arrays import State
from app.stats.hashing import hash_rows, remember
from app.tables import Table

Progress = Callable[[float], None]


class Draft(NamedTuple):
    card: dict[str, Any]  # lacks what the registry gives: name, version, time and aliases
    state: State


class _Fitted(NamedTuple):
    features: Features
    inputs: Inputs
    fit: Fit


def train(
    table: Table, options: TrainOptions, progress: Progress = lambda share: None, threads: int = 1
) -> Draft:
    data, received = read_training_set(table, options), len(table)
    del table  # unless the caller holds it too, the fit gets its memory
    options, notices = _settle_method(options, data)
    progress(0.05)
    features, inputs, fit = fitted = _fit(data, data.features, options, progress, threads)
    progress(0.9)

    trial, segments = _trial(data, fitted, options.level)
    predictor = load_predictor(fit.predictor)
    learns = METHODS[options.method].learns_outcomes and options.calibrate is not False
    outcomes = Outcomes.learn(data.targets.y) if learns else None
    rng = np.random.default_rng(options.seed)
    calibration, errors = calibrate(
        trial,
        inputs,
        predictor,
        outcomes or Outcomes(),
        options.level,
        rng,
        law=None if data.needs_calibrating else fit.pi_law,
        biased=fit.biased,
    )
    labels = None
    if not fit.knows_rare_labels or data.groups is not None:
        final = replace(trial, estimate=estimator(predictor, inputs, trial.rows))
        labels = measure_labels(trial, errors, final, inputs, rng)
    calibration |= segments.state | {"labels": labels}
    model = Model(_state(data, options, fitted, calibration, outcomes))
    model.check_reach(ask(options.level))

    notices += data.targets.notices + segments.notices + checks.extreme_values(data.targets)
    notices += checks.duplicate_rows(data.targets, data.structure.copies)
    if not data.is_external:
        notices += checks.target_copies(data.targets, features)
    if data.structure.clusters is None:
        notices += checks.ordered_rows(trial.y, errors.positions)
    described = _card(data, options, fitted, model, trial) | {
        "rows": {"received": received, "used": len(data.targets.y)},
        "warnings": [notice.summary() for notice in notices],
    }
    return Draft(card.plain(described), model.state)


def _settle_method(options: TrainOptions, data: TrainingSet) -> tuple[TrainOptions, list[Notice]]:
    """The options to fit with: on too few rows, those of the method's fallback."""
    method, question = METHODS[options.method], ask(options.level)
    scored = len(data.scored_rows)
    needed = max(question.pi.rows_needed, method.least_rows)
    if method.fallback and scored < needed:
        message = (
            f"'{options.method}' needs {needed} rows to calibrate at level {options.level:g}, "
            f"and has {scored}. The model is '{method.fallback}' instead, whose intervals rest "
            "on the assumptions in its guarantee."
        )
        options, _ = _settle_method(options.model_copy(update={"method": method.fallback}), data)
        return options, [Notice("fell_back_to_ols", message)]
    if (method.calibrates and options.calibrate is not False) or data.needs_calibrating:
        check_reach(scored, question)
    data.require_rows(method.least_rows)
    return options, []


def _fit(
    data: TrainingSet, features: Features, options: TrainOptions, progress: Progress, threads: int
) -> _Fitted:
    """Fit, and again without features that prove redundant, so that callers need not send them."""
    inputs = Inputs.learn(features.columns, features.values, data.groups)
    owners, names, labels = zip(*inputs.describe(), strict=True)
    sample = Sample(
        x=inputs.expand(inputs.code_gaps(features.values)),
        y=data.targets.y,
        weight=data.weight,
        names=list(names),
        labels=list(labels),
        units=data.structure.units,
        clusters=data.structure.clusters,
        folds=data.structure.folds,
        rolling=data.structure.rolling,
        seed=options.seed,
        weight_unit=data.weight_unit,
        threads=threads,
        progress=lambda share: progress(0.05 + 0.85 * share),
    )
    fit: Fit = import_module(METHODS[options.method].module).fit(sample, options)
    idle = sorted(set(owners) - set(np.delete(owners, fit.idle).tolist()))
    if 0 < len(idle) < len(features.columns):
        return _fit(data, features.without(idle, "redundant"), options, progress, threads)
    return _Fitted(features, inputs, fit)


def _trial(data: TrainingSet, fitted: _Fitted, level: float) -> tuple[Trial, Segments]:
    """The training rows, each as a fit that never saw it would estimate it."""
    features, inputs, fit = fitted
    scored = data.scored_rows
    numbers, clusters = data.targets.numbers[scored], data.structure.clusters
    originals = np.flatnonzero(~np.isin(scored, data.structure.copies))
    segments = NO_SEGMENTS
    if data.by:
        segments = find_segments(data.by[0], data.by[1][scored], numbers, level)
    flags, raised = inputs.screen(features.values[scored])
    values = inputs.code_gaps(features.values[scored])
    trial = Trial(
        Rows(values, flags, raised, data.weight[scored], segments.of_row),
        data.targets.y[scored],
        lambda index, values: fit.held_out(scored[index], inputs.expand(values)),
        None if clusters is None else clusters[scored],
        originals if 0 < len(originals) < len(scored) else None,
    )
    return trial, segments


def _state(
    data: TrainingSet,
    options: TrainOptions,
    fitted: _Fitted,
    calibration: State,
    outcomes: Outcomes | None,
) -> State:
    return {
        "method": options.method,
        "level": options.level,
        "floor": options.floor,
        "ceiling": options.ceiling,
        "id": data.roles.get("id"),
        "target": asdict(data.targets.column),
        "weight": data.weight_column and asdict(data.weight_column),
        "weight_unit": data.weight_unit,
        "needs_every_value": data.is_external,
        "inputs": fitted.inputs.state,
        "predictor": fitted.fit.predictor,
        "ci_law": fitted.fit.ci_law,
        "calibration": calibration,
        "outcomes": outcomes and asdict(outcomes),
        "trained_on": remember(hash_rows(*fitted.features.values.T, data.targets.y)),
        "calibrated_on": None,
    }


def _card(
    data: TrainingSet, options: TrainOptions, fitted: _Fitted, model: Model, trial: Trial
) -> dict[str, Any]:
    features, inputs, fit = fitted
    pi_guarantee = fit.pi_guarantee
    if pi_guarantee is None or (data.needs_calibrating and not data.is_external):
        pi_guarantee = card.calibrated_guarantee(options.group, options.time, options.by)
    shown_apart = {"model", "target", "method", "level", "wait"}
    return {
        "method": options.method,
        "level": options.level,
        "options": options.model_dump(exclude_none=True, exclude=shown_apart),
        "target": card.describe_target(data.targets),
        "features": [] if data.is_external else card.describe_features(inputs),
        "ignored": features.ignored + [{"name": n, "reason": "redundant"} for n in fit.redundant],
        "coefficients": None,
        **fit.card,
        **card.describe_calibration(model, trial, fit.pi_law is None or data.needs_calibrating),
        "guarantee": {"pi": pi_guarantee, "ci": fit.ci_guarantee},
    }
