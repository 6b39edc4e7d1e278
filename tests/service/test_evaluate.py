import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from app.schemas.results import Evaluation
from benchmarks import structure
from tests.calls import Calls, by_code, line, refusal, rows_of


@pytest.fixture
def rows(calls, rng):
    table = line(rng, 2000)
    calls.train(table, method="ols")
    return table


def test_the_figures_follow_from_the_predictions(calls, rng, rows):
    fresh = line(rng, 301, noise=2.4)
    fresh["y"][0] = np.nan
    report = calls.evaluate(fresh)
    Evaluation.model_validate(report)
    answer, y = calls.predict(rows_of(fresh, slice(1, None))), fresh["y"][1:]
    held = int(answer.holds(y).sum())
    bounds = stats.binomtest(held, 300).proportion_ci(method="exact")
    pinball = metrics.mean_pinball_loss(y, answer["pi_lower"], alpha=0.05)
    pinball += metrics.mean_pinball_loss(y, answer["pi_upper"], alpha=0.95)
    expected = {
        "rows": 300,
        "coverage": held / 300,
        "coverage_lower": bounds.low,
        "coverage_upper": bounds.high,
        "below": (y < answer["pi_lower"]).sum(),
        "above": (y > answer["pi_upper"]).sum(),
        "mean_width": answer.width.mean(),
        "interval_score": 20 * pinball,
        "rmse": metrics.root_mean_squared_error(y, answer["mean"]),
        "mae": metrics.mean_absolute_error(y, answer["mean"]),
        "r2": metrics.r2_score(y, answer["mean"]),
    }
    assert {name: report[name] for name in expected} == pytest.approx(expected)
    assert {"level": 0.9, "coverage": held / 300} in report["calibration"]
    assert [part["rows"] for part in report["slices"]] == [60] * 5
    distance = np.maximum(answer["pi_lower"] - y, y - answer["pi_upper"])
    assert [miss["row"] for miss in report["worst"]] == list(1 + np.argsort(-distance)[:10])


@pytest.mark.parametrize(
    ("noise", "verdict"),
    [
        (lambda e: 2 * e, "consistent"),
        (lambda e: 3 * e, "too_narrow"),
        (lambda e: e, "too_wide"),
        (lambda e: 2 + e, "lopsided"),
    ],
)
def test_verdicts(calls, rng, rows, noise, verdict):
    fresh = line(rng, 3000, noise=0)
    fresh["y"] += noise(rng.normal(size=3000))
    assert calls.evaluate(fresh)["verdict"] == verdict


def test_a_correct_model_seldom_raises_an_alarm(calls):
    (share,) = structure.average(structure.false_alarms, calls, 8, "ols").values()
    assert share <= 0.05


def test_one_row_and_no_rows(calls, rows):
    report = calls.evaluate({"x": [5], "y": [51]})
    assert (report["coverage"], report["r2"], report["verdict"]) == (1, None, "consistent")
    assert refusal(calls.evaluate, {"x": [], "y": []})["code"] == "empty_table"


def test_slices_follow_any_column(calls, rng, rows):
    fresh = line(rng, 100) | {"zone": ["b", "a", "a", None] * 25}
    slices = calls.evaluate(fresh, by="zone")["slices"]
    assert [(part["value"], part["rows"]) for part in slices] == [("a", 50), ("b", 25), (None, 25)]
    assert [part["rows"] for part in calls.evaluate(fresh, by="x")["slices"]] == [20] * 5


def test_other_models_are_scored_on_the_same_rows_and_level(client, calls, rng, rows):
    other, fresh = Calls(client), line(rng, 200)
    other.train(rows, method="quantile", level=0.5)
    assert calls.evaluate(fresh, against=[other.name])["against"] == [
        other.evaluate(fresh, level=0.9)
    ]
    other.train(rows, method="ols", target="x")
    assert refusal(calls.evaluate, fresh, against=[other.name])["option"] == "against"


def test_training_rows_are_recognised(calls, rng, rows):
    fresh = line(rng, 50)
    assert "training_rows" not in by_code(calls.evaluate(fresh))
    mixed = {name: [*fresh[name], *rows[name][:2]] for name in rows}
    assert by_code(calls.evaluate(mixed))["training_rows"]["rows"] == [50, 51]


def test_fresh_rows_of_coarse_data_are_not_called_training_rows(calls, rng):
    def draw():
        x = rng.integers(4, size=1000)
        return {"x": x, "y": rng.poisson(1 + x)}

    coarse = draw()
    calls.train(coarse, method="ols")
    assert "training_rows" not in by_code(calls.evaluate(draw()))
    assert "training_rows" in by_code(calls.evaluate(coarse))
