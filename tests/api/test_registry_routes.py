"""Models, aliases and jobs, through HTTP."""

import time

import pytest

from tests.api.support import one_row, problem, train, training


def version_of(client, reference):
    return client.post("/predict", json=one_row(reference)).json()["version"]


def finished(client, location):
    while (job := client.get(location).json())["status"] in ("queued", "running"):
        time.sleep(0.02)
    return job


def test_promote_roll_back_and_delete(client):
    cards = [train(client, "api-life") for _ in range(3)]
    alias = "/models/api-life/aliases/production"
    assert client.get("/models/api-life").json() == cards[2]
    for version in (2, 1):
        assert client.put(alias, json={"version": version}).json()["version"] == version
        assert version_of(client, "api-life@production") == version
    assert client.get("/models/api-life@1").json()["aliases"] == ["production"]

    problem(client.delete("/models/api-life"), 422)
    problem(client.delete("/models/api-life@1"), 409)
    problem(client.delete("/models/api-life?all=true"), 409)
    deleted = client.delete("/models/api-life@3")
    assert (deleted.status_code, deleted.content) == (204, b"")
    assert version_of(client, "api-life") == 2
    assert client.delete(alias).status_code == 204
    assert client.delete("/models/api-life?all=true").status_code == 204
    problem(client.post("/predict", json=one_row("api-life")), 404)


def test_pages_follow_next(client, model):
    for _ in range(3):
        train(client, "api-paged")
    first = client.get("/models/api-paged/versions?limit=2").json()
    rest = client.get(f"/models/api-paged/versions?limit=2&after={first['next']}").json()
    assert sorted(entry["version"] for entry in first["versions"] + rest["versions"]) == [1, 2, 3]
    assert rest["next"] is None
    page = client.get("/models?limit=1&after=api-pagec").json()
    assert [(entry["model"], entry["version"]) for entry in page["models"]] == [("api-paged", 3)]


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/models?limit=0", None, 422),
        ("GET", "/models?limit=1001", None, 422),
        ("GET", "/models?page=2", None, 422),
        ("GET", "/models/{}/versions?after=" + "9" * 30, None, 422),
        ("GET", "/models/{}@" + "9" * 30, None, 404),
        ("GET", "/models/No%00Such", None, 404),
        ("DELETE", "/models/{}@1?dry_run=true", None, 422),
        ("PUT", "/models/{}/aliases/1st", {"version": 1}, 422),
        ("PUT", "/models/{}/aliases/next", {"version": 99}, 404),
        ("PUT", "/models/{}/aliases/next", {"version": True}, 422),
        ("PUT", "/models/{}/aliases/next", {"version": 10**30}, 422),
        ("PUT", "/models/{}/aliases/next", [1], 422),
        ("PUT", "/models/{}/aliases/next", {"version": "1" * 20_000}, 413),
        ("PUT", "/models/{}/aliases/next", None, 415),
        ("DELETE", "/models/{}/aliases/never", None, 404),
        ("GET", "/jobs/none", None, 404),
        ("DELETE", "/jobs/%00", None, 404),
    ],
    ids=lambda value: str(value)[:40],
)
def test_refusals(client, model, method, path, body, status):
    problem(client.request(method, path.format(model), json=body), status)


def test_a_job_is_polled_at_its_location(client):
    reply = client.post("/train?wait=false", json=training("api-later"))
    assert reply.status_code == 202
    assert reply.headers["Location"] == f"/jobs/{reply.json()['job']}"
    job = finished(client, reply.headers["Location"])
    assert (job["status"], job["progress"], job["error"]) == ("succeeded", 1, None)
    assert job["result"] == client.get("/models/api-later").json()


def test_a_failed_job_holds_the_problem_that_waiting_would_have_given(client):
    body = training("api-never", target="cost")
    job = finished(client, client.post("/train?wait=false", json=body).headers["Location"])
    assert job["error"] == problem(client.post("/train", json=body), 422)


def test_a_repeated_idempotency_key_gives_the_first_outcome(client):
    def post(key):
        return client.post("/train", json=training("api-once"), headers={"Idempotency-Key": key})

    assert [post(key).json()["version"] for key in ("api-a", "api-a", "k" * 255)] == [1, 1, 2]
    problem(post("k" * 256), 422)


def test_a_repeat_may_write_its_json_differently_but_not_change_it(client):
    def post(body):
        return client.post("/train", json=body, headers={"Idempotency-Key": "api-rewritten"})

    body = training("api-rewritten")
    rows = body["rows"]
    reordered = body | {"rows": [dict(reversed(row.items())) for row in rows]}
    job = post(body | {"wait": False}).json()["job"]
    assert post(dict(reversed(reordered.items()))).json()["version"] == 1
    assert post(body | {"wait": False, "seed": 0}).json()["job"] == job
    for change in ({"seed": 1}, {"rows": rows[::-1]}, {"rows": [*rows[:-1], rows[0]]}):
        problem(post(body | change), 409, "idempotency_conflict")
