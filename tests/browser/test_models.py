import csv

from playwright.sync_api import expect

from tests.browser.visitor import HOUSES, SOLD_HOUSES, write_table


def test_promote_and_delete(visitor):
    page, api = visitor.page, visitor.site.api
    visitor.site.add_houses("managed")
    visitor.site.add_houses("managed")
    first = page.get_by_role("listitem").filter(has_text="Version 1")

    def answer(name):
        page.get_by_role("dialog").get_by_role("button", name=name).click()

    visitor.open("#models/managed")
    first.get_by_role("button", name="Promote").click()
    answer("Set alias")
    expect(first).to_contain_text("production")
    assert api.get("models/managed@production").json()["version"] == 1

    first.get_by_role("button", name="Delete").click()
    with visitor.refused(409):
        answer("Delete")
    expect(page.get_by_role("alert")).to_contain_text("production")

    visitor.press("Remove alias production")
    answer("Delete")
    expect(first).not_to_contain_text("production")
    visitor.press("Delete model")
    answer("Cancel")
    first.get_by_role("button", name="Delete").click()
    answer("Delete")
    expect(first).to_have_count(0)
    assert api.get("models/managed@1").status_code == 404
    assert api.get("models/managed@2").status_code == 200

    visitor.press("Delete model")
    answer("Delete")
    expect(page.get_by_text("managed", exact=True)).to_have_count(0)
    assert api.get("models/managed").status_code == 404


def test_the_suggested_name_is_never_one_in_use(visitor):
    visitor.site.add_houses("houses")
    visitor.open()
    visitor.choose(HOUSES)
    expect(visitor.field("Model name")).to_have_value("houses-2")


def test_a_model_that_has_drifted_can_be_recalibrated(visitor, tmp_path):
    names, *rows = csv.reader(SOLD_HOUSES.read_text().splitlines())
    dearer = [[*row[:-1], int(row[-1]) + 50_000] for row in rows]
    visitor.site.add_houses("drifted")
    visitor.open("#evaluate/drifted")
    visitor.choose(write_table(tmp_path / "dearer.csv", [names, *dearer]))
    expect(visitor.panel("Verdict")).to_contain_text("Too narrow.")
    visitor.press("Recalibrate on these rows")
    visitor.press("Recalibrate")
    visitor.arrive("drifted, version 2")
    assert 45_000 < visitor.site.api.get("models/drifted").json()["bias"] < 55_000
