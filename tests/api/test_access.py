"""Every route, with each kind of caller."""

import re
import socket

import pytest
from pydantic import ValidationError

from app.api.keys import new_key
from app.api.server import serve
from app.settings import Settings
from tests.api.support import one_row, problem, train

ANYONE, PREDICTOR, ADMIN = range(3)
RULES = {
    "GET /": ANYONE,
    "GET /assets/{name:path}": ANYONE,
    "GET /docs": ANYONE,
    "GET /docs/start.js": ANYONE,
    "GET /docs/{name}": ANYONE,
    "GET /openapi.json": ANYONE,
    "GET /health/live": ANYONE,
    "GET /health/ready": ANYONE,
    "POST /predict": PREDICTOR,
    "POST /train": ADMIN,
    "POST /evaluate": ADMIN,
    "POST /recalibrate": ADMIN,
    "POST /inspect": ADMIN,
    "GET /metrics": ADMIN,
    "GET /models": ADMIN,
    "GET /models/{model}": ADMIN,
    "DELETE /models/{model}": ADMIN,
    "GET /models/{name}/versions": ADMIN,
    "PUT /models/{name}/aliases/{alias}": ADMIN,
    "DELETE /models/{name}/aliases/{alias}": ADMIN,
    "GET /jobs/{id}": ADMIN,
    "DELETE /jobs/{id}": ADMIN,
}
KEYS = {
    "admin_keys": "old,admin",
    "predict_keys": "wide,narrow:api-homes,narrow:b,stray:other",
    "cors_origins": "https://App.example:443/",
}
SERVICES = {
    "local": {},
    "keys": KEYS,
    "gateway": {"auth": "gateway"},
}
HERE, AFAR = "127.0.0.1", "192.0.2.7"
EVIL = {"Origin": "https://evil.example"}
THROUGH_GATEWAY = {"X-Forwarded-Host": "ml.example", "X-Forwarded-Proto": "https"}
ALL, NONE = (None, None, None), (403, 403, 403)


def key(text):
    return {"Authorization": f"Bearer {text}"}


# The service, the caller's address and headers, then the refusal for each rule, if any.
CALLERS = {
    "loopback": ("local", HERE, {}, ALL),
    "IPv6 loopback": ("local", "::1", {"Host": "[::1]:8000"}, ALL),
    "mapped loopback": ("local", "::ffff:127.0.0.1", {"Host": "127.0.0.1:8000"}, ALL),
    "own page": ("local", HERE, {"Origin": "http://localhost"}, ALL),
    "another machine": ("local", AFAR, {}, NONE),
    "rebound name": ("local", HERE, {"Host": "evil.example:8000"}, NONE),
    "name like localhost": ("local", HERE, {"Host": "localhost.evil.example"}, NONE),
    "name like loopback": ("local", HERE, {"Host": "127.0.0.1.evil.example"}, NONE),
    "proxy": ("local", HERE, {"X-Forwarded-For": HERE}, NONE),
    "standard proxy": ("local", HERE, {"Forwarded": f"for={AFAR}"}, NONE),
    "proxy that only says via": ("local", HERE, {"Via": "1.1 proxy"}, NONE),
    "foreign page": ("local", HERE, EVIL, NONE),
    "page on another port": ("local", HERE, {"Origin": "http://localhost:3000"}, NONE),
    "sandboxed page": ("local", HERE, {"Origin": "null"}, NONE),
    "foreign script tag": (
        "local",
        HERE,
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
        NONE,
    ),
    "no key": ("keys", HERE, {}, (None, 401, 401)),
    "wrong key": ("keys", AFAR, key("admi"), (None, 401, 401)),
    "empty key": ("keys", AFAR, {"Authorization": "Bearer"}, (None, 401, 401)),
    "key with its scope": ("keys", AFAR, key("narrow:api-homes"), (None, 401, 401)),
    "key in another scheme": ("keys", AFAR, {"Authorization": "Basic admin"}, (None, 401, 401)),
    "key that is not ASCII": ("keys", AFAR, {"Authorization": b"Bearer \xff"}, (None, 401, 401)),
    "predict key": ("keys", AFAR, key("wide"), (None, None, 403)),
    "key for this model": ("keys", AFAR, key("narrow"), (None, None, 403)),
    "key for another model": ("keys", AFAR, key("stray"), (None, 403, 403)),
    "admin key": ("keys", AFAR, key("admin"), ALL),
    "admin key, lower-case scheme": ("keys", AFAR, {"Authorization": "bearer old"}, ALL),
    "admin key on a listed page": (
        "keys",
        AFAR,
        key("admin") | {"Origin": "https://app.example"},
        ALL,
    ),
    "admin key on a foreign page": ("keys", AFAR, key("admin") | EVIL, NONE),
    "gateway": ("gateway", AFAR, THROUGH_GATEWAY, ALL),
    "gateway, own page": ("gateway", AFAR, THROUGH_GATEWAY | {"Origin": "https://ml.example"}, ALL),
    "gateway that hides its name, own page": (
        "gateway",
        AFAR,
        {"Origin": "https://ml.example", "Sec-Fetch-Site": "same-origin"},
        ALL,
    ),
    "gateway, page without TLS": (
        "gateway",
        AFAR,
        THROUGH_GATEWAY | {"Origin": "http://ml.example"},
        NONE,
    ),
    "gateway, foreign page": ("gateway", AFAR, THROUGH_GATEWAY | EVIL, NONE),
}


def test_every_route_has_a_rule(client):
    routes = {f"{method} {route.path}" for route in client.app.routes for method in route.methods}
    assert routes == set(RULES)


@pytest.mark.parametrize("caller", CALLERS)
def test_every_route_with_each_kind_of_caller(sibling, model, caller):
    service, address, headers, refusals = CALLERS[caller]
    client = sibling(address, headers, **SERVICES[service])
    for route, rule in RULES.items():
        method, path = re.sub(r"{.*?}", "none", route).split()
        reply = client.request(method, path, json=one_row(model) if rule == PREDICTOR else None)
        if refusals[rule]:
            problem(reply, refusals[rule])
            assert ("WWW-Authenticate" in reply.headers) == (refusals[rule] == 401)
        else:
            assert reply.status_code in (200, 404, 415, 422), route
            assert reply.status_code == 200 or rule != PREDICTOR


def test_a_scoped_key_covers_versions_but_no_other_name(client, sibling, model):
    train(client, f"{model}2")
    scoped = sibling(headers=key("narrow"), **KEYS)
    assert scoped.post("/predict", json=one_row(f"{model}@1")).status_code == 200
    for other in (f"{model}2", "absent"):  # one answer, whether or not it exists
        problem(scoped.post("/predict", json=one_row(other)), 403)
        problem(scoped.post("/predict", data={"model": other}, files={"file": b"area\n1"}), 403)
    problem(scoped.post(f"/predict?model={model}2", json=one_row(model)), 422)
    problem(scoped.post("/predict", json=one_row(model, against=[f"{model}2"])), 422)


def test_a_scoped_key_is_checked_in_a_large_body_too(sibling, model):
    body = {"model": model, "rows": [{"area": 1, "town": "x" * 2**20}]}
    problem(sibling(headers=key("stray"), **KEYS).post("/predict", json=body), 403)


@pytest.mark.parametrize(
    "path", ["/assets/..%2fmodels", "/assets/..%2f..%2fsettings.py", "/docs/%2e%2e"]
)
def test_an_open_folder_leads_nowhere_else(sibling, path):
    problem(sibling(**KEYS).get(path), 404)


def test_a_listed_page_gets_its_preflight_and_can_read_replies_and_refusals(sibling, model):
    page = sibling(headers={"Origin": "https://app.example"}, **KEYS)
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type",
    }
    replies = [
        page.options("/predict", headers=asking),
        page.post("/predict", json=one_row(model), headers=key("narrow")),
        page.post("/predict", json=one_row(model)),
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 401]
    assert {r.headers["Access-Control-Allow-Origin"] for r in replies} == {"https://app.example"}
    assert "Model-Version" in replies[1].headers["Access-Control-Expose-Headers"]
    foreign = page.options("/predict", headers=asking | EVIL)
    problem(foreign, 403, "foreign_origin")
    assert "Access-Control-Allow-Origin" not in foreign.headers


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "example.com"])
def test_serving_the_network_without_keys_is_refused(monkeypatch, host):
    monkeypatch.setattr("uvicorn.run", lambda *_, **__: pytest.fail("it started"))
    with pytest.raises(PermissionError, match=r"giveortake key.*GIVEORTAKE_AUTH=gateway"):
        serve(host, 8000, 1)


def test_a_port_that_is_taken_is_named_before_anything_starts():
    with socket.create_server((HERE, 0)) as holder, pytest.raises(OSError, match="--port"):
        serve(HERE, holder.getsockname()[1], 1)


@pytest.mark.parametrize(
    "given",
    [
        {"predict_keys": "secret:"},
        {"predict_keys": ":houses"},
        {"predict_keys": "secret:Houses"},
        {"cors_origins": "*"},
        {"cors_origins": "null"},
        {"cors_origins": "https://app.example/page"},
        {"root_path": "/a b"},
    ],
)
def test_unsafe_or_mistaken_settings_are_refused_without_showing_a_key(given):
    with pytest.raises(ValidationError) as refusal:
        Settings(**given)
    assert "secret" not in str(refusal.value)


def test_new_keys_differ_and_fit_the_settings():
    keys = [new_key(), new_key()]
    assert keys[0] != keys[1] and len(keys[0]) == 64
    settings = Settings(admin_keys=",".join(keys))
    assert settings.admin_keys == keys and keys[0] not in repr(settings)
