"""Recovery, with a made-up clock and runs that nobody works on."""

from types import SimpleNamespace

import pytest

from app.errors import Unavailable
from app.jobs import recovery
from app.jobs.records import MOST_LOSSES, Records, Request
from tests.registry.support import opened


@pytest.fixture
def records(new_settings):
    with opened(new_settings()) as registry:
        records = Records(registry)
        records.add("job", "uploads/table", Request("", "", "csv", {}), None, room=1)
        yield records


@pytest.fixture
def look_at(records, monkeypatch):
    looker = recovery.Recovery(records, SimpleNamespace(remind=lambda queued: None), silence=5)

    def look_at(second):
        monkeypatch.setattr(recovery, "time", SimpleNamespace(monotonic=lambda: second))
        looker.look()
        return records.get("job")["status"]

    return look_at


def test_a_run_that_beats_is_left_alone(records, look_at):
    run = records.claim("job")
    for second in (0, 100, 200):
        assert records.beat({run.id: 0.5, "other": 0.1}) == {run.id}
        assert look_at(second) == "running"


def test_a_silent_run_is_queued_again_until_it_has_died_too_often(records, look_at):
    seen = []
    for _ in range(MOST_LOSSES):
        records.claim("job")
        seen += [look_at(0), look_at(4), look_at(6)]
    assert seen == ["running", "running", "queued"] * 2 + ["running", "running", "failed"]
    assert records.get("job")["error"].code == "worker_lost"


def test_silence_during_an_outage_does_not_count(records, look_at, monkeypatch):
    def out_of_reach():
        raise Unavailable("storage_unavailable", "")

    records.claim("job")
    look_at(0)
    with monkeypatch.context() as outage, pytest.raises(Unavailable):
        outage.setattr(records, "unfinished", out_of_reach)
        look_at(1)
    assert look_at(100) == "running"
