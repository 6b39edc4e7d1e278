import numpy as np
import pytest

from app.schemas.results import Card
from tests.calls import by_code, line, refusal


def test_a_new_version_keeps_the_fit_and_moves_the_mean(calls, rng):
    first = calls.train(line(rng, 500), method="ols")
    before = calls.predict({"x": [1, 9]})
    for shift in 30, 10:
        fresh = line(rng, 1000)
        fresh["y"] += shift
        fresh["y"][0] = 1e7
        card = calls.recalibrate(fresh)
        Card.model_validate(card)
        assert calls.predict({"x": [1, 9]})["mean"] - before["mean"] == pytest.approx(card["bias"])
        assert card["bias"] == pytest.approx(shift, abs=0.5)
    assert (card["version"], card["recalibrated_from"]) == (3, 2)
    assert card["coefficients"] == first["coefficients"]
    assert calls.predict({"x": [1, 9]}, model=f"{calls.name}@1")["mean"] == pytest.approx(
        before["mean"]
    )


def test_a_log_model_is_corrected_by_a_ratio(calls, rng):
    def draw(factor):
        x = rng.uniform(0, 4, 2000)
        return {"x": x, "y": factor * np.exp(x + rng.normal(0, 0.2, 2000))}

    calls.train(draw(1), method="ols", transform="log")
    calls.recalibrate(draw(3))
    assert calls.predict({"x": [0, 4]})["mean"] == pytest.approx(3 * np.exp([0.02, 4.02]), rel=0.04)


def test_each_segment_gets_its_own_bias_and_width(calls, rng):
    def draw(count):
        rows, far = line(rng, count), np.arange(count) % 4 == 0
        rows["y"] += far * rng.normal(20, 8, count)
        return rows | {"zone": np.where(far, "far", "near")}

    calls.train(line(rng, 500), method="ols")
    calls.recalibrate(draw(2000), by="zone")
    means = calls.predict({"x": [5, 5], "zone": ["far", "near"]})["mean"]
    assert means == pytest.approx([70, 50], abs=1.2)
    slices = calls.evaluate(draw(4000), by="zone")["slices"]
    assert [part["coverage"] for part in slices] == pytest.approx([0.9, 0.9], abs=0.04)


def test_training_rows_never_set_the_widths(calls, rng):
    rows, fresh = line(rng, 200), line(rng, 100)
    calls.train(rows, method="ols")
    assert refusal(calls.recalibrate, rows)["code"] == "training_rows"
    card = calls.recalibrate({name: [*rows[name][:20], *fresh[name]] for name in rows})
    assert card["rows"] == {"received": 120, "used": 100}
    assert by_code(card)["training_rows"]["count"] == 20
    assert refusal(calls.recalibrate, line(rng, 10))["rows_needed"] == 19


def test_outcomes_that_fresh_rows_contradict_are_forgotten(calls, rng):
    x = rng.uniform(0, 10, 300)
    assert calls.train({"x": x, "y": rng.poisson(x)}, method="gbm")["outcomes"]["non_negative"]
    card = calls.recalibrate({"x": x, "y": x - 5 + rng.normal(size=300)})
    assert not card["outcomes"]["non_negative"] and not card["outcomes"]["whole"]
    assert calls.predict({"x": [1]})["pi_upper"] < 0
