"""Health, metrics, request ids and log lines."""

import json
import logging

import pytest

from app.api.logs import JSONFormatter, RequestLog
from app.api.visit import Visit
from app.errors import Unavailable
from tests.api.support import one_row, samples


def test_metrics_count_requests_rows_warnings_and_errors(client, model):
    before = samples(client)
    client.post("/predict", json=one_row(model, rows=[{"area": 999, "town": "Ames"}] * 3))
    client.post("/predict", json=one_row("absent"))
    after = samples(client)
    for series, gain in {
        ("giveortake_requests_total", "POST", "/predict", "200"): 1,
        ("giveortake_requests_total", "POST", "/predict", "404"): 1,
        ("giveortake_request_duration_seconds_count", "/predict"): 2,
        ("giveortake_rows_total", "/predict"): 3,
        ("giveortake_warnings_total", "outside_training_range"): 1,
        ("giveortake_errors_total", "model_not_found"): 1,
    }.items():
        assert after[series] - before.get(series, 0) == gain, series
    assert after["giveortake_jobs", "succeeded"] >= 1
    assert after["giveortake_model_cache", "models"] >= 1
    assert after["giveortake_catalog_up",] == 1


def test_callers_cannot_add_series(client):
    def call(text):
        client.get(f"/{text}")
        client.get(f"/models/{text}")
        client.request(text.upper(), "/models")
        client.post("/predict", json=one_row(text))
        return set(samples(client))

    samples(client)
    assert call("first") == call("second")


def test_an_outage_shows_in_metrics_but_not_in_readiness(client, monkeypatch):
    def fail():
        raise Unavailable("storage_unavailable", "The catalog failed.")

    monkeypatch.setattr(client.app_state["resources"].jobs, "counts", fail)
    assert samples(client)["giveortake_catalog_up",] == 0
    assert client.get("/health/ready").json() == {"status": "ready"}
    assert client.get("/health/live").json() == {"status": "live"}


def test_each_request_has_an_id_and_a_plain_one_is_kept(client):
    def id_for(given):
        return client.get("/none", headers={"X-Request-ID": given}).headers["X-Request-ID"]

    assert id_for("7f3a-b") == "7f3a-b"
    made = {id_for(given) for given in ("", "", '"},{"a', "x" * 129)}
    assert len(made) == 4 and all(len(one) == 16 and one.isalnum() for one in made)


@pytest.mark.parametrize(("level", "shown"), [("info", 300), ("warning", 200), ("error", 100)])
def test_the_level_chooses_the_request_lines(capfd, level, shown):
    log = RequestLog(level)
    for status in [200, 404, 503] * 100:
        log.add(Visit("line-test", {}), "POST", "/predict", status, 0.0125)
    log.close()
    lines = [json.loads(line) for line in capfd.readouterr().err.splitlines()]
    assert [line["ms"] for line in lines if line["request_id"] == "line-test"] == [12.5] * shown


def test_an_exceptions_text_stays_out_of_the_log():
    cell = "confidential"
    with pytest.raises(ValueError) as caught:
        float(cell)
    record = logging.makeLogRecord({"msg": "Failed.", "exc_info": caught._excinfo})
    line = JSONFormatter().format(record)
    assert json.loads(line)["exception"] == "ValueError"
    assert "float(cell)" in line and cell not in line
