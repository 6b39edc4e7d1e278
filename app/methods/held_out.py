"""Estimates of training rows, each by the predictor of the fold that did not fit it."""

from collections.abc import Sequence

import numpy as np

from app.fitted.knots import Estimate
from app.fitted.predictors import Predictor
from app.methods.base import HeldOut, Sample
from app.stats.arrays import Floats, Ints


def by_fold(sample: Sample, predictors: Sequence[Predictor]) -> HeldOut:
    def held_out(rows: Ints, x: Floats) -> Estimate:
        folds, whole = sample.fold_of[rows], None
        for k, predictor in enumerate(predictors):
            own = np.flatnonzero(folds == k)
            part = predictor.estimate(x[own], sample.weight[rows[own]])
            whole = whole or _room_for(len(rows), part)
            whole.mean[own] = part.mean
            whole.ci.values[own], whole.pi.values[own] = part.ci.values, part.pi.values
        assert whole
        return whole

    return held_out


def _room_for(count: int, like: Estimate) -> Estimate:
    ci, pi = (k._replace(values=np.empty((count, len(k.scores)))) for k in (like.ci, like.pi))
    return Estimate(np.empty(count), ci, pi)
