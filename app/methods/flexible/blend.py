"""How to blend the accounts of an error's quantiles: see `app.fitted.flexible.errors`."""

import numpy as np
from scipy import optimize

from app.fitted.flexible.panel import SCORES, SHARES
from app.stats.arrays import Floats

PRIOR_BLEND = np.array([0.4, 0.35, 0.0, 0.25])
PRIOR_ROWS = 100
SIDES = ([0, 1, 2], [3], [4, 5, 6])  # knots that share their blend
KNOT_WEIGHTS = np.exp(SCORES**2 / 2) * np.where(np.abs(SCORES) > 2, 0.3, 1)


def fit_blend(shapes: Floats, scaled: Floats, importance: Floats) -> Floats:
    """(knots, shapes): the weights that give the least pinball loss, shrunk toward a prior."""
    blend = np.empty(shapes.shape[1:])
    for side in SIDES:
        costs = importance[:, None] * KNOT_WEIGHTS[side]
        blend[side] = _least_pinball(shapes[:, side], scaled, SHARES[side], costs)
    blend += (PRIOR_BLEND - blend) * PRIOR_ROWS / (PRIOR_ROWS + len(scaled))
    return np.asarray(blend * _stretch((shapes * blend).sum(axis=2), scaled))


def _stretch(knots: Floats, scaled: Floats) -> float:
    """The factor that makes the knots as wide as the errors are, so positions are near normal."""
    width = knots[:, -2] - knots[:, 1]
    if width.min() <= 0:
        return 1.0
    return float(np.ptp(np.quantile((scaled - knots[:, 3]) / width, SHARES[[1, -2]])))


def _least_pinball(shapes: Floats, scaled: Floats, shares: Floats, costs: Floats) -> Floats:
    flat = shapes.reshape(-1, shapes.shape[2])
    outcomes, shares, costs = (
        np.repeat(scaled, len(shares)),
        np.tile(shares, len(scaled)),
        costs.ravel(),
    )

    def loss(weights: Floats, unit: float) -> tuple[float, Floats]:
        misses = outcomes - flat @ weights
        slopes = (shares - (misses < 0)) * costs / unit
        return slopes @ misses, -slopes @ flat

    best = optimize.minimize(
        loss,
        PRIOR_BLEND,
        args=(loss(PRIOR_BLEND, 1)[0] + 1e-300,),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(PRIOR_BLEND),
        constraints=optimize.LinearConstraint(np.ones(len(PRIOR_BLEND)), 1, 1),
        options={"ftol": 1e-5},
    )
    return np.asarray(best.x if best.fun <= 1 else PRIOR_BLEND)
