"""Requests generated from the OpenAPI document get no 500, and replies that fit it."""

import subprocess

import httpx

from tests.api.support import train
from tests.servers import BIN, serving

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "unsupported_method",
    "ignored_auth",
]


def test_generated_requests(tmp_path):
    with serving(tmp_path / "models", admin_keys="key", train_workers=1) as server:
        headers = {"Authorization": "Bearer key"}
        with httpx.Client(base_url=server.url, headers=headers, timeout=120) as client:
            for name in ("example", "houses", "houses", "houses"):  # as the examples name them
                train(client, name, features=["area"])
        done = subprocess.run(
            [
                *(BIN / "schemathesis", "run", f"{server.url}/openapi.json", "--url", server.url),
                *("--header", "Authorization: Bearer key", "--checks", ",".join(CHECKS)),
                *("--seed", "0", "--max-examples", "40", "--request-timeout", "60"),
                *("--suppress-health-check", "all", "--no-color"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
        assert '"status":500' not in server.log.read_text()
