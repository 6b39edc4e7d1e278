"""The learners of `auto`, and what each says of some rows, on the working scale."""

from typing import NamedTuple

import numpy as np
from scipy import special

from app.fitted.flexible.smooth import expand, kernel_regression, network
from app.fitted.flexible.trees import walk
from app.stats.arrays import Floats, State, kernel

LEARNERS = ("linear", "additive", "boosting", "kernel", "extra trees", "network")
SHARES = np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99])  # the quantiles that are knots
SCORES = special.ndtri(SHARES)


class Opinions(NamedTuple):
    means: Floats  # (rows, learners)
    quantiles: Floats  # (rows, 2, knots): of the extra trees, and of the network
    wobbles: Floats  # (rows, 2): how the means of these two vary between their members
    crowding: Floats  # how near the kernel's centres are


def consult(panel: State, x: Floats, z: Floats) -> Opinions:
    wide = expand(panel["basis"], x, z)
    leaves = walk(panel["extra trees"], z).reshape(len(z), *panel["forest_shape"])
    leaves.sort()
    return Opinions(
        *_gather(
            wide @ panel["slopes"] + panel["intercepts"],
            walk(panel["boosting"], z),
            kernel_regression(panel["kernel"], z),
            leaves,
            network(panel["network"], wide),
        )
    )


@kernel()
def _gather(
    ridges: Floats, boosted: Floats, smooth: Floats, leaves: Floats, outputs: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Members are averaged. Each answers as the single member that calibration saw would."""
    rows, forests, trees = leaves.shape
    means, wobbles = np.zeros((rows, 6)), np.zeros((rows, 2))
    quantiles = np.zeros((rows, 2, len(SHARES)))
    places = np.minimum(np.maximum(SHARES * (trees + 1) - 1, 0), trees - 1.000001)
    for i in range(rows):
        means[i, 0], means[i, 1] = ridges[i, 0], ridges[i, 1]
        means[i, 2], means[i, 3] = boosted[i, 0], smooth[i, 0]
        for m in range(forests):
            mean = 0.0
            for tree in range(trees):
                mean += leaves[i, m, tree] / trees
            wobbles[i, 0] += (mean - means[i, 4]) ** 2 * m / (m + 1) / forests
            means[i, 4] += (mean - means[i, 4]) / (m + 1)
            for k in range(len(places)):
                below = int(places[k])
                low, high = leaves[i, m, below], leaves[i, m, below + 1]
                quantiles[i, 0, k] += (low + (high - low) * (places[k] - below)) / forests
        for m in range(len(outputs)):
            wobbles[i, 1] += (outputs[m, i, 0] - means[i, 5]) ** 2 * m / (m + 1) / len(outputs)
            means[i, 5] += (outputs[m, i, 0] - means[i, 5]) / (m + 1)
            for k in range(len(places)):
                quantiles[i, 1, k] += outputs[m, i, k + 1] / len(outputs)
    return means, quantiles, wobbles, smooth[:, 1].copy()
