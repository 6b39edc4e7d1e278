"""What a user does with an installed service, wherever it runs."""

import re
import subprocess
from pathlib import Path

import httpx

PROJECT = Path(__file__).parents[2]
HOUSES, NEW_HOUSES = (PROJECT / "examples" / name for name in ("houses.csv", "new_houses.csv"))
KEY = "a-key-for-these-tests-only"


def run(*command, **options):
    """The output of a program that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=1500, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def admin(url):
    headers = {"Authorization": f"Bearer {KEY}"}
    return httpx.Client(base_url=url, headers=headers, timeout=300, trust_env=False)


def train(client, model, **options):
    options = {"model": model, "target": "price"} | options
    reply = client.post("train", data=options, files={"file": HOUSES.read_bytes()})
    assert reply.is_success, reply.text
    return reply


def predict(client, model):
    reply = client.post("predict", data={"model": model}, files={"file": NEW_HOUSES.read_bytes()})
    assert reply.status_code == 200, reply.text
    predictions = reply.json()["predictions"]
    assert len(predictions) == len(NEW_HOUSES.read_text().splitlines()) - 1
    assert all(row["pi_lower"] < row["mean"] < row["pi_upper"] for row in predictions)
    return predictions


def open_page(client, path):
    """Fetch a page and all that it loads, with no key, as a browser would."""
    url = client.base_url.join(path)
    with httpx.Client(trust_env=False) as browser:
        page = browser.get(url).raise_for_status()
        assets = re.findall(r'<(?:script|link)\b[^>]*\b(?:src|href)="(?!data:)([^"]+)"', page.text)
        assert assets
        for asset in map(url.join, assets):
            assert str(asset).startswith(str(client.base_url))
            assert browser.get(asset).raise_for_status().content
