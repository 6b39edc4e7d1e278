"""Where work runs, and that the answer does not depend on it."""

import tempfile
import threading

import polars as pl
import pytest

from app.api import answers, dispatch
from app.api.bodies import MAX_IN_MEMORY, TINY
from tests.api.support import CSV, PARQUET, as_file, homes, one_row, problem, train, training

MANY = homes(60_000)


@pytest.fixture
def places(monkeypatch):
    """Where each prediction of this process ran. Those of other processes leave no entry."""
    seen, predict = [], answers.predict

    def noting(*arguments):
        seen.append("thread" if threading.current_thread().name.startswith("answer") else "loop")
        return predict(*arguments)

    monkeypatch.setattr(answers, "predict", noting)
    monkeypatch.setattr(dispatch, "LOOP_SECONDS", 1)
    return seen


@pytest.fixture
def spools(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return lambda: list(tmp_path.glob("giveortake-body-*"))


def test_a_model_is_loaded_in_a_thread_and_then_answers_on_the_loop(client, places):
    train(client, "api-cold")
    for _ in range(2):
        client.post("/predict", json=one_row("api-cold"))
    train(client, "api-cold")
    client.post("/predict", json=one_row("api-cold"))
    assert places == ["thread", "loop", "thread"]


def test_a_moved_alias_is_seen_by_the_very_next_prediction(client, places):
    for _ in range(2):
        train(client, "api-moved")
    for version in (1, 2) * 5:
        client.put("/models/api-moved/aliases/live", json={"version": version})
        assert client.post("/predict", json=one_row("api-moved@live")).json()["version"] == version
    assert places[2:] == ["loop"] * 8


def test_a_slow_model_stays_off_the_loop(client, places, monkeypatch):
    train(client, "api-slow")
    monkeypatch.setattr(dispatch, "thread_time", iter(range(0, 100, 2)).__next__)
    for _ in range(3):
        client.post("/predict", json=one_row("api-slow"))
    assert places == ["thread"] * 3


def test_small_bodies_that_mean_much_work_go_to_another_process(client, model, places):
    rows = homes(2000).to_dicts()
    long_lists = {"model": model, "rows": rows, "thresholds": list(range(100))}
    assert len(client.post("/predict", json=long_lists).json()["predictions"]) == 2000
    for packed in (as_file(homes(3), "xlsx"), as_file(pl.concat([homes(2)] * 30_000), "parquet")):
        assert len(packed) < TINY
        assert client.post(f"/predict?model={model}", files={"file": packed}).status_code == 200
    assert places == []


@pytest.mark.parametrize("rows", [1, 4000])
def test_a_small_parquet_file_is_answered_here(client, model, places, rows):
    content, headers = as_file(homes(rows), "parquet"), {"Content-Type": PARQUET}
    reply = client.post(f"/predict?model={model}", content=content, headers=headers)
    assert (len(reply.json()["predictions"]), len(places)) == (rows, 1)


@pytest.mark.parametrize("way", ["rows", "columns", "file", "form"])
def test_a_large_body_gets_the_answers_of_small_ones(client, model, places, spools, way):
    request = {
        "rows": lambda: {"json": {"rows": MANY.to_dicts()}},
        "columns": lambda: {"json": {"columns": MANY.to_dict(as_series=False)}},
        "file": lambda: {"content": as_file(MANY, "csv"), "headers": CSV},
        "form": lambda: {"files": {"file": as_file(MANY, "csv")}},
    }[way]()
    reply = client.post(f"/predict?model={model}", **request)
    assert int(reply.request.headers["Content-Length"]) > MAX_IN_MEMORY
    assert (places, spools(), reply.headers["Model-Version"]) == ([], [], "1")
    found = pl.DataFrame(reply.json()["predictions"])
    few = client.post("/predict", json={"model": model, "rows": MANY[::5000].to_dicts()}).json()
    assert len(found) == len(MANY)
    assert found[::5000].to_dicts() == [pytest.approx(row, rel=1e-9) for row in few["predictions"]]


def test_a_large_reply_is_whole_whatever_range_is_asked(client, model):
    headers = CSV | {"Accept": PARQUET, "Range": "bytes=0-9"}
    reply = client.post(f"/predict?model={model}", content=as_file(MANY, "csv"), headers=headers)
    assert reply.status_code == 200
    assert len(pl.read_parquet(reply.content)) == len(MANY)


def test_the_options_inside_a_large_training_body_are_read(client, spools):
    body = training("api-large", rows=MANY[:30_000].to_dicts())
    problem(client.post("/train", json=body | {"alpha": 0.1}), 422, "unknown_option")
    card = client.post("/train", json=body | {"level": 0.8}).json()
    assert (card["level"], card["rows"]["used"], spools()) == (0.8, 30_000, [])


def test_a_problem_in_another_process_keeps_its_facts(client, model, spools):
    content = as_file(MANY, "csv") + b"12O,Ames,1\n"
    found = problem(client.post(f"/predict?model={model}", content=content, headers=CSV), 422)
    assert (found["column"], found["row"], spools()) == ("area", len(MANY), [])
