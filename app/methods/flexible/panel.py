"""Fit every learner of `auto` to every view."""

import numpy as np

from app.fitted.flexible.trees import Tree, pack_each, pack_sums
from app.methods.flexible import boosting, forest
from app.methods.flexible.basis import learn_basis
from app.methods.flexible.kernel import fit_kernels
from app.methods.flexible.network import fit_networks
from app.methods.flexible.reach import finished_frames
from app.methods.flexible.ridge import fit_ridges
from app.methods.flexible.views import Views
from app.stats.arrays import State

BOOSTING_ROUNDS = 300
MOST_TRIED = 20  # columns per split, unless the table is very wide
FOREST_ROWS = 40_000
FOREST_LEAVES = 4500  # about; more rows than this share their leaves


def fit_panels(views: Views) -> tuple[list[State], list[State]]:
    """Each view's panel, and its frame."""
    progress = views.sample.progress
    if views.sample.rolling:
        bases = [learn_basis(view) for view in views.all]
    else:
        bases = [learn_basis(views.whole)] * len(views.all)
    ridges = fit_ridges(views, bases)
    progress(0.05)
    boosters = boosting.boost_means(views, BOOSTING_ROUNDS, feature_fraction_bynode=0.5)
    progress(0.35)
    kernels = fit_kernels(views)
    progress(0.5)
    forests = _extra_trees(views)
    progress(0.65)
    networks = fit_networks(views, bases, boosters.shares)
    progress(0.9)
    panels = [
        ridges[k]
        | forests[k]
        | {
            "basis": bases[k],
            "boosting": pack_sums([boosters.trees[k]]),
            "kernel": kernels[k],
            "network": networks[k],
        }
        for k in range(len(bases))
    ]
    return panels, finished_frames(views, boosters)


def _extra_trees(views: Views) -> list[State]:
    """The folds' forests serve together, unless they have seen only the past."""
    count = len(views.sample.y)
    trees = int(np.clip(60_000 // count, 12, 30))
    leaf = 3 if count < 1000 else max(round(min(count, FOREST_ROWS) / FOREST_LEAVES), 1)

    def grow(k: int) -> list[Tree]:
        rows = views.all[k].fitted(slice(FOREST_ROWS))
        return forest.grow(
            rows.z,
            rows.target,
            rows.weight,
            trees,
            views.sample.seed + k,
            splitter="random",
            max_features=min((rows.z.shape[1] + 1) // 2, max(MOST_TRIED, rows.z.shape[1] // 8)),
            min_samples_leaf=leaf,
        )

    def together(forests: list[list[Tree]]) -> State:
        packed = pack_each([tree for grown in forests for tree in grown])
        return {"extra trees": packed, "forest_shape": [len(forests), trees]}

    folds = views.map(grow, range(len(views.folds)))
    serving = [grow(len(folds))] if views.sample.rolling else folds
    return [*(together([grown]) for grown in folds), together(serving)]
