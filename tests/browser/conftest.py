import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitor import ADMIN_KEY, HOUSES_KEY, PATIENCE_MS, Site, Visitor
from tests.servers import serving

PREFIX = "/teams/forecasts"
# Chromium's own traffic stays off, so that every request is the page's.
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need `chromium` on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="session")
def open_site(tmp_path_factory):
    with (
        serving(tmp_path_factory.mktemp("open"), train_workers=1) as server,
        httpx.Client(base_url=server.url, timeout=None, trust_env=False) as api,
    ):
        yield Site(f"{server.url}/", None, api, server.log)


@pytest.fixture(scope="session")
def locked_site(tmp_path_factory, open_site):
    """Has keys and a path prefix, and lets a web app at the open site's origin call it."""
    settings = {
        "admin_keys": ADMIN_KEY,
        "predict_keys": f"{HOUSES_KEY}:houses",
        "cors_origins": open_site.url.removesuffix("/"),
        "root_path": PREFIX,
        "train_workers": 1,
    }
    headers = {"Authorization": f"Bearer {ADMIN_KEY}"}
    with serving(tmp_path_factory.mktemp("locked"), **settings) as server:
        url = f"{server.url}{PREFIX}/"
        with httpx.Client(base_url=url, headers=headers, timeout=None, trust_env=False) as api:
            yield Site(url, ADMIN_KEY, api, server.log)


@pytest.fixture
def site(request):
    return request.getfixturevalue(getattr(request, "param", "open_site"))


@pytest.fixture
def visitor(browser, site):
    """Fails its test on a console error, or on a request for anything outside the site."""
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(PATIENCE_MS)
        visitor = Visitor(context.new_page(), site)
        yield visitor
    assert visitor.errors == [], site.complaints()
    assert visitor.strays == []
