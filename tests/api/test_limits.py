"""The limits that the HTTP layer keeps, just below and above. tests/slow has those of tables."""

import asyncio
import os
import tempfile
from pathlib import Path

import pytest

from app.api import bodies, forms, heavy
from app.api.bodies import MAX_IN_MEMORY, TINY, Intake, Spool
from app.api.visit import Visit
from app.errors import Busy, TooLarge, Unavailable, Unreadable
from app.schemas.options import MAX_AGAINST, MAX_NUMBERS_LISTED
from app.settings import MB, Settings
from tests.api.support import as_file, homes, one_row, problem


class Sender:
    """A client that sends a body in chunks, and counts how much was taken."""

    def __init__(self, size, declared=False, chunk=MB // 4):
        self.left, self.taken, self.chunk = size, 0, chunk
        self.visit = Visit("", {b"content-length": b"%d" % size} if declared else {})

    async def receive(self):
        size = min(self.chunk, self.left)
        self.left, self.taken = self.left - size, self.taken + size
        return {"type": "http.request", "body": b"x" * size, "more_body": self.left > 0}

    def into(self, spool):
        return asyncio.run(spool.read(self.visit, self.receive))


@pytest.fixture
def intake(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return Intake(Settings(max_body_mb=3, max_spool_mb=5))


@pytest.mark.parametrize("declared", [True, False])
def test_body_size(intake, declared):
    assert Sender(3 * MB, declared).into(Spool(intake)).read_bytes() == b"x" * 3 * MB
    with pytest.raises(TooLarge, match="GIVEORTAKE_MAX_BODY_MB"):
        Sender(3 * MB + 1, declared).into(Spool(Intake(Settings(max_body_mb=3))))


@pytest.mark.parametrize(("declared", "most_taken"), [(True, 0), (False, 3.25 * MB)])
def test_a_body_past_the_limit_is_refused_before_it_is_all_read(intake, declared, most_taken):
    sender = Sender(10_000 * MB, declared)
    with pytest.raises(TooLarge):
        sender.into(Spool(intake))
    assert sender.taken == most_taken


@pytest.mark.parametrize("size", [1, TINY, TINY + 1, MAX_IN_MEMORY])
def test_a_small_body_stays_in_memory_however_it_is_cut(intake, size):
    assert Sender(size, declared=True, chunk=999).into(Spool(intake)) == b"x" * size


def test_bodies_go_to_disk_when_memory_is_full_but_single_rows_never_do(intake):
    held = [Sender(MB).into(Spool(intake)) for _ in range(bodies.MAX_ALL_IN_MEMORY // MB + 1)]
    assert [isinstance(body, Path) for body in held] == [False] * (len(held) - 1) + [True]
    assert isinstance(Sender(200).into(Spool(intake)), bytes)


def test_a_full_spool_refuses_until_a_request_leaves(intake, tmp_path):
    first, second, third = Spool(intake), Spool(intake), Spool(intake)
    Sender(3 * MB).into(first)
    Sender(2 * MB).into(second)
    with pytest.raises(Busy):
        Sender(2 * MB).into(third)
    for spool in (first, second, third):
        asyncio.run(spool.__aexit__())
    assert (intake.on_disk, intake.in_memory, list(tmp_path.iterdir())) == (0, 0, [])


def test_a_disk_that_takes_nothing_is_named(intake, tmp_path):
    tmp_path.rmdir()
    with pytest.raises(Unavailable, match="TMPDIR"):
        Sender(2 * MB).into(Spool(intake))


@pytest.mark.parametrize("pause", [0, 60])
def test_a_caller_that_leaves_or_stalls_is_let_go(intake, monkeypatch, pause):
    async def receive():
        await asyncio.sleep(pause)
        return {"type": "http.disconnect"}

    monkeypatch.setattr(bodies, "STALL_SECONDS", 0.01)
    with pytest.raises(Unreadable):
        asyncio.run(Spool(intake).read(Visit("", {}), receive))


def test_only_old_spools_are_swept(intake, tmp_path):
    new, old = (Sender(2 * MB).into(Spool(intake)).parent for _ in range(2))
    os.utime(old, (0, 0))
    bodies.remove_stale_spools()
    assert list(tmp_path.iterdir()) == [new]


def test_too_many_large_requests_are_told_when_to_return(client, monkeypatch):
    monkeypatch.setattr(heavy, "MAX_WAITING", 0)
    reply = client.post("/inspect", files={"file": as_file(homes(3), "xlsx")})
    problem(reply, 429, "too_many_uploads")
    assert reply.headers["Retry-After"].isdigit()


@pytest.mark.parametrize(
    ("path", "option", "value", "most"),
    [
        ("/predict", "levels", 0.5, MAX_NUMBERS_LISTED),
        ("/predict", "quantiles", 0.5, MAX_NUMBERS_LISTED),
        ("/predict", "thresholds", 200, MAX_NUMBERS_LISTED),
        ("/predict", "missing", "?", MAX_NUMBERS_LISTED),
        ("/evaluate", "against", "api-homes@1", MAX_AGAINST),
    ],
)
def test_length_of_lists(client, model, path, option, value, most):
    body = one_row(model, rows=homes(5, seed=3).to_dicts())
    assert client.post(path, json=body | {option: [value] * most}).status_code == 200
    refused = problem(client.post(path, json=body | {option: [value] * (most + 1)}), 422)
    assert refused["option"] == option and str(most) in refused["detail"]


def test_parts_of_a_form(client):
    def post(count):
        return client.post("/inspect", data={"header": [True] * count}, files={"file": b"a\n1"})

    assert post(forms.MAX_PARTS).status_code == 200
    problem(post(forms.MAX_PARTS + 1), 413, "form_too_large")


def test_bytes_of_a_forms_options(client):
    def post(size):
        return client.post("/inspect", data={"missing": "?" * size}, files={"file": b"a\n1"})

    assert post(forms.MAX_OPTION_BYTES).status_code == 200
    problem(post(forms.MAX_OPTION_BYTES + 1), 413, "form_too_large")
