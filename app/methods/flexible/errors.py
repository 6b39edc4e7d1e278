"""Models of the stack's held-out errors: their scale, their shape, and the blend of shapes."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from app.fitted.flexible.panel import SCORES, SHARES
from app.fitted.flexible.stack import LEAN_SIGNALS, LOG_SCALE, SPREAD_SIGNALS, set_scale
from app.fitted.flexible.trees import Tree, pack_each, walk
from app.methods.flexible import forest
from app.methods.flexible.views import Views
from app.stats.arrays import Floats, Ints, State

SCALE_PENALTY = 50.0
INPUT_SIZE = 0.4  # beside a signal; the smaller a column, the more it is penalised
SCALE_STEPS = 12
TREES = 12  # per fold
GRID_SHARES = special.ndtr(np.linspace(-2.9, 2.9, 32))
OVERALL_SHARE = 0.02  # of a leaf's distribution, so that none is without tails
PRIOR_BLEND = np.array([0.4, 0.35, 0.0, 0.25])
PRIOR_ROWS = 100
SIDES = ([0, 1, 2], [3], [4, 5, 6])  # knots that share their blend
KNOT_WEIGHTS = np.exp(SCORES**2 / 2) * np.where(np.abs(SCORES) > 2, 0.3, 1)


class Grove(NamedTuple):
    trees: list[Tree]
    tallies: list[Floats]  # of each tree: (leaves, grid)


def fit_errors(views: Views, signals: Floats, errors: Floats, fold: Ints) -> list[State]:
    """Per fold, a model of the other folds' errors; last, one of all. Each is as `error_shapes` reads it."""
    count = len(views.folds)
    others = [fold != k if count > 1 else fold == k for k in range(count)]
    scales = [_scale(signals[rows], errors[rows]) for rows in [*others, fold >= 0]]
    signals = signals.copy()
    for k in range(count):
        own = signals[fold == k]
        set_scale(own, scales[k])
        signals[fold == k] = own
    scaled = errors / np.exp(signals[:, LOG_SCALE])
    grid = np.quantile(scaled, GRID_SHARES, method="weibull")
    groves = views.map(
        lambda k: _grove(signals[others[k]], scaled[others[k]], grid, views.sample.seed + k),
        range(count),
    )
    members = [*([grove] for grove in groves), groves]
    return [
        _joined(serving)
        | {
            "scale": scale,
            "grid": grid,
            "overall": np.quantile(scaled[rows], SHARES, method="weibull"),
        }
        for serving, scale, rows in zip(members, scales, [*others, fold >= 0], strict=True)
    ]


def _scale(signals: Floats, errors: Floats) -> Floats:
    """A ridge gamma regression of the errors' size, with a log link, by Fisher scoring."""
    sizes = np.abs(errors) + 0.01 * np.abs(errors).mean() + 1e-30
    gains = np.full(signals.shape[1], INPUT_SIZE)
    gains[:SPREAD_SIGNALS] = 1 / (signals[:, :SPREAD_SIGNALS].std(axis=0) + 1e-6)
    gains[SPREAD_SIGNALS : SPREAD_SIGNALS + LEAN_SIGNALS] = 0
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


def fit_blend(shapes: Floats, scaled: Floats, importance: Floats) -> Floats:
    """(knots, shapes): the weights that give the least pinball loss, shrunk toward a prior."""
    blend = np.empty(shapes.shape[1:])
    for side in SIDES:
        costs = importance[:, None] * KNOT_WEIGHTS[side]
        blend[side] = _least_pinball(shapes[:, side], scaled, SHARES[side], costs)
    return np.asarray(blend + (PRIOR_BLEND - blend) * PRIOR_ROWS / (PRIOR_ROWS + len(scaled)))


def _least_pinball(shapes: Floats, scaled: Floats, shares: Floats, costs: Floats) -> Floats:
    flat = shapes.reshape(-1, shapes.shape[2])
    outcomes, shares, costs = (
        np.repeat(scaled, len(shares)),
        np.tile(shares, len(scaled)),
        costs.ravel(),
    )

    def loss(weights: Floats, unit: float) -> tuple[float, Floats]:
        misses = outcomes - flat @ weights
        slopes = (shares - (misses < 0)) * costs / unit
        return slopes @ misses, -slopes @ flat

    best = optimize.minimize(
        loss,
        PRIOR_BLEND,
        args=(loss(PRIOR_BLEND, 1)[0] + 1e-300,),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(PRIOR_BLEND),
        constraints=optimize.LinearConstraint(np.ones(len(PRIOR_BLEND)), 1, 1),
        options={"ftol": 1e-5},
    )
    return np.asarray(best.x if best.fun <= 1 else PRIOR_BLEND)
