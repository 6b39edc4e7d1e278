import random
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import as_shown, write_table


def dated_table(path):
    draw = random.Random(0)
    rows = [["day", "size", "guess", "shop", "sales"]]
    for number in range(200):
        day, guess = date(2024, 1, 1) + timedelta(draw.randrange(300)), draw.uniform(10, 20)
        rows.append([day, draw.uniform(1, 5), guess, "ab"[number % 2], draw.gauss(guess, 1)])
    return write_table(path, rows)


@pytest.mark.parametrize(
    ("method", "roles", "row"),
    [
        ("ols", {"Weight": "size"}, {"day": "2024-03-01", "size": 4, "guess": 12}),
        ("external", {"Your predictions": "guess", "Segments": "shop"}, {"guess": 12, "shop": "b"}),
    ],
)
def test_the_form_asks_for_all_that_a_model_needs(visitor, tmp_path, method, roles, row):
    visitor.open()
    visitor.choose(dated_table(tmp_path / "sales.csv"))
    visitor.field("Use shop").uncheck()
    visitor.unfold("More options")
    visitor.field("Method").select_option(method)
    for label, column in roles.items():
        visitor.field(label).select_option(column)
    visitor.train(f"sales-{method}", method)

    visitor.follow("Make a forecast")
    for name, value in row.items():
        visitor.field(name).fill(str(value))
    visitor.field("Chance above").fill("13")
    body = {"model": f"sales-{method}", "rows": [row], "thresholds": [13]}
    [answer] = visitor.site.api.post("predict", json=body).json()["predictions"]
    chance = answer.pop("p_above_13")
    assert visitor.forecast() == as_shown(answer)
    expect(visitor.panel("Forecast")).to_contain_text(f"Chance above 13: {chance:.1%}")


def test_the_line_is_drawn_to_scale(visitor):
    visitor.site.add_houses("drawn")
    visitor.page.emulate_media(reduced_motion="reduce")
    visitor.open("#predict/drawn")
    shown = visitor.forecast()
    band = visitor.page.locator(".mark.pi").bounding_box()

    def value_at(element, share):
        box = element.bounding_box()
        place = (box["x"] + share * box["width"] - band["x"]) / band["width"]
        return shown["pi_lower"] + place * (shown["pi_upper"] - shown["pi_lower"])

    ci, mean = visitor.page.locator(".mark.ci"), visitor.page.locator(".mark.mean")
    drawn = {"ci_lower": value_at(ci, 0), "ci_upper": value_at(ci, 1), "mean": value_at(mean, 0.5)}
    assert shown | drawn == as_shown(shown)
    tick = visitor.page.locator(".ticks span").first
    assert value_at(tick, 0.5) == pytest.approx(float(tick.inner_text().replace(",", "")), abs=500)


def test_rounding_keeps_the_digits_that_matter(visitor):
    cases = {
        "range(181234.6, 240001.2)": "181,235 to 240,001",
        "range(1000000.0121, 1000000.0384)": "1,000,000.0121 to 1,000,000.0384",
        "range(10.0011, 10.0034, 50)": "10.0011 to 10.0034",
        "range(-0.001, 25.26)": "0.0 to 25.3",
        "range(1.234e-12, 5.678e-12)": "1.23e-12 to 5.68e-12",
        "range(2e40, 3.5e40)": "2.00e+40 to 3.50e+40",
        "range(0, 7)": "0 to 7",
        "range(2.5, 2.5)": "2.50 to 2.50",
        "cell(2024)": "2024",
        "cell(1712345678901)": "1712345678901",
        "cell(0.1 + 0.2)": "0.3",
        "share(0.99996)": "over 99.9%",
        "percent(0.55)": "55%",
    }
    visitor.open()
    module = visitor.page.evaluate_handle("import('./assets/format.js')")
    assert {call: module.evaluate(f"format => format.{call}") for call in cases} == cases
