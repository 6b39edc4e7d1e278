"""What is served from plain arrays agrees with the libraries and formulas behind it."""

import numpy as np
import pytest
from scipy import optimize
from scipy.spatial import distance
from sklearn.gaussian_process.kernels import Matern
from sklearn.tree import DecisionTreeRegressor

from app.fitted.flexible.smooth import (
    HIDDEN,
    OUTPUTS,
    kernel_regression,
    network,
    pack_kernel,
    similarities,
)
from app.fitted.flexible.trees import BLOCK_ROWS, Tree, pack_each, pack_sums, walk
from app.methods.flexible import boosting, forest, kernel
from app.methods.flexible.views import Encoded


@pytest.fixture
def rows(rng):
    z = rng.normal(size=(700, 4)).round(1)
    target = np.sin(2 * z[:, 0]) + z[:, 1] * z[:, 2] + rng.normal(0, 0.3, 700)
    return Encoded(z, z, target, rng.uniform(0.5, 2, 700))


@pytest.fixture
def new(rng):
    """Rounded so that many lie right on a cut."""
    return np.round(rng.normal(size=(600, 4)) * 20) / 20


def test_boosted_trees_answer_as_lightgbm_does(rows, new):
    booster = boosting.start(rows, boosting.mean_settings(700), seed=0)
    boosting.advance(booster, 30)
    found = walk(pack_sums([boosting.trees_of(booster)]), new)[:, 0]
    assert found == pytest.approx(booster.predict(new.astype(np.float32)), abs=1e-5)


def test_a_deep_tree_answers_as_scikit_learn_does(rows, new):
    reference = DecisionTreeRegressor(random_state=3).fit(rows.z, rows.target)
    found = walk(pack_each(forest.grow(rows.z, rows.target, None, 1, seed=3)), new)[:, 0]
    assert reference.get_depth() > 12
    assert found == pytest.approx(reference.predict(new), abs=1e-5)


def test_each_output_sums_its_own_trees_in_any_batch(rows, rng):
    trees = forest.grow(rows.z, rows.target, None, 21, seed=0, splitter="random")
    new = rng.normal(size=(BLOCK_ROWS + 5, 4))
    each = np.hstack([walk(pack_each([tree]), new) for tree in trees])
    packed = pack_sums([trees[:1], trees[1:18], trees[18:]])
    found = walk(packed, new)
    assert found == pytest.approx(np.add.reduceat(each, [0, 1, 18], axis=1))
    assert (walk(packed, new[-1:]) == found[-1]).all()


@pytest.mark.parametrize("cut", [-1.5, -0.0, 0.0, 0.1, 3.0])
def test_a_row_goes_right_only_above_the_cut(cut):
    stump = Tree(np.array([0]), np.array([cut]), np.array([~0]), np.array([~1]), np.arange(2.0))
    values = np.array([-np.inf, -2, -1.5, -1e-40, -0.0, 0.0, 1e-40, 0.1, 3, 4, np.inf], np.float32)
    z = values.astype(float)[:, None]
    assert (walk(pack_each([stump]), z) == (z > cut)).all()


def test_the_kernel_is_close_to_materns():
    distances, one = np.linspace(0, 5, 50)[:, None], np.ones(1)
    state = pack_kernel(np.arange(1), one, np.zeros((1, 1)), one)
    expected = Matern(nu=2.5)(distances, [[0]])[:, 0]
    assert kernel_regression(state, distances)[0] == pytest.approx(expected, abs=0.04)


def test_kernel_regression_is_its_sums_over_the_centres_in_any_batch(rng):
    z, centres, loads = rng.normal(size=(11, 9)), rng.normal(size=(150, 6)), rng.normal(size=150)
    columns, gains = np.array([0, 2, 3, 5, 6, 8]), rng.uniform(0.2, 2, 6)
    state, points = pack_kernel(columns, gains, centres, loads), z[:, columns] * gains
    squared, gram = distance.cdist(points, centres, "sqeuclidean"), points @ centres.T
    similarities(gram, (points**2).sum(axis=1), (centres**2).sum(axis=1))
    found = np.array(kernel_regression(state, z))
    assert found[0] == pytest.approx(gram @ loads)
    assert found[1] == pytest.approx(np.log(np.mean((0.01 + squared) ** -2, axis=1)))
    for row in range(len(z)):
        assert (np.ravel(kernel_regression(state, z[[row]])) == found[:, row]).all()


def test_the_gradient_of_the_marginal_likelihood(rows, rng):
    few, logs = Encoded(*(part[:60] for part in rows)), rng.normal(-1, 0.5, 5)
    numeric = optimize.approx_fprime(logs, lambda at: kernel.evidence(at, few, 0 * logs)[0])
    assert kernel.evidence(logs, few, 0 * logs)[1] == pytest.approx(numeric, abs=1e-5)


def test_a_network_is_its_matrix_products_in_any_batch(rng):
    shapes = [(13, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, OUTPUTS)]
    blocks = [rng.normal(0, 0.2, (inputs + 1, outputs)) for inputs, outputs in shapes]
    members = np.concatenate([block.ravel() for block in blocks], dtype=np.float32)[None]
    wide = signal = rng.normal(size=(50, 13))
    for block in blocks:
        expected = signal @ block[:-1] + block[-1]
        signal = np.maximum(expected, 0)
    found = network(members, wide)[0]
    assert found == pytest.approx(expected, abs=1e-4)
    for row in range(4, 8):
        assert (network(members, wide[[row]])[0, 0] == found[row]).all()
