import csv
import io
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from app.schemas.options import ReadOptions
from app.tables import Column, read_table

PREDICT = "predict new_houses.csv --model houses"
EVALUATE = "evaluate sold_houses.csv --model houses"


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def raise_prices(by):
    pl.read_csv("sold_houses.csv").with_columns(pl.col("price") + by).write_csv("sold_houses.csv")


def test_predictions_go_to_standard_output_and_warnings_to_standard_error(run, houses):
    table = b"id,area,bedrooms,age,town\nA,100,3,10,Ames\nB,100,3,10,Paris\n"
    ran = run("predict - --model houses --quantiles 0.5", stdin=table)
    known, new = rows(ran.out)
    assert (known["id"], known["warnings"], new["warnings"]) == ("A", "", "unseen_category")
    slope = {entry["name"]: entry["estimate"] for entry in houses["coefficients"]}
    mean = slope["intercept"] + 100 * slope["area"] + 3 * slope["bedrooms"] + 10 * slope["age"]
    assert float(known["mean"]) == pytest.approx(mean) == float(known["quantile_0.5"])
    assert ran.status == 0
    assert ran.err.endswith("from 0: 1. [unseen_category]\n")


@pytest.mark.parametrize(
    ("extension", "start"),
    [
        ("CSV", b"id,"),
        ("tsv", b"id\t"),
        ("json", b"[{"),
        ("jsonl", b"{"),
        ("parquet", b"PAR1"),
        ("xlsx", b"PK"),
    ],
)
def test_the_extension_chooses_the_format(run, houses, extension, start):
    assert run(f"{PREDICT} --output out.{extension}") == (0, "", "")
    content = Path(f"out.{extension}").read_bytes()
    assert content.startswith(start)
    means = read_table(content, None, ReadOptions()).values([Column("mean", "number")])[:, 0]
    np.testing.assert_allclose(means, [float(row["mean"]) for row in rows(run(PREDICT).out)])


def test_check_fails_on_drift_and_passes_after_recalibrating(run, houses):
    passed = run(f"{EVALUATE} --check")
    assert (passed.status, passed.err) == (0, "")
    assert "Verdict: consistent" in passed.out
    raise_prices(50_000)
    assert run(EVALUATE).status == 0
    failed = run(f"{EVALUATE} --check")
    assert (failed.status, failed.err) == (3, "Check failed: the verdict is too_narrow.\n")
    assert run("recalibrate sold_houses.csv --model houses").out.startswith("houses@2:")
    assert run(f"{EVALUATE} --check").status == 0


def test_a_picture_is_saved_beside_the_report(run, houses):
    assert run(f"{EVALUATE} --plot bands --feature age -o a.svg --json").json["rows"] == 300
    assert "price by age" in Path("a.svg").read_text()
    assert "needs a file" in run(f"{EVALUATE} --plot bands").err


@pytest.mark.parametrize("place", ["local", "remote"])
def test_the_life_of_a_model(run, request, monkeypatch, place):
    if place == "remote":
        request.getfixturevalue("remote")
    monkeypatch.setattr("app.cli.models.PAGE", 2)
    for _ in range(3):
        card = run("train houses.csv --model life --target price --method ols --json").json
    assert run("models life --json").json == card
    assert "life@3" in run("models").out
    assert run("models alias life live 2").out == "life@live is now life@2.\n"
    assert run("models show life@live").out.startswith("life@2, also live:")
    assert "live" in run("models delete life@2").error
    assert "[ambiguous_delete]" in run("models delete life").error
    listed = run("models versions life --json").json["versions"]
    assert [entry["version"] for entry in listed] == [1, 2, 3]
    assert run("models unalias life live").status == run("models delete life@2").status == 0
    assert "life@2" not in run("models versions life").out
    assert run("models delete life --all").status == 0
    assert "life" not in [entry["model"] for entry in run("models --json").json["models"]]


def test_a_url_before_the_subcommand_is_not_dropped(run, houses):
    assert run("models --url http://127.0.0.1:1 delete houses@1").status == 2
    assert run("models houses --json").json == houses


def test_copy_keeps_cards_and_predictions(run, houses, monkeypatch):
    predictions = run(PREDICT)
    assert run("copy --to backup").status == 0
    monkeypatch.setenv("GIVEORTAKE_MODELS_DIR", "restored")
    assert run("copy --from backup").status == 0
    assert run("models houses --json").json == houses
    assert run(PREDICT) == predictions


def test_users_text_stays_text(run, monkeypatch):
    name, title = "[bold]x[/bold] :smile:", "\x1b]0;title\x07\x9b"
    noise = np.random.default_rng(0).normal(size=60)
    labels = ["[/red]", title] * 30
    pl.DataFrame({"id": ["=1+1", title] * 30, name: labels, "y": noise}).write_csv("odd.csv")
    card = run("train odd.csv --model odd --target y --method ols --id id")
    shown = [card, run("inspect odd.csv"), run("evaluate odd.csv --model odd --by", name)]
    for ran in shown:
        assert all(text in ran.out for text in (name, "[/red]", r"\x1b]0;title\x07\x9b"))
    assert [row["id"] for row in rows(run("predict odd.csv --model odd").out)[:2]] == [
        "'=1+1",
        title,
    ]
    shown += [run("models odd --json"), run("train odd.csv --model odd --target", title)]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown += [run("predict odd.csv --model odd")]
    for ran in shown:
        assert "title" in ran.out + ran.err
        assert not set("\x1b\x07\x9b") & set(ran.out + ran.err)
