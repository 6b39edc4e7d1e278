"""The predictor of `auto`: the learners' weighted mean, and a model of its errors."""

import numpy as np

from app.fitted.flexible.frame import Frame
from app.fitted.flexible.panel import SCORES, SHARES, Opinions, consult
from app.fitted.flexible.trees import walk
from app.fitted.knots import Estimate
from app.stats.arrays import Floats, State, kernel

# Columns of the signals. The first `SPREAD_SIGNALS` tell the size of an error; then come those
# that tell its direction, then the encoded inputs.
LOG_SCALE, CENTRE, LOG_DISCORD = 0, 1, 2
SPREAD_SIGNALS = 6
LEAN_SIGNALS = 12
LEAST_SHRINK = 0.75
KNOT_MASSES = np.array([0.027, 0.087, 0.243, 0.286, 0.243, 0.087, 0.027])  # for a row's mean


class Stack:
    def __init__(self, state: State) -> None:
        self.frame = Frame(state["frame"])
        self.panel = state["panel"]
        self.weights, self.floor = state["weights"], state["floor"]
        self.errors, self.blend = state["errors"], state["blend"]
        self.tilt, self.caution = state["tilt"], state["caution"]

    def estimate(self, x: Floats, weight: Floats) -> Estimate:
        frame = self.frame
        z = frame.encode(x)
        opinions = consult(self.panel, x, z)
        found = signals(opinions, z, self.weights, self.floor)
        shapes = error_shapes(self.errors, opinions, found)
        worked = blended(
            shapes, self.blend, found, opinions.wobbles, self.weights, frame.noise(weight),
            self.caution,
        )  # fmt: skip
        mean, error, knots = summarise(frame.restore(x, worked), self.tilt)
        return frame.estimate(x, mean, error, knots, SCORES)


def signals(opinions: Opinions, z: Floats, weights: Floats, floor: float) -> Floats:
    """All that may tell of a row's error. `floor` is a spread too small to matter."""
    return _signals(opinions.means, opinions.quantiles, opinions.crowding, z, weights, floor)


@kernel()
def _signals(
    means: Floats, quantiles: Floats, crowding: Floats, z: Floats, weights: Floats, floor: float
) -> Floats:
    found = np.zeros((len(z), SPREAD_SIGNALS + LEAN_SIGNALS + z.shape[1]))
    learners = len(weights)
    for i in range(len(z)):
        row, centre, discord = found[i], 0.0, 0.0
        for j in range(learners):
            centre += weights[j] * means[i, j]
        for j in range(learners):
            discord += (weights[j] + 0.2 / learners) * (means[i, j] - centre) ** 2
        discord = np.sqrt(discord) + floor
        forest_width = (quantiles[i, 0, -2] - quantiles[i, 0, 1]) / 3 + floor
        network_width = abs(quantiles[i, 1, -2] - quantiles[i, 1, 1]) / 3 + floor
        row[CENTRE], row[LOG_DISCORD] = centre, np.log(discord)
        row[3], row[4], row[5] = np.log(forest_width), np.log(network_width), crowding[i]
        leans = row[SPREAD_SIGNALS : SPREAD_SIGNALS + LEAN_SIGNALS]
        for j in range(learners):
            leans[j] = means[i, j] - centre
        for j in range(6):
            leans[learners + j] = (quantiles[i, j // 3, 2 * (j % 3) + 1] - centre) / 2
        for j in range(len(leans)):
            leans[j] /= abs(leans[j]) + network_width + discord
        for j in range(z.shape[1]):
            row[SPREAD_SIGNALS + LEAN_SIGNALS + j] = z[i, j]
    return found


def error_shapes(errors: State, opinions: Opinions, found: Floats) -> Floats:
    """(rows, knots, 4): four accounts of the quantiles of each row's error, in units of its scale.

    They are the overall ones, a forest's, the extra trees' and the network's. The scale itself is
    written into `found`.
    """
    set_scale(found, errors["scale"])
    leaves = walk(errors["forest"], found)
    return _shapes(
        errors["overall"], errors["grid"], errors["tallies"], leaves, opinions.quantiles, found
    )


@kernel()
def set_scale(found: Floats, scale: Floats) -> None:
    """`scale` is a linear model of the log scale, with its intercept first, and two limits."""
    for i in range(len(found)):
        total = scale[0]
        for j in range(1, found.shape[1]):
            total += scale[j] * found[i, j]
        found[i, LOG_SCALE] = min(max(total, scale[-2]), scale[-1])


@kernel()
def _shapes(
    overall: Floats, grid: Floats, tallies: Floats, leaves: Floats, own: Floats, found: Floats
) -> Floats:
    """A row of `tallies` is a leaf's share of errors at or below each point of `grid`."""
    shapes = np.empty((len(found), len(SHARES), 4))
    below = np.empty(len(grid), dtype=np.float32)
    for i in range(len(found)):
        below[:] = 0
        for tree in range(leaves.shape[1]):
            leaf = np.uint64(leaves[i, tree])
            for g in range(len(grid)):
                below[g] += tallies[leaf, g]
        g, scale = 1, np.exp(found[i, LOG_SCALE])
        for k in range(len(SHARES)):
            wanted = SHARES[k] * leaves.shape[1]
            while g < len(grid) - 1 and below[g] < wanted:
                g += 1
            share = min(max((wanted - below[g - 1]) / (below[g] - below[g - 1] + 1e-9), 0.0), 1.0)
            shapes[i, k, 0] = overall[k]
            shapes[i, k, 1] = grid[g - 1] + share * (grid[g] - grid[g - 1])
            shapes[i, k, 2] = (own[i, 0, k] - found[i, CENTRE]) / scale
            shapes[i, k, 3] = (own[i, 1, k] - found[i, CENTRE]) / scale
    return shapes


@kernel()
def blended(
    shapes: Floats, blend: Floats, found: Floats, wobbles: Floats, weights: Floats, noise: Floats,
    caution: Floats,
) -> Floats:  # fmt: skip
    """Each row's knots, then its centre, then the centre plus its standard error."""
    count = len(SHARES)
    worked = np.zeros((len(found), count + 2))
    for i in range(len(found)):
        row, centre, scale = worked[i], found[i, CENTRE], np.exp(found[i, LOG_SCALE])
        for k in range(count):
            for j in range(shapes.shape[2]):
                row[k] += scale * blend[k, j] * shapes[i, k, j]
        variance = ((row[count - 2] - row[1]) / (SCORES[-2] - SCORES[1])) ** 2 + 1e-300
        # Calibration saw the errors of single members. Their average errs less, by their variance.
        wobble = weights[-2] ** 2 * wobbles[i, 0] + weights[-1] ** 2 * wobbles[i, 1]
        shrink = max(np.sqrt(max(1 - wobble / variance, 0.0)), LEAST_SHRINK)
        for k in range(count):
            row[k] = centre + row[k] * shrink * noise[i]
        discord = np.exp(2 * found[i, LOG_DISCORD])
        error = np.sqrt(caution[0] * discord + caution[1] * wobble + caution[2] * variance)
        row[count], row[count + 1] = centre, centre + error
    return worked


@kernel()
def summarise(restored: Floats, tilt: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, its standard error and the knots, from what `blended` gives, in target units.

    The mean is the centre, moved by shares of the knots' lopsidedness and of their width.
    """
    count = len(SHARES)
    mean, error = np.empty(len(restored)), np.empty(len(restored))
    for i in range(len(restored)):
        row, lopsided = restored[i], 0.0
        for k in range(count):
            lopsided += KNOT_MASSES[k] * (row[k] - row[count])
        mean[i] = row[count] + tilt[0] * lopsided + tilt[1] * abs(row[count - 2] - row[1])
        error[i] = abs(row[count + 1] - row[count])
    return mean, error, restored[:, :count].copy()
