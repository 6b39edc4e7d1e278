"""Gradient boosting by LightGBM, stopped where the folds together stop improving."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from app.fitted.flexible.trees import Tree
from app.methods.flexible.views import Examples, Views
from app.stats.arrays import Floats

STRIDE = 10  # rounds between looks at the held-out loss
PATIENCE = 3  # looks
WORTHWHILE = 0.999  # a look must bring the loss under this share of the best
ALL_BINS = 3000  # shared among the columns: on a wide table, searching them takes most of the time
COLUMNS_PER_TREE = 30
_ALWAYS = {
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "feature_pre_filter": False,
    "min_data_in_bin": 1,
    "bin_construct_sample_cnt": 20_000,  # rows that place the bins; each cell takes 12 bytes
    "verbosity": -1,
}
_FIELDS = re.compile(
    r"^(?:split_feature|threshold|left_child|right_child|leaf_value)=(.*)$", re.MULTILINE
)


class Boosters(NamedTuple):
    trees: list[list[Tree]]  # of each view, the whole one last
    rounds: int
    loss: float  # on the held-out rows
    shares: list[Floats]  # per view, each column's share in the variance of the target


def mean_settings(rows: int) -> dict[str, Any]:
    return {
        "objective": "l2",
        "learning_rate": 0.1,
        "max_depth": 6,
        "num_leaves": int(np.clip(rows // 40, 4, 32)),
        "min_data_in_leaf": int(np.clip(rows // 200, 2, 15)),
        "lambda_l2": 1.0,
    }


def quantile_settings(rows: int, share: float) -> dict[str, Any]:
    """A leaf needs a few rows beyond the quantile that it estimates."""
    leaf = min(max(2 / min(share, 1 - share), rows / 200), rows / 5)
    return {
        "objective": "quantile",
        "alpha": share,
        "learning_rate": 0.1,
        "max_depth": 4,
        "num_leaves": int(np.clip(rows // 200, 3, 12)),
        "min_data_in_leaf": max(int(leaf), 2),
        "feature_fraction_bynode": 0.5,
    }


def start(rows: Examples, settings: dict[str, Any], seed: int) -> lightgbm.Booster:
    columns = rows.z.shape[1]
    settings = {
        **_ALWAYS,
        "seed": seed % 2**31,
        "max_bin": int(np.clip(ALL_BINS // columns, 31, 255)),
        "feature_fraction": float(np.clip(COLUMNS_PER_TREE / columns, 0.3, 1)),
        **settings,
    }
    return lightgbm.Booster(settings, _dataset(rows, settings))


def _dataset(
    rows: Examples, settings: dict[str, Any], like: lightgbm.Dataset | None = None
) -> lightgbm.Dataset:
    z = rows.z.astype(np.float32, copy=False)
    return lightgbm.Dataset(z, rows.target, reference=like, weight=rows.weight, params=settings)


def advance(booster: lightgbm.Booster, rounds: int) -> None:
    # LightGBM's log level is per thread, and only a call that takes settings can set it.
    lightgbm.Dataset(np.zeros((1, 1)), params={"verbosity": -1}).construct()
    for _ in range(rounds):
        booster.update()


def boost(
    views: Views,
    fitted: Callable[[int], Examples],
    scored: Sequence[Examples],
    settings: dict[str, Any],
    most_rounds: int,
) -> Boosters:
    """Boost the rows `fitted(k)` of every view k for one number of rounds.

    A fold that chose its own number would flatter itself on the rows `scored[k]`.
    """

    def begin(k: int) -> lightgbm.Booster:
        rows = fitted(k)
        booster = start(rows, settings, views.sample.seed + k)
        if k < len(scored):
            booster.add_valid(_dataset(scored[k], booster.params, booster.train_set), "held out")
        return booster

    def look(k: int) -> float:
        advance(boosters[k], STRIDE)
        return float(boosters[k].eval_valid()[0][2]) * len(scored[k].target)

    boosters = views.map(begin, range(len(scored)))
    best, rounds = np.inf, STRIDE
    for done in range(STRIDE, most_rounds + 1, STRIDE):
        loss = sum(views.map(look, range(len(scored))))
        if loss < WORTHWHILE * best:
            best, rounds = loss, done
        elif done >= rounds + PATIENCE * STRIDE:
            break
    trees = [trees_of(booster, rounds) for booster in boosters]
    shares = [_shares(booster, rounds) for booster in boosters]
    boosters.clear()
    whole = begin(len(scored))
    advance(whole, rounds)
    return Boosters([*trees, trees_of(whole)], rounds, best, [*shares, _shares(whole, rounds)])


def boost_means(views: Views, most_rounds: int, **changes: Any) -> Boosters:
    settings = mean_settings(len(views.sample.y)) | changes
    scored = [Examples(*view.scored[1:]) for view in views.folds]
    return boost(views, lambda k: views.all[k].examples(), scored, settings, most_rounds)


def _shares(booster: lightgbm.Booster, rounds: int) -> Floats:
    gains = booster.feature_importance("gain", rounds)
    target = np.asarray(booster.train_set.get_label(), dtype=float)
    rate = booster.params["learning_rate"]  # a step of this length realises part of a split's gain
    realised = gains * rate * (2 - rate)
    return np.asarray(realised / max(realised.sum(), target.var() * len(target), 1e-300))


def trees_of(booster: lightgbm.Booster, rounds: int | None = None) -> list[Tree]:
    """Read from LightGBM's text format, which is many times quicker than its JSON."""
    fields = _FIELDS.findall(booster.model_to_string(num_iteration=rounds))
    kinds = (int, float, int, int, float)
    arrays = [np.array(text.split(), dtype=kinds[k % 5]) for k, text in enumerate(fields)]
    return [Tree(*arrays[k : k + 5]) for k in range(0, len(arrays), 5)]
