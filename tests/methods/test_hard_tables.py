"""Tables on which a flexible method is apt to give a confident wrong answer."""

import numpy as np
import pytest

from tests.calls import by_code, line

FLEXIBLE = {
    "auto": {},
    "gbm": {"method": "gbm"},
    "forest": {"method": "bootstrap", "learner": "forest", "resamples": 39},
    "boosting": {"method": "bootstrap", "learner": "boosting", "resamples": 39},
}


@pytest.fixture(params=FLEXIBLE)
def flexible(request):
    return FLEXIBLE[request.param]


@pytest.fixture(params=["auto", "gbm"])
def method(request):
    return request.param


def test_quantiles_follow_a_steep_mean(calls, rng, method):
    calls.train(line(rng, 500, slope=100, noise=1), method=method)
    assert 938 <= calls.predict({"x": [9.5]})["pi_lower"][0] <= 950


def test_thirty_rows_are_enough_to_find_a_slope(calls, flexible):
    x = np.linspace(0, 10, 30)
    calls.train({"x": x, "y": 2 * x}, **flexible)
    assert calls.predict({"x": [2, 8]})["mean"] == pytest.approx([4, 16], abs=1.5)


def test_intervals_widen_with_distance_from_the_data(calls, rng, flexible):
    calls.train(line(rng, 300, slope=2, noise=1), **flexible)
    x = np.array([5, 12, 20, 50, -10])
    answer = calls.predict({"x": x})
    assert answer.holds(2 * x).all()
    assert (np.diff(answer.width[:4]) > 0).all()
    assert answer.warnings["outside_training_range"]["rows"] == [1, 2, 3, 4]


def test_distance_along_an_idle_feature_costs_little(calls, rng, method):
    calls.train(line(rng, 400) | {"idle": rng.uniform(0, 10, 400)}, method=method)
    width = calls.predict({"x": [5, 5, 12], "idle": [10, 12, 10]}).width
    assert width[0] < width[1] < width[2] / 3


def test_a_curve_may_steepen_past_the_data(calls, rng, method):
    x = rng.uniform(0, 10, 600)
    calls.train({"x": x, "y": np.exp(x / 2 + rng.normal(0, 0.1, 600))}, method=method)
    beyond = np.array([10.5, 11, 11.5])
    assert calls.predict({"x": beyond}).holds(np.exp(beyond / 2)).all()


def test_a_series_may_wander_past_its_last_date(calls, rng, method):
    dates = (np.datetime64("2021-01-04") + np.arange(430)).astype(str)
    calls.train({"date": dates[:400], "y": rng.normal(size=400).cumsum()}, method=method)
    days = np.array([10, 30])
    deviations = calls.predict({"date": dates[399 + days]}).width / 3.29
    assert (deviations > 0.7 * np.sqrt(days)).all()


def test_a_rare_label_without_an_effect_leaves_the_mean_alone(calls, rng, method):
    kinds = ["p"] * 4 + ["q"] * 2 + ["r"] * 7 + ["a", "b", "c"] * 329
    calls.train(line(rng, 1000) | {"kind": kinds}, method=method)
    x = np.linspace(0.5, 9.5, 30)
    answer = calls.predict({"x": x, "kind": ["p", "q", "r"] * 10})
    assert np.abs(answer["mean"] - 10 * x).mean() < 2


def test_the_chance_of_more_than_nothing_matches_its_share(calls, rng, method):
    x = rng.random(1000)
    y = rng.gamma(4, 1 + x) * (rng.random(1000) < 0.2 + 0.3 * x)
    calls.train({"x": x, "y": y}, method=method)
    answer = calls.predict({"x": rng.random(1000)}, thresholds=[0, 0.01, 5])
    assert answer["p_above_0"].mean() == pytest.approx((y > 0).mean(), abs=0.015)
    assert (answer["p_above_0"] >= answer["p_above_0.01"]).all()
    assert (answer["p_above_0.01"] >= answer["p_above_5"]).all()


def test_a_gap_in_the_data_is_doubted(calls, rng, flexible):
    x = rng.uniform(0, 2, 400) + rng.choice([0, 8], 400)
    calls.train({"x": x, "y": x**2 + rng.normal(size=400)}, **flexible)
    answer = calls.predict({"x": [5, 1]})
    assert answer.holds([25, 1]).all()
    assert answer.width[1] < 6
    assert answer["ci_lower"][0] < 25 < answer["ci_upper"][0]


def test_a_typo_in_the_target_is_named_and_does_no_harm(calls, rng, method):
    table = line(rng, 500)
    table["y"] += 100
    table["x"][7], table["y"][7] = 5, 999999
    card = calls.train(table, method=method)
    assert by_code(card)["extreme_value"]["rows"] == [7]
    answer = calls.predict({"x": [5]})
    found = [answer[name][0] for name in ("pi_lower", "mean", "pi_upper")]
    assert found == pytest.approx([146.7, 150, 153.3], abs=1.6)


def test_one_blank_in_training_teaches_nothing_about_blanks(calls, rng):
    table = line(rng, 400)
    table["x"][0] = np.nan
    calls.train(table)
    answer = calls.predict({"x": np.full(1000, np.nan)})
    assert 0.86 <= answer.holds(line(rng, 1000)["y"]).mean() <= 0.97


def test_counts_get_whole_bounds_and_their_own_chances(calls, rng, method):
    x = rng.uniform(0, 2, 1500)
    calls.train({"x": x, "y": rng.poisson(x)}, method=method)
    grid = np.linspace(0.1, 1.9, 50)
    answer = calls.predict({"x": grid}, thresholds=[0])
    assert (answer["pi_upper"] % 1 == 0).all()
    assert (answer["pi_lower"][grid < 1.5] == 0).all()
    assert np.abs(answer["p_above_0"] - (1 - np.exp(-grid))).mean() < 0.05


def test_a_cap_is_learned(calls, rng, method):
    table = line(rng, 500)
    calls.train(table | {"y": np.minimum(table["y"], 80)}, method=method)
    assert calls.predict({"x": [7.9, 9.5]})["pi_upper"].tolist() == [80, 80]
