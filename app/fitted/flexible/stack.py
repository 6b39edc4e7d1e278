"""The predictor of `auto`: the learners' weighted mean, and blended quantiles of its errors."""

import numpy as np

from app.fitted.flexible.errors import CENTRE, LOG_SCALE, error_shapes, signals_of
from app.fitted.flexible.frame import Frame
from app.fitted.flexible.panel import SCORES, consult
from app.fitted.knots import Estimate
from app.stats.arrays import Floats, State, kernel

KNOTS = len(SCORES)
KNOT_MASSES = np.array([0.027, 0.087, 0.243, 0.286, 0.243, 0.087, 0.027])  # in a row's mean
LEAST_SHRINK = 0.75

# The variance of the mean, as a sum that was fitted to simulations whose true mean is known.
DISCORD_SHARE = 0.85  # of the learners' weighted variance
IDLE_SHARE = 3.2  # of their plain variance, over the root of the count of rows
NETWORK_SHARE = 0.3  # of the variance between the network's members
SAMPLING_TERMS = 6.0  # as the noise would leave in a regression with this many terms


class Stack:
    def __init__(self, state: State) -> None:
        self.frame = Frame(state["frame"])
        self.panel, self.weights, self.floor = state["panel"], state["weights"], state["floor"]
        self.errors, self.blend, self.tilt = state["errors"], state["blend"], state["tilt"]
        self.piles, self.independent_rows = state["piles"], state["independent_rows"]

    def estimate(self, x: Floats, weight: Floats) -> Estimate:
        frame = self.frame
        z = frame.encode(x)
        opinions = consult(self.panel, x, z)
        signals = signals_of(opinions, z, self.weights, self.floor)
        offsets = blended(error_shapes(self.errors, opinions, signals), self.blend, signals)
        worked, unsure = place(
            offsets, opinions.means, opinions.wobbles, self.weights, self.independent_rows
        )
        mean, error, knots = summarise(
            frame.restore(x, worked), unsure, frame.noise(weight), self.tilt, self.piles
        )
        return frame.estimate(x, mean, error, knots, SCORES)


@kernel()
def blended(shapes: Floats, blend: Floats, signals: Floats) -> Floats:
    """Each row's knots as distances from its centre, then that centre."""
    offsets = np.zeros((len(shapes), KNOTS + 1))
    for i in range(len(shapes)):
        scale = np.exp(signals[i, LOG_SCALE])
        for k in range(KNOTS):
            for j in range(shapes.shape[2]):
                offsets[i, k] += scale * blend[k, j] * shapes[i, k, j]
        offsets[i, KNOTS] = signals[i, CENTRE]
    return offsets


@kernel()
def place(
    offsets: Floats, means: Floats, wobbles: Floats, weights: Floats, rows: int
) -> tuple[Floats, Floats]:
    """Each row's knots and then its centre; the centre's standard error over the knots' spread."""
    worked, shares = np.empty((len(offsets), KNOTS + 1)), np.empty(len(offsets))
    idle = IDLE_SHARE / np.sqrt(rows) / len(weights)
    for i in range(len(offsets)):
        centre = offsets[i, KNOTS]
        variance = ((offsets[i, KNOTS - 2] - offsets[i, 1]) / (SCORES[-2] - SCORES[1])) ** 2
        variance += 1e-300
        # Calibration saw the errors of single members. Their average errs less, by their variance.
        wobble = weights[-2] ** 2 * wobbles[i, 0] + weights[-1] ** 2 * wobbles[i, 1]
        shrink = np.sqrt(max(1 - wobble / variance, LEAST_SHRINK**2))
        for k in range(KNOTS):
            worked[i, k] = centre + offsets[i, k] * shrink
        unsure = NETWORK_SHARE * wobbles[i, 1] + SAMPLING_TERMS * variance / rows
        for j in range(len(weights)):
            unsure += (DISCORD_SHARE * weights[j] + idle) * (means[i, j] - centre) ** 2
        worked[i, KNOTS], shares[i] = centre, np.sqrt(unsure / variance) / shrink
    return worked, shares


@kernel()
def summarise(
    restored: Floats, unsure: Floats, noise: Floats, tilt: Floats, piles: Floats
) -> tuple[Floats, Floats, Floats]:
    """The mean, its standard error and the knots, from what `place` gives, in the target's units.

    The mean is the centre, moved by shares of the knots' lopsidedness and of their width. Knots
    beyond the `piles` stand for outcomes at them.
    """
    mean, error = np.empty(len(restored)), np.empty(len(restored))
    knots = np.empty((len(restored), KNOTS))
    for i in range(len(restored)):
        row, centre, lopsided, squares = restored[i], restored[i, KNOTS], 0.0, 0.0
        # A row's weight scales its noise, but not the part of its spread that is the mean's error.
        stretch = np.sqrt(noise[i] ** 2 + min(unsure[i], 0.5) ** 2 * (1 - noise[i] ** 2))
        for k in range(KNOTS):
            away = min(max(row[k], piles[0]), piles[1]) - centre
            lopsided += KNOT_MASSES[k] * away
            squares += KNOT_MASSES[k] * away**2
            knots[i, k] = centre + (row[k] - centre) * stretch
        mean[i] = centre + tilt[0] * lopsided + tilt[1] * abs(row[KNOTS - 2] - row[1])
        error[i] = unsure[i] * np.sqrt(squares)
    return mean, error, knots
