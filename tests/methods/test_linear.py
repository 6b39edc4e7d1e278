"""Inputs on which linear fits are known to go wrong."""

import numpy as np
import pytest

from app.methods.base import Sample
from app.methods.least_squares import Regression
from app.methods.refits import refit_resamples
from tests.calls import by_code, line, refusal

LINEAR = ["ols", "bootstrap", "quantile"]


def test_crossing_quantile_lines_are_put_in_order(calls, rng):
    x = rng.uniform(0, 10, 500)
    calls.train({"x": x, "y": (10 - x) * rng.normal(size=500)}, method="quantile", calibrate=False)
    answer = calls.predict({"x": [15]})
    assert answer["pi_lower"] < -4 and answer["pi_upper"] > 4
    assert answer.warnings["outside_training_range"]["rows"] == [0]


def test_quantile_lines_are_not_shrunk(calls, rng):
    x = rng.random(300)
    card = calls.train({"x": x, "y": 5 * x + rng.normal(0, 0.1, 300)}, method="quantile")
    slopes = [c for c in card["coefficients"] if c["name"] == "x"]
    assert [c["estimate"] for c in slopes] == pytest.approx([5] * 3, abs=0.15)
    # The asymptotic error of a median's slope: 1.2533 sigma / (sd(x) sqrt(n)).
    assert slopes[1]["std_error"] == pytest.approx(1.2533 * 0.1 / np.sqrt(300 / 12), rel=0.3)


@pytest.mark.parametrize("method", LINEAR)
def test_epoch_milliseconds_keep_their_slope(calls, rng, method):
    rows = line(rng, 200)
    calls.train(rows | {"x": 1.7e12 + 1000 * rows["x"]}, method=method)
    answer = calls.predict({"x": [1.7e12 + 2000] * 2 + [1.7e12 + 8000]})
    assert answer["mean"] == pytest.approx([20, 20, 80], abs=1)


@pytest.mark.parametrize("method", LINEAR)
def test_a_line_is_followed_until_it_overflows_and_then_claims_nothing(calls, rng, method):
    rows = line(rng, 200)
    calls.train(rows | {"x": rows["x"] * 1e-80}, method=method)
    answer = calls.predict({"x": [1.0, 1e100]}, thresholds=[0])
    assert answer["mean"][0] == pytest.approx(1e81, rel=0.05)
    assert answer["pi_lower"][1] == answer["ci_lower"][1] == -1e150
    assert answer["pi_upper"][1] == answer["ci_upper"][1] == 1e150
    assert answer["p_above_0"][1] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("method", LINEAR)
def test_redundant_columns_are_named_and_not_needed(calls, rng, method):
    rows, up = line(rng, 100), rng.integers(2, size=100)
    more = {"twice": 2 * rows["x"], "moved": rows["x"] + 1e9, "one": np.ones(100)}
    card = calls.train(rows | more | {"up": up, "down": 1 - up}, method=method)
    assert {c["name"]: c["reason"] for c in card["ignored"]} == {
        "one": "constant",
        **dict.fromkeys(["twice", "moved", "down"], "redundant"),
    }
    assert card.get("df", 97) == 97
    assert calls.predict({"x": [5], "up": [0]})["mean"] == pytest.approx(50, abs=1.5)


@pytest.mark.parametrize("method", ["ols", "bootstrap", "auto"])
def test_too_few_rows_are_refused_with_the_rows_needed(calls, method):
    problem = refusal(calls.train, {"a": [1, 2, 4], "b": [5, 3, 9], "y": [1, 0, 2]}, method=method)
    assert (problem["code"], problem["rows_needed"]) == ("too_few_rows", 4)


def test_copies_of_too_few_rows_are_still_too_few(calls, rng):
    wide = {name: np.tile(rng.normal(size=25), 2) for name in ["y", *map(str, range(30))]}
    assert refusal(calls.train, wide, method="ols")["rows_needed"] == 32


def test_a_log_fit_gives_the_mean_and_the_median(calls, rng):
    x = rng.normal(size=4000)
    rows = {"x": x, "y": np.exp(x + rng.normal(size=4000))}
    calls.train(rows, method="ols", transform="log")
    answer = calls.predict({"x": [0]}, quantiles=[0.5])
    assert answer["mean"] == pytest.approx(np.exp(0.5), rel=0.05)
    assert answer["quantile_0.5"] == pytest.approx(1, rel=0.05)
    # The log of the mean has variance 1/n from the centre and 1/2n from the estimated variance.
    assert answer.ci_width / answer["mean"] == pytest.approx(3.29 * np.sqrt(1.5 / 4000), rel=0.05)
    rows["y"][7] = 0
    assert refusal(calls.train, rows, method="ols", transform="log")["row"] == 7


def test_labels_and_gaps_become_named_terms(calls, rng):
    rows, town = line(rng, 200, noise=0.01), rng.choice(["Colo", "Ames", "Boone"], 200)
    rows["y"] += 5 * (town == "Boone")
    rows["z"] = np.where(np.arange(200) < 40, np.nan, rng.random(200))
    rows["y"][:40] += 3
    card = calls.train({"town": town} | rows, method="ols")
    expected = {
        "intercept": 0,
        "town[Boone]": 5,
        "town[Colo]": 0,
        "x": 10,
        "z": 0,
        "z[(missing)]": 3,
    }
    assert [c["name"] for c in card["coefficients"]] == list(expected)
    estimates = [c["estimate"] for c in card["coefficients"]]
    assert estimates == pytest.approx(list(expected.values()), abs=0.02)
    answer = calls.predict({"town": ["Ames"], "x": [1], "z": [None]})
    assert answer["mean"] == pytest.approx(13, abs=0.02) and not answer.warnings


def test_bootstrap_coverage_does_not_depend_on_the_seed(calls, rng):
    rows, fresh = line(rng, 3000), line(rng, 3000)
    coverages = []
    for seed in range(6):
        calls.train(rows, method="bootstrap", resamples=100, seed=seed)
        coverages.append(calls.evaluate(fresh)["coverage"])
    assert np.ptp(coverages) < 0.02
    assert np.mean(coverages) == pytest.approx(0.9, abs=0.02)


def test_a_label_missed_by_some_resample_gets_the_closed_form(calls, rng):
    rows = line(rng, 300) | {"kind": ["rare"] * 2 + ["a", "b"] * 149}
    new = {"x": [5], "kind": ["rare"]}
    calls.train(rows, method="ols")
    exact = calls.predict(new)
    calls.train(rows, method="bootstrap")
    answer = calls.predict(new)
    assert answer.ci_width == pytest.approx(exact.ci_width, rel=0.01)
    assert answer.width == pytest.approx(exact.width, rel=0.01)


def test_a_refit_equals_weighted_least_squares_on_its_resample(rng):
    number, label = rng.normal(size=300), rng.integers(6, size=300)
    y, weight, gap = rng.normal(size=300), rng.uniform(0.2, 5, 300), rng.random(300) < 0.2
    x = np.column_stack([np.where(gap, np.nan, number), label])
    labels = [[], list("abcdef")]
    fit = Regression(Sample(x, y, weight, ["n", "l"], labels, np.arange(300), None, [], False, 0))
    change = refit_resamples(fit, 1, np.random.default_rng(3)).changes[:, 0]

    filled = np.where(gap, np.median(number[~gap]), number)
    terms = [np.ones(300), filled, gap, *(label == code for code in range(1, 6))]
    rows = np.random.default_rng(3).integers(300, size=300)
    drawn = (np.column_stack([*terms, y]) * np.sqrt(weight)[:, None])[rows]
    expected = np.linalg.lstsq(drawn[:, :-1], drawn[:, -1])[0]
    assert fit.design.in_users_units(fit.coefficients + change) == pytest.approx(expected)


def test_too_many_labels_for_a_linear_model(calls, rng):
    rows = line(rng, 6300) | {"code": [f"c{k % 2100}" for k in range(6300)]}
    assert (
        refusal(calls.train, rows, method="ols", categorical=["code"])["code"] == "too_many_terms"
    )


@pytest.mark.parametrize("method", ["quantile", "ols", "bootstrap"])
def test_a_fold_that_fits_exactly_does_not_blow_up_the_bounds(calls, rng, method):
    rows = {"x": rng.random(30), "zone": ["a"] * 30, "y": [5.0] + [0.0] * 29}
    calls.train(rows, method=method, by="zone")
    assert calls.predict({"x": [0.5], "zone": ["a"]})["pi_upper"][0] < 100


def test_a_clean_table_gets_no_warning(calls, rng):
    assert not by_code(calls.train(line(rng, 500, noise=5), method="ols"))
