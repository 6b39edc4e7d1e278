"""Errors and warnings appear beside their cause, with a way out."""

import random

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import ADMIN_KEY, HOUSES, HOUSES_KEY, write_table
from tests.tables.forms import workbook


@pytest.mark.parametrize(
    ("cell", "remedy", "read_as"),
    [
        ("1,20{}", "Decimal comma: 1.234,5", "1.201"),
        ("1,20{}", "Decimal dot: 1,234.5", "1201"),
        ("0{}/04/2020", "Day first: 03/04 is 3 April", "2020-04-01"),
        ("0{}/04/2020", "Month first: 03/04 is 4 March", "2020-01-04"),
    ],
)
def test_one_click_settles_an_ambiguous_file(visitor, tmp_path, cell, remedy, read_as):
    rows = [["x", "y"], *([cell.format(1 + row % 9), row * row % 11] for row in range(30))]
    visitor.open()
    with visitor.refused(422):
        visitor.choose(write_table(tmp_path / "table.tsv", rows, "\t"))
    visitor.press(remedy)
    assert visitor.rows("Columns")[0][2].split()[0] == read_as


def test_a_workbook_offers_its_sheets(visitor, tmp_path):
    sheets = {name: [[name, "y"], [1, 2], [3, 5], [4, 9]] for name in ("North", "South")}
    (file := tmp_path / "book.xlsx").write_bytes(workbook(**sheets))
    visitor.open()
    with visitor.refused(422):
        visitor.choose(file)
    visitor.press("Use “South”")
    expect(visitor.field("Use South")).to_be_visible()

    visitor.choose(HOUSES)  # the choice was for that file alone
    expect(visitor.field("Use area")).to_be_visible()
    expect(visitor.field("Sheet")).to_have_value("")


@pytest.mark.parametrize(
    ("model", "remedy", "feature"),
    [
        ("stray-missing", "Treat “12O” as missing", ["x", "Number", "0 to 4", "1"]),
        ("stray-label", "Read “x” as labels", ["x", "Label", "0\n1\n12O\n2\n3\n4", "0"]),
    ],
)
def test_a_stray_cell_is_settled_for_training_too(visitor, tmp_path, model, remedy, feature):
    rows = [["x", "y"], *([row % 5, row * row % 61] for row in range(60)), ["12O", 3]]
    visitor.open()
    with visitor.refused(422):
        visitor.choose(write_table(tmp_path / "table.csv", rows))
    visitor.press(remedy)
    visitor.train(model)
    assert visitor.rows("Features") == [feature]


def test_a_bad_option_is_named_beside_its_field(visitor):
    visitor.open()
    visitor.choose(HOUSES)
    visitor.field("Model name").fill("My Houses")
    with visitor.refused(422):
        visitor.press("Train")
    expect(visitor.beside("Model name")).to_contain_text("a-z")


def test_a_failed_job_says_why(visitor):
    visitor.open()
    visitor.choose(HOUSES)
    visitor.unfold("More options")
    visitor.field("Highest possible outcome").fill("1000")
    visitor.press("Train")
    expect(visitor.page.get_by_role("alert")).to_contain_text("ceiling")


def test_a_bad_value_takes_the_last_forecast_away(visitor):
    visitor.site.add_houses("typo")
    visitor.open("#predict/typo")
    typical = visitor.forecast()
    with visitor.refused(422):
        visitor.field("area").fill("12O")
    expect(visitor.beside("area")).to_contain_text("12O")
    expect(visitor.page.get_by_text("Prediction interval")).to_be_hidden()

    visitor.field("area").fill("")
    assert visitor.forecast()["pi_upper"] > typical["pi_upper"]
    expect(visitor.beside("area")).to_contain_class("warning")


def test_a_cancelled_training_saves_nothing(visitor, tmp_path):
    draw = random.Random(0)
    rows = [list("abcdefgy"), *([draw.random() for _ in range(8)] for _ in range(20_000))]
    visitor.open()
    visitor.choose(write_table(tmp_path / "long.csv", rows))
    visitor.press("Train")
    expect(visitor.page.get_by_text("Training…")).to_be_visible()
    expect(visitor.page.get_by_role("progressbar")).not_to_have_js_property("value", 0)
    visitor.press("Cancel")
    expect(visitor.page.get_by_text("Cancelled.")).to_be_visible()
    expect(visitor.field("Model name")).to_be_enabled()
    assert visitor.site.api.get("models/long").status_code == 404


@pytest.mark.parametrize("site", ["locked_site"], indirect=True)
@pytest.mark.parametrize(("key", "status"), [("wrong", 401), (HOUSES_KEY, 403)])
def test_a_refused_key_is_asked_for_again(visitor, key, status):
    visitor.page.goto(f"{visitor.site.url}#models")
    with visitor.refused(status):
        visitor.give_key(key)
    expect(visitor.page.locator("dialog .error")).to_contain_text("key")
    visitor.give_key(ADMIN_KEY)
    visitor.arrive("Models")
    visitor.page.reload()
    visitor.arrive("Models")
    visitor.press("Forget key")
    expect(visitor.field("Key")).to_be_visible()
