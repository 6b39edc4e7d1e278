import io
import re

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.browser.visitor import HOUSES, HOUSES_KEY, NEW_HOUSES, SOLD_HOUSES, as_shown
from tests.docs.pages import blocks

on_both_sites = pytest.mark.parametrize("site", ["open_site", "locked_site"], indirect=True)


@on_both_sites
def test_from_a_file_to_forecasts_and_their_evaluation(visitor, tmp_path):
    visitor.open()
    train_two_versions(visitor)
    visitor.follow("Make a forecast")
    predict_one_row(visitor, tmp_path)
    predict_a_file(visitor)
    visitor.follow("Evaluate")
    evaluate_both_versions(visitor)


def train_two_versions(visitor):
    visitor.drop(HOUSES)
    columns = visitor.rows("Columns")
    assert [row[1].split()[0] for row in columns] == HOUSES.read_text().split()[0].split(",")
    assert columns[3][-1] == "8"  # missing ages
    expect(visitor.field("Column to predict")).to_have_value("price")
    visitor.train("journey", "quantile")

    visitor.follow("Train")
    expect(visitor.page.get_by_text("This model exists.")).to_be_visible()
    visitor.field("Use bedrooms").uncheck()
    visitor.train("journey", "ols", version=2)
    assert [row[0] for row in visitor.rows("Features")] == ["area", "age", "town"]
    card = visitor.site.api.get("models/journey").json()
    expect(visitor.panel("How well it did")).to_contain_text(
        f"{card['validation']['coverage']:.1%}"
    )
    expect(visitor.panel("What it promises")).to_contain_text(card["guarantee"]["pi"])


def predict_one_row(visitor, folder):
    visitor.field("area").fill("120")
    visitor.field("age").fill("10")
    visitor.field("town").select_option("Huxley")
    at_95 = visitor.forecast()
    visitor.page.get_by_role("slider").press("ArrowLeft")
    at_90 = visitor.forecast()
    assert at_95["pi_lower"] < at_90["pi_lower"] < at_90["pi_upper"] < at_95["pi_upper"]

    rows = [{"area": 120, "age": 10, "town": "Huxley"}]
    body = {"model": "journey", "level": 0.9, "rows": rows}
    reply = visitor.site.api.post("predict", json=body).json()
    assert at_90 == as_shown(reply["predictions"][0])
    assert visitor.run_curl(folder) == reply


def predict_a_file(visitor):
    visitor.choose(NEW_HOUSES)
    expected = visitor.site.post("predict", NEW_HOUSES, model="journey", level=0.9)["predictions"]
    assert [row[0] for row in visitor.rows("First predictions")] == [row["id"] for row in expected]
    downloaded = [(row["id"], float(row["pi_upper"])) for row in visitor.download_rows()]
    assert downloaded == [(row["id"], row["pi_upper"]) for row in expected]
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(visitor.download("Download Excel")))
    sheet = workbook.get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python()[1][0] == expected[0]["id"]


def evaluate_both_versions(visitor):
    visitor.page.get_by_label("journey@1").check()
    visitor.choose(SOLD_HOUSES)
    result = visitor.site.post("evaluate", SOLD_HOUSES, model="journey", against="journey@1")
    expect(visitor.panel("Verdict")).to_contain_text(f"{result['below']} fell below")
    shown = {row[0].split()[0]: row[2] for row in visitor.rows("Comparison")}
    assert shown == {
        f"journey@{each['version']}": f"{each['coverage']:.1%}"
        for each in (result, *result["against"])
    }
    misses = [int(row[0]) for row in visitor.rows("Worst misses")]
    assert misses == [miss["row"] for miss in result["worst"]]
    visitor.see_pictures()
    picture = visitor.download("Save as PNG", visitor.panel("Asked and achieved levels"))
    assert picture.startswith(b"\x89PNG")


def test_the_example_by_keyboard_alone_at_phone_width(visitor):
    page = visitor.page
    page.set_viewport_size({"width": 360, "height": 740})

    def activate(role, name):
        control = page.get_by_role(role, name=name, exact=True).first
        control.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for _ in range(60):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard.press("Enter")
        raise AssertionError(f"The Tab key never reaches '{name}'.")

    visitor.open()
    activate("button", "Use the example")
    activate("button", "Train")
    activate("link", "Make a forecast")
    shown = visitor.forecast()
    assert 0 < shown["pi_lower"] < shown["mean"] < shown["pi_upper"]
    activate("button", "Use the example")
    assert visitor.rows("First predictions")[0][0] == "D0751"
    activate("link", "Evaluate")
    visitor.arrive("Evaluate")
    activate("button", "Use the example")
    expect(visitor.panel("Verdict")).to_contain_text("Consistent.")
    visitor.see_pictures()
    activate("link", "Models")
    activate("button", "Promote")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Remove alias production")).to_be_visible()


@on_both_sites
def test_the_api_reference_renders(visitor):
    visitor.page.goto(f"{visitor.site.url}docs")
    visitor.page.get_by_text("/predict", exact=True).click()
    expect(visitor.page.get_by_role("button", name="Try it out")).to_be_visible()


def test_the_web_app_example_in_the_docs_works_from_another_origin(browser, open_site, locked_site):
    locked_site.add_houses("houses")
    locked_site.api.put("models/houses/aliases/production", json={"version": 1})
    [code] = blocks("docs/web-apps.md", "js")
    code = code.replace("https://forecasts.example.com/", locked_site.url)
    code = code.replace("THE_PREDICT_KEY", HOUSES_KEY)
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{open_site.url}health/live")  # any page of the allowed origin
        with page.expect_console_message(lambda message: message.type == "log") as logged:
            page.evaluate(f"async () => {{ {code} }}")
    assert re.fullmatch(r"About \d+; 90% of such houses sell for \d+ to \d+", logged.value.text)
