"""A user's names and labels stay text wherever the page takes them."""

import random
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.browser.visitor import as_shown, write_table

TARGET = "<script>alert(1)</script> $y$"
NUMBER = "<img src=x onerror=alert(2)>"
LABEL = 'it\'s "$(touch a)" `touch b` \\'
FORMULA = "=1+1"
INHERITED = "__proto__"
LABELS = ["'; touch c; echo '", "<b>bold</b> &amp;", '=HYPERLINK("x")', "@d !! %s 価格"]


def awkward_table(path):
    draw = random.Random(0)
    rows = [[FORMULA, NUMBER, LABEL, INHERITED, TARGET]]
    for row in range(120):
        x, z, label = draw.uniform(0, 10), draw.uniform(0, 10), draw.randrange(len(LABELS))
        rows.append([f"=A{row}", x, LABELS[label], z, 3 * x + z + 20 * label + draw.gauss(0, 1)])
    return write_table(path, rows)


def test_markup_quotes_and_formulas_stay_text(visitor, tmp_path):
    table = awkward_table(tmp_path / "<i>awkward.csv")
    (shell_folder := tmp_path / "shell").mkdir()
    main = visitor.page.locator("main")

    def see(*texts):
        for text in texts:
            expect(main).to_contain_text(text)
        expect(main.locator("script, b, i, img:not(.picture img)")).to_have_count(0)

    visitor.open()
    visitor.choose(table)
    see(table.name, TARGET, NUMBER, LABEL, FORMULA, INHERITED, "=A0")
    visitor.train("awkward")
    see(TARGET, NUMBER, LABEL, *LABELS)

    visitor.follow("Make a forecast")
    visitor.field(NUMBER).fill("99")
    visitor.field(INHERITED).fill("5")
    visitor.field(LABEL).select_option(LABELS[0])
    expect(visitor.beside(NUMBER)).to_contain_text(NUMBER)
    rows = [{NUMBER: 99, LABEL: LABELS[0], INHERITED: 5}]
    reply = visitor.site.api.post("predict", json={"model": "awkward", "rows": rows}).json()
    assert visitor.forecast() == as_shown(reply["predictions"][0])
    assert visitor.run_curl(shell_folder) == reply
    assert list(shell_folder.iterdir()) == []

    visitor.choose(table)
    see(TARGET, FORMULA, "=A0")
    name, cell = next(iter(visitor.download_rows()[0].items()))
    assert (name, cell) == (f"'{FORMULA}", "'=A0")

    visitor.follow("Evaluate")
    visitor.field("Slice by").select_option(LABEL)
    visitor.choose(table)
    visitor.see_pictures()
    see(*LABELS)
    visitor.field("Along").select_option(NUMBER)
    picture = visitor.download("Save as SVG", visitor.panel("Intervals along one column"))
    assert {NUMBER, TARGET} <= set(ElementTree.fromstring(picture).itertext())

    visitor.follow("Models")
    see(f"awkward predicts {TARGET}")
