"""Estimates of training rows, each by the predictor of the fold that did not fit it."""

from collections.abc import Sequence

import numpy as np

from app.fitted.knots import Estimate, Knots
from app.fitted.predictors import Predictor
from app.methods.base import HeldOut, Sample
from app.stats.arrays import Floats, Ints


def by_fold(sample: Sample, predictors: Sequence[Predictor]) -> HeldOut:
    def held_out(rows: Ints, x: Floats) -> Estimate:
        places, parts = [], []
        for k, predictor in enumerate(predictors):
            own = np.flatnonzero(sample.fold_of[rows] == k)
            places.append(own)
            parts.append(predictor.estimate(x[own], sample.weight[rows[own]]))
        order = np.argsort(np.concatenate(places))
        means, cis, pis = zip(*parts, strict=True)
        return Estimate(np.concatenate(means)[order], _joined(cis, order), _joined(pis, order))

    return held_out


def _joined(parts: Sequence[Knots], order: Ints) -> Knots:
    return parts[0]._replace(values=np.concatenate([part.values for part in parts])[order])
