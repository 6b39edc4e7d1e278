"""The classic methods on scikit-learn's diabetes data, against statsmodels and a linear program."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.datasets import load_diabetes
from sklearn.linear_model import QuantileRegressor
from sklearn.metrics import mean_pinball_loss
from sklearn.model_selection import train_test_split

from tests.calls import FIVE, rows_of

DATA = load_diabetes()
X, Y = sm.add_constant(DATA.data), DATA.target
TABLE = dict(zip(DATA.feature_names, DATA.data.T, strict=True)) | {"y": Y}
TRAIN, TEST = train_test_split(np.arange(len(Y)), test_size=0.1, random_state=42)
FRAME_COLUMNS = ["mean", "mean_ci_lower", "mean_ci_upper", "obs_ci_lower", "obs_ci_upper"]


def field(card, name, quantile=None):
    return np.array([c[name] for c in card["coefficients"] if c.get("quantile") == quantile])


def five(answer):
    return np.column_stack([answer[name] for name in FIVE])


def test_ols_on_one_feature(calls):
    card = calls.train(rows_of(TABLE, TRAIN), method="ols", features=["bmi"])
    assert field(card, "name").tolist() == ["intercept", "bmi"]
    assert field(card, "estimate") == pytest.approx([152.0980, 955.6271], abs=1e-4)
    expected = [146.1674, 140.9452, 151.3897, 42.8550, 249.4799]
    assert five(calls.predict(rows_of(TABLE, [287])))[0] == pytest.approx(expected, abs=1e-4)
    assert calls.evaluate(rows_of(TABLE, TEST))["coverage"] == 41 / 45


@pytest.mark.parametrize("weighted", [False, True])
def test_ols_equals_statsmodels(calls, weighted):
    weight = np.random.default_rng(0).uniform(1, 50, len(Y)) if weighted else np.ones(len(Y))
    table = TABLE | {"w": weight}
    card = calls.train(rows_of(table, TRAIN), method="ols", weight="w" if weighted else None)
    result = sm.WLS(Y[TRAIN], X[TRAIN], weight[TRAIN]).fit()
    frame = result.get_prediction(X[TEST], weights=weight[TEST]).summary_frame(alpha=0.1)
    assert five(calls.predict(rows_of(table, TEST))) == pytest.approx(
        frame[FRAME_COLUMNS].to_numpy(), rel=1e-9
    )
    lower, upper = result.conf_int(0.1).T
    expected = {"std_error": result.bse, "p_value": result.pvalues, "lower": lower, "upper": upper}
    for name, values in expected.items():
        assert field(card, name) == pytest.approx(values, rel=1e-8)
    assert [card["r2"], card["residual_std_error"] ** 2, card["df"]] == pytest.approx(
        [result.rsquared, result.scale, result.df_resid]
    )


def test_a_floor_moves_only_the_bounds_below_it(calls):
    calls.train(rows_of(TABLE, TRAIN), method="ols")
    free = calls.predict(rows_of(TABLE, TEST))
    assert free.holds(Y[TEST]).sum() == 42
    assert (free["pi_lower"] < 0).sum() == 7
    calls.train(rows_of(TABLE, TRAIN), method="ols", floor=0)
    assert np.array_equal(five(calls.predict(rows_of(TABLE, TEST))), np.maximum(five(free), 0))


def test_groups_give_cluster_robust_errors(calls):
    groups = np.arange(len(Y)) % 37
    card = calls.train(TABLE | {"g": groups}, method="ols", group="g")
    result = sm.OLS(Y, X).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    assert field(card, "std_error") == pytest.approx(result.bse)
    assert field(card, "lower") == pytest.approx(result.conf_int(0.1)[:, 0])


def test_plain_quantile_lines(calls):
    card = calls.train(rows_of(TABLE, TRAIN), method="quantile", calibrate=False)
    answer = calls.predict(rows_of(TABLE, TEST), levels=[0.5])
    assert answer.holds(Y[TEST]).sum() == 40
    assert answer["pi_lower"] == pytest.approx(X[TEST] @ field(card, "estimate", 0.05))
    assert answer["pi_upper"] == pytest.approx(X[TEST] @ field(card, "estimate", 0.95))
    inner = answer["pi_upper_0.5"] - answer["pi_lower_0.5"]
    assert inner == pytest.approx(answer.width * 0.67448975 / 1.64485363)
    robust = sm.OLS(Y[TRAIN], X[TRAIN]).fit(cov_type="HC3", use_t=True)
    bounds = robust.get_prediction(X[TEST]).conf_int(alpha=0.1)
    assert five(answer)[:, 1:3] == pytest.approx(bounds)


@pytest.mark.parametrize("seed", range(4))
def test_quantile_lines_reach_the_linear_programs_loss(calls, seed):
    rows = np.random.default_rng(seed).permutation(len(Y))[:397]
    card = calls.train(rows_of(TABLE, rows), method="quantile")
    for share in 0.05, 0.5, 0.95:
        best = QuantileRegressor(quantile=share, alpha=0).fit(DATA.data[rows], Y[rows])
        least = mean_pinball_loss(Y[rows], best.predict(DATA.data[rows]), alpha=share)
        ours = mean_pinball_loss(Y[rows], X[rows] @ field(card, "estimate", share), alpha=share)
        assert ours == pytest.approx(least, rel=1e-6)


def test_the_bootstrap_agrees_with_the_closed_form(calls):
    grid = {"bmi": np.linspace(TABLE["bmi"].min(), TABLE["bmi"].max(), 200)}
    exact_card = calls.train(TABLE, method="ols", features=["bmi"], level=0.95)
    exact = calls.predict(grid)
    card = calls.train(TABLE, method="bootstrap", features=["bmi"], level=0.95, resamples=400)
    resampled = calls.predict(grid)
    assert resampled["mean"] == pytest.approx(exact["mean"])
    assert resampled.ci_width.mean() == pytest.approx(exact.ci_width.mean(), rel=0.2)
    assert resampled.width.mean() == pytest.approx(exact.width.mean(), rel=0.1)
    widths = [field(each, "upper") - field(each, "lower") for each in (card, exact_card)]
    assert widths[0] == pytest.approx(widths[1], rel=0.2)
    assert card["max_level"] == pytest.approx(399 / 401)
