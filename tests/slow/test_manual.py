"""Every `sh` block runs against a real service. A block that cannot is marked `bash`."""

import os
import shutil
import subprocess
import textwrap

import httpx
import pytest

from tests.docs.pages import PAGES, ROOT, blocks
from tests.servers import BIN, serving


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """A URL and a models folder with `houses` 1 to 3. Pages share them, in any order."""
    models = tmp_path_factory.mktemp("models")
    table = (ROOT / "examples/houses.csv").read_bytes()
    options = {"model": "houses", "target": "price", "method": "ols", "id": "id"}
    with serving(models, train_workers=1) as server:
        for _ in range(3):
            reply = httpx.post(
                f"{server.url}/train", data=options, files={"file": table}, timeout=300
            )
            reply.raise_for_status()
        yield server.url, models


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_the_commands_of_a_page_succeed(service, tmp_path, page):
    url, models = service
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "models").symlink_to(models)
    (tmp_path / ".curlrc").write_text("fail-with-body\nsilent\nshow-error\n")
    script = "\n".join(map(textwrap.dedent, blocks(page, "sh")))
    script = script.replace("localhost:8000", f"localhost:{httpx.URL(url).port}")
    variables = {name: value for name, value in os.environ.items() if "GIVEORTAKE" not in name}
    variables |= {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "CURL_HOME": str(tmp_path)}
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", script],
        cwd=tmp_path,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout[-2000:].decode(errors="replace")
