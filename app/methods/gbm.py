"""Gradient boosting: squared loss for the mean, then quantile loss on its held-out errors."""

import numpy as np
from scipy import special

from app.fitted.flexible.boosted import Boosted
from app.fitted.flexible.trees import Tree, pack_sums, walk
from app.fitted.laws import student
from app.methods.base import UNCALIBRATED, Fit, Sample
from app.methods.flexible import boosting
from app.methods.flexible.reach import finished_frames
from app.methods.flexible.views import Examples, Views, others
from app.methods.held_out import by_fold
from app.schemas.options import TrainOptions
from app.stats.arrays import Floats, State

CALIBRATED_SHARES = (0.05, 0.5, 0.95)
MEAN_ROUNDS = 300
QUANTILE_ROUNDS = 100
LEAST_SPREAD = 0.02  # of the mean error: calibration could not stretch a row that has none
# Leaving out a fifth of the rows moves a mean by half its error, and by more at those very rows.
FOLD_SPREAD_TO_ERROR = 1.7


def fit(sample: Sample, options: TrainOptions) -> Fit:
    calibrated = options.calibrate is not False
    tail = max((1 - options.level) / 2, 1e-9)
    shares = CALIBRATED_SHARES if calibrated else (tail, 1 - tail)
    scores = special.ndtri(shares)
    views = Views.of(sample, may_bend=False)
    boosters = _boost_means(views)
    means = [pack_sums([trees]) for trees in boosters.trees]
    sample.progress(0.6)
    errors = _held_out_errors(views, means)
    quantiles = _boost_quantiles(views, errors, shares)
    share = _error_share(views, means, errors) / (scores[-1] - scores[0])
    least = LEAST_SPREAD * np.mean([np.abs(rows.target).mean() for rows in errors]) * calibrated
    frames = finished_frames(views, boosters)
    states = [
        {
            "kind": "boosted",
            "frame": frame,
            "mean": mean,
            "quantiles": offsets,
            "scores": scores,
            "least": least * scores,
            "error_share": share * abs(frame["unit"]),
        }
        for frame, mean, offsets in zip(frames, means, quantiles, strict=True)
    ]
    return Fit(
        predictor=states[-1],
        held_out=by_fold(sample, [Boosted(state) for state in states[:-1]]),
        pi_law=None if calibrated else student(),
        pi_guarantee=None if calibrated else UNCALIBRATED,
        ci_guarantee="Approximate: it reflects how the fit varies between folds, not all its bias.",
    )


def _boost_means(views: Views) -> boosting.Boosters:
    """Where deep trees soon meet the noise, shallow ones are tried too."""
    deep = boosting.boost_means(views, MEAN_ROUNDS)
    if deep.rounds >= MEAN_ROUNDS / 3:
        return deep
    leaf = int(np.clip(len(views.sample.y) // 20, 2, 100))
    shallow = boosting.boost_means(views, MEAN_ROUNDS, max_depth=2, min_data_in_leaf=leaf)
    return min(deep, shallow, key=lambda boosters: boosters.loss)


def _held_out_errors(views: Views, means: list[State]) -> list[Examples]:
    """Each fold's errors as those of a typical row, with the fitted mean as a further column."""
    errors = []
    for view, mean in zip(views.folds, means, strict=False):
        rows, centre = view.scored, walk(mean, view.scored.z)
        z, error = np.hstack((rows.z, centre)), view.errors(centre[:, 0])
        errors.append(Examples(z, error, np.ones(len(error))))
    return errors


def _boost_quantiles(
    views: Views, errors: list[Examples], shares: tuple[float, ...]
) -> list[State]:
    count = sum(len(rows.target) for rows in errors)

    def fitted(k: int) -> Examples:
        return Examples(*(others(parts, k) for parts in zip(*errors, strict=True)))

    boosted: list[list[list[Tree]]] = []
    for share in shares:
        settings = boosting.quantile_settings(count, share)
        found = boosting.boost(views, fitted, errors, settings, QUANTILE_ROUNDS)
        boosted.append(found.trees)
        views.sample.progress(0.6 + 0.4 * len(boosted) / len(shares))
    return [pack_sums(view) for view in zip(*boosted, strict=True)]


def _error_share(views: Views, means: list[State], errors: list[Examples]) -> float:
    """The standard error of the mean, as a share of the spread of outcomes around it."""
    moved: Floats = np.concatenate(
        [
            walk(means[-1], view.scored.z)[:, 0] - rows.z[:, -1]
            for view, rows in zip(views.folds, errors, strict=True)
        ]
    )
    spread = np.concatenate([rows.target for rows in errors]).std()
    return FOLD_SPREAD_TO_ERROR * float(np.sqrt(np.mean(moved**2)) / max(spread, 1e-300))
