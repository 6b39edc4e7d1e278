"""Quick versions of the simulations in `benchmarks.structure`, and the options' refusals."""

import numpy as np
import pytest

from benchmarks import structure
from tests.calls import by_code, line, refusal, rows_of

SEEDS = {"ols": 6, "bootstrap": 3, "quantile": 3, "gbm": 3}
each_method = pytest.mark.parametrize("method", SEEDS)


def average(simulation, calls, method):
    return list(structure.average(simulation, calls, SEEDS[method], method).values())


@each_method
def test_new_groups_are_covered(calls, method):
    assert average(structure.groups, calls, method)[0] == pytest.approx(0.9, abs=0.04)


@each_method
def test_later_days_are_covered(calls, method):
    coverage, width = average(structure.days, calls, method)
    assert coverage > 0.82 and width < 2


@pytest.mark.parametrize("method", ["ols", "bootstrap"])
def test_slow_noise_does_not_pass_for_a_trend(calls, method):
    found = structure.average(structure.slow_days, calls, 30, method)
    assert found["Their true means"] > 0.82


@each_method
def test_each_segment_is_covered(calls, method):
    assert average(structure.segments, calls, method) == pytest.approx([0.9, 0.9], abs=0.04)


@each_method
def test_drift_is_noticed_and_recalibrated_away(calls, method):
    assert average(structure.drift, calls, method) == pytest.approx([1, 0.9], abs=0.025)


def test_outside_predictions_lose_their_bias(calls):
    coverage, bias = structure.average(structure.external, calls, 4).values()
    assert coverage == pytest.approx(0.9, abs=0.02) and abs(bias) < 0.1


def test_an_outside_prediction_cannot_be_blank(calls, rng):
    card = calls.train(line(rng, 100), method="external", prediction="x")
    assert card["features"] == []
    problem = refusal(calls.predict, {"x": [1, None]})
    assert (problem["code"], problem["row"]) == ("value_required", 1)


@each_method
def test_weights_scale_the_noise(calls, rng, method):
    def draw(count):
        x, weight = rng.uniform(0, 10, count), rng.choice([1, 25], count)
        return {"x": x, "w": weight, "y": x + 5 * rng.normal(size=count) / np.sqrt(weight)}

    calls.train(draw(1500), method=method, weight="w")
    light, heavy = calls.evaluate(draw(3000), by="w")["slices"]
    assert [light["coverage"], heavy["coverage"]] == pytest.approx([0.9, 0.9], abs=0.04)
    assert light["mean_width"] / heavy["mean_width"] == pytest.approx(5, rel=0.2)
    assert refusal(calls.predict, {"x": [1]})["column"] == "w"
    assert refusal(calls.predict, {"x": [1, 1], "w": [1, 0]})["row"] == 1


def test_a_label_that_names_the_group_does_not_fool_a_linear_fit(calls, rng):
    def draw(first, count):
        group = np.repeat(np.arange(first, first + count), 8)
        rows = line(rng, len(group), noise=1)
        rows["y"] += np.repeat(rng.normal(0, 3, count), 8)
        return rows | {"g": group, "name": [f"shop {k}" for k in group]}

    calls.train(draw(0, 150), method="ols", group="g")
    assert calls.evaluate(draw(150, 400))["coverage"] == pytest.approx(0.91, abs=0.05)


def test_a_small_segment_uses_the_pooled_calibration(calls, rng):
    rows = line(rng, 305) | {"zone": ["tiny"] * 5 + ["north", "south"] * 150}
    card = calls.train(rows, method="ols", by="zone", exclude=["zone"])
    assert by_code(card)["small_segment"]["rows"] == [0, 1, 2, 3, 4]
    answer = calls.predict({"x": [5] * 4, "zone": ["north", "tiny", "new", None]})
    assert answer.warnings["small_segment"]["rows"] == [1, 2, 3]
    assert len(set(answer.width[1:])) == 1 and answer.width[0] != answer.width[1]


def test_errors_in_file_order_are_pointed_out(calls, rng):
    rows = line(rng, 600)
    rows["y"] += np.repeat(rng.normal(0, 3, 30), 20)
    message = by_code(calls.train(rows, method="ols"))["ordered_rows"]["message"]
    assert "'time'" in message and "'group'" in message
    assert "ordered_rows" not in by_code(calls.train(rows, method="ols", time="row_order"))
    by_target = rows_of(rows, np.argsort(rows["y"]))
    assert "ordered_rows" not in by_code(calls.train(by_target, method="ols"))


def test_hours_and_seasons_are_learned_from_a_date(calls, rng):
    def draw(hours):
        y = 5 * np.sin(hours * 2 * np.pi / 24) + 9 * np.cos(hours * 2 * np.pi / 8766)
        at = (np.datetime64("2020-01-01T00:00") + hours * 60).astype(str)
        return {"at": at, "y": y + rng.normal(size=len(hours))}

    card = calls.train(draw(np.arange(0, 26_000, 17)), method="ols", time="at")
    assert card["features"][0]["type"] == "datetime"
    assert calls.evaluate(draw(np.arange(26_000, 30_000, 7)))["rmse"] < 1.15


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"group": "kind"}, "too_few_groups"),
        ({"time": "kind"}, "invalid_option"),
        ({"time": "gappy"}, "value_required"),
        ({"weight": "gappy"}, "invalid_weight"),
        ({"by": "y"}, "conflicting_options"),
        ({"group": "x", "features": ["x"]}, "conflicting_options"),
        ({"group": "nothing"}, "missing_column"),
    ],
)
def test_unusable_structure_is_refused(calls, rng, options, code):
    rows = line(rng, 100) | {"kind": ["a", "b"] * 50, "gappy": [None, *range(1, 100)]}
    assert refusal(calls.train, rows, method="ols", **options)["code"] == code


def shops(rng, count, size):
    shop = np.repeat(np.arange(count), size)
    rows = line(rng, len(shop), noise=1)
    return rows | {"shop": shop, "y": rows["y"] + rng.normal(0, 3, count)[shop]}


def test_a_label_of_one_group_is_as_unsure_as_one_group(calls, rng):
    rows = shops(rng, 40, 15)
    rows["kind"] = np.where(rows["shop"] == 0, "special", "plain")
    card = calls.train(rows, method="ols", group="shop")
    assert card["coefficients"][-1]["std_error"] == pytest.approx(3, rel=0.3)
    answer = calls.predict({"x": [5], "kind": ["special"]})
    assert answer.ci_width > 7 and "rare_category" in answer.warnings


def test_recalibrating_on_few_groups_is_unsure_of_the_bias(calls, rng):
    calls.train(shops(rng, 200, 5), method="ols", group="shop")
    calls.recalibrate(shops(rng, 6, 40))
    assert calls.predict({"x": [5]}).ci_width > 2.5


def test_groups_leave_plain_quantiles_as_they_are(calls, rng):
    rows = shops(rng, 20, 10)
    calls.train(rows, method="quantile", calibrate=False, exclude=["shop"])
    plain = calls.predict({"x": [5]})
    calls.train(rows, method="quantile", calibrate=False, group="shop")
    assert calls.predict({"x": [5]}).width == pytest.approx(plain.width)


def test_a_noisy_segment_is_less_sure_of_its_mean(calls, rng):
    rows = line(rng, 1000, noise=1) | {"zone": ["noisy"] * 100 + ["quiet"] * 900}
    rows["y"][:100] += rng.normal(0, 5, 100)
    calls.train(rows, method="ols", by="zone")
    assert calls.predict({"x": [5], "zone": ["noisy"]}).ci_width == pytest.approx(1.68, rel=0.2)


def test_a_weekday_that_training_lacked_is_unknown(calls, rng):
    days = np.array([day for day in range(140) if day % 7 < 5])
    dates = (np.datetime64("2024-01-01") + days).astype(str)
    calls.train({"date": dates, "y": 20 * (days % 7) + rng.normal(size=100)}, method="ols")
    answer = calls.predict({"date": ["2024-02-02", "2024-02-03"]})
    assert answer.warnings["unseen_category"]["rows"] == [1]
    assert answer.width[0] < 5 < 70 < answer.width[1]
