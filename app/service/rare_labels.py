"""How much to widen the intervals of labels that few training rows have."""

from dataclasses import replace

import numpy as np
from scipy import special

from app.fitted.inputs import RARE, Inputs
from app.fitted.predictors import Predictor
from app.service.trial import Errors, Trial, estimator
from app.stats.arrays import Floats

_PLAINLY = 2  # standard errors


def measure_rare_labels(
    trial: Trial, errors: Errors, inputs: Inputs, predictor: Predictor
) -> Floats:
    """Per label, a stretch and how far to extend its intervals down and up.

    The stretch is that of a mean of so few rows, or more where the feature's rare labels had
    larger errors. A label extends toward its rows' average miss if that is plainly not chance,
    by the fits that did not see them or by the one that did.
    """
    found = np.zeros((len(inputs.label_rows), 3))
    found[:, 0] = np.sqrt(1 + 1 / np.maximum(inputs.label_rows, 1))
    flagged = trial.rows.flagged(RARE)
    if not flagged:
        return found
    rare = np.unique(np.concatenate([rows for _, rows in flagged]))
    fitted = replace(trial, estimate=estimator(predictor, inputs, trial.rows)).errors(rare)
    table = np.sort(errors.positions)
    for j, rows in flagged:
        own = found[inputs.label_starts[j] : inputs.label_starts[j + 1]]
        own[:, 0] = np.maximum(own[:, 0], errors.excess(rows))
        labels = trial.rows.values[rows, j].astype(np.int64)
        counts = np.maximum(np.bincount(labels, minlength=len(own)), 1)
        for seen, places in (errors, rows), (fitted, np.searchsorted(rare, rows)):
            sums = np.bincount(labels, _normal_scores(seen.positions[places], table), len(own))
            miss = np.bincount(labels, seen.miss[places], len(own)) / counts
            shift = miss * (np.abs(sums) > _PLAINLY * np.sqrt(counts))
            own[:, 1], own[:, 2] = np.minimum(own[:, 1], shift), np.maximum(own[:, 2], shift)
    return found


def _normal_scores(positions: Floats, table: Floats) -> Floats:
    ranks = (table.searchsorted(positions, "left") + table.searchsorted(positions, "right") + 1) / 2
    return np.asarray(special.ndtri(ranks / (len(table) + 1)))
