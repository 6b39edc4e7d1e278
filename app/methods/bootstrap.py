"""The bootstrap: refit on resampled rows, add a residual to each refit, take percentiles."""

from typing import Any

import numpy as np
from scipy import special

from app.fitted.laws import Observed, observed
from app.fitted.linear import Resampled, unsupported
from app.methods.base import Fit, Sample
from app.methods.draws import draw_scores, spread_residuals
from app.methods.least_squares import Regression, held_out_by_fold
from app.methods.refits import Refits, refit_resamples
from app.schemas.options import TrainOptions
from app.stats.arrays import Floats
from app.stats.dependence import student_margin
from app.stats.ranks import tails

LINEAR_RESAMPLES = 400


def fit(sample: Sample, options: TrainOptions) -> Fit:
    if options.learner in ("forest", "boosting"):
        from app.methods import bootstrap_trees

        return bootstrap_trees.fit(sample, options)

    regression = Regression(sample)
    resamples = options.resamples or LINEAR_RESAMPLES
    rng = np.random.default_rng(sample.seed)
    refits = refit_resamples(regression, resamples, rng)
    if sample.clusters is not None:
        refits = refits._replace(changes=refits.changes * _few_clusters(regression, options.level))
    scores = draw_scores(resamples)
    state = {
        "kind": "resampled",
        "fit": regression.state(),
        "changes": regression.design.table(refits.changes),
        "probe": regression.design.table(refits.probe),
        "residuals": spread_residuals(_full_size_residuals(regression), resamples, rng),
        "scores": scores,
        "student": special.stdtrit(regression.error_df, special.ndtr(scores)),
    }
    by_fold = []
    for fold in sample.folds:
        refit, residuals = regression.refit(fold.train)
        residuals = residuals * np.sqrt(len(residuals) / refit["df"])
        own = {"fit": refit, "residuals": spread_residuals(residuals, resamples, rng)}
        by_fold.append(Resampled(state | own))
    return regression.finish(
        Fit(
            predictor=state,
            held_out=held_out_by_fold(sample, by_fold),
            pi_guarantee="Approximate, if the target is linear in the features and its errors, "
            "of any shape, are spread alike in every row.",
            ci_guarantee="Approximate, if the target is linear in the features.",
            pi_law=observed(scores),
            ci_law=observed(scores),
            knows_rare_labels=True,
            card={"coefficients": _coefficients(regression, refits, options.level)},
        )
    )


def _few_clusters(regression: Regression, level: float) -> float:
    """Percentiles of refits on few clusters lie too close, as normal bounds do beside Student's."""
    df = regression.error_df
    return float(np.sqrt(1 + 1 / df) * student_margin(df, max(level, 0.5)) * regression.carry_over)


def _full_size_residuals(regression: Regression) -> Floats:
    """A fit pulls toward its own rows, by their leverage. Rows fitted exactly show nothing."""
    free = 1 - regression.leverage
    return np.asarray(regression.residuals[free > 1e-6] / np.sqrt(free[free > 1e-6]))


def _coefficients(regression: Regression, refits: Refits, level: float) -> list[dict[str, Any]]:
    estimates = regression.design.in_users_units(regression.coefficients)
    described = regression.describe(estimates, regression.standard_errors(), level)
    moved, probe = map(regression.design.in_users_units, refits)
    closed = unsupported(probe[:, 0] / regression.lengths(regression.root), np.ones(len(probe)))
    for k in np.flatnonzero(~closed):
        changes = np.sort(moved[k])
        lower, upper = (estimates[k] + Observed(changes).quantile(share) for share in tails(level))
        error = np.hypot.reduce(changes - changes.mean()) / np.sqrt(len(changes) - 1)
        described[k] |= {"std_error": error, "lower": lower, "upper": upper}
    return described
