"""What the learners' opinions tell of a row's error: its scale, and the shape of its quantiles."""

import numpy as np

from app.fitted.flexible.panel import LEARNERS, SHARES, Opinions
from app.fitted.flexible.trees import walk
from app.stats.arrays import Floats, State, kernel

# The columns of the signals: those that tell the size of an error, those that tell its direction,
# and the encoded inputs.
LOG_SCALE, CENTRE, LOG_DISCORD, LOG_FOREST_WIDTH, LOG_NETWORK_WIDTH, CROWDING = range(6)
FIRST_LEAN = 6
LEANING_KNOTS = (1, 3, 5)
FIRST_INPUT = FIRST_LEAN + len(LEARNERS) + 2 * len(LEANING_KNOTS)
IDLE_VOICE = 0.2  # the learners' say in the discord, besides their weights


def signals_of(opinions: Opinions, z: Floats, weights: Floats, floor: float) -> Floats:
    """All that tells of a row's error, but its scale. `floor` is a spread too small to matter."""
    return _signals(opinions.means, opinions.quantiles, opinions.crowding, z, weights, floor)


def error_shapes(model: State, opinions: Opinions, signals: Floats) -> Floats:
    """(rows, knots, 4): accounts of the quantiles of each row's error, in units of its scale.

    They are the overall ones, a forest's, the extra trees' and the network's. The scale itself is
    written into `signals`.
    """
    set_scale(signals, model["scale"])
    leaves = walk(model["forest"], signals)
    tables = model["overall"], model["grid"], model["tallies"]
    return _shapes(*tables, leaves, opinions.quantiles, signals)


@kernel()
def set_scale(signals: Floats, scale: Floats) -> None:
    """`scale` is a linear model of the log scale: its intercept, its slopes, and two limits."""
    for i in range(len(signals)):
        total = scale[0]
        for j in range(1, signals.shape[1]):
            total += scale[j] * signals[i, j]
        signals[i, LOG_SCALE] = min(max(total, scale[-2]), scale[-1])


@kernel()
def _signals(
    means: Floats, quantiles: Floats, crowding: Floats, z: Floats, weights: Floats, floor: float
) -> Floats:
    signals = np.zeros((len(z), FIRST_INPUT + z.shape[1]))
    learners = len(weights)
    for i in range(len(z)):
        row, centre, discord = signals[i], 0.0, 0.0
        for j in range(learners):
            centre += weights[j] * means[i, j]
        for j in range(learners):
            row[FIRST_LEAN + j] = means[i, j] - centre
            discord += (weights[j] + IDLE_VOICE / learners) * (means[i, j] - centre) ** 2
        for j, knot in enumerate(LEANING_KNOTS):
            for source in range(2):
                row[FIRST_LEAN + learners + 2 * j + source] = (
                    quantiles[i, source, knot] - centre
                ) / 2
        discord = np.sqrt(discord) + floor
        forest_width = (quantiles[i, 0, -2] - quantiles[i, 0, 1]) / 3 + floor
        network_width = abs(quantiles[i, 1, -2] - quantiles[i, 1, 1]) / 3 + floor
        row[CENTRE], row[CROWDING], row[LOG_DISCORD] = centre, crowding[i], np.log(discord)
        row[LOG_FOREST_WIDTH], row[LOG_NETWORK_WIDTH] = np.log(forest_width), np.log(network_width)
        for j in range(FIRST_LEAN, FIRST_INPUT):
            row[j] /= abs(row[j]) + network_width + discord
        for j in range(z.shape[1]):
            row[FIRST_INPUT + j] = z[i, j]
    return signals


@kernel()
def _shapes(
    overall: Floats, grid: Floats, tallies: Floats, leaves: Floats, own: Floats, signals: Floats
) -> Floats:
    """A row of `tallies` is a leaf's share of errors at or below each point of `grid`."""
    shapes = np.empty((len(signals), len(SHARES), 4))
    below = np.empty(len(grid), dtype=np.float32)
    for i in range(len(signals)):
        below[:] = 0
        for tree in range(leaves.shape[1]):
            leaf = np.uint64(leaves[i, tree])
            for g in range(len(grid)):
                below[g] += tallies[leaf, g]
        g, scale = 1, np.exp(signals[i, LOG_SCALE])
        for k in range(len(SHARES)):
            wanted = SHARES[k] * leaves.shape[1]
            while g < len(grid) - 1 and below[g] < wanted:
                g += 1
            share = min(max((wanted - below[g - 1]) / (below[g] - below[g - 1] + 1e-9), 0.0), 1.0)
            shapes[i, k, 0] = overall[k]
            shapes[i, k, 1] = grid[g - 1] + share * (grid[g] - grid[g - 1])
            shapes[i, k, 2] = (own[i, 0, k] - signals[i, CENTRE]) / scale
            shapes[i, k, 3] = (own[i, 1, k] - signals[i, CENTRE]) / scale
    return shapes
