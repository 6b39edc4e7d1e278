"""The working scales of a flexible fit: inputs go in through it, and estimates come out."""

import numpy as np

from app.fitted.knots import UNIT_SCORES, Estimate, Knots
from app.stats.arrays import Floats, Ints, State, kernel

POWER = 4
FARTHEST = 1e6  # in spreads of an input: keeps the answer to any input finite
NEAR = 0.1  # within this many spreads of the data, doubt sets in gently
SUREST_SHARE = 0.75  # of the outcome's spread: the most that doubt about the mean can explain


class Frame:
    def __init__(self, state: State) -> None:
        self.inputs = tuple(
            state[key] for key in ("points", "codes", "starts", "is_label", "gappy")
        )
        self.reach = tuple(state[key] for key in ("voids", "spreads", "effects", "edges"))
        self.origin, self.unit, self.powered = state["origin"], state["unit"], state["powered"]
        self.centre, self.spread = state["centre"], state["spread"]
        self.trend = state["trend"]
        self.typical_weight = state["typical_weight"]

    def encode(self, x: Floats) -> Floats:
        """One column of about unit spread per input, then a flag per input that had gaps."""
        return _encode(x, *self.inputs)

    def work(self, x: Floats, y: Floats) -> Floats:
        """Outcomes on the scale that learners fit: less skewed, standardised, free of trend."""
        u = (y - self.origin) / self.unit
        if self.powered:
            u = bend(u)
        return np.asarray((u - self.centre) / self.spread - self._drift(x))

    def restore(self, x: Floats, worked: Floats) -> Floats:
        """The inverse of `work`, for (rows, k) values."""
        if self.trend:
            worked = worked + self._drift(x)[:, None]
        return _restore(worked, self.centre, self.spread, self.powered, self.origin, self.unit)

    def noise(self, weight: Floats) -> Floats:
        """How wide each row's noise is, beside that of a typical row."""
        return np.asarray(np.sqrt(self.typical_weight / weight))

    def doubt(self, x: Floats) -> Floats:
        """How far the mean may have moved, unseen, between each row and the nearest data."""
        return _doubt(x, *self.reach)

    def estimate(
        self, x: Floats, mean: Floats, error: Floats, knots: Floats, scores: Floats
    ) -> Estimate:
        """Order the knots, and widen them and the mean's standard `error` away from the data."""
        ci, pi = _intervals(mean, error, knots, scores, self.doubt(x))
        return Estimate(mean, Knots(ci, UNIT_SCORES), Knots(pi, scores))

    def _drift(self, x: Floats) -> Floats:
        if not self.trend:
            return np.zeros(len(x))
        elapsed = (x[:, self.trend["input"]] - self.trend["middle"]) / self.trend["spread"]
        return np.asarray(self.trend["slope"] * np.nan_to_num(elapsed).clip(-FARTHEST, FARTHEST))


def bend(u: Floats) -> Floats:
    """A root above 1, which joins a straight line below it."""
    return np.where(u > 1, POWER * (np.maximum(u, 1) ** (1 / POWER) - 1) + 1, u)


@kernel()
def _encode(
    x: Floats, points: Floats, codes: Floats, starts: Ints, is_label: Ints, gappy: Ints
) -> Floats:
    """Input j has its table from `starts[j]`: a code per label, or per point of a broken line."""
    z = np.zeros((len(x), x.shape[1] + len(gappy)))
    for i in range(len(x)):
        for j in range(x.shape[1]):
            value, low, high = x[i, j], starts[j], starts[j + 1] - 1
            if is_label[j]:
                z[i, j] = 0.0 if np.isnan(value) else codes[low + int(value)]
            elif low < high:
                for k in range(np.uint64(starts[j] + 1), np.uint64(high)):  # quicker than bisection
                    low += points[k] <= value
                share = (value - points[low]) / (points[low + 1] - points[low])
                code = codes[low] + min(max(share, 0.0), 1.0) * (codes[low + 1] - codes[low])
                z[i, j] = 0.0 if np.isnan(value) else code
        for k in range(len(gappy)):
            z[i, x.shape[1] + k] = np.isnan(x[i, gappy[k]])
    return z


@kernel()
def _restore(
    worked: Floats, centre: float, spread: float, powered: bool, origin: float, unit: float
) -> Floats:
    y: Floats = np.empty(worked.shape)
    for i in range(len(y)):
        for k in range(y.shape[1]):
            u = centre + spread * worked[i, k]
            if powered and u > 1:
                u = ((u - 1) / POWER + 1) ** POWER
            y[i, k] = origin + unit * u
    return y


@kernel()
def _doubt(x: Floats, voids: Floats, spreads: Floats, effects: Floats, edges: Floats) -> Floats:
    """`voids[j]` are the stretches of input j that hold no data.

    In them the mean may move at the pace that it has elsewhere, `effects[j]` per spread. In the
    first two, beyond its range, it may also keep its slope at that end, or wander: `edges[j]`.
    """
    doubt = np.zeros(len(x))
    for i in range(len(x)):
        for j in range(x.shape[1]):
            for k in range(voids.shape[1]):
                inside = min(x[i, j] - voids[j, k, 0], voids[j, k, 1] - x[i, j])
                if inside > 0:
                    far = min(inside / spreads[j], FARTHEST)
                    moved = effects[j] * far * far / (far + NEAR)
                    if k < 2:
                        moved = max(moved, np.hypot(edges[j, k] * far, edges[j, 2] * np.sqrt(far)))
                    doubt[i] = np.hypot(doubt[i], moved)
    return doubt


@kernel()
def _intervals(
    mean: Floats, error: Floats, knots: Floats, scores: Floats, doubt: Floats
) -> tuple[Floats, Floats]:
    ci, pi = np.empty((len(mean), 2)), knots.copy()
    outer = 0  # the knot nearest to 5%: those farther out tell of tails alone
    while abs(scores[outer + 1] + 1.645) < abs(scores[outer] + 1.645):
        outer += 1
    for i in range(len(mean)):
        for k in range(1, len(scores)):  # an insertion sort: the knots are few, and nearly in order
            while k and pi[i, k] < pi[i, k - 1]:
                pi[i, k], pi[i, k - 1] = pi[i, k - 1], pi[i, k]
                k -= 1
        most = SUREST_SHARE * (pi[i, -1 - outer] - pi[i, outer]) / (-2 * scores[outer])
        ci[i, 0] = mean[i]
        ci[i, 1] = mean[i] + np.hypot(min(error[i], most), SUREST_SHARE * doubt[i])
    return ci, widen(pi, scores, doubt)


@kernel()
def widen(knots: Floats, scores: Floats, doubt: Floats) -> Floats:
    """Add, in place, a normal error of spread `doubt` to each row's sorted knots."""
    last = len(scores) - 1
    for i in range(len(knots)):
        if doubt[i] > 0:
            middle = (knots[i, last // 2] + knots[i, (last + 1) // 2]) / 2
            for k in range(last + 1):
                away = np.hypot(knots[i, k] - middle, scores[k] * doubt[i])
                knots[i, k] = middle + np.sign(scores[k]) * away
    return knots
