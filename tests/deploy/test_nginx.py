"""Real nginx in front, with the shipped configuration and a path prefix."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psutil
import pytest

from tests.deploy.journey import HOUSES, KEY, PROJECT, admin, open_page, predict, train
from tests.servers import free_port, running, serving

PREFIX = "/intervals"
MAX_BODY_MB = 64
NGINX_DEFAULT_PATIENCE = 60  # seconds
CSV = {"Content-Type": "text/csv"}

# What the nginx image has around the shipped file. Nothing may be written outside the folder.
MAIN_CONFIGURATION = """
daemon off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; scgi_temp_path scgi; uwsgi_temp_path uwsgi;
    include shipped.conf;
}
"""


@contextmanager
def gateway(folder, upstream):
    """Only the two addresses differ from the shipped file."""
    address = f"127.0.0.1:{free_port()}"
    shipped = (PROJECT / "deploy/nginx.conf").read_text()
    changes = {
        "server giveortake:8000;": f"server {upstream.removeprefix('http://')};",
        "listen 8080;": f"listen {address};",
    }
    for old, new in changes.items():
        assert old in shipped
        shipped = shipped.replace(old, new)
    (folder / "shipped.conf").write_text(shipped)
    (folder / "nginx.conf").write_text(MAIN_CONFIGURATION)
    command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with running(command, f"http://{address}") as nginx:
        yield nginx.url


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    settings = {"admin_keys": KEY, "root_path": PREFIX, "max_body_mb": MAX_BODY_MB}
    with serving(tmp_path_factory.mktemp("models"), **settings) as server:
        yield server


@pytest.fixture(scope="module")
def client(service, tmp_path_factory):
    with gateway(tmp_path_factory.mktemp("nginx"), service.url) as url, admin(url + PREFIX) as user:
        train(user, "houses", method="ols")
        yield user


def repeated_houses(megabytes):
    header, rows = HOUSES.read_bytes().split(b"\n", 1)
    return header + b"\n" + rows * (megabytes * 2**20 // len(rows))


def test_a_job_is_polled_at_its_location_and_then_predicts(client):
    accepted = train(client, "polled", method="gbm", wait="false")
    assert accepted.status_code == 202
    location = client.base_url.join(accepted.headers["Location"])
    assert location == client.base_url.join(f"jobs/{accepted.json()['job']}")
    for _ in range(600):
        job = client.get(location).json()
        if job["status"] not in ("queued", "running"):
            break
        time.sleep(0.2)
    assert job["status"] == "succeeded"
    predict(client, "polled")


@pytest.mark.parametrize("page", ["", "docs"])
def test_pages_load_under_the_prefix(client, page):
    open_page(client, page)


def test_the_openapi_document_names_the_prefix(client):
    (server,) = client.get("openapi.json").json()["servers"]
    assert server["url"] == PREFIX


def test_a_caller_needs_a_key(client):
    assert httpx.get(client.base_url.join("models"), trust_env=False).status_code == 401


def test_only_the_gateway_s_own_origin_is_trusted(client):
    own = f"http://{client.base_url.netloc.decode()}"
    assert client.get("models", headers={"Origin": own}).status_code == 200
    assert client.get("models", headers={"Origin": "http://other.example"}).status_code == 403


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_upload_and_its_large_reply_get_through(client, chunked):
    table = repeated_houses(40)
    content = iter([table]) if chunked else table
    reply = client.post(
        "predict?model=houses", content=content, headers=CSV | {"Accept": "text/csv"}
    )
    assert reply.status_code == 200
    assert reply.content.count(b"\n") == table.count(b"\n")


@pytest.mark.parametrize("chunked", [False, True])
def test_the_service_itself_explains_a_body_past_the_limit(client, chunked):
    table = repeated_houses(MAX_BODY_MB + 8)
    reply = client.post(
        "predict?model=houses", content=iter([table]) if chunked else table, headers=CSV
    )
    assert reply.status_code == 413
    assert reply.headers["Content-Type"] == "application/problem+json"


def test_a_training_may_outlast_the_default_timeout(client, service):
    with ThreadPoolExecutor(1) as pool:
        with frozen_helpers(service):
            training = pool.submit(train, client, "slow", method="ols")
            time.sleep(NGINX_DEFAULT_PATIENCE + 5)
            assert not training.done()
        assert training.result().status_code == 201


@contextmanager
def frozen_helpers(service):
    """Makes a fit long on any machine, and at no cost."""
    helpers = psutil.Process(service.process.pid).children(recursive=True)
    for helper in helpers:
        helper.suspend()
    try:
        yield
    finally:
        for helper in helpers:
            helper.resume()
