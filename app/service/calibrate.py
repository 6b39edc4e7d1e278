"""A trial's errors become a calibration: see `app.fitted.calibration` for how it is applied."""

from dataclasses import replace

import numpy as np

from app.fitted.calibration import blanked_scale, corrected
from app.fitted.inputs import GAP, Inputs
from app.fitted.knots import Estimate
from app.fitted.laws import Observed, load_law, observed
from app.fitted.outcomes import Outcomes
from app.fitted.predictors import Predictor
from app.fitted.reshaping import centre_and_scale
from app.service.piles import pile_edges
from app.service.trial import Errors, Trial
from app.stats.arrays import Floats, Ints, State
from app.stats.dependence import student_margin
from app.stats.extremes import extreme_rows
from app.stats.scores import members, root_mean_square

_BLANKED_CELLS = 20_000  # rows to blank, over all features
_BLANK_MARGIN = 1.05  # blank laws come from fewer rows, and may meet rows unlike the rest
_SMALL_TABLE = 2000
_FEW_ORIGINALS = 200


def calibrate(
    trial: Trial,
    inputs: Inputs,
    predictor: Predictor,
    outcomes: Outcomes,
    level: float,
    rng: np.random.Generator,
    law: State | None = None,
    biased: bool = False,
) -> tuple[State, Errors]:
    """`law` is the fit's own law of positions, where it has one that holds."""
    bias = None
    if biased:
        trial, bias = _remove_bias(trial)
    trial = replace(trial, y=outcomes.smooth(trial.y, rng))
    errors = trial.errors()
    state: State = {
        "laws": [law] if law else _measured_laws(trial, errors, level),
        "bias": bias,
        "gap_laws": _gap_laws(trial, errors),
        **_blank_laws(trial, errors, inputs, level, rng),
        "typical_error": float(np.median(errors.scale)),
    }
    some = trial.some_rows(_SMALL_TABLE, rng)
    state["pile_edges"] = pile_edges(trial, outcomes, load_law(state["laws"][0]), some)
    shift = state["blank_shift"].sum() + (0.0 if bias is None else bias[0, 0])
    return state | _spread_law(trial, inputs, predictor, shift), errors


def _remove_bias(trial: Trial) -> tuple[Trial, Floats]:
    """The trial with corrected estimates, and each law's shift with its standard error."""
    errors = trial.errors()
    misses = trial.y / np.maximum(errors.mean, 1e-150) if errors.log else trial.y - errors.mean
    weight = trial.rows.weight.copy()
    weight[extreme_rows(misses)] = 0  # one mistyped outcome must not move every mean
    clusters = np.arange(len(weight)) if trial.clusters is None else trial.clusters
    bias = np.array([_average(misses[k], weight[k], clusters[k]) for k in _rows_per_law(trial)])
    if errors.log:
        bias = np.column_stack([np.log(bias[:, 0]), bias[:, 1] / bias[:, 0]])

    def estimate(index: Ints, values: Floats) -> Estimate:
        return corrected(trial.estimate(index, values), bias, trial.rows.take(index).segment)

    return replace(trial, estimate=estimate), bias


def _measured_laws(trial: Trial, errors: Errors, level: float) -> list[State]:
    """The pooled law, then each segment's."""
    margin = _few_clusters_margin(trial, level)
    tables = [errors.positions[rows] for rows in _rows_per_law(trial)]
    if trial.originals is not None and len(trial.originals) < _FEW_ORIGINALS:
        # Copies add nothing to the tails, which must reach as far as so many rows would.
        distinct = Observed(np.sort(errors.positions[trial.originals]))
        tables[0] = distinct.spaced(min(len(trial.y), _SMALL_TABLE))
    return [observed(_widened(table, margin)) for table in tables]


def _blank_laws(
    trial: Trial, errors: Errors, inputs: Inputs, level: float, rng: np.random.Generator
) -> State:
    """Per feature, the errors when its value is unknown."""
    features = len(inputs.columns)
    index = trial.some_rows(np.clip(_BLANKED_CELLS // features, 200, _SMALL_TABLE), rng)
    margin = _BLANK_MARGIN * _few_clusters_margin(trial, level)
    laws, (shift, doubt) = [], np.zeros((2, features))
    for j in range(features):
        blanked = trial.errors(index, (j, inputs.blank(j)))
        change = errors.centre[index] - blanked.centre
        shift[j], doubt[j] = change.mean(), root_mean_square(change - change.mean())
        scale = blanked_scale(blanked.scale, doubt[j])
        laws.append(observed(_widened((blanked.miss - shift[j]) / scale, margin)))
    return {"blank_laws": laws, "blank_shift": shift, "doubt": doubt}


def _spread_law(trial: Trial, inputs: Inputs, predictor: Predictor, shift: float) -> State:
    """The targets' own spread, about the estimate for a row whose every feature is unknown."""
    nothing = np.array([[inputs.blank(j) for j in range(len(inputs.columns))]])
    knots = predictor.estimate(inputs.expand(nothing), np.ones(1)).pi
    y = np.log(trial.y) if knots.log else trial.y
    deviation = root_mean_square(y - y.mean()) or 1e-150
    positions = (y - centre_and_scale(knots)[0] - shift) / deviation
    return {"spread": observed(positions, _SMALL_TABLE), "target_deviation": deviation}


def _gap_laws(trial: Trial, errors: Errors) -> list[State | None]:
    """Where rows with a gap in a feature plainly miss more than others do, their own law."""
    laws: list[State | None] = [None] * trial.rows.values.shape[1]
    for j, rows in trial.rows.flagged(GAP):
        if errors.excess(rows) > 1:
            laws[j] = observed(errors.positions[rows], _SMALL_TABLE)
    return laws


def _rows_per_law(trial: Trial) -> list[Ints]:
    everything, segment = np.arange(len(trial.y)), trial.rows.segment
    if segment is None:
        return [everything]
    return [everything, *(rows for rows in members(segment) if segment[rows[0]])]


def _average(values: Floats, weight: Floats, clusters: Ints) -> tuple[float, float]:
    """A weighted mean and its cluster-robust error, enlarged as Student's t is."""
    weight = weight / (weight.sum() or 1)
    mean = float(weight @ values)
    sums = np.bincount(np.unique(clusters, return_inverse=True)[1], weight * (values - mean))
    df = max(len(sums) - 1, 1)
    error = root_mean_square(sums) * len(sums) / np.sqrt(df)
    return mean, float(error * student_margin(df, 0.95))


def _few_clusters_margin(trial: Trial, level: float) -> float:
    """Related rows tell less than their count suggests."""
    if trial.clusters is None:
        return 1.0
    return student_margin(max(len(np.unique(trial.clusters)) - 1, 2), max(level, 0.5))


def _widened(positions: Floats, factor: float) -> Floats:
    return np.asarray(positions + (factor - 1) * (positions - np.median(positions)))
