"""Every way of sending a table and its options, and every kind of reply."""

import io
import json

import polars as pl
import pytest

from app.api.media import FILES, negotiate
from tests.api.support import CSV, FIVE, PARQUET, as_file, homes, one_row, problem, train, training

NEW = homes(7, seed=1)


@pytest.fixture(scope="module")
def expected(client, model):
    reply = client.post("/predict", json={"model": model, "level": 0.8, "rows": NEW.to_dicts()})
    assert reply.headers["Model-Version"] == "1"
    return reply.json()


def test_a_reply_names_the_model_and_has_five_numbers_a_row(expected, model):
    assert list(expected) == ["model", "version", "method", "level", "predictions", "warnings"]
    assert (expected["model"], expected["version"], expected["level"]) == (model, 1, 0.8)
    assert [list(row) for row in expected["predictions"]] == [FIVE] * len(NEW)


@pytest.mark.parametrize("media", FILES)
def test_a_file_as_the_body(client, model, expected, media):
    content = as_file(NEW, FILES[media])
    headers = {"Content-Type": media}
    reply = client.post(f"/predict?model={model}&level=0.8", content=content, headers=headers)
    assert reply.json() == expected


@pytest.mark.parametrize("format", [*FILES.values(), "json"])
def test_a_file_in_a_form(client, model, expected, format):
    files = {"file": ("upload", as_file(NEW, format))}
    assert client.post("/predict?level=0.8", data={"model": model}, files=files).json() == expected


def test_a_form_part_needs_no_file_name(client, model, expected):
    files = {"file": (None, as_file(NEW, "csv"))}
    assert client.post(f"/predict?model={model}&level=0.8", files=files).json() == expected


def test_columns_get_columns_back(client, model, expected):
    body = {"columns": NEW.to_dict(as_series=False)}
    found = client.post(f"/predict?model={model}&level=0.8", json=body).json()
    assert pl.DataFrame(found["predictions"]).to_dicts() == expected["predictions"]


def test_columns_are_matched_by_name(client, model, expected):
    content = as_file(NEW.select("town", "price", "area"), "csv")
    reply = client.post(f"/predict?model={model}&level=0.8", content=content, headers=CSV)
    assert reply.json() == expected


@pytest.mark.parametrize(
    ("table", "predictions"),
    [({"rows": []}, []), ({"columns": {"area": [], "town": []}}, {name: [] for name in FIVE})],
)
def test_an_empty_table_gets_an_empty_result(client, model, table, predictions):
    assert client.post(f"/predict?model={model}", json=table).json()["predictions"] == predictions


def test_lists_are_repeated_or_comma_separated(client, model):
    query = f"model={model}&levels=0.5,0.8&quantiles=0.5&quantiles=0.99"
    reply = client.post(
        f"/predict?{query}", data={"thresholds": [200, 250]}, files={"file": as_file(NEW, "csv")}
    )
    assert list(reply.json()["predictions"][0])[5:] == [
        *("pi_lower_0.5", "pi_upper_0.5", "pi_lower_0.8", "pi_upper_0.8"),
        *("quantile_0.5", "quantile_0.99", "p_above_200", "p_above_250"),
    ]


def test_an_option_may_be_repeated_but_not_contradicted(client, model):
    assert client.post("/predict?level=0.80", json=one_row(model, level=0.8)).status_code == 200
    reply = client.post("/predict?level=0.9", json=one_row(model, level=0.8))
    problem(reply, 422, "conflicting_options")


def test_a_declared_charset_is_used(client):
    content = "город,цена\nОмск,1\nТверь,2\n".encode("cp1251")
    headers = {"Content-Type": "text/csv; charset=windows-1251"}
    found = client.post("/inspect", content=content, headers=headers).json()
    assert found["preview"][0] == {"город": "Омск", "цена": 1}


@pytest.mark.parametrize(("media", "read"), [("text/csv", pl.read_csv), (PARQUET, pl.read_parquet)])
def test_a_file_as_the_reply(client, model, expected, media, read):
    rows = [*NEW.to_dicts(), {"area": 900, "town": "Oslo"}]
    body = {"model": model, "level": 0.8, "rows": rows}
    reply = client.post("/predict", json=body, headers={"Accept": media})
    assert reply.headers["Content-Type"].startswith(media)
    assert reply.headers["Model-Version"] == "1"
    table = read(reply.content)
    assert table.columns == [*FIVE, "warnings"]
    assert table[:-1, FIVE].to_dicts() == [pytest.approx(row) for row in expected["predictions"]]
    assert set(table["warnings"][-1].split(";")) == {"outside_training_range", "unseen_category"}


def test_a_parquet_reply_carries_the_warnings_in_full(client, model):
    body = {"model": model, "rows": [{"area": 900, "town": "Ames"}]}
    content = client.post("/predict", json=body, headers={"Accept": PARQUET}).content
    notes = pl.read_parquet_metadata(io.BytesIO(content))
    assert json.loads(notes["warnings"]) == client.post("/predict", json=body).json()["warnings"]


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("", "application/json"),
        ("*/*", "application/json"),
        ("application/json, text/plain, */*", "application/json"),
        ("text/html,application/xml;q=0.9,*/*;q=0.8", "application/json"),
        ("TEXT/CSV; charset=utf-8", "text/csv"),
        ("*/*, text/csv", "text/csv"),
        ("text/csv, application/json", "text/csv"),
        ("text/csv;q=0.5, application/json", "application/json"),
        ("application/json;q=0, */*", "text/csv"),
        ("text/*", "text/csv"),
        ("image/png", "application/json"),
        ("text/csv;q=nan", "application/json"),
        ("text/csv;q=, ;;,,", "application/json"),
    ],
)
def test_the_preferred_reply_is_chosen(accept, chosen):
    assert negotiate(accept.encode(), ("application/json", "text/csv")) == chosen


def test_a_picture_needs_its_accept_header(client, model):
    body = {"model": model, "plot": "calibration", "rows": NEW.to_dicts()}
    assert "Accept: image/png" in problem(client.post("/evaluate", json=body), 422)["detail"]
    reply = client.post("/evaluate", json=body, headers={"Accept": "image/svg+xml"})
    assert reply.headers["Content-Type"] == "image/svg+xml"
    assert reply.headers["Model-Version"] == "1"
    assert b"<svg" in reply.content


def test_training_gives_one_model_whichever_way_it_is_sent(client):
    query, content = "target=price&method=ols", as_file(homes(), "csv")
    replies = [
        client.post("/train", json=training("api-ways")),
        client.post(f"/train?model=api-ways&{query}", content=content, headers=CSV),
        client.post(f"/train?{query}", data={"model": "api-ways"}, files={"file": content}),
    ]
    for version, reply in enumerate(replies, 1):
        assert reply.status_code == 201
        assert reply.headers["Model-Version"] == str(version)
        assert client.get(reply.headers["Location"]).json() == reply.json()
        assert reply.json()["coefficients"] == replies[0].json()["coefficients"]


def test_recalibrating_creates_a_version(client):
    train(client, "api-fresh")
    body = {"model": "api-fresh", "rows": homes(seed=2).to_dicts()}
    reply = client.post("/recalibrate", json=body)
    assert (reply.status_code, reply.headers["Location"]) == (201, "/models/api-fresh@2")
