"""What only a real server shows: signals, workers, logs, sockets and a read-only install."""

import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from tests.api.support import CSV, XLSX, as_file, homes, one_row, problem, samples, train, training
from tests.servers import BIN, free_port, serving

UVICORN = [BIN / "uvicorn", "app.main:app"]
either_way = pytest.mark.parametrize("command", [None, UVICORN], ids=["serve", "uvicorn"])


def connect(server, **options):
    return httpx.Client(base_url=server.url, timeout=120, **options)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return found


def is_listening(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", httpx.URL(server.url).port)) == 0


def test_bare_uvicorn_without_keys_answers_only_direct_local_calls(tmp_path):
    command = [*UVICORN, "--forwarded-allow-ips", "*"]
    with serving(tmp_path, command=command) as server, connect(server) as client:
        assert client.get("/models").status_code == 200
        for headers in (
            {"X-Forwarded-For": "127.0.0.1"},
            {"X-Forwarded-For": "192.0.2.7"},
            {"Host": "evil.example"},
            {"Origin": "null"},
        ):
            problem(client.get("/models", headers=headers), 403)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"CORS_ORIGINS": "*"}, "CORS_ORIGINS"),
        ({"BROKER_URL": "redis://localhost"}, "DATABASE_URL"),
    ],
)
def test_a_bad_setting_stops_the_start_with_one_message(tmp_path, setting, words):
    variables = os.environ | {f"GIVEORTAKE_{name}": value for name, value in setting.items()}
    command = [BIN / "giveortake", "serve", "--port", str(free_port())]
    done = subprocess.run(
        command, env=variables, cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 1
    assert words in done.stderr and "Traceback" not in done.stderr


@either_way
def test_any_worker_reports_the_counts_of_all(tmp_path, command):
    with serving(tmp_path, command=command, workers=2, train_workers=1) as server:
        eventually(lambda: server.log.read_text().count("startup complete") == 2)
        with connect(server, headers={"Connection": "close"}) as client:
            train(client, "homes")
            for sent in itertools.count(20, 20):  # until both workers have loaded the model
                with ThreadPoolExecutor(4) as pool:
                    pool.map(lambda _: client.post("/predict", json=one_row("homes")), range(20))
                found = samples(client)
                assert found["giveortake_requests_total", "POST", "/predict", "200"] == sent
                assert found["giveortake_rows_total", "/predict"] == sent
                assert found["giveortake_jobs", "succeeded"] == 1
                if found["giveortake_model_cache", "models"] == 2:
                    break
                assert sent < 20_000


@either_way
def test_logs_are_json_with_no_key_and_no_data(tmp_path, command):
    headers = {"Authorization": "Bearer secret-key", "X-Request-ID": "traced"}
    with serving(tmp_path, command=command, admin_keys="secret-key") as server:
        with connect(server, headers=headers) as client:
            train(client, "homes")
            client.post("/predict", json=one_row("homes", rows=[{"area": 1, "town": "secret"}]))
            client.post("/predict", json=one_row("homes", rows=[{"area": "secret", "town": ""}]))
            client.get("/secret?key=secret-key", headers={"Authorization": "Bearer secret-typo"})
        server.process.terminate()
        server.process.wait(60)
        log = server.log.read_text()
    assert "secret" not in log
    own = log.splitlines()[2 if command else 0 :]  # bare uvicorn speaks before the app starts
    traced = [line for line in map(json.loads, own) if line["request_id"] == "traced"]
    assert [(line["route"], line["status"], line["model"], line["code"]) for line in traced] == [
        ("/train", 201, "homes@1", None),
        ("/predict", 200, "homes@1", None),
        ("/predict", 422, None, "not_a_number"),
        ("none", 401, None, "unknown_key"),
    ]


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_the_requests_in_flight_and_leaves_nothing(tmp_path, workers):
    content, spools = as_file(homes(80_000), "csv"), tmp_path / "spools"
    spools.mkdir()
    with (
        serving(tmp_path / "models", workers=workers, env={"TMPDIR": str(spools)}) as server,
        connect(server) as client,
    ):

        def interrupted():
            yield content[:-10]
            eventually(lambda: list(spools.glob("giveortake-body-*")))
            server.process.terminate()
            eventually(lambda: "Shutting down" in server.log.read_text())
            yield content[-10:]

        family = psutil.Process(server.process.pid).children(recursive=True)
        url = "/train?model=homes&target=price&method=ols"
        reply = client.post(url, content=interrupted(), headers=CSV)
        assert (reply.status_code, reply.json()["rows"]["used"]) == (201, 80_000)
        assert server.process.wait(60) == 0
        eventually(lambda: not any(map(is_alive, family)))
        assert not is_listening(server) and not list(spools.glob("giveortake-*"))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_request_that_is_not_http_or_has_huge_headers_gets_a_problem(tmp_path):
    with serving(tmp_path) as server, connect(server) as client:
        assert client.get("/models", headers={"Cookie": "c" * 500_000}).status_code == 200
        problem(client.get("/models", headers={"Cookie": "c" * 900_000}), 400, "invalid_http")
        problem(client.request("NOT-HTTP", "/models"), 400, "invalid_http")


def test_an_offer_of_http2_is_declined_and_the_body_still_read(tmp_path):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    with serving(tmp_path) as server, connect(server, headers=offer) as client:
        assert client.post("/inspect", json={"rows": [{"area": 1}]}).json()["rows"] == 1


def test_an_endless_body_is_cut_off(tmp_path):
    with serving(tmp_path, max_body_mb=2) as server, connect(server) as client:
        endless = itertools.repeat(b"1\n" * 50_000)
        problem(client.post("/inspect", content=endless, headers=CSV), 413, "body_too_large")
        assert client.get("/models").status_code == 200


def test_a_killed_answer_fails_alone_and_a_killed_server_leaves_no_process(tmp_path):
    as_workbook = {"Accept": XLSX}
    slow = {"model": "homes", "columns": homes(200_000).to_dict(as_series=False)}
    with (
        serving(
            tmp_path, answer_workers=1, train_workers=1, env={"TMPDIR": str(tmp_path)}
        ) as server,
        connect(server) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        train(client, "homes")
        parent = psutil.Process(server.process.pid)

        def answering_process():
            client.post("/predict", json=one_row("homes"), headers=as_workbook).raise_for_status()
            lowered = parent.nice() + 5
            return next(child for child in parent.children() if child.nice() == lowered)

        idler = answering_process()
        idler.kill()
        eventually(lambda: not idler.is_running())
        worker = answering_process()
        idle = worker.cpu_times().user
        pending = pool.submit(client.post, "/predict", json=slow, headers=as_workbook)
        eventually(lambda: worker.cpu_times().user > idle + 0.3)
        worker.kill()
        problem(pending.result(), 503, "answer_crashed")
        assert client.post("/predict", json=slow).status_code == 200

        family = parent.children(recursive=True)
        server.process.send_signal(signal.SIGKILL)
        eventually(lambda: not any(map(is_alive, family)))


def test_serving_imports_no_fitting_or_drawing_library(tmp_path):
    with serving(tmp_path) as server, connect(server) as client:
        train(client, "homes", method="gbm", level=0.8)
        assert client.post("/predict", json=one_row("homes")).status_code == 200
        mapped = Path(f"/proc/{server.process.pid}/maps").read_text()
    assert "/numpy/" in mapped
    for library in ("sklearn", "lightgbm", "statsmodels", "pandas", "matplotlib"):
        assert f"/{library}/" not in mapped


def test_an_install_with_nowhere_to_cache_kernels_serves(tmp_path):
    # Files where the caches would go stop root too, which permissions would not.
    source = Path(__file__).parents[2] / "app"
    copy = shutil.copytree(source, tmp_path / "app", ignore=shutil.ignore_patterns("__pycache__"))
    for package in copy.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    nowhere = {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull, "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-m", "uvicorn", "app.main:app"]
    with (
        serving(tmp_path / "models", command=command, env=nowhere, cwd=tmp_path) as server,
        connect(server) as client,
    ):
        assert client.post("/train", json=training("homes")).status_code == 201
        assert client.post("/predict", json=one_row("homes")).status_code == 200
