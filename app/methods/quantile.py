"""Linear quantile regression for the PI; least squares with robust errors for the mean."""

from typing import Any

import numpy as np
from scipy import special

from app.fitted.laws import NORMAL, student
from app.fitted.linear import QuantileLines
from app.methods.base import UNCALIBRATED, Fit, Sample
from app.methods.basis import Basis
from app.methods.least_squares import Regression, held_out_by_fold
from app.methods.pinball import fit_quantile
from app.schemas.options import TrainOptions
from app.stats.arrays import Floats, State
from app.stats.ranks import HALF, tails

# More rows or more digits would not change a fold's errors, only its time.
_FOLD_ROWS = 20_000
_FOLD_SLACK = 1e-3


def fit(sample: Sample, options: TrainOptions) -> Fit:
    regression = Regression(sample, errors="robust")
    lower, upper = tails(max(options.level, 0.01))  # the lines must lie apart
    shares = [float(share) for share in (lower, HALF, upper)]
    calibrated = options.calibrate is not False

    def fit_lines(
        mean: State, part: Basis, residuals: Floats, slack: float
    ) -> tuple[State, Floats]:
        """To weighted residuals: with equal weights, that is the same as to the target."""
        lines = np.column_stack([fit_quantile(part, residuals, share, slack) for share in shares])
        table = regression.design.table(regression.to_terms @ lines)
        state = {
            "kind": "quantile_lines",
            "fit": mean,
            "table": np.hstack([table, regression.design.rare]),
            "scores": np.array([NORMAL.quantile(lower), 0.0, NORMAL.quantile(upper)]),
            "usual": np.maximum(np.diff(np.quantile(residuals, shares)), 0.01 * mean["noise"]),
            "calibrated": calibrated,
        }
        return state, lines

    state, lines = fit_lines(regression.state(), regression.basis, regression.residuals, 1e-11)
    rng = np.random.default_rng(sample.seed)
    by_fold = []
    for k, fold in enumerate(sample.folds, 1):
        sample.progress(k / (len(sample.folds) + 1))
        mean, residuals = regression.refit(fold.train)
        some = rng.permutation(len(residuals))[:_FOLD_ROWS]
        part = regression.basis.take(fold.train[some])
        by_fold.append(QuantileLines(fit_lines(mean, part, residuals[some], _FOLD_SLACK)[0]))

    coefficients = [
        entry | {"quantile": share}
        for share, line in zip(shares, lines.T, strict=True)
        for entry in _coefficients(regression, line, share, options.level)
    ]
    return regression.finish(
        Fit(
            predictor=state,
            held_out=held_out_by_fold(sample, by_fold),
            pi_guarantee=None if calibrated else UNCALIBRATED,
            ci_guarantee="Approximate, if the mean is linear in the features; noise may vary.",
            pi_law=None if calibrated else student(),
            ci_law=student(regression.error_df),
            card={"coefficients": coefficients},
        )
    )


def _coefficients(
    regression: Regression, line: Floats, share: float, level: float
) -> list[dict[str, Any]]:
    """With Powell's sandwich errors, which weigh each row by the density at its quantile."""
    basis = regression.basis
    misses = regression.residuals - basis.times(line)
    spread = float(np.subtract(*np.quantile(misses, [0.75, 0.25]))) / 1.349
    tail = 1 + abs(special.ndtri(max(min(share, 1 - share), 1e-9))) / 2
    width = max(spread, 0.01 * regression.noise) * tail * len(misses) ** (-1 / 3)
    density = np.exp(-(np.clip(misses / width, -30, 30) ** 2) / 2) / np.sqrt(2 * np.pi)
    bread = np.linalg.pinv(basis.products(density), hermitian=True) * width
    if regression.sample.clusters is None:
        meat = basis.products(np.full(len(misses), share * (1 - share)))
    else:
        meat = regression.cluster_products(share - (misses < 0))
    errors = regression.standard_errors(regression.sandwich(meat, bread))
    estimates = regression.coefficients + regression.to_terms @ line
    return regression.describe(regression.design.in_users_units(estimates), errors, level)
