"""How much to widen the intervals of labels that few training rows have."""

from dataclasses import replace

import numpy as np

from app.fitted.inputs import RARE, Inputs
from app.fitted.predictors import Predictor
from app.service.trial import Errors, Trial, estimator
from app.stats.arrays import Floats, Ints
from app.stats.scores import normal_scores

_PLAINLY = 2  # standard errors
_FEW_ROWS_MARGIN = 1.2  # about Student's t over the normal, for a spread seen in under ten rows


def measure_rare_labels(
    trial: Trial, errors: Errors, inputs: Inputs, predictor: Predictor
) -> Floats:
    """Per label: a stretch, how far to extend its intervals down and up, and a least scale.

    The stretch is that of a mean of so few rows, or more where the feature's rare labels had
    larger errors. A label extends toward its rows' average miss if that is plainly not chance,
    by the fits that did not see them or by the one that did. A label with a large effect puts its
    rows where the fit has learned little of the noise, so their own errors set a least scale.
    """
    found = np.zeros((len(inputs.label_rows), 4))
    found[:, 0] = np.sqrt(1 + 1 / np.maximum(inputs.label_rows, 1))
    final = replace(trial, estimate=estimator(predictor, inputs, trial.rows))
    table, usual = np.sort(errors.positions), np.median(errors.scale)
    for j, rows in trial.rows.flagged(RARE):
        stretch, down, up, least = found[inputs.label_starts[j] : inputs.label_starts[j + 1]].T
        labels = _Labels(trial.rows.values[rows, j].astype(np.int64), len(stretch))
        np.maximum(stretch, errors.excess(rows), out=stretch)
        fitted = final.errors(rows)
        for positions, miss in (
            (errors.positions[rows], errors.miss[rows]),
            (fitted.positions, fitted.miss),
        ):
            lean = labels.mean(normal_scores(positions, table)) * np.sqrt(labels.counts)
            shift = labels.mean(miss) * (np.abs(lean) > _PLAINLY)
            np.minimum(down, shift, out=down)
            np.maximum(up, shift, out=up)
        effect = labels.mean(fitted.centre - final.errors(rows, blank=(j, np.nan)).centre)
        large = np.abs(effect) > _PLAINLY * np.maximum(labels.mean(fitted.scale), usual)
        least[:] = large * _FEW_ROWS_MARGIN * np.maximum(labels.deviation(errors.miss[rows]), usual)
    return found


class _Labels:
    """Figures per label, from figures per row."""

    def __init__(self, codes: Ints, size: int) -> None:
        self.codes = codes
        self.counts = np.maximum(np.bincount(codes, minlength=size), 1)

    def mean(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.codes, values, len(self.counts)) / self.counts)

    def deviation(self, values: Floats) -> Floats:
        squares = self.mean((values - self.mean(values)[self.codes]) ** 2)
        return np.asarray(np.sqrt(squares * self.counts / np.maximum(self.counts - 1, 1)))
