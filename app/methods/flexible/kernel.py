"""Kernel regression, with a length scale per column chosen by marginal likelihood."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize
from scipy.linalg import lapack

from app.fitted.flexible.smooth import pack_kernel, similarities, similarity_slopes
from app.methods.flexible.views import Encoded, View, Views
from app.stats.arrays import Floats, State, chunks

TUNING_ROWS = 500
TUNING_STEPS = 25
ROWS_PER_COLUMN = 25  # with fewer, length scales can overfit, so each fold chooses its own
EXACT_ROWS = 1500
CENTRES = 500
MOST_ROWS = 20_000
FAINTEST = 1e-3  # a column whose gain is under this share of the largest is dropped
PRIOR_SPREAD = 1.0


class Shape(NamedTuple):
    gains: Floats  # per column, the inverse of its length scale
    noise: float  # the variance of the noise, over that of the signal


def fit_kernels(views: Views) -> list[State]:
    rows = views.whole.fitted(slice(TUNING_ROWS))
    plenty = views.sample.units.max() >= ROWS_PER_COLUMN * rows.z.shape[1]
    shared = _tune(rows) if plenty and not views.sample.rolling else None

    exact = len(views.whole.train) <= EXACT_ROWS  # alike in all views, as calibration assumes

    def fit(view: View) -> State:
        shape = shared or _tune(view.fitted(slice(TUNING_ROWS)))
        return _solve(view.fitted(slice(MOST_ROWS)), shape, exact)

    return views.map(fit, views.all)


def _gram(points: Floats, centres: Floats) -> Floats:
    products = points @ centres.T
    similarities(products, (points**2).sum(axis=1), (centres**2).sum(axis=1))
    return np.asarray(products)


def _tune(rows: Encoded) -> Shape:
    columns = rows.z.shape[1]
    start = np.append(np.full(columns, np.log(0.4 / np.sqrt(columns))), np.log(0.05))
    best = optimize.minimize(
        evidence,
        start,
        args=(rows, start),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-9, 4)] * columns + [(-16, 6)],
        options={"maxfun": TUNING_STEPS, "maxiter": TUNING_STEPS, "ftol": 1e-4},
    )
    return Shape(np.exp(best.x[:-1]), float(np.exp(best.x[-1])))


def evidence(logs: Floats, rows: Encoded, prior: Floats) -> tuple[float, Floats]:
    """Minus the log posterior per row, with the signal's variance profiled out; its gradient."""
    count, points = len(rows.target), rows.z * np.exp(logs[:-1])
    noise = np.exp(logs[-1]) / rows.weight
    gram, norms = points @ points.T, (points**2).sum(axis=1)
    slopes = similarity_slopes(gram, norms)
    similarities(gram, norms, norms)
    gram.flat[:: count + 1] += noise + 1e-9
    factor = lapack.dpotrf(gram.T, lower=True, overwrite_a=True)[0]
    half_log_det = np.log(factor.diagonal()).sum()
    loads = lapack.dpotrs(factor, rows.target, lower=True)[0]
    variance = loads @ rows.target / count + 1e-30
    # Only one triangle of the inverse is computed; doubled, it gives the same symmetric sums.
    pull = 2 * lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T
    by_noise = (pull.diagonal() / 2 - loads**2 / variance) @ noise / 2
    pull -= np.outer(loads / variance, loads)
    pull *= slopes
    totals = pull.sum(axis=0) + pull.sum(axis=1)
    by_gain = ((pull @ points) * points).sum(axis=0) - totals @ points**2 / 2
    away = (logs - prior) / PRIOR_SPREAD
    away[-1] = 0
    loss = count * np.log(variance) / 2 + half_log_det + away @ away / 2
    return loss / count, (np.append(by_gain, by_noise) + away / PRIOR_SPREAD) / count


def _solve(rows: Encoded, shape: Shape, exact: bool) -> State:
    """Exact on a short table; on a long one, all rows are fitted through some centres (Nyström)."""
    columns = np.flatnonzero(shape.gains >= FAINTEST * shape.gains.max())
    points = rows.z[:, columns] * shape.gains[columns]
    centres = points if exact else np.unique(points[:CENTRES], axis=0)
    system = _gram(centres, centres)
    if exact:
        system.flat[:: len(system) + 1] += shape.noise / rows.weight + 1e-9
        right = rows.target
    else:
        system *= shape.noise
        right = np.zeros(len(centres))
        for chunk in chunks(len(points), CENTRES):
            root = np.sqrt(rows.weight[chunk])
            terms = _gram(points[chunk], centres)
            terms *= root[:, None]
            system += terms.T @ terms
            right += (rows.target[chunk] * root) @ terms
        system.flat[:: len(system) + 1] += 1e-14 * system.trace()
    loads = linalg.cho_solve(linalg.cho_factor(system.T, overwrite_a=True), right)
    return pack_kernel(columns, shape.gains[columns], centres, loads)
