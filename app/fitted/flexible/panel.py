"""The learners of `auto`, and what each says of some rows, on the working scale."""

from typing import NamedTuple

import numpy as np
from scipy import special

from app.fitted.flexible.smooth import OUTPUTS, expand, kernel_regression, network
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
    forests = _forests(panel, z)
    smooth, crowding = kernel_regression(panel["kernel"], z)
    wide = expand(panel["basis"], x, z)
    ridges, boosted = wide @ panel["slopes"] + panel["intercepts"], walk(panel["boosting"], z)
    ensembles = forests, network(panel["network"], wide)
    return Opinions(*_gather(ridges, boosted, smooth, ensembles), crowding)


def _forests(panel: State, z: Floats) -> Floats:
    """(forests, rows, outputs): a mean and quantiles, as the members of a network answer."""
    leaves = walk(panel["extra trees"], z).reshape(len(z), *panel["forest_shape"])
    leaves.sort()
    return _mean_and_quantiles(leaves)


@kernel(fastmath={"reassoc"})
def _mean_and_quantiles(leaves: Floats) -> Floats:
    rows, forests, trees = leaves.shape
    found = np.empty((forests, rows, OUTPUTS))
    for i in range(rows):
        for m in range(forests):
            total = 0.0
            for tree in range(trees):
                total += leaves[i, m, tree]
            found[m, i, 0] = total / trees
            for k in range(len(SHARES)):
                place = min(max(SHARES[k] * (trees + 1) - 1, 0.0), trees - 1.000001)
                below = np.uint64(place)
                low, high = leaves[i, m, below], leaves[i, m, below + np.uint64(1)]
                found[m, i, k + 1] = low + (high - low) * (place - below)
    return found


@kernel()
def _gather(
    ridges: Floats, boosted: Floats, smooth: Floats, ensembles: tuple[Floats, Floats]
) -> tuple[Floats, Floats, Floats]:
    """Members are averaged. Each answers as the single member that calibration saw would."""
    rows = len(smooth)
    means, wobbles = np.empty((rows, len(LEARNERS))), np.empty((rows, 2))
    quantiles = np.empty((rows, 2, len(SHARES)))
    for i in range(rows):
        means[i, 0], means[i, 1] = ridges[i, 0], ridges[i, 1]
        means[i, 2], means[i, 3] = boosted[i, 0], smooth[i]
    for source in range(2):
        members = ensembles[source]
        for i in range(rows):
            mean, squares = _average(members, i, 0), 0.0
            for m in range(len(members)):
                squares += (members[m, i, 0] - mean) ** 2
            means[i, 4 + source], wobbles[i, source] = mean, squares / len(members)
            for k in range(len(SHARES)):
                quantiles[i, source, k] = _average(members, i, k + 1)
    return means, quantiles, wobbles


@kernel(inline="always")
def _average(members: Floats, row: int, output: int) -> float:
    total = 0.0
    for m in range(len(members)):
        total += members[m, row, output]
    return total / len(members)
