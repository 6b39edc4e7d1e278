import numpy as np
import pytest

from app.schemas.results import Card
from tests.calls import by_code, line, refusal, rows_of


def test_the_card_describes_the_table(calls, rng):
    rows = line(rng, 100) | {
        "row": np.arange(100),
        "town": ["Only here", None, None, *["Boone", "Ames"] * 48, "Ames"],
        "ref": [f"r{k}" for k in range(100)],
    }
    rows["y"][0] = np.nan
    card = calls.train(rows, method="ols", id="ref")
    Card.model_validate(card)
    assert card["rows"] == {"received": 100, "used": 99}
    assert card["target"]["mean"] == pytest.approx(rows["y"][1:].mean())
    assert card["options"] == {"id": "ref", "seed": 0}
    assert card["ignored"] == [{"name": "row", "reason": "row number"}]
    x, town = card["features"]
    assert (x["min"], x["max"], x["missing"]) == (rows["x"][1:].min(), rows["x"][1:].max(), 0)
    assert (town["categories"], town["missing"]) == (["Ames", "Boone"], 2)
    assert by_code(card)["missing_target"]["rows"] == [0]
    assert calls.predict({"ref": ["k"], "x": [1], "town": ["Ames"]})["ref"].tolist() == ["k"]


def test_columns_are_chosen_by_the_options(calls, rng):
    rows = line(rng, 100) | {"zone": rng.integers(3, size=100), "other": rng.random(100)}
    card = calls.train(rows, method="ols", exclude=[" OTHER"], categorical=["zone"])
    assert {f["name"]: f["type"] for f in card["features"]} == {"x": "number", "zone": "category"}
    card = calls.train(rows, method="ols", features=["x"], by="zone")
    assert [feature["name"] for feature in card["features"]] == ["x", "zone"]


def test_validation_comes_from_unseen_rows(calls, rng):
    noise = {name: rng.normal(size=60) for name in ["y", *map(str, range(30))]}
    card = calls.train(noise, method="ols")
    assert card["validation"]["rmse"] > 1.2 * noise["y"].std()


@pytest.mark.parametrize(("level", "needed"), [(0.9, 19), (0.95, 39), (0.99, 199)])
def test_a_level_needs_enough_calibration_rows(calls, rng, level, needed):
    rows = line(rng, needed)
    assert calls.train(rows, method="quantile", level=level)["max_level"] == level
    problem = refusal(calls.train, rows_of(rows, slice(1, None)), method="quantile", level=level)
    assert (problem["code"], problem["rows_needed"]) == ("level_too_high", needed)


def test_too_few_resamples_are_refused(calls, rng):
    problem = refusal(calls.train, line(rng, 100), method="bootstrap", resamples=10)
    assert (problem["code"], problem["rows_needed"]) == ("level_too_high", 19)


def test_auto_falls_back_on_a_small_table(calls, rng):
    card = calls.train(line(rng, 15))
    assert card["method"] == "ols" and "fell_back_to_ols" in by_code(card)


def test_chances_stay_within_what_the_rows_show(calls, rng):
    calls.train(line(rng, 99), method="quantile")
    answer = calls.predict({"x": [5]}, thresholds=[-1e6, 1e21], quantiles=[0.01])
    assert answer["p_above_-1000000"] == 0.99
    assert answer["p_above_1" + "0" * 21] == 0.01
    assert refusal(calls.predict, {"x": [5]}, quantiles=[0.009])["rows_needed"] == 111


def test_a_table_pasted_twice_keeps_its_level(calls, rng):
    def draw(count):
        x = rng.normal(size=(25, count))
        return {f"x{j}": cells for j, cells in enumerate(x)} | {"y": x[0] + rng.normal(size=count)}

    coverages = []
    for _ in range(4):
        card = calls.train(rows_of(draw(150), np.arange(300) % 150), method="gbm")
        coverages.append(calls.evaluate(draw(500))["coverage"])
    assert by_code(card)["duplicate_rows"]["count"] == 150
    assert np.mean(coverages) > 0.86


def test_rows_that_match_by_chance_are_not_copies(calls, rng):
    x = rng.integers(4, size=1000)
    card = calls.train({"x": x, "y": rng.poisson(1 + x)}, method="quantile")
    assert "duplicate_rows" not in by_code(card)


def test_a_typo_and_a_leak_are_named(calls, rng):
    rows = line(rng, 500, noise=9)
    rows["y"] += 200
    rows["with_tax"] = rows["y"] * 1.2
    assert by_code(calls.train(rows, method="ols"))["target_leak"]["column"] == "with_tax"
    rows["y"][123] = 999_999
    assert by_code(calls.train(rows, method="ols"))["extreme_value"]["rows"] == [123]


@pytest.mark.parametrize(
    ("columns", "options", "code"),
    [
        ({"x": [], "y": []}, {}, "empty_table"),
        ({"x": [1, 2], "y": [None, None]}, {}, "empty_table"),
        ({"x": [1, 2, 3], "y": ["a", "b", "a"]}, {}, "not_a_number"),
        ({"x": [1], "y": [1]}, {}, "too_few_rows"),
        ({"x": [1] * 4, "y": [1, 2, 3, 4]}, {}, "no_features"),
        ({"x": [1, 3, 2, 4], "y": [1, 2, 3, 4]}, {"ceiling": 3}, "target_past_limit"),
        ({"x": [1, 3, 2, 4], "y": [1, 2, 3, 4]}, {"features": ["x", "y"]}, "conflicting_options"),
        ({"mean": [1, 3, 2, 4], "y": [1, 2, 3, 4]}, {"id": "mean"}, "invalid_option"),
    ],
)
def test_a_refused_training_leaves_no_model(client, calls, columns, options, code):
    assert refusal(calls.train, columns, **options)["code"] == code
    assert client.get(f"/models/{calls.name}").status_code == 404


def test_copies_of_a_few_rows_do_not_narrow_the_tails(calls, rng):
    coverages = []
    for count, times in [(19, 3), (20, 10)] * 3:
        pasted = rows_of(line(rng, count), np.arange(count * times) % count)
        assert "duplicate_rows" in by_code(calls.train(pasted, method="quantile", level=0.96))
        coverages.append(calls.evaluate(line(rng, 500))["coverage"])
    assert np.mean(coverages) > 0.93


def test_a_pasted_table_of_labels_is_noticed_and_remembered(calls, rng):
    rows = {"kind": ["a", "b", "c"] * 50, "y": rng.normal(size=150)}
    card = calls.train(rows_of(rows, np.arange(299) % 150), method="ols")
    assert "duplicate_rows" in by_code(card)
    assert refusal(calls.recalibrate, rows)["code"] == "training_rows"
