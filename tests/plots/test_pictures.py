import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from scipy import stats

from app.errors import Invalid
from app.plots.calibration import sampling_band
from app.registry import open_registry
from app.schemas.options import EvaluateOptions, PredictOptions, ReadOptions, TrainOptions
from app.service.evaluate import evaluate, score_models
from app.service.pictures import picture
from app.service.predict import predict
from app.service.sweep import sweep
from app.service.train import train
from app.settings import Settings
from app.tables import table_from_json

PLOTS = ["bands", "sorted", "calibration"]
SVG = "{http://www.w3.org/2000/svg}"


def table(columns):
    lists = {name: np.asarray(cells).tolist() for name, cells in columns.items()}
    return table_from_json(ReadOptions(), columns=lists)


def shops(rows, seed):
    random = np.random.default_rng(seed)
    size, town = random.uniform(0, 10, rows), random.choice(["a", "b", "b"], rows)
    noise = random.normal(0, np.where(town == "a", 5, 1))
    return {"noise": random.normal(size=rows), "size": size, "town": town, "y": 3 * size + noise}


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with closing(open_registry(Settings(models_dir=tmp_path_factory.mktemp("models")))) as opened:
        fit(opened, "single", shops(400, 0), features=["size"])
        fit(opened, "several", shops(400, 0), by="town")
        yield opened


def fit(registry, model, columns, target="y", **options):
    chosen = TrainOptions(model=model, target=target, method="ols", level=0.9, **options)
    registry.publish(model, *train(table(columns), chosen))


def draw(registry, model, columns, format="svg", **options):
    return picture(registry, table(columns), EvaluateOptions(model=model, **options), format)


def words(svg):
    return " ".join(text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text"))


def swept(registry, model, columns, feature):
    scored = score_models(registry, table(columns), EvaluateOptions(model=model))[0]
    return sweep(scored, table(columns), feature)


@pytest.mark.parametrize(("feature", "other"), [("size", "town"), ("town", "size")])
def test_bands_are_the_predictions_for_a_typical_row(registry, feature, other):
    along = swept(registry, "several", shops(50, 1), feature)
    typical = {entry["name"]: entry["typical"] for entry in registry.card("several")["features"]}
    rows = {name: [value] * len(along.grid) for name, value in typical.items()}
    rows[feature] = along.labels or along.grid
    expected = predict(
        registry.load("several"), table(rows), PredictOptions(model="several")
    ).columns
    np.testing.assert_allclose(along.answers, list(expected.values()), rtol=1e-12)
    assert set(along.held) == {"noise", other}


def test_one_feature_shows_the_coverage_and_the_misses(registry):
    rows = shops(200, 1)
    report = evaluate(registry, table(rows), EvaluateOptions(model="single"))
    misses = report["below"] + report["above"]
    svg = draw(registry, "single", rows, plot="bands")
    assert f"holds {200 - misses} of 200 outcomes" in words(svg)
    marks = [use.get("style") for use in ElementTree.fromstring(svg).iter(f"{SVG}use")]
    assert sum("#d55e00" in style for style in marks) == misses + 1  # one is in the legend


def test_several_features_do_not_suggest_that_rows_fall_inside(registry):
    text = words(draw(registry, "several", shops(200, 1), plot="bands"))
    assert "y by size" in text, "the default feature is the one that matters"
    assert "town = b" in text
    assert "need not fall inside" in text
    assert "Outcome outside" not in text


@pytest.mark.parametrize("plot", ["sorted", "calibration"])
def test_every_compared_model_is_named(registry, plot):
    text = words(draw(registry, "single", shops(40, 1), plot=plot, against=["several"]))
    assert "single@1 (ols)" in text
    assert "several@1 (ols)" in text


def test_training_rows_are_pointed_out(registry):
    assert "flatters" in words(draw(registry, "single", shops(400, 0), plot="sorted"))


@pytest.mark.parametrize("plot", PLOTS)
def test_one_row_makes_a_png(registry, plot):
    pixels = imread(io.BytesIO(draw(registry, "single", shops(1, 1), "png", plot=plot)))
    assert pixels.shape[1] > 1000
    assert pixels.std() > 0.02


@pytest.mark.parametrize("plot", ["bands", "sorted"])
def test_a_large_table_makes_a_small_picture(registry, plot):
    svg = draw(registry, "single", shops(100_000, 1), plot=plot)
    assert "of 100,000 rows are drawn" in words(svg)
    assert len(svg) < 600_000


def test_names_are_drawn_as_typed(registry):
    target, feature = r"$a$ & $\b^$ 价格", '_<script>"x"</script>'
    labels = ["=1+1", "$5 or $6", "मूल्य", "bell\a"]
    rows = {feature: labels * 20, target: np.random.default_rng(0).normal(size=80)}
    fit(registry, "odd", rows, target)
    text = words(draw(registry, "odd", rows, plot="bands"))
    for name in (target, feature, *labels[:3], r"bell\x07"):
        assert name in text
    assert draw(registry, "odd", rows, "png", plot="bands").startswith(b"\x89PNG")


def test_dates_are_shown_as_dates(registry):
    days = np.arange("2024-01-01", "2024-05-01", dtype="datetime64[D]")
    rows = {"day": days.astype(str), "y": np.random.default_rng(0).normal(size=len(days))}
    fit(registry, "daily", rows)
    assert {"Feb", "Mar"} <= set(words(draw(registry, "daily", rows)).split())


def test_only_the_commonest_labels_get_a_place(registry):
    labels = [f"l{k:02}" for k in range(30) for _ in range(12 + k)]
    rows = {"label": labels, "y": np.random.default_rng(0).normal(size=len(labels))}
    fit(registry, "labelled", rows)
    along = swept(registry, "labelled", {"label": [*labels, "new"], "y": [*rows["y"], 0]}, None)
    assert along.labels == [f"l{k}" for k in range(10, 30)]
    placed = [along.labels[int(x)] if x >= 0 else None for x in along.x]
    assert placed == [label if label >= "l10" else None for label in labels] + [None]


def test_a_feature_that_is_always_missing_still_gets_bands(registry):
    along = swept(registry, "single", {"size": [None, None], "y": [1, 2]}, "size")
    assert along.grid[[0, -1]] == pytest.approx([0, 10], abs=0.1)


def test_an_unknown_feature_lists_the_real_ones(registry):
    with pytest.raises(Invalid, match="Choose from: noise, size, town"):
        draw(registry, "several", shops(5, 1), feature="sise")


def test_threads_draw_the_same_bytes(registry):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: draw(registry, "single", shops(9, 1)), range(3)))) == 1


@pytest.mark.parametrize("rows", [1, 45, 100_000])
def test_the_sampling_band_is_the_binomial_one(rows):
    levels = np.array([0.5, 0.9, 0.99])
    expected = stats.binom.ppf([[0.025], [0.975]], rows, levels)
    np.testing.assert_allclose(sampling_band(levels, rows) * rows, expected, atol=0.5)
