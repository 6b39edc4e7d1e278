"""What every method promises. A method that joins the table of methods is tested here."""

import numpy as np
import pytest

from app.schemas.methods import METHODS
from benchmarks.local import as_lists
from tests.calls import FIVE, Calls, refusal, rows_of
from tests.servers import in_process

NEEDED = {"external": {"prediction": "guess"}}
VARIANTS = {name: {"method": name} | NEEDED.get(name, {}) for name in METHODS} | {
    "ols-log": {"method": "ols", "transform": "log"},
    "forest": {"method": "bootstrap", "learner": "forest", "resamples": 40},
    "boosting": {"method": "bootstrap", "learner": "boosting", "resamples": 40},
    "plain-quantile": {"method": "quantile", "calibrate": False},
    "plain-gbm": {"method": "gbm", "calibrate": False},
}
QUESTION = {"levels": [0.5, 0.8], "quantiles": [0.05, 0.5, 0.95], "thresholds": [110, 130]}


def draw(seed, count):
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(0, 10, (2, count))
    town = rng.integers(3, size=count)
    mean = 100 + 3 * a + 4 * town
    table = {"a": a, "b": b, "town": np.array(["Ames", "Boone", "Colo"])[town]}
    return table | {"guess": mean + rng.normal(size=count), "y": mean + rng.normal(0, 3, count)}


TRAINING, FRESH, ODD = draw(0, 300), draw(1, 1000), draw(2, 12)
ODD["a"][:3] = np.nan, -500, 1e100
ODD["b"][3:5] = np.nan
ODD["town"] = np.array([*ODD["town"][:4], "Nowhere", None, *ODD["town"][6:]])


@pytest.fixture(scope="module", params=VARIANTS.values(), ids=VARIANTS)
def variant(request):
    options = request.param
    return options if "prediction" in options else options | {"exclude": ["guess"]}


@pytest.fixture(scope="module")
def trained(client, variant):
    calls = Calls(client)
    calls.train(TRAINING, **variant)
    return calls


def assert_same(answer, other, rel=1e-9):
    assert list(answer) == list(other)
    for name in answer:
        assert answer[name] == pytest.approx(other[name], rel=rel), name


def test_bounds_are_finite_ordered_and_nested(trained):
    answer = trained.predict(ODD, **QUESTION)
    assert all(np.isfinite(cells).all() for cells in answer.values())
    outward = ["pi_lower", "pi_lower_0.8", "pi_lower_0.5", "quantile_0.5"]
    outward += ["pi_upper_0.5", "pi_upper_0.8", "pi_upper"]
    for names in outward, ["ci_lower", "mean", "ci_upper"], ["p_above_130", "p_above_110"]:
        assert (np.diff([answer[name] for name in names], axis=0) >= 0).all()
    assert np.array_equal(answer["quantile_0.05"], answer["pi_lower"])
    assert np.array_equal(answer["quantile_0.95"], answer["pi_upper"])


def test_intervals_and_chances_match_fresh_outcomes(trained, variant):
    answer = trained.predict(FRESH, thresholds=[120])
    least = 0.75 if variant.get("calibrate") is False else 0.85
    assert least < answer.holds(FRESH["y"]).mean() < 0.96
    assert answer["p_above_120"].mean() == pytest.approx((FRESH["y"] > 120).mean(), abs=0.04)


def test_a_chance_is_the_inverse_of_a_quantile(trained):
    row = rows_of(FRESH, [0])
    bound = float(trained.predict(row, quantiles=[0.8])["quantile_0.8"][0])
    *_, chance = trained.predict(row, thresholds=[bound]).values()
    assert chance[0] == pytest.approx(0.2, abs=0.04)


def test_a_row_is_answered_alike_alone_and_in_any_order(trained):
    whole = trained.predict(ODD, **QUESTION)
    backwards = dict(reversed(rows_of(ODD, slice(None, None, -1)).items()))
    assert_same(trained.predict(backwards, **QUESTION), rows_of(whole, slice(None, None, -1)))
    for row in range(8):
        assert_same(trained.predict(rows_of(ODD, [row]), **QUESTION), rows_of(whole, [row]))
    many = np.arange(2500) % 12
    assert_same(trained.predict(rows_of(ODD, many), **QUESTION), rows_of(whole, many))


def test_rows_and_columns_give_the_same_answer(client, trained):
    columns = as_lists(ODD)
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    reply = client.post("/predict", json={"model": trained.name, "rows": rows}).json()
    as_rows = {name: [row[name] for row in reply["predictions"]] for name in FIVE}
    assert_same(trained.predict(ODD), as_rows)


@pytest.fixture(scope="module")
def restarted(shared_models):
    with in_process(shared_models) as client:
        yield Calls(client)


def test_a_restart_changes_nothing(restarted, trained):
    again = restarted.predict(ODD, model=trained.name, **QUESTION)
    assert_same(again, trained.predict(ODD, **QUESTION))


def test_a_fit_is_repeatable(calls, trained, variant):
    calls.train(TRAINING, **variant)
    assert_same(calls.predict(ODD, **QUESTION), trained.predict(ODD, **QUESTION))


def test_results_follow_a_change_of_units(calls, trained, variant):
    def converted(table):
        scaled = {name: table[name] * 1000 for name in ("guess", "y")}
        return table | scaled | {"a": table["a"] * 1e-3 + 7, "b": table["b"] * 1e6}

    calls.train(converted(TRAINING), **variant)
    answer, usual = calls.predict(converted(FRESH)), trained.predict(FRESH)
    for name in FIVE:
        assert np.abs(answer[name] / 1000 - usual[name]).mean() < 0.02 * usual.width.mean()


def test_no_output_passes_a_floor_or_ceiling(calls, variant):
    capped = TRAINING | {"y": TRAINING["y"].clip(105, 130)}
    calls.train(capped, floor=105, ceiling=130, **variant)
    answer = calls.predict(ODD, quantiles=[0.1], thresholds=[104, 130])
    for name in [*FIVE, "quantile_0.1"]:
        assert answer[name].min() >= 105 and answer[name].max() <= 130
    assert set(answer["p_above_104"]) == {1} and set(answer["p_above_130"]) == {0}


def test_a_constant_target_is_predicted_as_it_is(calls, variant):
    constant = rows_of(TRAINING, slice(60)) | {"y": np.full(60, 7.5), "guess": np.full(60, 7.0)}
    calls.train(constant, **variant)
    answer = calls.predict(rows_of(constant, slice(5)))
    for name in FIVE:
        assert answer[name] == pytest.approx(7.5, rel=1e-6)
    assert calls.evaluate(constant)["r2"] is None


def test_a_level_past_the_cards_maximum_is_refused(client, trained):
    most = client.get(f"/models/{trained.name}").json()["max_level"]
    assert trained.predict(ODD, level=most or 0.999999).width.min() >= 0
    if most:
        problem = refusal(trained.predict, ODD, level=0.9999)
        assert (problem["code"], problem["rows_needed"]) == ("level_too_high", 19999)


def test_an_empty_table_gets_an_empty_result(client, trained):
    reply = client.post("/predict", json={"model": trained.name, "rows": []})
    assert reply.json()["predictions"] == []
