"""The least-squares fit that the linear methods share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy import linalg, special
from statsmodels.regression.linear_model import OLS

from app.fitted.knots import Estimate
from app.fitted.predictors import Predictor
from app.methods.base import Fit, HeldOut, Sample
from app.methods.design import Design
from app.methods.held_out import by_fold
from app.stats.arrays import Floats, Ints, State
from app.stats.dependence import persistence

_NO_INFORMATION = 1e-9  # as a share of what all rows hold


class Regression:
    """A fit by statsmodels. Refits work on a basis of its terms, where they are well conditioned.

    `errors="robust"` gives HC3 errors. With groups or time, errors are always cluster-robust.
    """

    def __init__(
        self, sample: Sample, errors: Literal["plain", "robust"] = "plain", log: bool = False
    ) -> None:
        self.sample, self.log = sample, log
        self.design = Design(sample)
        self.y = np.log(sample.y) if log else sample.y
        offset = float(np.median(self.y))  # taken out, so that it costs no digits
        triangle, reduced_y = self.design.reduce(self.y - offset)
        self.coefficients = OLS(reduced_y, triangle, hasconst=False).fit().params.copy()
        # A square root of the coefficients' covariance, were the noise 1.
        self.root = linalg.solve_triangular(triangle[:-1], np.eye(triangle.shape[1]))
        self.basis, self.to_terms = self.design.basis(triangle[:-1], self.root)
        self.information = self.basis.products(sample.weight)
        self.root_weight = np.sqrt(sample.weight)
        fitted = self.design.lines(self.coefficients[:, None])(sample.x)[:, 0]
        self.residuals = (self.y - offset - fitted) * self.root_weight
        self.coefficients[0] += offset
        self.df = self.error_df = len(self.y) - len(self.coefficients)
        self.noise = self._noise(self.residuals, self.df)

        self.robust = None  # a square root of the coefficients' robust covariance
        self.related = 1.0  # how many times the variance of a mean grows, as errors are related
        self.carry_over = 1.0  # how many times standard errors grow, as clusters are related too
        if sample.stretches is not None:
            self.carry_over = persistence(self.residuals, sample.stretches)
        if sample.clusters is not None:
            sums = np.bincount(sample.clusters, self.residuals / self.noise)
            self.related = max(float(sums @ sums) / self.df, 1.0)
            self.robust = self.sandwich(self.cluster_products(self.residuals * self.root_weight))
            self.error_df = min(self.df, int(sample.clusters.max()))
        elif errors == "robust":
            self.robust = self._hc3_errors()

    @cached_property
    def leverage(self) -> Floats:
        lines = self.design.lines(np.column_stack([self.coefficients, self.root]))
        return np.asarray(lines.first_and_squares(self.sample.x, 1.0)[1] * self.sample.weight)

    def state(self) -> State:
        return self._state(self.coefficients, self.root, self.noise, self.df, self.robust)

    def refit(self, rows: Ints) -> tuple[State, Floats]:
        """The fit on some rows only, and their weighted residuals from it."""
        chosen = np.bincount(rows, minlength=len(self.y))
        products = self.basis.products(chosen * self.sample.weight)
        information, directions = linalg.eigh(products, self.information)
        known = information > _NO_INFORMATION
        root = directions[:, known] / np.sqrt(information[known])
        change = root @ (root.T @ self.basis.sums(self.residuals * self.root_weight * chosen))
        residuals = (self.residuals - self.basis.times(change) * self.root_weight)[rows]
        df = len(rows) - int(known.sum())
        # An exact fit to these rows would put any other row's miss endlessly far out.
        noise = max(self._noise(residuals, df), self.noise / 2) if df else self.noise
        coefficients = self.coefficients + self.to_terms @ change
        return self._state(coefficients, self.to_terms @ root, noise, max(df, 1), None), residuals

    def cluster_products(self, errors: Floats) -> Floats:
        """Products of each cluster's sum of rows times errors, allowing for few or related ones."""
        assert self.sample.clusters is not None
        sums = self.basis.pooled(self.sample.clusters, errors)
        count = sums.shape[0]
        correction = count / (count - 1) * (len(errors) - 1) / self.df * self.carry_over**2
        return sums.products(np.full(count, correction))

    def sandwich(self, meat: Floats, bread: Floats | None = None) -> Floats:
        """A square root of the coefficients' covariance, from matrices on the basis."""
        variances, directions = np.linalg.eigh(meat)
        bread = np.linalg.inv(self.information) if bread is None else bread
        return np.asarray(self.to_terms @ bread @ (directions * np.sqrt(variances.clip(0))))

    def finish(self, fit: Fit) -> Fit:
        """Add what the design found redundant."""
        names = [term.name for term in self.design.redundant]
        return replace(fit, redundant=names, idle=self.design.idle_inputs())

    def standard_errors(self, root: Floats | None = None) -> Floats:
        """In users' units, from a square root of a covariance: by default, this fit's."""
        plain = self.lengths(self.noise * self.root)
        root = self.robust if root is None else root
        if root is None:
            return plain
        least = plain * np.sqrt(self.related) * self.design.rare_terms()
        return np.asarray(np.maximum(self.lengths(root), least))

    def lengths(self, root: Floats) -> Floats:
        """Of each term's row, in users' units."""
        return np.asarray(np.hypot.reduce(self.design.in_users_units(root), axis=1, initial=0))

    def describe(self, estimates: Floats, errors: Floats, level: float) -> list[dict[str, Any]]:
        """Coefficients for the card, with Student's bounds."""
        margins = errors * -special.stdtrit(self.error_df, (1 - level) / 2)
        return [
            {"name": term.name, "estimate": b, "std_error": e, "lower": b - m, "upper": b + m}
            for term, b, e, m in zip(self.design.terms, estimates, errors, margins, strict=True)
        ]

    def _state(
        self, coefficients: Floats, root: Floats, noise: float, df: int, robust: Floats | None
    ) -> State:
        design = self.design
        return {
            "kind": "least_squares",
            "layout": design.layout,
            "table": design.table(np.column_stack([coefficients, root])),
            "robust": None if robust is None else np.hstack([design.rare, design.table(robust)]),
            "related": self.related,
            "noise": noise,
            "df": float(df),
            "log": self.log,
        }

    def _noise(self, residuals: Floats, df: int) -> float:
        """Never below the rounding of the targets, so that an exact fit holds its outcomes."""
        rounding = 8 * np.spacing(np.abs(self.y).max())
        return float(max(linalg.norm(residuals) / np.sqrt(df), rounding, 1e-150))

    def _hc3_errors(self) -> Floats:
        # A row that is fitted exactly shows nothing of its noise, so it gets the usual one.
        free = 1 - self.leverage
        errors = np.where(free > 1e-6, self.residuals / np.maximum(free, 1e-6), self.noise)
        return self.sandwich(self.basis.products(errors**2 * self.sample.weight))


def held_out_by_fold(sample: Sample, predictors: Sequence[Predictor]) -> HeldOut:
    pairs = zip(predictors, sample.folds, strict=True)
    return by_fold(sample, [_Unaware(predictor, sample, fold.train) for predictor, fold in pairs])


class _Unaware:
    """A fold's predictor, to which a label that its rows lack is unknown."""

    def __init__(self, predictor: Predictor, sample: Sample, rows: Ints) -> None:
        self.predictor = predictor
        self.absent = {}
        for j in np.flatnonzero(sample.label_counts):
            counts = np.bincount(
                sample.x[rows, j].astype(np.int64), minlength=len(sample.labels[j])
            )
            if not counts.all():
                self.absent[j] = np.flatnonzero(counts == 0)

    def estimate(self, x: Floats, weight: Floats) -> Estimate:
        x = x.copy()
        for j, codes in self.absent.items():
            x[np.isin(x[:, j], codes), j] = np.nan
        return self.predictor.estimate(x, weight)
