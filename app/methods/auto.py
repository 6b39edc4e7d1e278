"""Stacked learners for the centre, and a model of their held-out errors for the knots."""

import numpy as np
from scipy import linalg, optimize

from app.fitted.flexible.errors import LOG_SCALE, error_shapes, signals_of
from app.fitted.flexible.frame import Frame
from app.fitted.flexible.panel import LEARNERS, Opinions, consult
from app.fitted.flexible.stack import Stack, blended, place, summarise
from app.fitted.outcomes import Outcomes
from app.methods.base import Fit, Sample
from app.methods.flexible.blend import fit_blend
from app.methods.flexible.errors import fit_errors
from app.methods.flexible.panel import fit_panels
from app.methods.flexible.views import View, Views
from app.methods.held_out import by_fold
from app.schemas.options import TrainOptions
from app.stats.arrays import Floats, State

PRIOR_ROWS = 3.0  # how strongly the learners' weights are drawn together
FLOOR_SHARE = 0.05  # of the mean error


def fit(sample: Sample, options: TrainOptions) -> Fit:
    views = Views.of(sample, may_bend=True)
    panels, frames = fit_panels(views)
    shared, models = _stack(views, panels)
    states = [
        shared | {"kind": "stack", "frame": frame, "panel": panel, "errors": model}
        for frame, panel, model in zip(frames, panels, models, strict=True)
    ]
    weights = zip(LEARNERS, shared["weights"].round(4), strict=True)
    return Fit(
        predictor=states[-1],
        held_out=by_fold(sample, [Stack(state) for state in states[:-1]]),
        ci_guarantee="Approximate: it shows how the learners disagree, not a bias that they share.",
        card={"learners": [{"name": name, "weight": float(weight)} for name, weight in weights]},
    )


def _stack(views: Views, panels: list[State]) -> tuple[State, list[State]]:
    """The few numbers that all views share, and each view's model of errors."""
    folds, sample = views.folds, views.sample
    said = views.map(
        lambda k: consult(panels[k], folds[k].scored.x, folds[k].scored.z), range(len(folds))
    )
    heard = list(zip(folds, said, strict=True))
    weights = _learner_weights(heard)
    errors = [view.errors(opinions.means @ weights) for view, opinions in heard]
    floor = FLOOR_SHARE * float(np.abs(np.concatenate(errors)).mean()) + 1e-30
    signals = [signals_of(opinions, view.scored.z, weights, floor) for view, opinions in heard]
    models = fit_errors(views, signals, errors)
    shapes = [error_shapes(*parts) for parts in zip(models, said, signals, strict=False)]
    scale = np.exp(np.concatenate(signals)[:, LOG_SCALE])
    blend = fit_blend(np.concatenate(shapes), np.concatenate(errors) / scale, scale)
    rows = int(sample.independent.max()) + 1

    def restored(k: int) -> Floats:
        view, opinions = heard[k]
        offsets = blended(shapes[k], blend, signals[k])
        worked = place(offsets, opinions.means, opinions.wobbles, weights, rows)[0]
        return Frame(view.frame).restore(view.scored.x, worked)

    scored = np.concatenate([view.test for view in folds])
    piles = _piles(sample.y)
    knots = np.concatenate([restored(k) for k in range(len(folds))])
    tilt = _tilt(knots, sample.y[scored], sample.weight[scored], piles)
    shared = {"weights": weights, "floor": floor, "blend": blend, "tilt": tilt}
    return shared | {"piles": piles, "independent_rows": rows}, models


def _learner_weights(heard: list[tuple[View, Opinions]]) -> Floats:
    """Weights that are not negative, sum to 1, and give the least squared error."""
    misses = np.concatenate(
        [
            (opinions.means - view.scored.target[:, None]) * np.sqrt(view.scored.weight)[:, None]
            for view, opinions in heard
        ]
    )
    products = misses.T @ misses + 1e-200
    products /= products.diagonal().min()
    products += np.diag(products.diagonal()) * (PRIOR_ROWS / len(misses))
    factor = linalg.cholesky(products, lower=True)
    ones = linalg.solve_triangular(factor, np.ones(len(factor)), lower=True)
    weights = optimize.nnls(factor.T, ones)[0]
    return np.asarray(weights / weights.sum())


def _piles(y: Floats) -> Floats:
    """The ends past which `Outcomes.smooth` moves outcomes one way; infinite where it does not."""
    learned = Outcomes.learn(y)
    ends = np.array([learned.lowest, learned.highest], dtype=float)
    return np.where(np.isnan(ends) | learned.whole, [-np.inf, np.inf], ends)


def _tilt(restored: Floats, outcomes: Floats, weight: Floats, piles: Floats) -> Floats:
    """How far to move the centre, so that held-out means are closest and add up to the outcomes."""
    ones = np.ones(len(restored))
    centre, by_lopsidedness, by_width = (
        summarise(restored, ones, ones, tilt, piles)[0] for tilt in np.eye(3, 2, k=-1)
    )
    errors, lopsided, width = outcomes - centre, by_lopsidedness - centre, by_width - centre
    if not width.all():
        return np.zeros(2)
    weight = weight / weight.mean()
    leaning = lopsided / width
    # Least squares in units of each row's width, drawn toward one half.
    share = (weight @ (leaning * errors / width) + 0.05) / (weight @ leaning**2 + 0.1)
    share = np.clip(share, 0, 1)
    return np.array([share, weight @ (errors - share * lopsided) / (weight @ width)])
