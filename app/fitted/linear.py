"""Predictors that are linear in the inputs: least squares, its bootstrap, and quantile lines."""

import numpy as np

from app.fitted.knots import LARGEST_LOG, UNIT_SCORES, Estimate, Knots, around
from app.stats.arrays import Floats, Ints, State, kernel

_UNSUPPORTED = 1e-4


class Lines:
    """Several linear functions of a row, evaluated without building its design matrix.

    `table` has a line per slot: the intercept; for a number, its slope and then its gap; for a
    label, each code and then an unknown one. A row's result is the sum over the slots it fills.
    """

    def __init__(self, layout: State, table: Floats) -> None:
        self._arrays = layout["starts"], layout["centre"], layout["scale"], table
        self._count = table.shape[1]

    def __call__(self, x: Floats) -> Floats:
        return _evaluate(x, *self._arrays, self._count, 0.0)[0].reshape(len(x), self._count)

    def first_and_squares(self, x: Floats, unit: float) -> tuple[Floats, Floats]:
        """The first function, and the sum of the squares of the others, each times `unit`."""
        return _evaluate(x, *self._arrays, 1, unit)


class LeastSquares:
    def __init__(self, state: State) -> None:
        # The mean, then factors whose squares add up to the row's leverage.
        self.lines = Lines(state["layout"], state["table"])
        # A mark on rare labels, then the factors of the mean's robust variance.
        self.robust = None if state["robust"] is None else Lines(state["layout"], state["robust"])
        self.noise: float = state["noise"]
        self.related: float = state["related"]
        self.df: float = state["df"]
        self.log: bool = state["log"]

    def estimate(self, x: Floats, weight: Floats) -> Estimate:
        centre, variance = self.moments(x)
        if self.log:
            return self._log_normal(centre, variance, weight)
        ci, pi = _intervals(centre, variance, self.noise, weight)
        return Estimate(centre, Knots(ci, UNIT_SCORES), Knots(pi, UNIT_SCORES))

    def _log_normal(self, centre: Floats, variance: Floats, weight: Floats) -> Estimate:
        """With Cox's interval for the mean, which allows for the estimated variance."""
        noise = self.noise**2 / weight
        log_mean = centre + noise / 2
        ci = around(log_mean, np.sqrt(variance + noise**2 / (2 * self.df)), log=True)
        pi = around(centre, np.sqrt(variance + noise), log=True)
        return Estimate(np.exp(np.minimum(log_mean, LARGEST_LOG)), ci, pi)

    def moments(self, x: Floats) -> tuple[Floats, Floats]:
        """The fitted mean and its variance."""
        mean, variance = self.lines.first_and_squares(x, self.noise)
        if self.robust:
            # A few rows say little of their own noise, so a rare label gets no less than usual.
            rare, robust = self.robust.first_and_squares(x, 1.0)
            variance = np.where(rare > 0, np.maximum(robust, variance * self.related), robust)
        return mean, variance


class Resampled:
    """Each refit's mean is a knot of the CI; with a residual added, it is a knot of the PI."""

    def __init__(self, state: State) -> None:
        self.fit = LeastSquares(state["fit"])
        self.changes = Lines(state["fit"]["layout"], state["changes"])  # each refit − the fit
        self.probe = Lines(state["fit"]["layout"], state["probe"])
        self.residuals: Floats = state["residuals"]
        self.scores: Floats = state["scores"]
        self.student: Floats = state["student"]  # the closed form's quantiles, one per refit

    def estimate(self, x: Floats, weight: Floats) -> Estimate:
        mean, variance = self.fit.moments(x)
        draws = np.empty((2, len(x), len(self.scores)))
        ci, pi = draws
        np.add(self.changes(x), mean[:, None], out=ci)
        np.multiply(self.residuals, 1 / np.sqrt(weight)[:, None], out=pi)
        pi += ci
        lacking = unsupported(self.probe(x)[:, 0], variance / self.fit.noise**2)
        closed = (lacking | np.isinf(variance)).nonzero()[0]
        if len(closed):
            both = variance[closed], variance[closed] + self.fit.noise**2 / weight[closed]
            draws[:, closed] = mean[closed, None] + np.sqrt(both)[..., None] * self.student
        draws.sort()
        return Estimate(mean, Knots(ci, self.scores), Knots(pi, self.scores))


def unsupported(probe: Floats, leverage: Floats) -> Floats:
    """Whether some resample held no information on a row: see `app.methods.refits`."""
    return np.asarray(np.abs(probe) > _UNSUPPORTED * np.sqrt(leverage))


class QuantileLines:
    """Lines for a lower quantile, the median and an upper quantile of the residual."""

    def __init__(self, state: State) -> None:
        self.fit = LeastSquares(state["fit"])
        self.lines = Lines(state["fit"]["layout"], state["table"])  # the three, and a rare mark
        self.scores: Floats = state["scores"]
        self.usual: Floats = state["usual"]  # the usual distances from the median, down and up
        self.calibrated: bool = state["calibrated"]

    def estimate(self, x: Floats, weight: Floats) -> Estimate:
        mean, variance = self.fit.moments(x)
        # With calibration, doubt about the mean widens a row too.
        doubt = np.sqrt(variance) if self.calibrated else np.zeros(len(x))
        least = 0.2 if self.calibrated else 0.0
        pi = _three_knots(self.lines(x), mean, weight, self.usual, least, doubt * self.scores[-1])
        return Estimate(mean, around(mean, np.sqrt(variance)), Knots(pi, self.scores))


class Given:
    """The user's own prediction, which is the only input."""

    def __init__(self, state: State) -> None:
        self.scale: float = state["scale"]

    def estimate(self, x: Floats, weight: Floats) -> Estimate:
        mean = x[:, 0].copy()
        return Estimate(mean, around(mean, 0.0), around(mean, self.scale / np.sqrt(weight)))


@kernel(fastmath={"reassoc"})
def _evaluate(
    x: Floats, starts: Ints, centre: Floats, scale: Floats, table: Floats, kept: int, unit: float
) -> tuple[Floats, Floats]:
    """The first `kept` results of one row after another, and each row's squares of the rest."""
    found, squares = np.empty(len(x) * kept), np.empty(len(x))
    sums = np.empty(table.shape[1])
    slots, amounts = np.zeros(x.shape[1] + 3, dtype=np.uint64), np.zeros(x.shape[1] + 3)
    for i in range(len(x)):
        for j in range(x.shape[1]):
            if np.isnan(x[i, j]):
                slots[j], amounts[j] = starts[j + 1] - 1, 1.0
            elif scale[j] == 0:  # a label
                slots[j], amounts[j] = starts[j] + int(x[i, j]), 1.0
            else:
                slots[j], amounts[j] = starts[j], (x[i, j] - centre[j]) / scale[j]
        for k in range(len(sums)):
            sums[k] = table[0, k]
        for j in range(0, x.shape[1], 4):  # four lines at a time save most writes of the sums
            a, b, c, d = amounts[j], amounts[j + 1], amounts[j + 2], amounts[j + 3]
            p, q, r, s = slots[j], slots[j + 1], slots[j + 2], slots[j + 3]
            for k in range(len(sums)):
                sums[k] += a * table[p, k] + b * table[q, k] + c * table[r, k] + d * table[s, k]
        for k in range(kept):
            found[np.uint64(i * kept + k)] = sums[k]
        total = 0.0
        for k in range(np.uint64(kept), np.uint64(len(sums))):
            total += sums[k] * sums[k]
        squares[i] = total * unit**2
    return found, squares


@kernel()
def _intervals(
    mean: Floats, variance: Floats, noise: float, weight: Floats
) -> tuple[Floats, Floats]:
    ci, pi = np.empty((len(mean), 2)), np.empty((len(mean), 2))
    for i in range(len(mean)):
        ci[i, 0] = pi[i, 0] = mean[i]
        ci[i, 1] = mean[i] + np.sqrt(variance[i])
        pi[i, 1] = mean[i] + np.sqrt(variance[i] + noise**2 / weight[i])
    return ci, pi


@kernel()
def _three_knots(
    lines: Floats, mean: Floats, weight: Floats, usual: Floats, least: float, doubt: Floats
) -> Floats:
    """Put the lines in order. Those of a rare label, which collapse, get the usual distances."""
    knots = np.empty((len(mean), 3))
    for i in range(len(mean)):
        low, high = min(lines[i, 0], lines[i, 2]), max(lines[i, 0], lines[i, 2])
        middle = min(max(lines[i, 1], low), high)
        share = 1.0 if lines[i, 3] > 0 else least
        unit = 1 / np.sqrt(weight[i])
        knots[i, 1] = centre = mean[i] + middle * unit
        knots[i, 0] = centre - np.hypot(max(middle - low, share * usual[0]) * unit, doubt[i])
        knots[i, 2] = centre + np.hypot(max(high - middle, share * usual[1]) * unit, doubt[i])
    return knots
