"""What is served from plain arrays agrees with the libraries and formulas behind it."""

import numpy as np
import pytest
from scipy import optimize
from sklearn.gaussian_process.kernels import Matern
from sklearn.tree import DecisionTreeRegressor

from app.fitted.flexible.smooth import HIDDEN, OUTPUTS, kernel_regression, network
from app.fitted.flexible.trees import pack_each, pack_sums, walk
from app.methods.flexible import boosting, forest, kernel
from app.methods.flexible.views import Rows


@pytest.fixture
def rows(rng):
    z = rng.normal(size=(700, 4)).round(1)
    target = np.sin(2 * z[:, 0]) + z[:, 1] * z[:, 2] + rng.normal(0, 0.3, 700)
    return Rows(z, z, target, rng.uniform(0.5, 2, 700))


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


def test_the_kernel_is_close_to_materns():
    distances = np.linspace(0, 5, 50)[:, None]
    one = np.ones(1)
    state = {"columns": np.arange(1), "gains": one, "centres": np.zeros((1, 1)), "loads": one}
    expected = Matern(nu=2.5)(distances, [[0]])[:, 0]
    assert kernel_regression(state, distances)[:, 0] == pytest.approx(expected, abs=0.04)


def test_the_gradient_of_the_marginal_likelihood(rows, rng):
    few, logs = Rows(*(part[:60] for part in rows)), rng.normal(-1, 0.5, 5)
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
    assert (network(members, wide[7:8])[0, 0] == found[7]).all()
