"""A person at the page, and a record of what their browser complained about or fetched."""

import csv
import io
import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import pytest
from playwright.sync_api import expect

from tests.docs.pages import ROOT

HOUSES, NEW_HOUSES, SOLD_HOUSES = (
    ROOT / "examples" / f"{name}.csv" for name in ("houses", "new_houses", "sold_houses")
)
ADMIN_KEY = "admin-key-of-the-browser-tests-0123456789"
HOUSES_KEY = "houses-key-of-the-browser-tests-0123456789"
PATIENCE_MS = 90_000


class Site(NamedTuple):
    url: str
    key: str | None
    api: httpx.Client
    log: Path

    def post(self, path, file, **options):
        """The API's own answer, to set beside the page's."""
        reply = self.api.post(path, params=options, files={"file": file.read_bytes()})
        return reply.raise_for_status().json()

    def complaints(self):
        return [line for line in self.log.read_text().splitlines() if '"level":"info"' not in line]

    def add_houses(self, model):
        return self.post("train", HOUSES, model=model, target="price", method="ols")


class Visitor:
    def __init__(self, page, site):
        self.page = page
        self.site = site
        self.errors = []
        self.strays = []
        page.on("console", self._note_message)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", self._note_alert)
        page.on("request", self._note_request)

    def _note_message(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def _note_alert(self, alert):
        self.errors.append(f"alert: {alert.message}")
        alert.dismiss()

    def _note_request(self, request):
        if not request.url.startswith((self.site.url, "blob:", "data:")):
            self.strays.append(request.url)

    @contextmanager
    def refused(self, status):
        """Chromium logs every refusal as an error. Inside this block, one is due."""
        with self.page.expect_console_message(lambda message: f" {status} " in message.text) as due:
            yield
        self.errors.remove(due.value.text)

    def open(self, address=""):
        self.page.goto(self.site.url + address)
        if self.site.key:
            self.give_key(self.site.key)

    def give_key(self, key):
        self.field("Key").fill(key)
        self.press("Use key")

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def beside(self, label):
        """The error or warning that is shown with a field."""
        return self.page.locator(".field", has=self.field(label)).locator(".note")

    def panel(self, title):
        return self.page.locator("section", has=self.page.get_by_role("heading", name=title))

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def arrive(self, title):
        expect(self.page.get_by_role("heading", level=1)).to_have_text(title)

    def unfold(self, title):
        self.page.get_by_text(title, exact=True).click()

    def choose(self, file):
        with self.page.expect_file_chooser() as chooser:
            self.press("Choose a file")
        chooser.value.set_files(file)

    def drop(self, file):
        carrying = """([name, text]) => {
            const carried = new DataTransfer();
            carried.items.add(new File([text], name));
            return carried;
        }"""
        carried = self.page.evaluate_handle(carrying, [file.name, file.read_text()])
        self.page.locator(".drop-zone").dispatch_event("drop", {"dataTransfer": carried})

    def train(self, model, method="ols", version=1):
        self.field("Model name").fill(model)
        if not self.field("Method").is_visible():
            self.unfold("More options")
        self.field("Method").select_option(method)
        self.press("Train")
        self.arrive(f"{model}, version {version}")

    def forecast(self):
        """The five numbers in the sentences, once they answer what is typed."""
        titles = self.page.locator('[aria-busy="false"] .sentences dt')
        titles.first.wait_for()
        text = " ".join(titles.all_inner_texts()[:3]).replace(",", "")
        names = ["pi_lower", "pi_upper", "ci_lower", "ci_upper", "mean"]
        return dict(zip(names, map(float, re.findall(r"-?[\d.]+", text)), strict=True))

    def run_curl(self, folder):
        """Copies the command and gives it to a shell."""
        self.unfold("The same request with curl")
        self.press("Copy command")
        expect(self.page.get_by_text("Copied.")).to_be_visible()
        command = self.page.evaluate("navigator.clipboard.readText()")
        assert ADMIN_KEY not in command
        variables = {"PATH": os.environ["PATH"], "GIVEORTAKE_KEY": ADMIN_KEY}
        shell = ["bash", "-c", command]
        done = subprocess.run(shell, cwd=folder, env=variables, capture_output=True, check=True)
        return json.loads(done.stdout)

    def download(self, name, within=None):
        with self.page.expect_download() as download:
            (within or self.page).get_by_role("button", name=name).click()
        return download.value.path().read_bytes()

    def download_rows(self):
        return list(csv.DictReader(io.StringIO(self.download("Download CSV").decode())))

    def see_pictures(self):
        images = self.page.locator(".picture img")
        expect(images).to_have_count(3)
        for image in images.all():
            expect(image).not_to_have_js_property("naturalWidth", 0)

    def rows(self, label):
        table = self.page.get_by_role("region", name=label)
        table.wait_for()
        return [row.locator("td").all_inner_texts() for row in table.locator("tbody tr").all()]


def as_shown(row):
    """The page rounds to the third digit of an interval's width."""
    return pytest.approx(row, abs=(row["pi_upper"] - row["pi_lower"]) / 200)


def write_table(path, rows, delimiter=","):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path
