"""Rows that training barely supports get a warning and intervals that still hold."""

import numpy as np
import pytest

from tests.calls import line

METHODS = ["ols", "bootstrap", "quantile", "gbm"]
pytestmark = pytest.mark.parametrize("method", METHODS)


def mixed(rng, count):
    a, b, c = rng.uniform(0, 10, (3, count))
    town = rng.integers(5, size=count)
    y = 10 * a + 6 * b + 20 * town + rng.normal(0, 2, count)
    return {"a": a, "b": b, "c": c, "town": np.array(list("vwxyz"))[town], "y": y}


@pytest.mark.parametrize("gaps", [0, 1, 29])
def test_a_blank_keeps_the_level(calls, rng, method, gaps):
    rows, fresh = line(rng, 800), line(rng, 2000)
    rows["x"][:gaps] = np.nan
    calls.train(rows, method=method)
    answer = calls.predict({"x": [None] * 2000})
    assert 0.88 < answer.holds(fresh["y"]).mean() < 0.99
    assert answer.warnings["missing_value"]["count"] == 2000
    assert len(answer.warnings["missing_value"]["rows"]) == 100


def test_a_blank_gets_the_average_outcome_and_honest_chances(calls, rng, method):
    x = rng.exponential(size=2000)
    y = 10 * x + rng.normal(size=2000)
    calls.train({"x": x, "y": y}, method=method)
    answer = calls.predict({"x": [None]}, thresholds=[8.5, 20])
    assert answer["mean"] == pytest.approx(y.mean(), rel=0.05)
    assert answer["p_above_20"] == pytest.approx((y > 20).mean(), abs=0.03)
    assert answer["p_above_8.5"] == pytest.approx((y > 8.5).mean(), abs=0.08)


def test_a_common_gap_keeps_the_level_without_a_warning(calls, rng, method):
    rows, fresh = line(rng, 2000), line(rng, 2000)
    rows["x"][:300] = np.nan
    calls.train(rows, method=method)
    answer = calls.predict({"x": [None] * 2000})
    assert answer.holds(fresh["y"]).mean() > 0.86
    assert not answer.warnings


def test_unknown_values_widen_as_much_as_they_matter(calls, rng, method):
    calls.train(mixed(rng, 1500), method=method)
    fresh, nothing = mixed(rng, 1000), [None] * 1000
    usual = calls.predict(fresh)

    unseen = calls.predict(fresh | {"town": ["new"] * 1000})
    assert unseen.warnings["unseen_category"]["column"] == "town"
    assert unseen["mean"].mean() == pytest.approx(fresh["y"].mean(), abs=8)
    assert (unseen.width > usual.width).all() and (unseen.ci_width > usual.ci_width).all()

    idle = calls.predict(fresh | {"c": nothing})
    assert idle.width.mean() < 1.3 * usual.width.mean()

    several = calls.predict(fresh | {"a": nothing, "b": nothing, "town": nothing})
    spread = np.ptp(np.quantile(fresh["y"], [0.05, 0.95]))
    assert several.width.mean() == pytest.approx(spread, rel=0.15)
    assert "features" in several.warnings["missing_value"]["message"]

    for answer in unseen, idle, several:
        assert answer.holds(fresh["y"]).mean() > 0.86


def test_a_label_on_a_few_dozen_rows_holds(calls, rng, method):
    rows = line(rng, 1000) | {"kind": ["p"] * 12 + ["q"] * 25 + ["a", "b", "c"] * 321}
    rows["y"][:37] += 50
    calls.train(rows, method=method)
    fresh = line(rng, 800)
    answer = calls.predict(fresh | {"kind": ["p", "q"] * 400})
    assert answer.holds(fresh["y"] + 50).mean() > 0.8
    assert "rare_category" not in answer.warnings


def test_a_constant_target_is_not_above_itself(calls, rng, method):
    calls.train({"x": rng.random(100), "y": [7.3] * 100}, method=method)
    answer = calls.predict({"x": [0.5]}, thresholds=[7.3, 7.2])
    assert answer["p_above_7.3"][0] < 0.02 and answer["p_above_7.2"][0] > 0.98


def test_a_rare_label_is_wider_and_holds(calls, rng, method):
    counts = [1, 1, 2, 2, 3, 3, 5, 8]
    labels = np.repeat([f"r{k}" for k in range(len(counts))], counts).tolist()
    rows = line(rng, 1000) | {"kind": labels + ["a", "b", "c"] * 325}
    rows["y"][: len(labels)] += 40
    calls.train(rows, method=method)
    fresh = line(rng, 800)
    common = calls.predict(fresh | {"kind": ["a"] * 800})
    rare = calls.predict(fresh | {"kind": [f"r{k % len(counts)}" for k in range(800)]})
    assert rare.holds(fresh["y"] + 40).mean() > 0.8
    assert (rare.width > common.width).mean() > 0.95
    assert rare.warnings["rare_category"]["count"] == 800
