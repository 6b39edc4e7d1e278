"""Least squares, with its closed-form intervals."""

from typing import Any

import numpy as np
from scipy import special

from app.fitted.laws import student
from app.fitted.linear import LeastSquares
from app.methods.base import Fit, Sample
from app.methods.least_squares import Regression, held_out_by_fold
from app.schemas.options import TrainOptions


def fit(sample: Sample, options: TrainOptions) -> Fit:
    regression = Regression(
        sample, "robust" if options.by else "plain", log=options.transform == "log"
    )
    refits = [LeastSquares(regression.refit(fold.train)[0]) for fold in sample.folds]
    subject = "the log of the target" if regression.log else "the target"
    assumption = "errors are independent and normal, with one variance"
    if options.by:
        assumption = "errors are independent"
    if sample.clusters is not None:
        assumption = "errors are related only within a group or a stretch of time"
    accuracy = (
        "Exact" if regression.robust is None and not regression.log else "Approximate, and only"
    )
    return regression.finish(
        Fit(
            predictor=regression.state(),
            held_out=held_out_by_fold(sample, refits),
            pi_guarantee=f"Exact if {subject} is linear in the features and {assumption}.",
            ci_guarantee=f"{accuracy} if {subject} is linear in the features and {assumption}.",
            pi_law=student(regression.df),
            ci_law=student(regression.error_df),
            knows_rare_labels=True,
            card=_summary(regression, options.level),
        )
    )


def _summary(regression: Regression, level: float) -> dict[str, Any]:
    y, weight = regression.y, regression.sample.weight
    estimates = regression.design.in_users_units(regression.coefficients)
    errors = regression.standard_errors()
    with np.errstate(all="ignore"):  # an undefined figure becomes null on the card
        p_values = 2 * special.stdtr(regression.error_df, -np.abs(estimates / errors))
        total = weight @ (y - np.average(y, weights=weight)) ** 2
        r2 = 1 - regression.residuals @ regression.residuals / total
    described = regression.describe(estimates, errors, level)
    return {
        "coefficients": [c | {"p_value": p} for c, p in zip(described, p_values, strict=True)],
        "r2": r2 if np.ptp(y) else None,
        "residual_std_error": regression.noise * np.sqrt(regression.sample.weight_unit),
        "df": regression.df,
    }
