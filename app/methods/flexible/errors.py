"""Models of the stack's held-out errors: a regression for their scale, a forest for their shape."""

from typing import NamedTuple

import numpy as np
from scipy import special

from app.fitted.flexible.errors import FIRST_INPUT, FIRST_LEAN, LOG_SCALE, set_scale
from app.fitted.flexible.panel import SHARES
from app.fitted.flexible.trees import Tree, pack_each, walk
from app.methods.flexible import forest
from app.methods.flexible.views import Views, others
from app.stats.arrays import Floats, State

SCALE_PENALTY = 50.0
INPUT_SIZE = 0.4  # beside a signal; the smaller a column, the more it is penalised
LEAST_SIGNAL_SPREAD = 0.4  # a signal that varies less mostly tells the folds apart
SCALE_STEPS = 12
TREES = 12  # per fold
GRID_SHARES = special.ndtr(np.linspace(-2.9, 2.9, 32))
OVERALL_SHARE = 0.02  # of a leaf's distribution, so that none is without tails


class Grove(NamedTuple):
    trees: list[Tree]
    tallies: list[Floats]  # of each tree: (leaves, grid)


def fit_errors(views: Views, signals: list[Floats], errors: list[Floats]) -> list[State]:
    """From each fold's signals and errors: per fold a model of the others, then one of all."""
    every = range(len(signals) + 1)
    scales = [_scale(others(signals, k), others(errors, k)) for k in every]
    for own, scale in zip(signals, scales, strict=False):
        set_scale(own, scale)
    scaled = [error / np.exp(own[:, LOG_SCALE]) for error, own in zip(errors, signals, strict=True)]
    grid = np.quantile(np.concatenate(scaled), GRID_SHARES, method="weibull")
    groves = views.map(
        lambda k: _grove(others(signals, k), others(scaled, k), grid, views.sample.seed + k),
        range(len(signals)),
    )
    overall = [np.quantile(others(scaled, k), SHARES, method="weibull") for k in every]
    forests = [*(_joined([grove]) for grove in groves), _joined(groves)]
    return [forests[k] | {"scale": scales[k], "grid": grid, "overall": overall[k]} for k in every]


def _scale(signals: Floats, errors: Floats) -> Floats:
    """A ridge gamma regression of the errors' size, with a log link, by Fisher scoring."""
    sizes = np.abs(errors) + 0.01 * np.abs(errors).mean() + 1e-30
    gains = np.full(signals.shape[1], INPUT_SIZE)
    gains[:FIRST_LEAN] = 1 / np.maximum(signals[:, :FIRST_LEAN].std(axis=0), LEAST_SIGNAL_SPREAD)
    gains[FIRST_LEAN:FIRST_INPUT] = 0
    middle = signals.mean(axis=0)
    design = (signals - middle) * gains
    design[:, LOG_SCALE] = 1
    penalty = np.where(np.arange(len(gains)) == LOG_SCALE, 0, SCALE_PENALTY)
    inverse = np.linalg.inv(design.T @ design + np.diag(penalty))
    slopes = np.where(penalty, 0, np.log(sizes.mean()))
    for _ in range(SCALE_STEPS):
        surprise = np.minimum(sizes * np.exp(-design @ slopes), 8) - 1
        slopes += 0.8 * inverse @ (surprise @ design - penalty * slopes)
    fitted, model = design @ slopes, slopes * gains
    model[LOG_SCALE] = slopes[LOG_SCALE] - model[1:] @ middle[1:]
    return np.append(model, [fitted.min() - 0.2, fitted.max() + 1])


def _grove(signals: Floats, scaled: Floats, grid: Floats, seed: int) -> Grove:
    """Extra trees that separate rows by how often they err far down, up, and far up."""
    sides = (scaled[:, None] > np.quantile(scaled, [0.1, 0.5, 0.9])) / np.array([0.3, 0.5, 0.3])
    grown = forest.grow(
        signals,
        sides,
        None,
        TREES,
        seed,
        splitter="random",
        max_features=min(signals.shape[1] // 3, 16),
        min_samples_leaf=int(max(np.sqrt(len(scaled)) / 3.5, 5)),
    )
    trees = [tree._replace(leaves=np.arange(len(tree.leaves))) for tree in grown]
    reached = walk(pack_each(trees), signals).astype(np.int64)
    cell, cells = np.searchsorted(grid, scaled), len(grid) + 1
    tallies = []
    for tree, leaf in zip(trees, reached.T, strict=True):
        counts = np.bincount(leaf * cells + cell, minlength=len(tree.leaves) * cells)
        below = counts.reshape(-1, cells).cumsum(axis=1)
        shares = below[:, :-1] / np.maximum(below[:, -1:], 1)
        tallies.append(shares + OVERALL_SHARE * (GRID_SHARES - shares))
    return Grove(trees, tallies)


def _joined(groves: list[Grove]) -> State:
    tallies = [tally for grove in groves for tally in grove.tallies]
    firsts = np.cumsum([0] + [len(tally) for tally in tallies])
    trees = [tree for grove in groves for tree in grove.trees]
    numbered = [
        tree._replace(leaves=tree.leaves + first)
        for tree, first in zip(trees, firsts, strict=False)
    ]
    return {
        "forest": pack_each(numbered),
        "tallies": np.concatenate(tallies).astype(np.float32),
    }
