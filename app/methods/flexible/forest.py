"""Randomised trees, grown by scikit-learn."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from app.fitted.flexible.trees import Tree
from app.stats.arrays import Floats


def grow(
    z: Floats, target: Floats, weight: Floats | None, count: int, seed: int, **settings: Any
) -> list[Tree]:
    """`count` trees whose leaves hold the mean of the first column of `target`."""
    z, state = np.asfortranarray(z, dtype=np.float32), np.random.RandomState(seed % 2**32)
    grower = DecisionTreeRegressor(random_state=state, **settings)
    with config_context(skip_parameter_validation=True):
        return [_tree(grower.fit(z, target, weight, check_input=False).tree_) for _ in range(count)]


def _tree(grown: Any) -> Tree:
    left, right = grown.children_left, grown.children_right
    splits = left >= 0
    number = np.where(splits, np.cumsum(splits) - 1, -np.cumsum(~splits))
    return Tree(
        grown.feature[splits],
        grown.threshold[splits],
        number[left[splits]],
        number[right[splits]],
        grown.value[~splits, 0, 0],
    )
