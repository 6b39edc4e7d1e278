"""Bad input of every kind gets a problem response, never a 500."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.api import answers
from tests.api.support import JSON, one_row, problem, strict_json, training

TABLE_PATHS = ["/train", "/predict", "/evaluate", "/recalibrate", "/inspect"]
FORM = {"Content-Type": "multipart/form-data; boundary=b"}
FILE = b'--b\r\nContent-Disposition: form-data; name="file"\r\n\r\narea,town\n100,Ames\n\r\n'
END = b"--b--\r\n"
seeded = settings(max_examples=120, deadline=None, derandomize=True, database=None)


def part(name, value):
    return b'--b\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n' % (name, value)


@pytest.mark.parametrize("path", ["/nothing", "/predict/", "/assets/none.js", "/assets/%00"])
def test_an_unknown_path(client, path):
    problem(client.get(path), 404, "no_such_path")


def test_a_wrong_method_lists_the_right_ones(client):
    reply = client.post("/models/houses")
    problem(reply, 405, "method_not_allowed")
    assert reply.headers["Allow"] == "DELETE, GET"
    problem(client.get("/predict"), 405)


@pytest.mark.parametrize("path", TABLE_PATHS)
@pytest.mark.parametrize("media", ["application/x-www-form-urlencoded", "", "text/plain", ";;="])
def test_an_unknown_content_type_is_told_the_header_to_send(client, path, media):
    reply = client.post(path, content=b'{"rows": []}', headers={"Content-Type": media})
    assert "Content-Type: application/json" in problem(reply, 415)["detail"]


def test_a_compressed_body_is_not_taken_for_a_table(client):
    reply = client.post(
        "/inspect", content=b"\x1f\x8b", headers=JSON | {"Content-Encoding": "gzip"}
    )
    problem(reply, 415)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b'{"rows": [', 400),
        (b"\xff\xfe", 400),
        (b'{"rows": [{"area": NaN, "town": "Ames"}]}', 400),
        (b'{"rows": [{"area": 1e999, "town": "Ames"}]}', 400),
        (b'{"rows": [{"area": 1, "town": "\\ud800"}]}', 400),
        (b'{"rows": %b}' % (b"[" * 5000 + b"]" * 5000), 400),
        (b'{"rows": %b}' % (b"[" * 1000 + b"]" * 1000), 422),
        (b'{"rows": [], "level": %b}' % (b"[" * 1000 + b"]" * 1000), 422),
        (b'{"rows": [{"town": "Ames", "area": %b}]}' % (b"[" * 1000 + b"]" * 1000), 422),
        (b'{"rows": [{"area": 1e308, "town": "Ames"}]}', 422),
        (b'{"rows": [{"area": %b, "town": "Ames"}]}' % (b"9" * 200), 422),
        (b'{"rows": [], "thresholds": [1e308]}', 422),
        (b'{"rows": [], "level": 95}', 422),
        (b'{"rows": [], "columns": {}}', 422),
        (b'{"rows": 3}', 422),
        (b"{}", 422),
        (b"[]", 422),
        (b"null", 422),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_json(client, model, body, status):
    problem(client.post(f"/predict?model={model}", content=body, headers=JSON), status)


def test_a_stray_cell_is_named(client, model):
    rows = [{"area": "30.5", "town": "Ames"}, {"area": "12O", "town": "Ames"}]
    found = problem(client.post("/predict", json={"model": model, "rows": rows}), 422)
    assert (found["code"], found["column"], found["row"]) == ("not_a_number", "area", 1)


def test_a_failed_training_leaves_no_model(client):
    problem(
        client.post("/train", json=training("api-failed", target="cost")), 422, "missing_column"
    )
    problem(client.get("/models/api-failed"), 404)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"no boundary here", 400),
        (FILE, 400),
        (FILE[:-8], 400),
        (b"--b\r\nContent-Disposition: form-data\r\n\r\n1\r\n" + FILE + END, 400),
        (b"--b\r\nbroken header\r\n\r\n1\r\n" + END, 400),
        (part(b"sheet", b"\xff") + FILE + END, 400),
        (part(b"level", b"0.9") + END, 422),
        (FILE + FILE + END, 422),
        (part(b'table"; filename="t.csv', b"area\n1") + END, 422),
        (part(b"alpha", b"0.1") + FILE + END, 422),
    ],
)
def test_a_bad_form(client, model, body, status):
    problem(client.post(f"/predict?model={model}", content=body, headers=FORM), status)


@pytest.mark.parametrize("boundary", ["", "; boundary=", "; boundary=" + "b" * 999, '; boundary="'])
def test_a_form_without_its_boundary(client, boundary):
    headers = {"Content-Type": f"multipart/form-data{boundary}"}
    problem(client.post("/inspect", content=FILE + END, headers=headers), 400, "invalid_form")


@pytest.mark.parametrize("call", ["POST /predict", "GET /models"])
def test_a_fault_of_the_service_is_a_problem_that_shows_no_data(client, model, monkeypatch, call):
    def fail(*_):
        raise ValueError("a secret cell")

    monkeypatch.setattr(answers, "predict", fail)
    monkeypatch.setattr(client.app_state["resources"].registry, "models", fail)
    reply = client.request(*call.split(), json=one_row(model))
    assert reply.headers["X-Request-ID"] in problem(reply, 500, "internal_error")["detail"]
    assert "secret" not in reply.text


def answered(reply):
    assert reply.status_code < 500, reply.text
    if reply.is_error:
        problem(reply, reply.status_code)
    elif reply.headers["Content-Type"] == "application/json":
        strict_json(reply)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)
names = st.sampled_from([*answers.PREDICT.schema.model_fields, "rows", "columns", "tolerance"])
header_values = st.lists(
    st.sampled_from([b"text/csv", b"multipart/form-data", b"boundary", b"charset", b"q", b"*0*"])
    | st.sampled_from([b";", b"=", b'"', b"\\", b",", b"*", b"'", b"%", b"\xff", b" ", b"b"])
).map(lambda pieces: b"".join(pieces).strip())


@seeded
@given(st.sampled_from(["/predict", "/evaluate"]), st.dictionaries(names, values), values)
def test_any_json(client, model, path, options, cell):
    body = {"model": model, "rows": [{"area": cell, "town": cell, "price": 200}]} | options
    answered(client.post(path, content=json.dumps(body), headers=JSON))


@seeded
@given(st.sampled_from([b"text/csv;", b"multipart/form-data;", b""]), header_values, header_values)
def test_any_content_type_and_accept(client, model, media, rest, accept):
    headers = {"Content-Type": media + rest, "Accept": accept}
    answered(client.post(f"/predict?model={model}", content=FILE + END, headers=headers))


@seeded
@given(st.integers(0, len(FILE + END)), st.integers(0, 9), st.binary(max_size=9) | header_values)
def test_any_damage_to_a_form(client, model, place, removed, added):
    body = (FILE + END)[:place] + added + (FILE + END)[place + removed :]
    answered(client.post(f"/predict?model={model}", content=body, headers=FORM))
