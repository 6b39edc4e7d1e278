import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import pytest

from tests.servers import free_port

HEADERS = {"Authorization": "Bearer --secret"}
TRAIN = "train houses.csv --target price --id id --level 0.9"


def post(url, table, accept="application/json", **options):
    headers = HEADERS | {"Content-Type": "text/csv", "Accept": accept}
    return httpx.post(url, params=options, content=Path(table).read_bytes(), headers=headers)


@pytest.mark.parametrize("method", ["ols", "gbm"])
def test_local_url_and_http_give_the_same_numbers(run, service, method):
    Path("new.csv").write_text(Path("new_houses.csv").read_text() + "=X,900,3,,Paris\n")
    there = ("--url", service, "--key", "--secret")
    train = f"{TRAIN} --model {method} --method {method} --features area --features town --json"
    here_card, there_card = run(train).json, run(train, *there).json
    assert here_card | {"created_at": ""} == there_card | {"created_at": ""}

    predict = f"predict new.csv --model {method} --levels 0.5,0.8 --thresholds 2e5"
    assert run(predict) == run(predict, *there)
    assert "[unseen_category]" in run(predict).err
    options = {"model": method, "levels": "0.5,0.8", "thresholds": 2e5}
    assert run(predict).out == post(f"{service}/predict", "new.csv", "text/csv", **options).text

    evaluate = f"evaluate sold_houses.csv --model {method} --json"
    over_http = post(f"{service}/evaluate", "sold_houses.csv", model=method).json()
    assert run(evaluate).json == run(f"{evaluate} -o there.svg", *there).json == over_http
    assert "price by area" in Path("there.svg").read_text()
    for command in (f"recalibrate sold_houses.csv --model {method}", "inspect houses.csv"):
        assert run(command) == run(command, *there)


def test_a_failed_job_reads_as_the_local_failure(run, service):
    train = "train houses.csv --model failed --target prize"
    assert run(train, "--url", service, "--key=--secret").error == run(train).error


def test_a_missing_key_is_explained(run, service):
    assert "--key" in run("models --url", service).error


def test_wait_false_prints_the_job(run, remote):
    job = run(f"{TRAIN} --model later --method ols --wait false").out.strip()
    assert httpx.get(f"{remote}/jobs/{job}", headers=HEADERS).json()["job"] == job


def test_an_interrupt_cancels_the_job(run, remote, monkeypatch):
    followed = []

    def interrupt(self, path, progress):
        followed.append(path)
        raise KeyboardInterrupt

    monkeypatch.setattr("app.cli.remote.Remote._follow", interrupt)
    assert run(f"{TRAIN} --model interrupted").status == 130
    assert httpx.get(f"{remote}/{followed[0]}", headers=HEADERS).json()["status"] == "cancelled"


def test_an_unreachable_url_is_named_without_its_password(run):
    address = f"127.0.0.1:{free_port()}"
    error = run(f"models --url http://me:hunter2@{address}").error
    assert f"No answer from http://{address}" in error
    assert "hunter2" not in error
    assert "must look like http://" in run(f"models --url {address}").error


def test_a_web_page_is_not_taken_for_a_result(run):
    class SignInPage(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Sign in")

    with HTTPServer(("127.0.0.1", 0), SignInPage) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        error = run(f"models --url http://127.0.0.1:{server.server_port}").error
    assert "not as giveortake does" in error
