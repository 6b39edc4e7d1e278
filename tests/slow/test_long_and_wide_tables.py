"""Hard tables for the flexible methods that take more rows, or several fits, to show."""

import numpy as np
import polars as pl
import pytest

from tests.calls import by_code, line, rows_of

both_methods = pytest.mark.parametrize("method", ["auto", "gbm"])


def public_table(public_data, name):
    frame = pl.read_csv(public_data / "tables" / f"{name}.csv", infer_schema_length=None)
    return {column.name: column.to_numpy() for column in frame.rename({"target": "y"})}


@both_methods
def test_a_sorted_table_is_as_good_as_a_shuffled_one(calls, rng, method):
    table, fresh = line(rng, 400), line(rng, 2000)
    scores = []
    for order in (np.arange(400), np.argsort(table["y"])):
        calls.train(rows_of(table, order), method=method)
        scores.append(calls.evaluate(fresh)["interval_score"])
    assert scores[1] == pytest.approx(scores[0], rel=0.1)


@both_methods
def test_a_short_wide_table_keeps_its_level(calls, method):
    def table(rng, count):
        x = rng.normal(size=(200, count))
        y = 3 * x[0] + 2 * x[1] + rng.normal(size=count)
        return {f"x{j}": column for j, column in enumerate(x)} | {"y": y}

    coverage = []
    for rng in map(np.random.default_rng, range(3)):
        calls.train(table(rng, 60), method=method)
        coverage.append(calls.evaluate(table(rng, 300))["coverage"])
    assert np.mean(coverage) >= 0.85


@pytest.mark.parametrize("zeros", [0, 0.8])
@both_methods
def test_a_heavy_tail_keeps_its_mean(calls, rng, method, zeros):
    x = rng.uniform(0, 1, 1500)
    y = np.exp(x + 1.3 * rng.normal(size=1500)) * (rng.random(1500) >= zeros)
    card = calls.train({"x": x, "y": y}, method=method)
    assert "extreme_value" not in by_code(card)
    answer = calls.predict({"x": np.linspace(0.01, 0.99, 200)}, thresholds=[0])
    assert answer["p_above_0"].mean() == pytest.approx(1 - zeros, abs=0.06)
    assert answer["mean"].mean() == pytest.approx(y.mean(), rel=0.07)
    assert answer["pi_lower"].min() >= 0


@pytest.mark.parametrize("count", [1, 8])
def test_a_rare_label_with_a_large_effect_is_wider(calls, rng, count):
    def table(kinds):
        rows = line(rng, len(kinds), slope=1, noise=1)
        return rows | {"kind": kinds, "y": rows["y"] + 15 * (np.array(kinds) == "rare")}

    calls.train(table(["rare"] * count + list(rng.choice(["a", "b"], 1000 - count))))
    fresh = table(["rare"] * 200 + ["a"] * 200)
    answer = calls.predict(fresh)
    assert answer.holds(fresh["y"])[:200].mean() >= 0.8
    assert answer.width[:200].mean() > answer.width[200:].mean()
    assert answer.warnings["rare_category"]["count"] == 200


@both_methods
def test_hundreds_of_labels_are_learned_without_leaking(calls, rng, method):
    effects = rng.normal(0, 3, 300)

    def table(count):
        shop = rng.integers(300, size=count)
        return {"shop": [f"s{k}" for k in shop], "y": effects[shop] + rng.normal(size=count)}

    calls.train(table(1500), method=method)
    result = calls.evaluate(table(2000))
    assert 0.88 <= result["coverage"] <= 0.97
    assert result["rmse"] < 1.7


@both_methods
def test_widths_follow_the_noise(calls, rng, method):
    x = rng.uniform(0, 10, 1500)
    calls.train({"x": x, "y": x + (0.5 + x) * rng.normal(size=1500)}, method=method)
    assert calls.predict({"x": [1, 9]}).width == pytest.approx([4.9, 31.3], rel=0.3)


def test_the_chance_of_any_doctors_visit(calls, rng, public_data):
    table, order = public_table(public_data, "randhie"), rng.permutation(20190)
    calls.train(rows_of(table, order[:8000]))
    answer = calls.predict(rows_of(table, order[8000:12000]), thresholds=[0])
    assert answer["p_above_0"].mean() == pytest.approx((table["y"] > 0).mean(), abs=0.03)


def test_no_trip_takes_negative_time(calls, public_data):
    table = public_table(public_data, "taxi_duration")
    calls.train(rows_of(table, slice(1500)), level=0.95)
    short = np.flatnonzero(table["distance"] < 0.3)
    assert calls.predict(rows_of(table, short))["pi_lower"].min() >= 0


def test_hourly_rentals_in_file_order_get_a_warning(calls, public_data):
    card = calls.train(rows_of(public_table(public_data, "bike"), slice(3000)))
    message = by_code(card)["ordered_rows"]["message"]
    assert "time" in message
    assert "group" in message
