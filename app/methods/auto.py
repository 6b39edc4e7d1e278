"""Stacked learners for the centre, and a model of their held-out errors for the knots."""

import numpy as np
from scipy import linalg, optimize

from app.fitted.flexible import stack
from app.fitted.flexible.frame import Frame
from app.fitted.flexible.panel import LEARNERS, consult
from app.methods.base import Fit, Sample
from app.methods.flexible.errors import fit_blend, fit_errors
from app.methods.flexible.panel import fit_panels
from app.methods.flexible.views import Views
from app.methods.held_out import by_fold
from app.schemas.options import TrainOptions
from app.stats.arrays import Floats, State

PRIOR_ROWS = 3.0  # how strongly the learners' weights are drawn together
FLOOR_SHARE = 0.05  # of the mean error


def fit(sample: Sample, options: TrainOptions) -> Fit:
    views = Views.of(sample, may_bend=True)
    panels, shares = fit_panels(views)
    states = fit_stacks(views, panels, shares)
    weights = states[-1]["weights"]
    return Fit(
        predictor=states[-1],
        held_out=by_fold(sample, [stack.Stack(state) for state in states[:-1]]),
        ci_guarantee=(
            "Approximate: it reflects how the learners disagree, and misses a bias that they share."
        ),
        card={
            "learners": [
                {"name": name, "weight": round(float(weight), 4)}
                for name, weight in zip(LEARNERS, weights, strict=True)
            ]
        },
    )


def fit_stacks(views: Views, panels: list[State], shares: Floats) -> list[State]:
    """A predictor per view. Those of the folds share only a few weights with their test rows."""
    folds = views.folds
    scored = [view.scored for view in folds]
    opinions = views.map(
        lambda k: consult(panels[k], scored[k].x, scored[k].z), range(len(folds))
    )
    noise = [1 / np.sqrt(rows.weight) for rows in scored]
    misses = [
        (said.means - rows.target[:, None]) / spread[:, None]
        for said, rows, spread in zip(opinions, scored, noise, strict=True)
    ]
    weights = _learner_weights(np.concatenate(misses))
    errors = np.concatenate(
        [view.errors(said.means @ weights) for view, said in zip(folds, opinions, strict=True)]
    )
    floor = FLOOR_SHARE * float(np.abs(errors).mean()) + 1e-30
    signals = [
        stack.signals(said, rows.z, weights, floor)
        for said, rows in zip(opinions, scored, strict=True)
    ]
    fold = np.repeat(np.arange(len(folds)), [len(view.test) for view in folds])
    models = fit_errors(views, np.concatenate(signals), errors, fold)
    shapes = [stack.error_shapes(*parts) for parts in zip(models, opinions, signals, strict=False)]
    scale = np.exp(np.concatenate(signals)[:, stack.LOG_SCALE])
    blend = fit_blend(np.concatenate(shapes), errors / scale, scale)
    caution = _caution(len(errors))
    restored = [
        Frame(view.frame).restore(
            view.scored.x,
            stack.blended(
                shapes[k], blend, signals[k], opinions[k].wobbles, weights, noise[k], caution
            ),
        )
        for k, view in enumerate(folds)
    ]
    outcomes = np.concatenate([views.sample.y[view.test] for view in folds])
    shared = {
        "kind": "stack",
        "weights": weights,
        "floor": floor,
        "blend": blend,
        "caution": caution,
        "tilt": _tilt(np.concatenate(restored), outcomes),
    }
    return [
        shared | {"frame": frame, "panel": panel, "errors": model}
        for frame, panel, model in zip(views.frames(shares), panels, models, strict=True)
    ]


def _learner_weights(misses: Floats) -> Floats:
    """Weights that are not negative, sum to 1, and give the least squared error."""
    products = misses.T @ misses + 1e-200
    products /= products.diagonal().min()
    products += np.diag(products.diagonal()) * (PRIOR_ROWS / len(misses))
    factor = linalg.cholesky(products, lower=True)
    ones = linalg.solve_triangular(factor, np.ones(len(factor)), lower=True)
    weights = optimize.nnls(factor.T, ones)[0]
    return np.asarray(weights / weights.sum())


def _caution(count: int) -> Floats:
    return np.array([1.0, 2.0, 5 / count])


def _tilt(restored: Floats, outcomes: Floats) -> Floats:
    """How far to move the centre, so that held-out means are closest and add up to the outcomes."""
    centre, by_lopsidedness, by_width = (
        stack.summarise(restored, tilt)[0] for tilt in np.array([[0.0, 0], [1, 0], [0, 1]])
    )
    errors, lopsided, width = outcomes - centre, by_lopsidedness - centre, by_width - centre
    if not width.all():
        return np.zeros(2)
    leaning = lopsided / width
    share = np.clip((leaning @ (errors / width) + 0.05) / (leaning @ leaning + 0.1), 0, 1)
    return np.array([share, (errors - share * lopsided).sum() / width.sum()])
